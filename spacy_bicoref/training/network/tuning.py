"""An encoder while it is tuned together with the scorers: the full one's upper layers, or all of a thinned one."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor

from ...encoder.changes import DOWN, UP
from ...encoder.graph import Taps
from ...network.attention import pairs_in_window
from .bert import Bert
from .examples import LEVELS, Example

_RANK = 32


class TunedEncoder(Bert):
    def __init__(self, weights: Mapping[str, np.ndarray], first_layer: int, taps: Taps) -> None:
        halves = torch.cpu.get_capabilities().get("avx512_bf16")
        super().__init__(weights, range(first_layer, taps.states[-1]), torch.bfloat16 if halves else torch.float32)
        self.taps = taps

    def read(self, batch: Sequence[Example]) -> tuple[Tensor, Tensor, Tensor]:
        """What `character_states` and `pair_attention` give when resolving, and the encoder's own loss."""
        raise NotImplementedError

    def _tapped(self, batch: Sequence[Example], inputs: Tensor) -> tuple[Tensor, Tensor]:
        """The states [characters, width] and the attention [pairs, 2, heads] that this encoder's layers give."""
        windows = [encoded.window for example in batch for encoded in example.windows]
        lengths = [len(window.ids) for window in windows]
        outputs = self(inputs, lengths)
        rows = np.hstack([first + w.own_rows for w, first in zip(windows, np.cumsum([0, *lengths]), strict=False)])
        states = torch.cat([outputs[layer][0] for layer in self.taps.states if layer in outputs], 1)
        by_layer = [outputs[layer][1] for layer in self.taps.attention if layer in outputs]
        by_window, heads = zip(*by_layer, strict=True), sum(len(layer[0]) for layer in by_layer)
        numbers, roots, count = [torch.zeros(0, dtype=torch.long)], [torch.zeros(0, 2, heads)], 0
        for example in batch:
            for (window, *_), layers in zip(example.windows, by_window, strict=False):
                if links := example.links:
                    here, i, j, tokens = map(torch.from_numpy, pairs_in_window(links.cores, links.pairs, window))
                    pooled = torch.cat([tokens @ (layer @ tokens.T) for layer in layers]) / tokens.sum(1, keepdim=True)
                    both = [pooled.flatten(1).index_select(1, a * len(tokens) + b) for a, b in ((i, j), (j, i))]
                    roots.append((torch.stack(both).permute(2, 0, 1) + 1e-5).sqrt())
                    numbers.append(here + count)
            count += len(example.links.pairs.query) if example.links else 0
        attention = torch.zeros(count, 2, heads).index_copy(0, torch.cat(numbers), torch.cat(roots))
        return states.index_select(0, torch.from_numpy(rows)), attention


class UpperLayers(TunedEncoder):
    """The layers above the first tap, which read its stored states. Each matrix learns a change of low rank."""

    def __init__(self, weights: Mapping[str, np.ndarray]) -> None:
        super().__init__(weights, Taps().states[0], Taps())
        chance = torch.Generator().manual_seed(0)
        for name in [name for name, weight in self.arrays().items() if weight.ndim == 2]:
            outputs, inputs = self.weight(name).shape
            self.replace(name, self.weight(name).to(self.products))
            self.replace(name + DOWN, torch.randn(_RANK, inputs, generator=chance) * inputs**-0.5)
            self.replace(name + UP, torch.zeros(outputs, _RANK))
        for name, weight in self.held.items():
            weight.requires_grad_(name.endswith((DOWN, UP)))

    def dense(self, name: str, inputs: Tensor) -> Tensor:
        down, up = (self.weight(f"{name}.weight{part}").to(self.products) for part in (DOWN, UP))
        inputs = inputs.to(self.products)
        return super().dense(name, inputs).addmm_(inputs @ down.T, up.T)

    def changes(self) -> dict[str, np.ndarray]:
        return {name: weight.astype(np.float16) for name, weight in self.arrays().items() if name.endswith((DOWN, UP))}

    def read(self, batch: Sequence[Example]) -> tuple[Tensor, Tensor, Tensor]:
        tokens = np.vstack([np.hsplit(encoded.states, 2)[0] for example in batch for encoded in example.windows])
        lower = np.vstack([np.hsplit(example.states, 2)[0] for example in batch])
        upper, tuned = self._tapped(batch, torch.from_numpy(tokens).float())
        stored = stored_attention(batch)
        frozen = stored[:, :-1].unflatten(1, (2, stored.shape[1] // 2))[:, :, : -tuned.shape[2]]
        attention = torch.cat([torch.cat([frozen, tuned], 2).flatten(1), stored[:, -1:]], 1)
        return torch.cat([torch.from_numpy(lower).float(), upper], 1), attention, torch.zeros(())


def stored_attention(batch: Sequence[Example]) -> Tensor:
    stored = [example.links.attention for example in batch if example.links]
    return torch.from_numpy(np.vstack(stored)).float().div_(LEVELS) if stored else torch.zeros(0, 1)
