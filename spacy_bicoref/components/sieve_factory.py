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
    from .chinese_pipe import Settings
    from .sieve_coref import ChineseSieves, OtherSieves

    if nlp.lang == "zh":
        if spans_key:
            raise BicorefError(
                'The setting "spans_key" is for English and Arabic. For Chinese, put zh_mention_detector first and '
                'edit its doc.spans["mentions"].'
            )
        settings = Settings("ranker", None, preset, weights, encoder, entities, split_tokens)
        return ChineseSieves(nlp, name, scorer, settings, parameters, closed, newswire)
    given = zip(_CHINESE_DEFAULTS.items(), (preset, weights, encoder, entities, closed, newswire), strict=True)
    if changed := [setting for (setting, default), value in given if value != default]:
        raise BicorefError(f'The setting "{changed[0]}" is for Chinese only. Leave it out.')
    return OtherSieves(nlp, name, scorer, parameters=parameters, spans_key=spans_key)
