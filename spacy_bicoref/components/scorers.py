"""Scorers for `nlp.evaluate`. The evaluation code is imported only when one is called."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from spacy import registry

if TYPE_CHECKING:
    from spacy.training import Example


def score_pronouns(examples: Iterable["Example"], **_: Any) -> dict[str, Any]:
    from ..evaluation.examples import pronoun_figures

    return pronoun_figures(examples)


def score_mentions(examples: Iterable["Example"], **_: Any) -> dict[str, Any]:
    from ..evaluation.examples import mention_figures

    return mention_figures(examples)


def score_alignment(examples: Iterable["Example"], **_: Any) -> dict[str, Any]:
    from ..evaluation.examples import alignment_figures

    return alignment_figures(examples)


@registry.scorers("spacy_bicoref.pronoun_scorer.v1")
def make_pronoun_scorer() -> Callable[..., dict[str, Any]]:
    return score_pronouns


@registry.scorers("spacy_bicoref.mention_scorer.v1")
def make_mention_scorer() -> Callable[..., dict[str, Any]]:
    return score_mentions


@registry.scorers("spacy_bicoref.alignment_scorer.v1")
def make_alignment_scorer() -> Callable[..., dict[str, Any]]:
    return score_alignment
