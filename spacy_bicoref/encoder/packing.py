"""Matrices as small whole numbers, with a scale for each row."""

from collections.abc import Mapping

import numpy as np

SCALE = ":scale"  # after the name of the matrix


def pack_weights(weights: Mapping[str, np.ndarray], levels: int) -> dict[str, np.ndarray]:
    """No number exceeds `levels`. Vectors stay as they are."""
    packed = {}
    for name, weight in weights.items():
        if weight.ndim == 2:
            packed[name + SCALE] = scale = np.abs(weight).max(axis=1, keepdims=True) / levels + np.float32(1e-12)
            weight = np.rint(weight / scale).astype(np.int8)
        packed[name] = weight
    return packed


def unpacked(packed: Mapping[str, np.ndarray], name: str) -> np.ndarray:
    return (packed[name] * packed.get(name + SCALE, np.float32(1))).astype(np.float32, copy=False)


def unpack_weights(packed: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {name: unpacked(packed, name) for name in packed if not name.endswith(SCALE)}
