"""What a model is told besides the text. Offsets are those of the cleaned text."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from .offsets import Offsets, Segment
from .resolution import Gender, Link, Mention, Number

if TYPE_CHECKING:
    from ..alignment.english_side import EnglishSide
    from ..text.parse import Parse

SPELLINGS = ("strict", "loose")
_LATIN_PAIR = re.compile("[A-Za-z]{2}")


class KnownEntity(NamedTuple):
    names: tuple[str, ...]  # cleaned; the first is the main one
    gender: Gender = "unknown"
    number: Number = "unknown"


class Cast:
    """The entities that the user knows, indexed once so that a search costs the same for any number of them."""

    def __init__(self, entities: Iterable[KnownEntity] = ()) -> None:
        self.entities = tuple(entities)
        self._by_name = {name: entity for entity in self.entities for name in entity.names}
        self._lengths: dict[str, list[int]] = {}
        for first, length in sorted({(name[0], len(name)) for name in self._by_name}, reverse=True):
            self._lengths.setdefault(first, []).append(length)

    def __len__(self) -> int:
        return len(self.entities)

    def find(self, text: str) -> dict[Offsets, KnownEntity]:
        """Each occurrence of a name, leftmost and longest first, but none that cuts a Latin word."""
        found, free = {}, 0
        for start, character in enumerate(text if self.entities else ""):
            for end in (start + length for length in self._lengths.get(character, ()) if start >= free):
                is_cut = any(edge and _LATIN_PAIR.match(text, edge - 1) for edge in (start, end))
                if end <= len(text) and text[start:end] in self._by_name and not is_cut:
                    found[start, end], free = self._by_name[text[start:end]], end
        return found


NO_CAST = Cast()


@dataclass(frozen=True)
class Hints:
    speakers: Sequence[Segment] = ()
    entities: Cast = NO_CAST
    mentions: Sequence[Offsets] | None = None  # fixed by an earlier detector
    spelling: Literal["strict", "loose"] = "strict"
    objects: bool = False  # look for omitted objects too, as a chat's last turn needs
    found: Sequence[Mention] = ()  # what earlier components said of those spans
    links: Sequence[Link] | None = None  # an earlier resolver's, for the sieves
    parse: "Parse | None" = None  # for a model that needs it
    # Aligns the mentions that it is given with a real translation. Without one it is None, unless the model needs
    # English, which then comes from the dictionary. Pass the Resolution's own mentions, and the work is done only once.
    english: "Callable[[tuple[Mention, ...]], EnglishSide] | None" = None
    ahead: Any = None  # what the model's `read_ahead` gave for this text's batch
