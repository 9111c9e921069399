"""A small ensemble of networks that scores items described by hashed features and dense vectors.

An item joins two things, such as a pronoun and a candidate. The first two blocks of input describe those things, once
each however many items share them, and their projections are both added and multiplied. Further blocks are added.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from ..archive import Archive

_SLICE = 8000


class FeatureBlock(NamedTuple):
    codes: np.ndarray  # [rows, templates]
    dense: np.ndarray  # [rows, width]
    item_rows: np.ndarray | None = None  # the row of each item, where that is not its own position

    def take(self, items: slice) -> "FeatureBlock":
        if self.item_rows is None:
            return FeatureBlock(self.codes[items], self.dense[items])
        if len(self.item_rows[items]) == len(self.item_rows):
            return self
        rows, index = np.unique(self.item_rows[items], return_inverse=True)
        return FeatureBlock(self.codes[rows], self.dense[rows], index)


def no_dense(rows: int) -> np.ndarray:
    return np.zeros((rows, 0), np.float32)


class KeyIndex:
    """Finds codes among sorted keys by their leading bits, which is several times quicker than a search."""

    def __init__(self, keys: np.ndarray) -> None:
        self._keys, self._shift = np.append(np.uint32(0), keys), 32 - min(20, len(keys).bit_length() + 6)
        slots, first, counts = np.unique(keys >> self._shift, return_index=True, return_counts=True)
        self._table = np.zeros(1 << (32 - self._shift), np.int32)
        self._table[slots] = np.where(counts == 1, first + 1, -1)

    def __call__(self, codes: np.ndarray) -> np.ndarray:
        """The position of each code in the keys, counted from 1, or 0 where it is not there."""
        rows = self._table.take(codes >> self._shift)
        shared = rows < 0
        if shared.any():
            rows[shared] = self._keys[1:].searchsorted(codes[shared], "right")
        rows *= self._keys.take(rows) == codes
        return rows


def bag(rows: np.ndarray, size: int, values: np.ndarray | None = None) -> csr_matrix:
    """The sparse matrix that adds up the listed rows of a table."""
    values = np.ones(rows.size, np.float32) if values is None else values
    return csr_matrix((values, rows.ravel(), np.arange(len(rows) + 1) * rows.shape[1]), (len(rows), size))


def softmax_with_none(scores: np.ndarray, groups: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Probabilities of the items in each group, and of "none of them", whose score is 0."""
    weights = np.exp(np.minimum(scores, 60.0).astype(np.float64))
    totals = np.bincount(groups, weights, size) + 1
    return weights / totals[groups], 1 / totals


@dataclass
class FeedForward:
    """Every array has an axis for the members of the ensemble, whose scores are averaged."""

    keys: list[np.ndarray]  # for each block, the codes it knows
    embeddings: list[np.ndarray]  # [1 + keys, members, width]
    projections: list[np.ndarray]  # [dense + 1, members, width]; the last row is the bias
    hidden: np.ndarray  # [members, width + 1, width]
    output: np.ndarray  # [members, width + 1, outputs]

    @cached_property
    def _indexes(self) -> list[KeyIndex]:
        return [KeyIndex(keys) for keys in self.keys]

    def project(self, number: int, block: FeatureBlock) -> np.ndarray:
        table, weights = self.embeddings[number], self.projections[number]
        rows = self._indexes[number](block.codes)
        flat = weights.reshape(len(weights), -1)
        if len(rows) < 64:  # building a sparse matrix costs more than it saves here
            summed = table.take(rows.T, axis=0).sum(axis=0).reshape(len(rows), flat.shape[1])
        else:
            summed = bag(rows, len(table)) @ table.reshape(len(table), -1)
        return (summed + block.dense.astype(np.float32) @ flat[:-1] + flat[-1]).reshape(len(rows), *table.shape[1:])

    def join(self, blocks: Sequence[FeatureBlock]) -> np.ndarray:
        """The first layer's input from the leading blocks; the `project` of later ones can be added to it."""
        parts = [self.project(number, block) for number, block in enumerate(blocks)]
        left, right, *rest = [
            p if b.item_rows is None else p.take(b.item_rows, axis=0) for p, b in zip(parts, blocks, strict=True)
        ]
        width = left.shape[2] // 2
        joined = left[..., :width] + right[..., :width] + left[..., width:] * right[..., width:]
        for part in rest:
            joined += part
        return joined

    def finish(self, joined: np.ndarray) -> np.ndarray:
        """[items, outputs]"""
        first = np.maximum(joined, 0).transpose(1, 0, 2)
        second = first + np.maximum(first @ self.hidden[:, :-1] + self.hidden[:, -1:], 0)
        return (second @ self.output[:, :-1] + self.output[:, -1:]).mean(axis=0)

    def __call__(self, blocks: Sequence[FeatureBlock]) -> np.ndarray:
        """Items are scored a slice at a time, which bounds memory on a whole book."""
        items = len(blocks[0].codes if blocks[0].item_rows is None else blocks[0].item_rows)
        slices = [[block.take(slice(i, i + _SLICE)) for block in blocks] for i in range(0, items, _SLICE)]
        return np.concatenate([np.zeros((0, self.output.shape[2])), *(self.finish(self.join(s)) for s in slices)])

    @classmethod
    def ensemble(cls, members: Sequence["FeedForward"]) -> "FeedForward":
        """Join networks that know the same keys."""
        return cls(
            members[0].keys,
            [np.concatenate(tables, axis=1) for tables in zip(*(m.embeddings for m in members), strict=True)],
            [np.concatenate(tables, axis=1) for tables in zip(*(m.projections for m in members), strict=True)],
            np.concatenate([member.hidden for member in members]),
            np.concatenate([member.output for member in members]),
        )

    def to_archive(self) -> Archive:
        """Large tables are stored as small integers with a scale for each row, which makes them far smaller."""
        arrays = {"hidden": self.hidden, "output": self.output}
        for number, keys in enumerate(self.keys):
            arrays[f"keys{number}"] = keys
            for name, table, levels in (
                (f"embeddings{number}", self.embeddings[number], 15),
                (f"projections{number}", self.projections[number], 127),
            ):
                scale = (np.abs(table).max(axis=(1, 2), keepdims=True) / levels + 1e-12).astype(np.float32)
                arrays[name], arrays[f"{name}.scale"] = np.rint(table / scale).astype(np.int8), scale
        return Archive(arrays, {"blocks": len(self.keys)})

    @classmethod
    def from_archive(cls, archive: Archive) -> "FeedForward":
        arrays, numbers = archive.arrays, range(archive.values["blocks"])
        return cls(
            [arrays[f"keys{n}"] for n in numbers],
            [arrays[f"embeddings{n}"] * arrays[f"embeddings{n}.scale"] for n in numbers],
            [arrays[f"projections{n}"] * arrays[f"projections{n}.scale"] for n in numbers],
            arrays["hidden"],
            arrays["output"],
        )
