"""All that one preset has learned, in one file."""

from dataclasses import dataclass
from functools import cache

from ..archive import BUNDLED, Archive
from ..errors import BicorefError
from ..mentions.encoding import Encoding
from ..mentions.link import MentionLink
from ..mentions.pruning import MentionModel
from .features.bilingual import BilingualPairs
from .features.ranker_features import static_blocks
from .methods import MethodTuning, resolve_by_method
from .pair_resolvers import PairResolvers
from .ranker import Ranker

# Weights mean something only with the feature code and word tables they were fitted on. A release that changes
# those takes a new number here, and keeps the old code for models that carry the old one.
FEATURES_VERSION = 1


@dataclass
class RankerWeights:
    preset: str
    mentions: MentionModel
    pair_resolvers: PairResolvers
    method_tuning: MethodTuning
    ranker: Ranker

    def resolve(
        self, pairs: BilingualPairs, encoding: Encoding | None, method: str = "ranker", threshold: float | None = None
    ) -> list[MentionLink]:
        if not len(pairs.candidates.mentions):
            return []
        probabilities = self.pair_resolvers(pairs)
        if method != "ranker":
            return resolve_by_method(method, pairs, probabilities, self.method_tuning, threshold)
        decisions = self.ranker.decide(pairs, static_blocks(pairs, probabilities, encoding))
        return self.ranker.tuning.links(decisions, threshold)

    def to_archive(self) -> Archive:
        parts = {"mentions": self.mentions, "pair_resolvers": self.pair_resolvers, "ranker": self.ranker}
        archive = Archive.of({name: part.to_archive() for name, part in parts.items()})  # type: ignore[attr-defined]
        archive.values |= {"preset": self.preset, "features": FEATURES_VERSION, "methods": self.method_tuning._asdict()}
        return archive

    @classmethod
    def from_archive(cls, archive: Archive) -> "RankerWeights":
        if "features" not in archive.values:
            raise BicorefError("These weights are not a ranker's. Give what `bicoref train --method ranker` wrote.")
        if archive.values["features"] > FEATURES_VERSION:
            raise BicorefError("These weights were trained by a later release. Upgrade spacy_bicoref.")
        return cls(
            archive.values["preset"],
            MentionModel.from_archive(archive.part("mentions")),
            PairResolvers.from_archive(archive.part("pair_resolvers")),
            MethodTuning(**archive.values["methods"]),
            Ranker.from_archive(archive.part("ranker")),
        )


@cache
def bundled_weights(preset: str = "fast") -> RankerWeights:
    return RankerWeights.from_archive(Archive.load(BUNDLED / f"{preset}.npz"))
