"""Cutting a cleaned text into pieces, and the window through which the pipeline sees each."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence

from ..records.offsets import Offsets, Segment
from ..text.pronouns import PRONOUN

# From the best place to cut to the worst: a paragraph's end, a sentence's, a clause's.
_BREAKS = [re.compile(pattern) for pattern in (r"\n", r"[。！？!?…]+[”’）)]*", r"[，；：、\s]")]
_HEADING = re.compile(r"[^\n，。！？；…“”]{1,40}\n")
_MOST_HEADINGS = 3


def cut_pieces(text: str, size: int, start: int = 0) -> Iterator[Offsets]:
    while start < len(text):
        end = len(text) if len(text) - start <= size else last_break(text, start + size // 2, start + size)
        yield start, end
        start = end


def last_break(text: str, low: int, high: int) -> int:
    for pattern in _BREAKS:
        if ends := [match.end() for match in pattern.finditer(text, low, high)]:
            return ends[-1]
    return high


def first_break(text: str, low: int, high: int) -> int:
    matches = (pattern.search(text, low, high) for pattern in _BREAKS)
    return next((match.end() for match in matches if match and match.end() < high), low)


def title_length(text: str) -> int:
    """Of the short lines without stops or pronouns, such as a title and an author, that stand above prose."""
    end = 0
    for _ in range(_MOST_HEADINGS):
        if (heading := _HEADING.match(text, end)) and not PRONOUN.search(heading[0]):
            end = heading.end()
    return end if re.search("[，。！？]", text[end : end + 1000]) else 0


class Excerpt:
    """Stretches of a text, in order, as one string with a line end for each gap."""

    def __init__(self, whole: str, stretches: Iterable[Offsets]) -> None:
        self.stretches: list[Offsets] = []
        for start, end in sorted(stretches):
            if self.stretches and start <= self.stretches[-1][1] + 1:
                before = self.stretches.pop()
                start, end = before[0], max(end, before[1])
            self.stretches.append((start, end))
        self.text = "\n".join(whole[start:end] for start, end in self.stretches)
        self._starts = [0]
        for start, end in self.stretches[:-1]:
            self._starts.append(self._starts[-1] + end - start + 1)

    def to_whole(self, span: Offsets) -> Offsets:
        i = bisect_right(self._starts, span[0]) - 1
        shift = self.stretches[i][0] - self._starts[i]
        return span[0] + shift, min(span[1] + shift, self.stretches[i][1])

    def segments(self, segments: Sequence[Segment], clip: bool) -> list[Segment]:
        """Those of the whole text's segments that show here. One that shows in part is clipped or left out."""
        shown = []
        for (start, end), at in zip(self.stretches, self._starts, strict=True):
            first = bisect_right(segments, start, key=lambda segment: segment.end)
            last = bisect_left(segments, end, key=lambda segment: segment.start)
            for a, b, text in segments[first:last]:
                if clip or (start <= a and b <= end):
                    shown.append(Segment(max(a, start) - start + at, min(b, end) - start + at, text))
        return shown
