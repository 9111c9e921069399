"""The encoder's attention between a query and its candidate, head by head."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ..encoder.graph import ROOT_LEVELS
from .encoder import EncodedWindow
from .pairs import Pairs
from .windows import Window


class WindowPairs(NamedTuple):
    """The pairs whose query is a window's own, and whose candidate it sees."""

    numbers: np.ndarray  # [pairs]
    query: np.ndarray  # [pairs]: rows of `tokens`
    candidate: np.ndarray
    tokens: np.ndarray  # [rows, tokens]: 1 for those that stand for the query or the candidate


def pairs_in_window(cores: np.ndarray, pairs: Pairs, window: Window) -> WindowPairs:
    """`cores` is `Queries.core`."""
    first, last = cores
    seen, owned = ((first >= start) & (first < end) for start, end in ((window.start, window.end), window.own))
    numbers = np.flatnonzero(owned[pairs.query] & seen[pairs.candidate])
    rows, row_of = np.unique([pairs.query[numbers], pairs.candidate[numbers]], return_inverse=True)
    tokens = np.zeros((len(rows), len(window.ids)), np.float32)
    for row, query in enumerate(rows.tolist()):
        tokens[row, window.rows[first[query] - window.start : last[query] - window.start]] = 1
    query, candidate = row_of.reshape(2, len(numbers))
    return WindowPairs(numbers, query, candidate, tokens)


def pair_attention(cores: np.ndarray, pairs: Pairs, windows: Sequence[EncodedWindow]) -> np.ndarray:
    """[pairs, 2 * heads + 1]: the root of the attention each way, and whether one window holds both."""
    heads = sum(map(len, windows[0].roots))
    evidence = np.zeros((len(pairs.query), 2 * heads + 1), np.float32)
    for window, _, layers in windows:
        here, i, j, members = pairs_in_window(cores, pairs, window)
        if len(here):
            pooling, cells = _pooling(members, np.column_stack([i, j]).ravel(), np.column_stack([j, i]).ravel())
            picked = np.vstack([layer.reshape(len(layer), -1).take(cells, axis=1) for layer in layers])
            squares = np.square(np.ascontiguousarray(picked.T), dtype=np.float32)
            evidence[here, :-1] = np.sqrt(pooling @ squares).reshape(len(here), -1)
            evidence[here, -1] = 1
    return np.minimum(evidence, 1)


def _pooling(members: np.ndarray, sources: np.ndarray, targets: np.ndarray) -> tuple[csr_array, np.ndarray]:
    """The cells of a flattened head that are read, and [sources, cells]: their shares in each source's attention."""
    tokens, sizes = members.nonzero()[1], np.count_nonzero(members, axis=1)
    firsts = sizes.cumsum() - sizes
    bounds = np.append(0, (sizes[sources] * sizes[targets]).cumsum())
    source, target, begins = (column.repeat(np.diff(bounds)) for column in (sources, targets, bounds[:-1]))
    down, across = np.divmod(np.arange(bounds[-1]) - begins, sizes[target])
    cells = tokens[firsts[source] + down] * members.shape[1] + tokens[firsts[target] + across]
    is_read = np.zeros(members.shape[1] ** 2, bool)
    is_read[cells] = True
    shares = (ROOT_LEVELS**-2 / sizes).astype(np.float32)[source]
    return csr_array((shares, is_read.cumsum()[cells] - 1, bounds)), np.flatnonzero(is_read)
