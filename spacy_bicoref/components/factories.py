"""The entry points. Every `Language()` imports this module, so each factory imports its component when it is called."""

from collections.abc import Callable
from typing import Any

from spacy.language import Language

from . import registered, scorers  # noqa: F401 (they register functions that the configs name)
from .extensions import register_extensions

register_extensions()

_VIEWS = (
    "pronoun_antecedents",
    "pronoun_resolved_text",
    "coref_entities",
    "omitted_subjects",
    "quotations",
    "standalone_text",
    "standalone_edits",
    "pronoun_corrected_text",
    "translation_mismatches",
)
_ALIGNMENTS = ["doc._.translation", "doc._.sentence_alignments", "doc._.word_alignments", "doc._.mention_alignments"]
_MODEL_SETTINGS: dict[str, Any] = {
    "method": None,
    "threshold": None,
    "preset": "fast",
    "weights": None,
    "encoder": None,
    "entities": [],
    "split_tokens": True,
}
_TRANSLATION_SETTINGS = {
    "translator": {"@misc": "spacy_bicoref.DictionaryTranslator.v1"},
    "word_aligner": {"@misc": "spacy_bicoref.StatisticalAligner.v1"},
    "alignment_threshold": 0.2,
    "english_pipeline": "en_core_web_sm",
}


def _scorer(name: str) -> dict[str, Any]:
    return {"scorer": {"@scorers": f"spacy_bicoref.{name}_scorer.v1"}}


@Language.factory(
    "zh_mention_detector",
    assigns=["doc.spans", "span._.mention"],
    retokenizes=True,
    default_config={**_MODEL_SETTINGS, **_scorer("mention")},
    default_score_weights={"mention_r": 1.0, "mention_p": None, "mention_f": None},
)
def make_mention_detector(
    nlp: Language,
    name: str,
    method: str | None,
    threshold: float | None,
    preset: str,
    weights: str | None,
    encoder: str | None,
    entities: list[dict[str, Any]],
    split_tokens: bool,
    scorer: Callable | None,
) -> Callable:
    from .chinese_pipe import Settings
    from .mention_detector import MentionDetector

    settings = Settings(method, threshold, preset, weights, encoder, entities, split_tokens)
    return MentionDetector(nlp, name, scorer, settings)


@Language.factory(
    "translation_aligner",
    requires=["token.tag", "token.dep", "token.head"],
    assigns=_ALIGNMENTS,
    default_config={**_TRANSLATION_SETTINGS, **_scorer("alignment")},
    default_score_weights={"mention_alignment_rate": None},
)
def make_translation_aligner(
    nlp: Language,
    name: str,
    translator: Callable,
    word_aligner: Callable,
    alignment_threshold: float,
    english_pipeline: str,
    scorer: Callable | None,
) -> Callable:
    from .translating import Translating
    from .translation_aligner import TranslationAligner

    translating = Translating(translator, word_aligner, alignment_threshold, english_pipeline)
    return TranslationAligner(nlp, name, scorer, translating)


@Language.factory(
    "bilingual_pronoun",
    assigns=["doc.spans", *(f"doc._.{name}" for name in _VIEWS), *_ALIGNMENTS],
    retokenizes=True,
    default_config={**_MODEL_SETTINGS, "spelling": "strict", **_TRANSLATION_SETTINGS, **_scorer("pronoun")},
    default_score_weights={"pronoun_link_f": 0.5, "pronoun_referent_f": 0.5},
)
def make_bilingual_pronoun(
    nlp: Language,
    name: str,
    method: str | None,
    threshold: float | None,
    preset: str,
    weights: str | None,
    encoder: str | None,
    entities: list[dict[str, Any]],
    split_tokens: bool,
    spelling: str,
    translator: Callable,
    word_aligner: Callable,
    alignment_threshold: float,
    english_pipeline: str,
    scorer: Callable | None,
) -> Callable:
    from .bilingual_pronoun import BilingualPronoun
    from .chinese_pipe import Settings
    from .translating import Translating

    settings = Settings(method, threshold, preset, weights, encoder, entities, split_tokens)
    translating = Translating(translator, word_aligner, alignment_threshold, english_pipeline)
    return BilingualPronoun(nlp, name, scorer, settings, translating, spelling)
