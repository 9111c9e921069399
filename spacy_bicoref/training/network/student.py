"""A pruned encoder and its scorers, as they start from their teacher's and learn to copy them."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from ...encoder.graph import Taps
from .examples import LEVELS, Example
from .fit import Weights
from .pruning import Pruned
from .tuning import TunedEncoder, stored_attention

_FULL_HEADS = 12
_EVIDENCE = "layers.evidence.weight"
_STATES, _STATES_AS_READ, _ATTENTION = 1.0, 1.5, 0.6  # the weights of a student's departures from its teacher


class Student(TunedEncoder):
    """It copies its teacher's stored output, above all in the directions that the scorers read."""

    def __init__(self, pruned: Pruned, teacher: Weights, own: Weights) -> None:
        """The last two are the teacher's scorers, and the `thin_scorers`."""
        super().__init__(pruned.weights, 0, pruned.taps)
        self.columns, self.dimensions = attention_columns(pruned.heads), pruned.dimensions
        self.deviation = torch.tensor(own["deviation"])
        self.readings = [[torch.tensor(part).float() for part in reading_of(scorers)] for scorers in (own, teacher)]

    def read(self, batch: Sequence[Example]) -> tuple[Tensor, Tensor, Tensor]:
        texts = [encoded.window.ids for example in batch for encoded in example.windows]
        states, attention = self._tapped(batch, self.embed(texts))
        taught, stored = torch.from_numpy(np.vstack([e.states for e in batch])).float(), stored_attention(batch)
        read, wanted = (x @ matrix + bias for x, (matrix, bias) in zip((states, taught), self.readings, strict=True))
        loss = _STATES * ((states - taught[:, self.dimensions]) / self.deviation).square().mean(1).sum()
        spread = wanted.var(0, correction=0).mean() + 1e-3
        loss = loss + _STATES_AS_READ * (read - wanted).square().mean(1).sum() / spread
        if len(stored):
            loss = loss + _ATTENTION * (attention.flatten(1) - stored[:, self.columns]).square().sum()
        return states, torch.cat([attention.flatten(1), stored[:, -1:]], 1), loss


def favourite_heads(scorers: Weights, examples: Sequence[Example]) -> dict[int, list[int]]:
    """By layer, the heads whose attention the scorers lean on most. They matter more than their share of the states."""
    attention = _attention_sample(examples)
    leaning = np.linalg.norm(
        scorers[_EVIDENCE][:, -attention.shape[1] - 1 : -1].astype(np.float32), axis=0
    ) * attention.std(0)
    by_head = leaning.reshape(2, -1, _FULL_HEADS).sum(0)
    return {
        layer - 1: np.argsort(-row)[: (layer - 1) // 2].tolist()
        for layer, row in zip(Taps().attention, by_head, strict=True)
    }


def attention_columns(heads: Sequence[Sequence[int]]) -> np.ndarray:
    """Where the kept heads of each layer are in the full encoder's `pair_attention`."""
    layers = Taps().attention
    kept = np.array([_FULL_HEADS * k + head for k, layer in enumerate(layers) for head in heads[layer - 1]])
    return np.hstack([kept, kept + _FULL_HEADS * len(layers)])


def thin_scorers(scorers: Weights, pruned: Pruned, examples: Sequence[Example]) -> Weights:
    """The weights of the lost heads and dimensions go to the kept ones that predict them."""
    return scorers | _with_fewer_heads(scorers, pruned, examples) | _with_fewer_dimensions(scorers, pruned)


def _with_fewer_heads(scorers: Weights, pruned: Pruned, examples: Sequence[Example]) -> Weights:
    attention, weight = _attention_sample(examples), scorers[_EVIDENCE].astype(np.float32)
    inputs = np.column_stack([attention[:, attention_columns(pruned.heads)], attention.any(1)])
    first = weight.shape[1] - attention.shape[1] - 1
    moved = np.linalg.lstsq(inputs, attention @ weight[:, first:-1].T, rcond=None)[0].T
    moved[:, -1] += weight[:, -1]
    return {_EVIDENCE: np.hstack([weight[:, :first], moved])}


def _with_fewer_dimensions(scorers: Weights, pruned: Pruned) -> Weights:
    full, bias = reading_of(scorers)
    mean, deviation = (scorers[name][pruned.dimensions] for name in ("mean", "deviation"))
    matrix, offset = pruned.restoring[:-1] @ full, pruned.restoring[-1] @ full
    layer = {"layers.states.weight": matrix.T * deviation, "layers.states.bias": bias + offset + mean @ matrix}
    return layer | {"mean": mean, "deviation": deviation}


def reading_of(scorers: Weights) -> tuple[np.ndarray, np.ndarray]:
    """The matrix and the bias by which the scorers read the encoder's states, their standardisation included."""
    matrix = (scorers["layers.states.weight"] / scorers["deviation"]).T
    return matrix, scorers["layers.states.bias"] - scorers["mean"] @ matrix


def _attention_sample(examples: Sequence[Example]) -> np.ndarray:
    rows = np.vstack([example.links.attention[::5, :-1] for example in examples if example.links])
    return rows.astype(np.float32) / LEVELS
