"""Static knowledge of Chinese words: small vectors, traits distilled from the encoder, and the sex of given names."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from ..archive import BUNDLED, Archive

_LONGEST_WORD = 6


@dataclass
class WordKnowledge:
    rows: dict[str, int]  # row 0 of `vectors` stands for an unknown word
    vectors: np.ndarray
    trait_rows: dict[str, int]  # likewise
    traits: np.ndarray  # animate, female, plural, and for a verb, whether its subjects are animate
    femaleness: dict[str, float]  # log odds for a character of a given name

    def row(self, word: str) -> int:
        """The word's row, or that of its longest known ending, since a compound ends in its head."""
        for start in range(max(0, len(word) - _LONGEST_WORD), len(word)):
            if row := self.rows.get(word[start:]):
                return row
        return 0

    def embed(self, words: list[str]) -> np.ndarray:
        vectors = self.vectors[[self.row(word) for word in words]]
        return np.hstack([vectors, self.traits[[self.trait_rows.get(word, 0) for word in words]]], dtype=np.float32) / 8

    def name_femaleness(self, given_name: str) -> float:
        return sum(self.femaleness.get(character, 0.0) for character in given_name)


@cache
def word_knowledge() -> WordKnowledge:
    archive = Archive.load(BUNDLED / "words.npz")
    rows = dict(zip(archive.values["words"].split(), archive.arrays["rows"].tolist(), strict=True))
    distilled = Archive.load(BUNDLED / "word_traits.npz")
    trait_rows = {word: row for row, word in enumerate(distilled.values["words"].split(), 1)}
    traits = np.pad(distilled.arrays["traits"], ((1, 0), (0, 0)))
    return WordKnowledge(rows, archive.arrays["vectors"], trait_rows, traits, archive.values["femaleness"])
