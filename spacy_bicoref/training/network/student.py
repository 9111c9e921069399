"""A thinned encoder while it is tuned together with the scorers."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor

from ...network.attention import pairs_in_window
from ...network.encoder import Taps
from .bert import Bert
from .examples import LEVELS, Example

_STATES, _STATES_AS_READ, _ATTENTION = 1.0, 1.5, 0.6  # the weights of its departures from the teacher


class Student(Bert):
    def __init__(
        self, weights: Mapping[str, np.ndarray], columns: np.ndarray, scorers: Mapping[str, np.ndarray]
    ) -> None:
        """`columns` are those of the teacher's `pair_attention` that its heads stand for; `scorers` are the teacher's."""
        super().__init__(weights, max(Taps().states))
        self.columns, self.deviation = columns, torch.tensor(scorers["deviation"])
        self.reading = torch.tensor(scorers["layers.states.weight"]).float().T

    def departure(self, batch: Sequence[Example], states: Tensor, attention: Tensor) -> Tensor:
        """From the teacher's stored output, above all in the directions that the scorers read."""
        taught = torch.from_numpy(np.vstack([example.text.states for example in batch])).float() / self.deviation
        error = states / self.deviation - taught
        as_read = (error @ self.reading).square().mean(1).sum() / (taught[::4] @ self.reading).var(0).mean().nan_to_num(
            1
        )
        loss = _STATES * error.square().mean(1).sum() + _STATES_AS_READ * as_read
        if stored := [example.links.attention[:, self.columns] for example in batch if example.links]:
            loss = loss + _ATTENTION * (attention - torch.from_numpy(np.vstack(stored)) / LEVELS).square().sum()
        return loss

    def read(self, batch: Sequence[Example]) -> tuple[Tensor, Tensor]:
        """What `character_states` and `pair_attention` give when resolving, less the latter's last column."""
        taps = Taps()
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
