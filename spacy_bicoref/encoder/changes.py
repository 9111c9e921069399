"""How a tuned encoder differs from the published one: each changed matrix gains the product of two thin ones."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

DOWN, UP = ":down", ":up"  # after the name of the matrix


@dataclass(frozen=True)
class Changes:
    digest: str = ""
    factors: Mapping[str, np.ndarray] = field(default_factory=dict, compare=False)

    @classmethod
    def of(cls, factors: Mapping[str, np.ndarray]) -> "Changes":
        content = b"".join(name.encode() + factors[name].tobytes() for name in sorted(factors))
        return cls(hashlib.sha256(content).hexdigest(), factors) if factors else cls()

    def applied(self, weights: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        return dict(weights) | {
            name: weight + self.factors[name + UP].astype(np.float32) @ self.factors[name + DOWN].astype(np.float32)
            for name, weight in weights.items()
            if name + UP in self.factors
        }


UNCHANGED = Changes()
