"""Thinning BERT layer by layer, with no gradients.

The heads and neurons go whose loss least raises the squared error. Each output projection is then refitted to the
full model's state, so that a layer also makes up for the errors of those below it.
"""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from ...encoder.graph import HEAD_SIZE
from ...network.encoder import Taps
from .bert import Bert
from .examples import LEVELS, Example

_RIDGE = 2e-3
_FULL_HEADS = 12
_EVIDENCE = "layers.evidence.weight"
_SHARE_A_STEP = 0.15  # of the neurons, dropped between two refits


class Shape(NamedTuple):
    heads: Sequence[int] = (6, 6, 6, 6, 8, 8, 8, 8, 8)  # by layer
    neurons: int = 1280


@torch.no_grad()
def prune(
    weights: Mapping[str, np.ndarray], texts: Sequence[np.ndarray], shape: Shape, spared: Mapping[int, Sequence[int]]
) -> tuple[dict[str, np.ndarray], list[list[int]]]:
    """The thin weights, and each layer's heads. `texts` are token ids; `spared` heads, by layer, are always kept."""
    layers = range(len(shape.heads))
    full, thin, lengths = Bert(weights, layers), Bert(weights, layers), [len(ids) for ids in texts]
    right = own = full.embed(texts)
    kept_heads = []
    for layer in tqdm(layers, desc="Pruning", unit="layer"):
        name = f"encoder.layer.{layer}"
        right = right + full.dense(f"{name}.attention.output.dense", full.attend(name, right, lengths)[0])
        context = thin.attend(name, own, lengths)[0]
        units = _refit(
            thin,
            f"{name}.attention.output.dense",
            context,
            right - own,
            HEAD_SIZE,
            shape.heads[layer],
            spared.get(layer, ()),
        )
        thin.keep_outputs([f"{name}.attention.self.{part}" for part in ("query", "key", "value")], units)
        kept_heads.append((units[::HEAD_SIZE] // HEAD_SIZE).tolist())
        own = own + thin.dense(f"{name}.attention.output.dense", context[:, units])
        right, own = (full.normalise(f"{name}.attention.output", states) for states in (right, own))
        right = right + full.dense(f"{name}.output.dense", full.activate(name, right))
        active = thin.activate(name, own)
        units = _refit(thin, f"{name}.output.dense", active, right - own, 1, shape.neurons, ())
        thin.keep_outputs([f"{name}.intermediate.dense"], units)
        own = own + thin.dense(f"{name}.output.dense", active[:, units])
        right, own = (full.normalise(f"{name}.output", states) for states in (right, own))
    return thin.arrays(), kept_heads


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


def favourite_heads(scorers: Mapping[str, np.ndarray], examples: Sequence[Example]) -> dict[int, list[int]]:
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


def with_fewer_heads(
    scorers: Mapping[str, np.ndarray], columns: np.ndarray, examples: Sequence[Example]
) -> dict[str, np.ndarray]:
    """The scorers, with the weights of the lost heads given to the kept ones that predict them."""
    attention, weight = _attention_sample(examples), scorers[_EVIDENCE].astype(np.float32)
    inputs = np.column_stack([attention[:, columns], attention.any(1)])
    first = weight.shape[1] - attention.shape[1] - 1
    moved = np.linalg.lstsq(inputs, attention @ weight[:, first:-1].T, rcond=None)[0].T
    moved[:, -1] += weight[:, -1]
    return {**scorers, _EVIDENCE: np.hstack([weight[:, :first], moved])}


def _attention_sample(examples: Sequence[Example]) -> np.ndarray:
    rows = np.vstack([example.links.attention[::5, :-1] for example in examples if example.links])
    return rows.astype(np.float32) / LEVELS
