"""Turning the decoder's probabilities into scores that mean what they say."""

from collections.abc import Mapping, Sequence
from math import log
from typing import NamedTuple

from scipy.special import expit


class Calibration(NamedTuple):
    curves: Mapping[str, Sequence[float]] = {}  # a slope and an intercept in log odds
    link_threshold: float = 0.15
    omission_threshold: float = 0.35

    def score(self, curve: str, probability: float) -> float:
        slope, intercept = self.curves.get(curve, (1, 0))
        return float(expit(slope * log_odds(probability) + intercept))


def log_odds(probability: float) -> float:
    bounded = min(max(float(probability), 1e-4), 1 - 1e-4)
    return log(bounded / (1 - bounded))
