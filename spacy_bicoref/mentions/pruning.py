"""Step 3 of mention detection: learned models keep the likely heads and choose where each phrase begins."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from ..archive import Archive
from ..records.offsets import Offsets
from ..text.parse import Parse
from ..text.pronouns import DOUBTFUL
from .edge_features import EdgeFeatures, States
from .extraction import possible_last_characters, possible_spans, pronoun_spans
from .feed_forward import FeedForward, softmax_with_none

END_OUTPUTS = ("mention", "pronoun", "animate", "female", "plural")
_LEAST_COORDINATION = 0.02
_LEAST_PRONOUN = 0.15


class Finding(NamedTuple):
    """A span, with the probabilities that it is in a chain and that its referent is animate, female and plural."""

    start: int
    end: int
    kind: str  # "pronoun", "coordination" or "phrase"
    likelihood: float = 1.0
    animate: float = 0.5
    female: float = 0.5
    plural: float = 0.5
    edge: float = 1.0  # the probability that it begins where it does


def scored_characters(features: EdgeFeatures) -> tuple[list[Offsets], np.ndarray]:
    """The pronoun forms, and the characters to score: the first of each pronoun, then every possible last one."""
    pronouns = pronoun_spans(features.parse, features.tokens)
    lasts = possible_last_characters(features.parse, features.tokens, pronouns)
    return pronouns, np.concatenate([np.array([start for start, _ in pronouns], int), lasts])


def is_doubtful(parse: Parse, token: int, start: int, end: int) -> bool:
    """Whether a pronoun form may be something else: 这 before a noun, or 他 within a transliterated name."""
    inside_name = parse.tags[token] == "NR" and parse.starts[token] < start and parse.text[end - 1] != "们"
    return parse.text[start:end] in DOUBTFUL or inside_name


@dataclass
class MentionModel:
    ends: FeedForward
    starts: FeedForward
    threshold: float

    def score_ends(self, features: EdgeFeatures) -> tuple[list[Offsets], np.ndarray]:
        """The pronouns that stand, and the probability of each of `END_OUTPUTS` at each character."""
        parse = features.parse
        pronouns, characters = scored_characters(features)
        table = np.zeros((len(parse.text), len(END_OUTPUTS)))
        table[characters] = expit(self.ends(features.ends(characters)))
        table[characters[: len(pronouns)], 0] = 0
        return [
            (start, end)
            for start, end in pronouns
            if table[start, 1] >= _LEAST_PRONOUN or not is_doubtful(parse, features.tokens[start], start, end)
        ], table

    def __call__(self, parse: Parse, states: States | None = None, threshold: float | None = None) -> list[Finding]:
        if not len(parse):
            return []
        features = EdgeFeatures(parse, states)
        pronouns, table = self.score_ends(features)
        found = [Finding(start, end, "pronoun") for start, end in pronouns]
        ends = np.flatnonzero(table[:, 0] > (self.threshold if threshold is None else threshold)) + 1
        spans = possible_spans(parse, features.tokens, ends)
        if not len(spans.starts):
            return found
        scores = self.starts(features.spans(spans))
        for output, kind in enumerate(("phrase", "coordination")):
            items = np.flatnonzero(spans.coordinated == output)
            shares, _ = softmax_with_none(scores[items, output], spans.owners[items], len(ends))
            order = np.lexsort((-shares, spans.owners[items]))
            best = order[np.unique(spans.owners[items][order], return_index=True)[1]]
            for item, share in zip(items[best].tolist(), shares[best].tolist(), strict=True):
                start, end = int(spans.starts[item]), int(spans.ends[item])
                likelihood, _, animate, female, plural = table[end - 1].tolist()
                if kind == "phrase":
                    found.append(Finding(start, end, kind, likelihood, animate, female, plural, share))
                elif share >= _LEAST_COORDINATION:
                    found.append(Finding(start, end, kind, likelihood * share, animate, female, 1.0, share))
        return found

    def to_archive(self) -> Archive:
        archive = Archive.of({"ends": self.ends.to_archive(), "starts": self.starts.to_archive()})
        archive.values["threshold"] = self.threshold
        return archive

    @classmethod
    def from_archive(cls, archive: Archive) -> "MentionModel":
        ends, starts = (FeedForward.from_archive(archive.part(name)) for name in ("ends", "starts"))
        return cls(ends, starts, archive.values["threshold"])
