"""PR^C, PR^E and PR^M: linear models over hashed templates, with calibrated probabilities."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from ..archive import Archive
from .features.bilingual import BilingualPairs

TABLE_SIZE = 1 << 20


@dataclass
class PairModel:
    """An SVM's weights and bias, with Platt's scaling folded in."""

    weights: np.ndarray
    bias: float

    def __call__(self, codes: np.ndarray) -> np.ndarray:
        return expit(self.weights[codes % TABLE_SIZE].sum(axis=1) + self.bias)

    def to_archive(self) -> Archive:
        scale = float(np.abs(self.weights).max()) / 127 or 1.0
        return Archive({"weights": np.rint(self.weights / scale).astype(np.int8)}, {"scale": scale, "bias": self.bias})

    @classmethod
    def from_archive(cls, archive: Archive) -> "PairModel":
        return cls(archive.arrays["weights"] * np.float32(archive.values["scale"]), archive.values["bias"])


class PairResolvers(NamedTuple):
    chinese: PairModel
    english: PairModel
    mixed: PairModel

    def __call__(self, pairs: BilingualPairs) -> np.ndarray:
        """[pairs, 3] in the order of the fields, with NaN for the paper's NA."""
        probabilities = np.full((len(pairs.aligned), 3), np.nan)
        probabilities[:, 0] = self.chinese(pairs.chinese_codes)
        probabilities[pairs.aligned, 1] = self.english(pairs.english_codes)
        probabilities[pairs.aligned, 2] = self.mixed(pairs.mixed_codes)
        return probabilities

    def to_archive(self) -> Archive:
        return Archive.of({name: model.to_archive() for name, model in self._asdict().items()})

    @classmethod
    def from_archive(cls, archive: Archive) -> "PairResolvers":
        return cls(*(PairModel.from_archive(archive.part(name)) for name in cls._fields))
