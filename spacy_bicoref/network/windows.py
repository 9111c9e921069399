"""Cutting a text into the overlapping windows that the encoder reads."""

import re
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

WINDOW = 478  # tokens
_LEFT_CONTEXT, _RIGHT_CONTEXT = 96, 14
# The vocabulary lacks these marks, and a line end would otherwise vanish.
_KNOWN_MARKS = str.maketrans("“”‘’…—", "「」『』.-")
_BARE_LINE_END = re.compile(r"(?<=\w)\n")


class Window(NamedTuple):
    ids: np.ndarray  # with the opening and closing tokens
    start: int  # the first character that it sees
    rows: np.ndarray  # for each character that it sees, its place in `ids`
    own: tuple[int, int]  # the characters that take their states from this window

    @property
    def end(self) -> int:
        return self.start + len(self.rows)

    @property
    def own_rows(self) -> np.ndarray:
        return self.rows[self.own[0] - self.start : self.own[1] - self.start]


def plan_windows(text: str, tokenizer: Any, offset: int = 0) -> list[Window]:
    """Windows of equal length, in which every character has context on both sides."""
    pieces = tokenizer.encode(_BARE_LINE_END.sub("。", text).translate(_KNOWN_MARKS))
    opener, *ids, closer = pieces.ids
    starts = [0, *(start for start, _ in pieces.offsets[2:-1]), len(text)]
    tokens = np.searchsorted(starts, np.arange(len(text)), side="right") - 1
    overlap, length = _LEFT_CONTEXT + _RIGHT_CONTEXT, len(starts) - 1
    count = max(1, -(-(length - overlap) // (WINDOW - overlap)))
    cuts = [0, *(_LEFT_CONTEXT + (length - overlap) * k // count for k in range(1, count)), length]
    windows = []
    for own_first, own_last in pairwise(cuts):
        first, last = max(0, own_first - _LEFT_CONTEXT), min(length, own_last + _RIGHT_CONTEXT)
        rows = tokens[starts[first] : starts[last]] - first + 1
        own = offset + starts[own_first], offset + starts[own_last]
        tokens_seen = np.array([opener, *ids[first:last], closer], np.int64)
        windows.append(Window(tokens_seen, offset + starts[first], rows, own))
    return windows
