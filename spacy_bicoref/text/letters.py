"""Finding where the parts of a text came from, after a splitter has changed their white space."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from ..records.offsets import Offsets, Segment


class Letters:
    """A text without its white space. A place is a count of the letters before it."""

    def __init__(self, text: str) -> None:
        self._offsets = [i for i, character in enumerate(text) if not character.isspace()]
        self._letters = "".join(text.split())

    def find(self, parts: Iterable[str]) -> Iterator[Offsets | None]:
        """Of parts in order, which may overlap or leave gaps. Where the text repeats itself, the least overlap wins."""
        start, end = -1, 0
        for part in parts:
            letters = "".join(part.split())
            at = self._letters.rfind(letters, max(start, 0), end + len(letters))
            if at < 0 or at + len(letters) <= end:
                at = further if (further := self._letters.find(letters, end)) >= 0 else at
            if at < 0 or not letters:
                yield None
            else:
                start, end = at, at + len(letters)
                yield self._offsets[start], self._offsets[end - 1] + 1

    def within(self, start: int, part: str, span: Offsets) -> Offsets:
        """The text's offsets for a span of the part that was found at `start`."""
        first, last = (bisect_left(self._offsets, start) + len("".join(part[:edge].split())) for edge in span)
        return self._offsets[first], self._offsets[last - 1] + 1


class SuppliedEnglish:
    """From a place in an aligned sentence's English to the same place in the string that the user supplied."""

    def __init__(self, supplied: Sequence[Segment], sentences: Sequence[Segment]) -> None:
        self._starts = [sentence.start for sentence in sentences]
        self._found: dict[int, tuple[str, Letters, int, str]] = {}
        starts = [segment.start for segment in supplied]
        for i, group in groupby(sentences, lambda sentence: bisect_right(starts, sentence.start) - 1):
            if i >= 0:
                letters, own = Letters(supplied[i].text), list(group)
                for (at, _, said), span in zip(own, letters.find(sentence.text for sentence in own), strict=True):
                    self._found |= {at: (supplied[i].text, letters, span[0], said)} if span else {}

    def place(self, chinese: int, english: Sequence[int]) -> tuple[str, Offsets] | None:
        """The string and the offsets in it. `english` is a span in the sentence at `chinese`, or () for all of it."""
        i = bisect_right(self._starts, chinese) - 1
        if i < 0 or self._starts[i] not in self._found:  # the translation was changed after the run
            return None
        whole, letters, origin, said = self._found[self._starts[i]]
        start, end = english or (0, len(said))
        return (whole, letters.within(origin, said, (start, end))) if 0 <= start < end <= len(said) else None
