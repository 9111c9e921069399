"""The prose of a marked-up file, with each character's place in the source."""

import html
import re
import unicodedata
from array import array
from collections.abc import Callable, Sequence
from functools import partial

from ...records.offsets import Segment
from ...rewriting.edits import edited
from ..record import check_length

WriteBack = Callable[[Sequence[Segment]], bytes]  # from edits on a record's text to its part of the file

_ADDED = -1  # the place of a line end or a space that the source only implies
_ADDRESS = re.compile(r"(?:https?://|www\.)(?:[!#-+\--~]|(?<=[/=#?&_-])[\u3400-\u9fff]+)+")
_ENTITY = re.compile(r"&#?[A-Za-z0-9]+;?")


class Prose:
    def __init__(self, source: str) -> None:
        self.source = source
        self.speakers: list[Segment] = []
        self._parts: list[str] = []
        self._starts, self._ends = array("i"), array("i")
        self._last, self._gap = "", ""

    def __len__(self) -> int:
        return len(self._starts)

    @property
    def text(self) -> str:
        return "".join(self._parts)

    def add(self, start: int, end: int, meaning: str | None = None) -> None:
        """A stretch of the source as it stands, or what it means if it is an escape."""
        text = self.source[start:end] if meaning is None else meaning
        if not text.strip(" \t") and (self._gap or not self._last or not text):
            return
        check_length(len(self) + len(text))
        is_chinese = any(unicodedata.east_asian_width(character) in "WF" for character in self._last + text[0])
        if self._last and (self._gap == "\n" or (self._gap and not is_chinese)):
            self._append(self._gap, [_ADDED], [_ADDED])
        if meaning is None:
            self._append(text, range(start, end), range(start + 1, end + 1))
        else:
            self._append(text, [start] * len(text), [end] * len(text))
        self._last, self._gap = text[-1], ""

    def add_with_entities(self, start: int, end: int) -> None:
        for entity in _ENTITY.finditer(self.source, start, end):
            if (meaning := html.unescape(entity[0])) != entity[0]:
                self.add(start, entity.start())
                self.add(*entity.span(), meaning)
                start = entity.end()
        self.add(start, end)

    def end_line(self) -> None:
        self._gap = "\n"

    def wrap(self) -> None:
        """A line end inside a paragraph: a space between Latin words, and nothing in Chinese."""
        self._gap = self._gap or " "

    def spoken_by(self, speaker: str, start: int) -> None:
        """The text from `start` on. It joins the turn that it continues."""
        if self.speakers and self.speakers[-1].end == start and self.speakers[-1].text == speaker:
            start = self.speakers.pop().start
        self.speakers.append(Segment(start + (self._starts[start] == _ADDED), len(self), speaker))

    def follows(self, characters: str) -> bool:
        return self._last in characters

    def drop_addresses(self) -> None:
        text, starts, ends = self.text, self._starts, self._ends
        edges = [0, *(edge for address in _ADDRESS.finditer(text) for edge in address.span()), len(text)]
        self._parts, self._starts, self._ends = [], array("i"), array("i")
        for start, end in zip(edges[::2], edges[1::2], strict=True):
            self._append(text[start:end], starts[start:end], ends[start:end])

    def edited_source(self, escape: Callable[[str], str], edits: Sequence[Segment]) -> str:
        """A replacement stands where its first character stood, and any markup between the characters stays."""
        changes = []
        for start, end, replacement in edits:
            places = sorted({(self._starts[i], self._ends[i]) for i in range(start, end)} - {(_ADDED, _ADDED)})
            first, *others = places or [(self._point(start),) * 2]
            changes += [Segment(*first, escape(replacement.replace("\n", ""))), *(Segment(*p, "") for p in others)]
        return edited(self.source, changes)

    def write_back(self, escape: Callable[[str], str], encoding: str) -> WriteBack:
        return partial(self._encoded, escape, encoding)

    def _encoded(self, escape: Callable[[str], str], encoding: str, edits: Sequence[Segment]) -> bytes:
        return self.edited_source(escape, edits).encode(encoding)

    def _point(self, at: int) -> int:
        """Before the character, or at a line's end after the one before."""
        return self._starts[at] if at < len(self) and self._starts[at] != _ADDED else self._ends[at - 1]

    def _append(self, text: str, starts: Sequence[int], ends: Sequence[int]) -> None:
        self._parts.append(text)
        self._starts.extend(starts)
        self._ends.extend(ends)
