"""Places in a text. Offsets count characters, with the end excluded."""

from typing import NamedTuple

Offsets = tuple[int, int]


class Segment(NamedTuple):
    """A stretch of the Chinese text, with its English translation or its speaker's name."""

    start: int
    end: int
    text: str
