"""A mention with its tokens in a parse, in either language."""

from dataclasses import dataclass
from typing import Literal

from ..records.resolution import Animacy, Gender, Number

Kind = Literal["pronoun", "name", "noun", "coordination"]


@dataclass(slots=True)
class ParsedMention:
    """Lists of mentions are sorted by `order`."""

    start: int  # characters of the parsed text
    end: int
    first: int  # tokens of the parse, `last` included
    last: int
    head: int
    sentence: int
    text: str
    head_word: str  # lower case in English
    kind: Kind
    entity_type: str = ""
    gender: Gender = "unknown"
    number: Number = "unknown"
    animacy: Animacy = "unknown"
    person: int = 0  # 1, 2 or 3 for a personal pronoun
    speaker: str = ""  # who utters it: a name, a label that starts with "#" if unnamed, or "" for the narrator
    quoted: bool = False

    @property
    def order(self) -> tuple[int, int]:
        """By where it starts, and the outer of two nested mentions first."""
        return self.start, -self.end

    def contains(self, other: "ParsedMention") -> bool:
        return self.start <= other.start and other.end <= self.end
