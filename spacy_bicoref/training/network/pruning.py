"""Thinning BERT layer by layer, with no gradients.

The heads and neurons go whose loss least raises the squared error. Each projection is refitted to the full model's
state, so that a layer also makes up for the errors of those below it, and for those that are left out.
"""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from ...encoder.graph import HEAD_SIZE, Taps
from .bert import Bert

_RIDGE = 2e-3
_SHARE_A_STEP = 0.15  # of the neurons, dropped between two refits


class Shape(NamedTuple):
    heads: Sequence[int] = (6, 6, 6, 6, 8, 8, 8, 8, 8)  # by layer; one with none is left out, but not 5 or 9
    neurons: int = 1280
    width: int = 768

    @property
    def taps(self) -> Taps:
        """The full encoder's, as the layers that are left count."""
        numbers, full = np.cumsum(np.array(self.heads) > 0).tolist(), Taps()
        return Taps(*([numbers[layer - 1] for layer in layers if self.heads[layer - 1]] for layers in full))


class Pruned(NamedTuple):
    weights: dict[str, np.ndarray]
    taps: Taps
    heads: list[list[int]]  # by layer of the full encoder
    dimensions: np.ndarray  # those of the full encoder's tapped states that are left
    restoring: np.ndarray  # [dimensions + 1, all dimensions]: the full states, from the thin ones and a constant


@torch.no_grad()
def prune(
    weights: Mapping[str, np.ndarray], texts: Sequence[np.ndarray], shape: Shape, spared: Mapping[int, Sequence[int]]
) -> Pruned:
    """`texts` are token ids; `spared` heads, by layer, are always kept."""
    layers, lengths = range(len(shape.heads)), [len(ids) for ids in texts]
    full, thin = Bert(weights, layers), Bert(weights, layers)
    kept = _widest_dimensions(full, shape.width)
    right = full.embed(texts)
    for name in (f"embeddings.{kind}_embeddings.weight" for kind in ("word", "position", "token_type")):
        thin.replace(name, thin.weight(name)[:, kept])
    own = _refit_norm(thin, "embeddings", thin.look_up(texts), right[:, kept])
    heads, tapped = [list[int]() for _ in layers], []
    for layer in tqdm(layers, desc="Pruning", unit="layer"):
        name = f"encoder.layer.{layer}"
        attending = [f"{name}.attention.self.{part}" for part in ("query", "key", "value")]
        if not shape.heads[layer]:
            right = full.layer(name, right, lengths)[0]
            continue
        _refit_inputs(thin, attending, own, right)
        right = right + full.dense(f"{name}.attention.output.dense", full.attend(name, right, lengths)[0])
        context, count = thin.attend(name, own, lengths)[0], shape.heads[layer]
        thin.keep_outputs([f"{name}.attention.output.dense", f"{name}.output.dense"], kept)
        wanted = right[:, kept] - own
        units = _refit(thin, f"{name}.attention.output.dense", context, wanted, HEAD_SIZE, count, spared.get(layer, ()))
        thin.keep_outputs(attending, units)
        heads[layer] = (units[::HEAD_SIZE] // HEAD_SIZE).tolist()
        own = own + thin.dense(f"{name}.attention.output.dense", context[:, units])
        right = full.normalise(f"{name}.attention.output", right)
        own = _refit_norm(thin, f"{name}.attention.output", own, right[:, kept])
        _refit_inputs(thin, [f"{name}.intermediate.dense"], own, right)
        right = right + full.dense(f"{name}.output.dense", full.activate(name, right))
        active = thin.activate(name, own)
        units = _refit(thin, f"{name}.output.dense", active, right[:, kept] - own, 1, shape.neurons, ())
        thin.keep_outputs([f"{name}.intermediate.dense"], units)
        own = own + thin.dense(f"{name}.output.dense", active[:, units])
        right = full.normalise(f"{name}.output", right)
        own = _refit_norm(thin, f"{name}.output", own, right[:, kept])
        if layer + 1 in Taps().states:
            tapped.append((own, right))
    arrays = _renumbered(thin.arrays(), [layer for layer in layers if shape.heads[layer]])
    dimensions = np.hstack([kept.numpy() + k * right.shape[1] for k in range(len(tapped))])
    restoring = _restoring(*(torch.hstack(states) for states in zip(*tapped, strict=True)))
    return Pruned(arrays, shape.taps, heads, dimensions, restoring.numpy())


def _widest_dimensions(bert: Bert, count: int) -> Tensor:
    """Those that the layer norms scale up most."""
    scales = torch.stack([weight for name, weight in bert.held.items() if name.endswith("LayerNorm/weight")])
    return (scales / scales.median(1, keepdim=True).values).square().sum(0).topk(count).indices.sort().values


def _restoring(own: Tensor, right: Tensor) -> Tensor:
    centred = own - own.mean(0)
    gram = centred.T @ centred
    matrix = torch.linalg.solve(gram + _RIDGE * gram.diagonal().mean() * torch.eye(len(gram)), centred.T @ right)
    return torch.vstack([matrix, right.mean(0) - own.mean(0) @ matrix])


def _refit_inputs(bert: Bert, projections: Sequence[str], own: Tensor, right: Tensor) -> None:
    """The projections read what the thin states tell of the full ones."""
    restoring = _restoring(own, right)
    for name in projections:
        weight = bert.weight(f"{name}.weight") @ restoring.T
        bert.replace(f"{name}.weight", weight[:, :-1])
        bert.replace(f"{name}.bias", bert.weight(f"{name}.bias") + weight[:, -1])


def _refit_norm(bert: Bert, name: str, inputs: Tensor, wanted: Tensor) -> Tensor:
    """Returns the outputs, which have the mean and the spread of those that are wanted."""
    normal = torch.nn.functional.layer_norm(inputs, inputs.shape[1:])
    scale = wanted.std(0) / normal.std(0)
    bert.replace(f"{name}.LayerNorm.weight", scale)
    bert.replace(f"{name}.LayerNorm.bias", wanted.mean(0) - scale * normal.mean(0))
    return bert.normalise(name, inputs)


def _renumbered(weights: Mapping[str, np.ndarray], layers: Sequence[int]) -> dict[str, np.ndarray]:
    prefixes = {f"encoder.layer.{old}.": f"encoder.layer.{new}." for new, old in enumerate(layers)}
    return {
        new + name.removeprefix(old): weight
        for old, new in (prefixes | {"embeddings.": "embeddings."}).items()
        for name, weight in weights.items()
        if name.startswith(old)
    }


def _refit(
    bert: Bert, name: str, inputs: Tensor, wanted: Tensor, size: int, count: int, spared: Sequence[int]
) -> Tensor:
    """Keep `count` groups of `size` inputs of a projection, and return those inputs."""
    old, mean = bert.weight(f"{name}.weight").T, inputs.mean(0)
    centred = inputs - mean
    gram = centred.T @ centred
    ridge = _RIDGE * gram.diagonal().mean()
    cross = centred.T @ wanted + ridge * old
    gram += ridge * torch.eye(len(gram))
    groups, scale = torch.arange(len(gram) // size), 1 / (wanted.std(0) + wanted.std(0).median())
    while True:
        units = (groups[:, None] * size + torch.arange(size)).flatten()
        inverse = torch.cholesky_inverse(torch.linalg.cholesky(gram[units][:, units]))
        fitted = inverse @ cross[units]
        if len(groups) <= count:
            break
        blocks = inverse.view(len(groups), size, len(groups), size).diagonal(dim1=0, dim2=2).permute(2, 0, 1)
        scaled = (fitted * scale).view(len(groups), size, -1)
        harm = (scaled * (blocks.inverse() @ scaled)).sum((1, 2))
        harm[torch.isin(groups, torch.tensor(spared, dtype=torch.long))] = torch.inf
        left = max(count, len(groups) - max(1, int(_SHARE_A_STEP * len(groups))))
        groups = groups[harm.topk(left).indices.sort().values]
    bert.replace(f"{name}.weight", fitted.T)
    bert.replace(f"{name}.bias", wanted.mean(0) - mean[units] @ fitted)
    return units


def trim_vocabulary(
    weights: Mapping[str, np.ndarray], vocabulary: Mapping[str, int]
) -> tuple[dict[str, np.ndarray], list[str]]:
    """Without the tokens that the tokenizer never gives: it parts Chinese characters, and writes in lower case."""
    words = [
        word
        for word in sorted(vocabulary, key=vocabulary.__getitem__)
        if not re.match("##[\u4e00-\u9fff]|.unused", word)
    ]
    name = "embeddings.word_embeddings.weight"
    return {**weights, name: weights[name][[vocabulary[word] for word in words]]}, words
