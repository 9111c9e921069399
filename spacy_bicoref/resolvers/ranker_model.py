"""The ranker and the 2014 paper's methods as one `Model`, since one file holds the weights of all."""

import math
from collections.abc import Sequence

from ..archive import Archive
from ..encoder.runtime import DEFAULT_ENCODER
from ..mentions.chinese import Discourse
from ..mentions.detector import Detector
from ..mentions.encoder import FrozenEncoder
from ..model import ModelSettings, WeighedCandidate
from ..records.hints import Hints
from ..records.offsets import Offsets
from ..records.resolution import Mention, Resolution
from ..sieves.chinese import sieve_links
from ..sieves.parameters import bundled_parameters
from .explanation import weigh_candidates
from .features.bilingual import BilingualPairs
from .model import RankerWeights, bundled_weights


class RankerModel:
    needs_parse, needs_english, gives_chains = True, True, False

    def __init__(self, settings: ModelSettings) -> None:
        self.method, preset, encoder, archive = settings
        self.weights = RankerWeights.from_archive(archive) if archive else bundled_weights(preset)
        self.detector = Detector(
            self.weights.mentions, FrozenEncoder(encoder or DEFAULT_ENCODER) if preset == "accurate" else None
        )

    def find_mentions(self, text: str, hints: Hints, threshold: float | None) -> Sequence[Mention]:
        return self.detector(hints, threshold).records

    def resolve(self, text: str, hints: Hints, threshold: float | None) -> Resolution:
        encoding = self.detector.encode(text)
        discourse = self.detector(hints, encoding=encoding)
        if not discourse.pronouns:
            return discourse.resolution()
        if self.method == "sieve":
            return discourse.resolution(sieve_links(discourse, bundled_parameters("zh")))
        return discourse.resolution(self.weights.resolve(_pairs(discourse, hints), encoding, self.method, threshold))

    def weigh_candidates(self, text: str, hints: Hints, pronoun: Offsets) -> Sequence[WeighedCandidate]:
        encoding = self.detector.encode(text)
        discourse = self.detector(hints, encoding=encoding)
        spans = [mention.span for mention in discourse.records]
        if pronoun not in spans:
            return []
        weighed = weigh_candidates(self.weights, _pairs(discourse, hints), encoding, spans.index(pronoun))
        return [
            WeighedCandidate._make([spans[mention], p, *(None if math.isnan(r) else r for r in resolvers), evidence])
            for mention, p, resolvers, evidence in weighed
        ]

    def to_archive(self) -> Archive:
        return self.weights.to_archive()


def _pairs(discourse: Discourse, hints: Hints) -> BilingualPairs:
    assert hints.english is not None
    return BilingualPairs(discourse, hints.english(discourse.records))
