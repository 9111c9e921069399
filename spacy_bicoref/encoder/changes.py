"""How a tuned encoder differs from the published one: each changed matrix gains the product of two thin ones."""

from collections.abc import Mapping

import numpy as np

DOWN, UP = ":down", ":up"  # after the name of the matrix


def with_changes(weights: Mapping[str, np.ndarray], changes: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    return dict(weights) | {
        name: weight + changes[name + UP].astype(np.float32) @ changes[name + DOWN].astype(np.float32)
        for name, weight in weights.items()
        if name + UP in changes
    }
