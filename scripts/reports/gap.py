"""The English resolver on GAP (Webster et al., 2018)."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from spacy.language import Language
from spacy.scorer import PRFScore

from spacy_bicoref.corpus.document import Document
from spacy_bicoref.resolvers.features.pair_features import PairFeatures
from spacy_bicoref.resolvers.pair_resolvers import PairModel

from ..english_resolver import english_features


def gap_scores(
    nlp: Language, resolver: PairModel, documents: Sequence[Document], cache: Path | None
) -> dict[str, float]:
    """F over the two names, overall and by the pronoun's gender, and the same for always choosing the nearer name.

    The resolver picks the likelier of the two given names, so it never answers "neither".
    """
    scores = {name: PRFScore() for name in ("overall", "masculine", "feminine", "nearer name")}
    for document, features in zip(documents, english_features(nlp, documents, cache), strict=True):
        (start, end), names = document.pronouns[0], document.extra["candidates"]
        right = {i for i, (_, _, coreferent) in enumerate(names) if coreferent}
        chosen = int(np.argmax([_probability(resolver, features, start, *name[:2]) for name in names]))
        gender = "feminine" if document.text[start:end].lower() in ("she", "her", "hers") else "masculine"
        scores["overall"].score_set({chosen}, right)
        scores[gender].score_set({chosen}, right)
        scores["nearer name"].score_set({int(np.argmin([abs(name[0] - start) for name in names]))}, right)
    return {name: score.fscore for name, score in scores.items()}


def _probability(resolver: PairModel, features: PairFeatures, pronoun: int, start: int, end: int) -> float:
    """Of the likeliest detected mention whose head lies in the name."""
    heads = np.array([features.parse.starts[mention.head] for mention in features.mentions])
    anaphors, mentions = np.flatnonzero(heads == pronoun), np.flatnonzero((heads >= start) & (heads < end))
    if not len(anaphors) or not len(mentions):
        return 0.0
    return float(resolver(features(mentions, np.full(len(mentions), anaphors[-1]))).max())
