"""Some of BERT's layers in PyTorch, of any number of heads and neurons."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from ...encoder.graph import HEAD_SIZE, NORM_EPSILON


class Bert(nn.Module):
    """Texts are laid end to end, so nothing is padded. The embeddings are not trained."""

    def __init__(self, weights: Mapping[str, np.ndarray], layers: range, products: torch.dtype = torch.float32) -> None:
        """`layers` count from 0. Matrices are multiplied in the type `products`."""
        super().__init__()
        self.layers, self.products, self.held = layers, products, nn.ParameterDict()
        wanted = tuple(f"encoder.layer.{layer}." for layer in layers) + ("embeddings.",) * (0 in layers)
        for name in (name for name in weights if name.startswith(wanted) and name.endswith(("weight", "bias"))):
            self.replace(name, torch.tensor(weights[name]), trained=not name.startswith("embeddings."))

    def weight(self, name: str) -> Tensor:
        return self.held[name.replace(".", "/")]

    def replace(self, name: str, weight: Tensor, trained: bool = True) -> None:
        self.held[name.replace(".", "/")] = nn.Parameter(weight.contiguous(), trained)

    def keep_outputs(self, projections: Sequence[str], units: Tensor) -> None:
        for name in (f"{projection}.{part}" for projection in projections for part in ("weight", "bias")):
            self.replace(name, self.weight(name)[units])

    def arrays(self) -> dict[str, np.ndarray]:
        return {name.replace("/", "."): weight.detach().float().numpy() for name, weight in self.held.items()}

    def dense(self, name: str, inputs: Tensor) -> Tensor:
        weight, bias = (self.weight(f"{name}.{part}").to(self.products) for part in ("weight", "bias"))
        return nn.functional.linear(inputs.to(self.products), weight, bias)

    def normalise(self, name: str, inputs: Tensor) -> Tensor:
        scale, bias = (self.weight(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        return nn.functional.layer_norm(inputs, inputs.shape[1:], scale, bias, NORM_EPSILON)

    def embed(self, texts: Sequence[np.ndarray]) -> Tensor:
        return self.normalise("embeddings", self.look_up(texts))

    def look_up(self, texts: Sequence[np.ndarray]) -> Tensor:
        words, places, kinds = (
            self.weight(f"embeddings.{k}_embeddings.weight") for k in ("word", "position", "token_type")
        )
        positions = np.hstack([np.arange(len(ids)) for ids in texts])
        return words[np.hstack(texts)] + places[positions] + kinds[0]

    def attend(self, name: str, states: Tensor, lengths: list[int]) -> tuple[Tensor, list[Tensor]]:
        """The heads' outputs side by side, and for each text their weights [heads, tokens, tokens]."""
        states = states.to(self.products)
        parts = [self.dense(f"{name}.attention.self.{part}", states) for part in ("query", "key", "value")]
        parts[0] = parts[0] * HEAD_SIZE**-0.5
        # Small products of ever new shapes are quicker in full precision.
        queries, keys, values = (
            [text.transpose(0, 1) for text in part.float().view(len(states), -1, HEAD_SIZE).split(lengths)]
            for part in parts
        )
        weights = [(query @ key.mT).softmax(2) for query, key in zip(queries, keys, strict=True)]
        mixed = [(weight @ value).transpose(0, 1) for weight, value in zip(weights, values, strict=True)]
        return torch.cat(mixed).flatten(1), weights

    def activate(self, name: str, states: Tensor) -> Tensor:
        return nn.functional.gelu(self.dense(f"{name}.intermediate.dense", states))

    def layer(self, name: str, states: Tensor, lengths: list[int]) -> tuple[Tensor, list[Tensor]]:
        context, attention = self.attend(name, states, lengths)
        states = states + self.dense(f"{name}.attention.output.dense", context)
        states = self.normalise(f"{name}.attention.output", states)
        states = states + self.dense(f"{name}.output.dense", self.activate(name, states))
        return self.normalise(f"{name}.output", states), attention

    def forward(self, states: Tensor, lengths: list[int]) -> dict[int, tuple[Tensor, list[Tensor]]]:
        """Each layer's states and attention, by its number from 1."""
        outputs = {}
        for layer in self.layers:
            outputs[layer + 1] = states, _ = self.layer(f"encoder.layer.{layer}", states, lengths)
        return outputs
