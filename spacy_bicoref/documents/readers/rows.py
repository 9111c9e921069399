"""What the readers of many records have in common."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ...records.offsets import Segment
from ...rewriting.edits import edited
from ..record import Record, encoded


class RowSource(NamedTuple):
    """A row's part of its file. The parts of all rows add up to the file."""

    before: str
    own: str  # what holds the text
    after: str
    text: str = ""
    spelling: Callable[[str], str] = str  # gives `own` for another text

    def write_back(self, edits: Sequence[Segment]) -> bytes:
        return encoded(self.before + (self.spelling(edited(self.text, edits)) if edits else self.own) + self.after)


class Row(NamedTuple):
    line: int
    record: Record | str  # or why there is none
    source: RowSource
