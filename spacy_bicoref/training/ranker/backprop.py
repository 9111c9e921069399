"""One step of fitting a `FeedForward`. The gradients are written out so that training needs only NumPy and SciPy."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from ...mentions.feed_forward import FeatureBlock, FeedForward, bag, softmax_with_none


class Target(NamedTuple):
    """What one output should choose. A group with no right item should choose none."""

    groups: np.ndarray  # the group of each item, or -1 where it takes no part
    right: np.ndarray


class FeatureExample(NamedTuple):
    """One document's items."""

    blocks: Sequence[FeatureBlock]
    targets: Sequence[Target]  # one for each output
    weight: float = 1.0


@dataclass(frozen=True)
class FeedForwardSettings:
    width: int = 48
    members: int = 1
    epochs: int = 5
    most_epochs: int = 40  # in adapting to a small corpus
    batch_items: int = 2000
    learn_rate: float = 0.004
    decay: float = 0.1
    feature_dropout: float = 0.15
    dense_dropout: float = 0.15
    least_count: int = 4  # a feature must occur in this many documents
    most_keys: int = 12000  # for each block
    seed: int = 0


def _stack(blocks: Sequence[FeatureBlock]) -> FeatureBlock:
    index = None
    if blocks[0].item_rows is not None:
        offsets = np.cumsum([0, *(len(block.codes) for block in blocks)])
        index = np.concatenate([block.item_rows + offset for block, offset in zip(blocks, offsets, strict=False)])
    return FeatureBlock(
        np.concatenate([b.codes for b in blocks]), np.concatenate([b.dense for b in blocks], dtype=np.float32), index
    )


def _score_gradient(scores: np.ndarray, batch: Sequence[FeatureExample], output: int) -> np.ndarray:
    """Of minus the log of the probability that each group gives to its right items."""
    targets = [example.targets[output] for example in batch]
    offsets = np.cumsum([0, *(target.groups.max() + 1 for target in targets)])
    active = np.concatenate([target.groups >= 0 for target in targets])
    groups = np.concatenate([t.groups + offset for t, offset in zip(targets, offsets, strict=False)])[active]
    right = np.concatenate([target.right for target in targets])[active]
    weights = np.repeat([example.weight for example in batch], [len(target.groups) for target in targets])[active]
    probabilities, _ = softmax_with_none(scores[active], groups, offsets[-1])
    share = probabilities * right / (np.bincount(groups, probabilities * right, offsets[-1])[groups] + 1e-30)
    gradient = np.zeros(len(scores), np.float32)
    gradient[active] = (probabilities - share) * weights
    return gradient


class _Parameter:
    """An array under AdamW. Only the rows that a batch used are touched."""

    def __init__(self, value: np.ndarray, speed: float = 1.0) -> None:
        self.value, self.speed = value.astype(np.float32), speed
        self.mean, self.square = np.zeros_like(self.value), np.zeros_like(self.value)

    def update(self, gradient: np.ndarray, rate: float, decay: float, rows: np.ndarray | slice = slice(None)) -> None:
        mean = self.mean[rows] = 0.9 * self.mean[rows] + 0.1 * gradient
        square = self.square[rows] = 0.99 * self.square[rows] + 0.01 * gradient * gradient
        # The large epsilon keeps rare features, whose gradients are small, from being learned by heart.
        self.value[rows] = self.value[rows] * (1 - rate * decay) - rate * self.speed * mean / (np.sqrt(square) + 0.03)


class Learner:
    def __init__(
        self,
        keys: list[np.ndarray],
        moments: list[tuple[np.ndarray, np.ndarray]],
        outputs: int,
        hyper: FeedForwardSettings,
        seed: int,
    ) -> None:
        self.keys, self.moments, self.hyper = keys, moments, hyper
        self.random = random = np.random.default_rng(seed)
        width = hyper.width
        self.embeddings, self.projections = [], []
        for number, (known, (mean, _)) in enumerate(zip(keys, moments, strict=True)):
            size = 2 * width if number < 2 else width
            self.embeddings.append(_Parameter(random.normal(0, 0.02, (len(known) + 1, size))))
            # Steps shrink with the number of dense inputs, so that a wide vector does not drown the rest.
            speed = min(1.0, 4 / np.sqrt(len(mean) + 1))
            self.projections.append(_Parameter(random.normal(0, 0.03 * speed, (len(mean) + 1, size)), float(speed)))
        self.hidden = _Parameter(random.normal(0, width**-0.5, (width + 1, width)))
        self.output = _Parameter(random.normal(0, width**-0.5, (width + 1, outputs)))
        self.output.value[-1] = -2

    def start_from(self, network: FeedForward, member: int) -> None:
        self.hidden.value[:], self.output.value[:] = network.hidden[member], network.output[member]
        for number, (mean, spread) in enumerate(self.moments):
            self.embeddings[number].value[:] = network.embeddings[number][:, member]
            weights = network.projections[number][:, member]
            self.projections[number].value[:] = np.vstack(
                [weights[:-1] * spread[:, None], weights[-1] + mean @ weights[:-1]]
            )

    def _keep(self, shape: tuple[int, ...] | int, dropout: float) -> np.ndarray:
        return (self.random.integers(0, 256, shape, np.uint8) >= 256 * dropout) * np.float32(1 / (1 - dropout))

    def _inputs(self, number: int, block: FeatureBlock) -> tuple[np.ndarray, csr_matrix, np.ndarray]:
        used = np.zeros(len(self.keys[number]) + 1, bool)
        used[block.codes] = True
        rows = (np.cumsum(used, dtype=np.int32) - 1)[block.codes]
        values = self._keep(rows.size, self.hyper.feature_dropout) * (block.codes.ravel() > 0)
        mean, spread = self.moments[number]
        dense = (block.dense - mean) / spread * self._keep(block.dense.shape, self.hyper.dense_dropout)
        return np.flatnonzero(used), bag(rows, int(used.sum()), values), dense

    def step(self, batch: Sequence[FeatureExample], done: float) -> None:
        width = self.hyper.width
        blocks = [_stack(same) for same in zip(*(example.blocks for example in batch), strict=True)]
        inputs = [self._inputs(number, block) for number, block in enumerate(blocks)]
        parts = []
        for block, (used, sparse, dense), table, weights in zip(
            blocks, inputs, self.embeddings, self.projections, strict=True
        ):
            part = sparse @ table.value[used] + dense @ weights.value[:-1] + weights.value[-1]
            parts.append(part if block.item_rows is None else part[block.item_rows])
        left, right, *rest = parts
        joined = sum(rest, left[:, :width] + right[:, :width] + left[:, width:] * right[:, width:])
        first = np.maximum(joined, 0)
        inner = np.maximum(first @ self.hidden.value[:-1] + self.hidden.value[-1], 0)
        second = first + inner
        scores = second @ self.output.value[:-1] + self.output.value[-1]

        d_scores = np.stack([_score_gradient(column, batch, k) for k, column in enumerate(scores.T)], axis=1)
        d_second = d_scores @ self.output.value[:-1].T
        d_inner = d_second * (inner > 0)
        d_joined = (d_second + d_inner @ self.hidden.value[:-1].T) * (joined > 0)
        d_parts = [np.hstack([d_joined, d_joined * other[:, width:]]) for other in (right, left)]
        d_parts += [d_joined] * len(rest)

        rate, decay = self.hyper.learn_rate * min(1 - done, 0.05 + done * 25), self.hyper.decay
        self.output.update(_affine_gradient(second, d_scores), rate, decay)
        self.hidden.update(_affine_gradient(first, d_inner), rate, decay)
        for number, (block, (used, sparse, dense), d_part) in enumerate(zip(blocks, inputs, d_parts, strict=True)):
            if block.item_rows is not None:
                d_part = bag(block.item_rows[:, None], len(block.codes)).T @ d_part
            self.embeddings[number].update(sparse.T @ d_part, rate, decay, used)
            self.projections[number].update(_affine_gradient(dense, d_part), rate, decay)

    def network(self) -> FeedForward:
        """With the standardisation of dense inputs folded into the weights."""
        projections = []
        for weights, (mean, spread) in zip(self.projections, self.moments, strict=True):
            scaled = weights.value[:-1] / spread[:, None]
            projections.append(np.vstack([scaled, weights.value[-1] - mean @ scaled])[:, None])
        for table in self.embeddings:
            table.value[0] = 0
        embeddings = [table.value[:, None] for table in self.embeddings]
        return FeedForward(self.keys, embeddings, projections, self.hidden.value[None], self.output.value[None])


def _affine_gradient(inputs: np.ndarray, d_outputs: np.ndarray) -> np.ndarray:
    return np.vstack([inputs.T @ d_outputs, d_outputs.sum(axis=0)])
