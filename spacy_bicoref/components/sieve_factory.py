"""The entry point of `sieve_coref`. Every `Language()` imports this module."""

from collections.abc import Callable
from typing import Any

from spacy.language import Language

from ..errors import BicorefError

_CHINESE_DEFAULTS: dict[str, Any] = {
    "preset": "fast",
    "weights": None,
    "encoder": None,
    "entities": [],
    "closed": False,
    "newswire": False,
}


@Language.factory(
    "sieve_coref",
    assigns=["doc.spans", "doc._.coref_chains", "doc._.coref_merges", "doc._.coref_entities"],
    retokenizes=True,
    default_config={
        "parameters": None,
        "spans_key": None,
        "split_tokens": True,
        **_CHINESE_DEFAULTS,
        "scorer": {"@scorers": "spacy_bicoref.chain_scorer.v1"},
    },
    default_score_weights={"coref_conll_f": 1.0, "coref_muc_f": None, "coref_b_cubed_f": None, "coref_ceaf_e_f": None},
)
def make_sieve_coref(
    nlp: Language,
    name: str,
    parameters: str | None,
    spans_key: str | None,
    split_tokens: bool,
    preset: str,
    weights: str | None,
    encoder: str | None,
    entities: list[dict[str, Any]],
    closed: bool,
    newswire: bool,
    scorer: Callable | None,
) -> Callable:
    from .sieve_coref import ChineseSieves, OtherSieves

    chinese: dict[str, Any] = {"preset": preset, "weights": weights, "encoder": encoder, "entities": entities}
    chinese |= {"closed": closed, "newswire": newswire}
    if nlp.lang == "zh":
        if spans_key:
            raise BicorefError(
                'The setting "spans_key" is for English and Arabic. For Chinese, put zh_mention_detector first and '
                'edit its doc.spans["mentions"].'
            )
        return ChineseSieves(nlp, name, scorer, parameters=parameters, split_tokens=split_tokens, **chinese)
    if changed := [setting for setting, value in chinese.items() if value != _CHINESE_DEFAULTS[setting]]:
        raise BicorefError(f'The setting "{changed[0]}" is for Chinese only. Leave it out.')
    return OtherSieves(nlp, name, scorer, parameters=parameters, spans_key=spans_key)
