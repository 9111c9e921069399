"""BERT's lower layers in PyTorch, of any number of heads and neurons, to be tuned together with the scorers."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from ...encoder.graph import HEAD_SIZE, NORM_EPSILON
from ...network.attention import pairs_in_window
from ...network.encoder import Taps
from .examples import Example


class Bert(nn.Module):
    """Texts are laid end to end, so nothing is padded. The embeddings are not trained."""

    def __init__(self, weights: Mapping[str, np.ndarray], layers: int) -> None:
        super().__init__()
        self.layers, self.held = layers, nn.ParameterDict()
        wanted = ("embeddings.", *(f"encoder.layer.{layer}." for layer in range(layers)))
        for name in (name for name in weights if name.startswith(wanted) and name.endswith(("weight", "bias"))):
            self.replace(name, torch.tensor(weights[name]))

    def weight(self, name: str) -> Tensor:
        return self.held[name.replace(".", "/")]

    def replace(self, name: str, weight: Tensor) -> None:
        self.held[name.replace(".", "/")] = nn.Parameter(weight.contiguous(), not name.startswith("embeddings."))

    def keep_outputs(self, projections: Sequence[str], units: Tensor) -> None:
        for name in (f"{projection}.{part}" for projection in projections for part in ("weight", "bias")):
            self.replace(name, self.weight(name)[units])

    def arrays(self) -> dict[str, np.ndarray]:
        return {name.replace("/", "."): weight.detach().numpy() for name, weight in self.held.items()}

    def dense(self, name: str, inputs: Tensor) -> Tensor:
        return nn.functional.linear(inputs, self.weight(f"{name}.weight"), self.weight(f"{name}.bias"))

    def normalise(self, name: str, inputs: Tensor) -> Tensor:
        scale, bias = (self.weight(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        return nn.functional.layer_norm(inputs, inputs.shape[1:], scale, bias, NORM_EPSILON)

    def embed(self, texts: Sequence[np.ndarray]) -> Tensor:
        words, places, kinds = (
            self.weight(f"embeddings.{k}_embeddings.weight") for k in ("word", "position", "token_type")
        )
        positions = np.hstack([np.arange(len(ids)) for ids in texts])
        return self.normalise("embeddings", words[np.hstack(texts)] + places[positions] + kinds[0])

    def attend(self, name: str, states: Tensor, lengths: list[int]) -> tuple[Tensor, list[Tensor]]:
        """The heads' outputs side by side, and for each text their weights [heads, tokens, tokens]."""
        parts = [self.dense(f"{name}.attention.self.{part}", states) for part in ("query", "key", "value")]
        parts[0] = parts[0] * HEAD_SIZE**-0.5
        queries, keys, values = (
            part.view(len(states), -1, HEAD_SIZE).transpose(0, 1).split(lengths, 1) for part in parts
        )
        weights = [(query @ key.mT).softmax(2) for query, key in zip(queries, keys, strict=True)]
        mixed = [(weight @ value).transpose(0, 1) for weight, value in zip(weights, values, strict=True)]
        return torch.cat(mixed).flatten(1), weights

    def activate(self, name: str, states: Tensor) -> Tensor:
        return nn.functional.gelu(self.dense(f"{name}.intermediate.dense", states))

    def forward(self, texts: Sequence[np.ndarray]) -> list[tuple[Tensor, list[Tensor]]]:
        """Each layer's states and attention."""
        states, lengths, outputs = self.embed(texts), [len(ids) for ids in texts], []
        for name in (f"encoder.layer.{layer}" for layer in range(self.layers)):
            context, attention = self.attend(name, states, lengths)
            states = self.normalise(
                f"{name}.attention.output", states + self.dense(f"{name}.attention.output.dense", context)
            )
            states = self.normalise(
                f"{name}.output", states + self.dense(f"{name}.output.dense", self.activate(name, states))
            )
            outputs.append((states, attention))
        return outputs

    def read(self, batch: Sequence[Example], taps: Taps) -> tuple[Tensor, Tensor]:
        """What `character_states` and `pair_attention` give when resolving, less the latter's last column."""
        windows = [window for example in batch for window in example.windows]
        outputs = self([window.ids for window in windows])
        firsts = np.cumsum([0, *(len(window.ids) for window in windows)])
        rows = [
            first + w.rows[w.own[0] - w.start : w.own[1] - w.start] for w, first in zip(windows, firsts, strict=False)
        ]
        states = torch.cat([outputs[layer - 1][0] for layer in taps.states], 1).index_select(
            0, torch.from_numpy(np.hstack(rows))
        )
        by_window = iter(zip(*(outputs[layer - 1][1] for layer in taps.attention), strict=True))
        numbers, roots, count = [], [], 0
        for example in batch:
            for window, layers in zip(example.windows, by_window, strict=False):
                if links := example.links:
                    here, i, j, tokens = map(torch.from_numpy, pairs_in_window(links.cores, links.pairs, window))
                    pooled = torch.cat([tokens @ (layer @ tokens.T) for layer in layers]) / tokens.sum(1, keepdim=True)
                    both = [pooled.flatten(1).index_select(1, a * len(tokens) + b) for a, b in ((i, j), (j, i))]
                    roots.append((torch.cat(both).T + 1e-5).sqrt())
                    numbers.append(here + count)
            count += len(example.links.pairs.query) if example.links else 0
        if not roots:
            return states, torch.zeros(0)
        return states, torch.zeros(count, roots[0].shape[1]).index_copy(0, torch.cat(numbers), torch.cat(roots))
