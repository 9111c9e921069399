"""The search behind sentence alignment: the best sequence of beads, each a run of sentences on either side."""

from dataclasses import dataclass
from math import log
from typing import NamedTuple

import numpy as np
from scipy import sparse

_LITERAL = 0.55  # the share of English words that the table is expected to account for
_OMISSION = -4.0
_FREE_TRANSLATION = 2 * _OMISSION + 1  # two sentences that face each other pair up, even with no word in common
_SHAPES = {(1, 1): 0.0, (2, 2): -5.0, (2, 3): -7.0, (3, 2): -7.0} | {
    shape: -0.5 - 1.5 * (n - 1) for n in range(2, 7) for shape in ((1, n), (n, 1))
}
_MOST = max(max(shape) for shape in _SHAPES)
_MOVES = [*_SHAPES, (1, 0), (0, 1)]
_COARSER = 4
_BAND = 12
WORDS_PER_CHARACTER = 0.75


class Bead(NamedTuple):
    """One side is empty where a sentence is omitted."""

    chinese: range
    english: range


@dataclass
class Bitext:
    expected: sparse.csr_matrix  # [Chinese sentence, English word]: its words' summed translation probabilities
    words: np.ndarray  # running totals over the Chinese sentences, from 0
    characters: np.ndarray
    english: np.ndarray  # the English text as columns of `expected`
    frequencies: np.ndarray  # of each of those words in English at large
    bounds: np.ndarray  # where each English sentence starts, and the last one ends

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.words) - 1, len(self.bounds) - 1

    def coarser(self) -> "Bitext":
        """The same texts with several sentences taken as one."""
        rows, columns = (np.append(np.arange(0, n, _COARSER), n) for n in self.shape)
        joining = sparse.csr_matrix((np.ones(rows[-1]), np.arange(rows[-1]), rows))
        return Bitext(
            joining @ self.expected,
            self.words[rows],
            self.characters[rows],
            self.english,
            self.frequencies,
            self.bounds[columns],
        )

    def expectation(self, sentence: int, tokens: slice) -> np.ndarray:
        row = np.zeros(self.expected.shape[1])
        cells = slice(*self.expected.indptr[sentence : sentence + 2])
        row[self.expected.indices[cells]] = self.expected.data[cells]
        return row[self.english[tokens]]

    def evidence(self, expectation: np.ndarray, chinese: range, tokens: slice) -> np.ndarray:
        """For each English word, the log odds that it translates the sentences. Rare words count most."""
        words = max(self.words[chinese.stop] - self.words[chinese.start], 1)
        return np.log(1 - _LITERAL + _LITERAL * expectation / words / self.frequencies[tokens])


def _length_score(characters: float, words: np.ndarray) -> np.ndarray:
    """Long tails, because a free translation may halve or double a sentence."""
    expected = characters * WORDS_PER_CHARACTER
    return log(3) - 3 * np.log1p(np.log((words + 2) / (expected + 2)) ** 2 / 0.3)


def _band(bitext: Bitext) -> tuple[np.ndarray, np.ndarray]:
    """For each Chinese position, the English ones to search: those near the path through a coarser copy.

    A band about the diagonal would lose a book's translation at its first omitted chapter.
    """
    rows, columns = bitext.shape
    if min(rows, columns) <= 4 * _BAND:
        return np.zeros(rows + 1, int), np.full(rows + 1, columns + 1)
    low, high = np.full(rows + 1, columns), np.zeros(rows + 1, int)
    for chinese, english in best_beads(bitext.coarser()):
        near = slice(max(0, chinese.start * _COARSER - _BAND), chinese.stop * _COARSER + _BAND + 1)
        low[near] = np.minimum(low[near], max(0, english.start * _COARSER - _BAND))
        high[near] = np.maximum(high[near], min(columns, english.stop * _COARSER + _BAND) + 1)
    return low, high


def best_beads(bitext: Bitext) -> list[Bead]:
    """Beads that cover both texts in order."""
    low, high = _band(bitext)
    scores: list[np.ndarray] = []
    moves: list[np.ndarray] = []

    def score_at(row: int, columns: np.ndarray) -> np.ndarray:
        inside = (columns >= low[row]) & (columns < high[row])
        return np.where(inside, scores[row].take(columns - low[row], mode="clip"), -np.inf)

    for row in range(bitext.shape[0] + 1):
        columns = np.arange(low[row], high[row])
        options = np.full((len(_MOVES) - 1, len(columns)), -np.inf)
        options[-1] = score_at(row - 1, columns) + _OMISSION if row else np.where(columns == 0, 0, -np.inf)
        tokens = slice(bitext.bounds[max(0, low[row] - _MOST)], bitext.bounds[high[row] - 1])
        ends = bitext.bounds[columns] - tokens.start
        expectation = np.zeros(tokens.stop - tokens.start)
        for first in range(row - 1, max(row - _MOST, 0) - 1, -1):
            expectation += bitext.expectation(first, tokens)
            running = np.append(0, bitext.evidence(expectation, range(first, row), tokens).cumsum())
            characters = bitext.characters[row] - bitext.characters[first]
            for move, ((chinese, english), prior) in enumerate(_SHAPES.items()):
                if chinese == row - first:
                    starts = bitext.bounds.take(columns - english, mode="clip") - tokens.start
                    fit = running[ends] - running[starts] + _length_score(characters, ends - starts)
                    if chinese == english == 1:
                        fit = np.maximum(fit, _FREE_TRANSLATION)
                    options[move] = score_at(first, columns - english) + prior + fit
        # A run of omitted English sentences moves along the row, at a fixed cost each.
        level = options.max(axis=0) - columns * _OMISSION
        best = np.maximum.accumulate(level)
        scores.append(best + columns * _OMISSION)
        moves.append(np.where(best > level, len(_MOVES) - 1, options.argmax(axis=0)).astype(np.uint8))

    beads = []
    row, column = bitext.shape
    while row or column:
        chinese, english = _MOVES[moves[row][column - low[row]]]
        beads.append(Bead(range(row - chinese, row), range(column - english, column)))
        row, column = row - chinese, column - english
    return beads[::-1]
