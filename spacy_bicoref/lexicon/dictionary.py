"""Short English glosses of simplified Chinese words, derived from CC-CEDICT."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import NamedTuple

import numpy as np

from ..archive import BUNDLED, Archive

_NOUN_TAGS = frozenset({"NN", "NT", "M"})
_VERB_TAGS = frozenset({"VV", "VC", "VE"})


class Entry(NamedTuple):
    """The chosen sense of a word for each part of speech, or "" where it has none."""

    noun: str = ""  # its head is its last word
    verb: str = ""  # its head is its first word
    other: str = ""
    name: str = ""
    name_type: str = ""
    measure_words: str = ""  # separated by spaces
    reading: str = ""  # toneless pinyin, of single characters only

    @property
    def is_common(self) -> bool:
        return bool(self.noun or self.verb or self.other)


class Dictionary:
    """Rows stay as text until they are asked for, which keeps loading quick."""

    def __init__(self, rows: Mapping[str, str]) -> None:
        self._rows = rows

    def __contains__(self, word: object) -> bool:
        return word in self._rows

    def __len__(self) -> int:
        return len(self._rows)

    def entry(self, word: str) -> Entry:
        return Entry(*self._rows.get(word, "").split("\t"))

    def gloss(self, word: str, tag: str) -> str:
        """The gloss for a Chinese Treebank tag, failing that for another part of speech; "" if there is none."""
        entry = self.entry(word)
        if tag == "NR":
            return entry.name or entry.noun or entry.other or entry.verb
        if tag in _NOUN_TAGS:
            return entry.noun or entry.other or entry.verb or entry.name
        if tag in _VERB_TAGS:
            return entry.verb or entry.other or entry.noun or entry.name
        return entry.other or entry.noun or entry.verb or entry.name

    def name_type(self, word: str, tag: str = "") -> str:
        """PERSON, GPE (any place), ORG, OTHER, or "" for no name. A word like 苹果 is a name only if tagged NR."""
        entry = self.entry(word)
        return entry.name_type if tag == "NR" or not entry.is_common else ""

    def measure_words(self, word: str) -> tuple[str, ...]:
        return tuple(self.entry(word).measure_words.split())

    @classmethod
    def of(cls, entries: Mapping[str, Entry]) -> "Dictionary":
        return cls({word: "\t".join(entries[word]).rstrip("\t") for word in sorted(entries)})

    def to_archive(self) -> Archive:
        return Archive({"words": pack_lines(self._rows), "rows": pack_lines(self._rows.values())})

    @classmethod
    def from_archive(cls, archive: Archive) -> "Dictionary":
        words, rows = unpack_lines(archive.arrays["words"]), unpack_lines(archive.arrays["rows"])
        return cls(dict(zip(words, rows, strict=True)))


def pack_lines(lines: Iterable[str]) -> np.ndarray:
    return np.frombuffer("\n".join(lines).encode(), np.uint8)


def unpack_lines(array: np.ndarray) -> list[str]:
    return array.tobytes().decode().split("\n")


@cache
def bundled_dictionary() -> Dictionary:
    return Dictionary.from_archive(Archive.load(BUNDLED / "dictionary.npz"))
