"""Running the scorers with gradients. A layer is made when it is first used."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

_LENGTH_SLACK = 1.2  # texts share an LSTM call if they need no more padding than this


class TorchBackend(nn.Module):
    mean: Tensor
    deviation: Tensor

    def __init__(self, weights: Mapping[str, np.ndarray], dropout: float) -> None:
        """`weights` holds the states' `mean` and `deviation`, and whichever layers are not to start afresh."""
        super().__init__()
        self.initial = {name: torch.tensor(weight, dtype=torch.float32) for name, weight in weights.items()}
        self.layers, self.dropout = nn.ModuleDict(), dropout
        for name in ("mean", "deviation"):
            self.register_buffer(name, self.initial[name])

    def weights(self) -> dict[str, np.ndarray]:
        return {name: weight.detach().numpy().copy() for name, weight in (self.initial | self.state_dict()).items()}

    def _layer(self, name: str, make: Callable[[], nn.Module]) -> Any:
        if name not in self.layers:
            layer = self.layers[name] = make()
            for key, weight in layer.state_dict().items():
                if (given := self.initial.get(f"layers.{name}.{key}")) is not None and given.shape == weight.shape:
                    weight.copy_(given)
        return self.layers[name]

    def linear(self, name: str, inputs: Tensor | np.ndarray, width: int) -> Tensor:
        return self._layer(name, lambda: nn.Linear(inputs.shape[1], width))(torch.as_tensor(inputs))

    def embed(self, name: str, ids: np.ndarray, count: int, width: int) -> Tensor:
        table = self._layer(name, lambda: nn.Embedding(count, width, _weight=torch.zeros(count, width)))
        return self.take(table.weight, ids)

    def recur(self, inputs: Tensor, lengths: Sequence[int]) -> Tensor:
        width = inputs.shape[1]
        lstm = self._layer("lstm", lambda: nn.LSTM(width, width // 2, bidirectional=True, batch_first=True))
        groups: list[list[Tensor]] = []
        for text in inputs.split(list(lengths)):
            if groups and len(groups[-1][0]) <= len(text) <= _LENGTH_SLACK * len(groups[-1][0]):
                groups[-1].append(text)
            else:
                groups.append([text])
        read = [lstm(nn.utils.rnn.pad_sequence(group, batch_first=True))[0] for group in groups]
        rows = [row for padded in read for row in padded.unbind()]
        return torch.cat([row[:length] for row, length in zip(rows, lengths, strict=True)])

    def standardise(self, states: Tensor) -> Tensor:
        return self.drop((states.float() - self.mean) / self.deviation)

    def normalise(self, inputs: Tensor, width: int) -> Tensor:
        return nn.functional.layer_norm(inputs, (width,))

    def relu(self, inputs: Tensor) -> Tensor:
        return inputs.relu_()

    def drop(self, inputs: Tensor) -> Tensor:
        """Rows share a few masks, since drawing one for each is as slow as a layer."""
        if not self.training:
            return inputs
        masks = (torch.rand(48, inputs.shape[1]) >= self.dropout) / (1 - self.dropout)
        return inputs * masks.index_select(0, torch.randint(len(masks), (len(inputs),)))

    def take(self, inputs: Tensor, rows: np.ndarray) -> Tensor:
        return inputs.index_select(0, torch.as_tensor(rows).long().flatten()).unflatten(0, rows.shape)

    def join(self, parts: Sequence[Tensor | np.ndarray]) -> Tensor:
        return torch.cat([torch.as_tensor(part) for part in parts], dim=1)
