"""The encoder's attention between a query and its candidate, head by head."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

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
    heads = len(windows[0].heads)
    evidence = np.zeros((len(pairs.query), 2 * heads + 1), np.float32)
    for window, _, weights in windows:
        here, i, j, members = pairs_in_window(cores, pairs, window)
        if len(here):
            tokens, sizes = csr_array(members), members.sum(1, keepdims=True)
            towards = np.stack([(tokens @ head).T for head in weights], axis=2)  # [tokens, from, heads]
            pooled = (tokens @ towards.reshape(len(window.ids), -1)).reshape(len(sizes), len(sizes), heads)
            evidence[here, :-1] = np.sqrt(np.hstack([pooled[j, i] / sizes[i], pooled[i, j] / sizes[j]]))
            evidence[here, -1] = 1
    return np.minimum(evidence, 1)
