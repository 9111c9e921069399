"""Changes to a text, as data."""

from collections.abc import Iterable
from typing import NamedTuple

from ..records.offsets import Segment


class Edit(NamedTuple):
    """`text` takes the place of a stretch of the user's text, which is empty for an insertion."""

    start: int
    end: int
    text: str
    score: float
    entity: int | None  # a position among the entities


def edited(text: str, edits: Iterable[Edit | Segment], origin: int = 0) -> str:
    """`text` begins at the offset `origin`. Edits do not overlap."""
    pieces, done = [], 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        pieces += [text[done : edit.start - origin], edit.text]
        done = edit.end - origin
    return "".join([*pieces, text[done:]])


def as_segments(edits: Iterable[Edit]) -> list[Segment]:
    return [Segment(edit.start, edit.end, edit.text) for edit in edits]
