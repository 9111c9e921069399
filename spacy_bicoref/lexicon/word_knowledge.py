"""Static knowledge of Chinese words: small vectors, and the sex that a given name's characters suggest."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from ..archive import BUNDLED, Archive

_LONGEST_WORD = 6


@dataclass
class WordKnowledge:
    rows: dict[str, int]  # row 0 of `vectors` stands for an unknown word
    vectors: np.ndarray
    femaleness: dict[str, float]  # log odds for a character of a given name

    def row(self, word: str) -> int:
        """The word's row, or that of its longest known ending, since a compound ends in its head."""
        for start in range(max(0, len(word) - _LONGEST_WORD), len(word)):
            if row := self.rows.get(word[start:]):
                return row
        return 0

    def embed(self, words: list[str]) -> np.ndarray:
        return self.vectors[[self.row(word) for word in words]].astype(np.float32) / 8

    def name_femaleness(self, given_name: str) -> float:
        return sum(self.femaleness.get(character, 0.0) for character in given_name)


@cache
def word_knowledge() -> WordKnowledge:
    archive = Archive.load(BUNDLED / "words.npz")
    rows = dict(zip(archive.values["words"].split(), archive.arrays["rows"].tolist(), strict=True))
    return WordKnowledge(rows, archive.arrays["vectors"], archive.values["femaleness"])
