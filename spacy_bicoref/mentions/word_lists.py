"""Chen and Ng's (2012) six lists of head words, learned by spreading plain attributes along training chains."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from ..archive import BUNDLED, Archive

OPPOSITES = (("animate", "inanimate"), ("female", "male"), ("singular", "plural"))


@dataclass(frozen=True)
class WordLists:
    """Each lookup gives the name of the list that holds the word, or "unknown"."""

    lists: Mapping[str, frozenset[str]] = field(default_factory=dict)

    def animacy(self, word: str) -> Any:
        return self._lookup(word, OPPOSITES[0])

    def gender(self, word: str) -> Any:
        return self._lookup(word, OPPOSITES[1])

    def number(self, word: str) -> Any:
        return self._lookup(word, OPPOSITES[2])

    def _lookup(self, word: str, names: tuple[str, str]) -> str:
        return next((name for name in names if word in self.lists.get(name, ())), "unknown")

    def to_archive(self) -> Archive:
        return Archive(values={name: sorted(words) for name, words in self.lists.items()})

    @classmethod
    def from_archive(cls, archive: Archive) -> "WordLists":
        return cls({name: frozenset(words) for name, words in archive.values.items()})


@cache
def bundled_word_lists() -> WordLists:
    return WordLists.from_archive(Archive.load(BUNDLED / "sieves-words.npz"))
