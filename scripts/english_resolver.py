"""Fitting PR^E on English annotations alone."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from spacy.language import Language

from spacy_bicoref.alignment.english_mentions import find_english_mentions
from spacy_bicoref.corpus.document import Document
from spacy_bicoref.resolvers.features.pair_features import PairFeatures
from spacy_bicoref.resolvers.pair_resolvers import PairModel
from spacy_bicoref.text.parse import Parse
from spacy_bicoref.training.cache import cached_parses
from spacy_bicoref.training.ranker.fit_pairs import FOLDS, Instances, fit_pair_model, soon_pairs

_FARTHEST = 40  # mentions between a pronoun and its antecedent


def english_features(nlp: Language, documents: Sequence[Document], cache: Path | None) -> list[PairFeatures]:
    features = []
    for document, doc in zip(documents, cached_parses(nlp, [d.text for d in documents], cache), strict=True):
        parse = Parse.from_doc(doc)
        mentions = find_english_mentions(parse)
        if document.speakers:
            starts = [start for start, _ in document.sentences]
            for mention in (mention for mention in mentions if not mention.quoted):
                mention.speaker = document.speakers[np.searchsorted(starts, mention.start, "right") - 1]
        features.append(PairFeatures(parse, mentions, english=True))
    return features


def gold_chains(document: Document, features: PairFeatures) -> np.ndarray:
    """The chain of each detected mention, or -1. A labelled mention goes to the detected one that covers most of it."""
    heads = np.array([features.parse.starts[mention.head] for mention in features.mentions], int)
    chains = np.full(len(heads), -1)
    for number, chain in enumerate(document.clusters):
        for start, end in chain:
            inside = np.flatnonzero((heads >= start) & (heads < end))
            if len(inside):
                errors = np.abs(features.starts[inside] - start) + np.abs(features.ends[inside] - end)
                chains[inside[errors.argmin()]] = number
    return chains


def fit_english(nlp: Language, documents: Sequence[Document], cache: Path | None) -> PairModel:
    instances = []
    for document, features in zip(documents, english_features(nlp, documents, cache), strict=True):
        chains = gold_chains(document, features)
        pronouns = np.array([i for i, m in enumerate(features.mentions) if m.kind == "pronoun" and chains[i] >= 0], int)
        anaphors = np.repeat(pronouns, _FARTHEST)
        mentions = anaphors - np.tile(np.arange(1, _FARTHEST + 1), len(pronouns))
        anaphors, mentions = anaphors[mentions >= 0], mentions[mentions >= 0]
        coreferent = chains[mentions] == chains[anaphors]
        # GAP labels two names and nothing else, so another pronoun in between is not known to be a negative.
        is_pronoun = np.array([mention.kind == "pronoun" for mention in features.mentions], bool)
        labelled = ~is_pronoun[mentions] | ("candidates" not in document.extra)
        chosen = soon_pairs(anaphors, labelled, coreferent)
        instances.append(Instances(features(mentions[chosen], anaphors[chosen]), coreferent[chosen]))
    return fit_pair_model(instances, [i % FOLDS for i in range(len(instances))])[0]
