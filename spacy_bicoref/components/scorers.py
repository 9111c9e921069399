"""Scorers for `nlp.evaluate`. The evaluation code is imported only when one is called."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from spacy import registry

from .base import check_choice


def _score(figures: str, settings: tuple, examples: Iterable[Any], **_: Any) -> dict[str, Any]:
    from ..evaluation import examples as scoring

    return getattr(scoring, figures)(examples, *settings)


@registry.scorers("spacy_bicoref.pronoun_scorer.v1")
def make_pronoun_scorer() -> Callable:
    return partial(_score, "pronoun_figures", ())


@registry.scorers("spacy_bicoref.mention_scorer.v1")
def make_mention_scorer() -> Callable:
    return partial(_score, "mention_figures", ())


@registry.scorers("spacy_bicoref.alignment_scorer.v1")
def make_alignment_scorer() -> Callable:
    return partial(_score, "alignment_figures", ())


@registry.scorers("spacy_bicoref.chain_scorer.v1")
def make_chain_scorer(matching: str = "exact", keep_singletons: bool = False) -> Callable:
    check_choice("matching", matching, ("exact", "head", "partial", "yardstick"))
    return partial(_score, "chain_figures", (matching, keep_singletons))
