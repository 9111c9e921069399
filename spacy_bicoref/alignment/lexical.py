"""Which English words translate which Chinese ones, with a back-off to parts and characters."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy import sparse

from ..archive import Archive

SMOOTHING = 1.0  # how many sightings of a word its back-off is worth
FLOOR = 0.004  # the affinity of two well-known words never seen together
_CHANCE = 0.3  # and that of an unknown Chinese word with anything
_LEAST_PROBABILITY = 0.004
_LONGEST_PART = 4
STEPS_PER_DOUBLING = 4
SMALLEST_COUNT = 2.0**-5
USUALLY_UNALIGNED = 0.12

# Without their endings these would merge with unrelated words, most of them pronouns.
_UNSTEMMED = frozenset({"this", "hers", "ours", "here", "there", "these", "those", "news", "thing", "being", "note"})


@lru_cache(maxsize=65536)
def stem(word: str) -> str:
    """The form under which an English token is counted: lower case, less its inflection."""
    word = unicodedata.normalize("NFKC", word).lower().replace("’", "'").replace("“", '"').replace("”", '"')
    if len(word) < 4 or word in _UNSTEMMED or not word.isalpha():
        return word
    if word.endswith(("ies", "ied")) and len(word) > 4:
        return word[:-3] + "y"
    if word.endswith("s") and not word.endswith(("ss", "us", "is")):
        word = word[:-1]
    for ending in ("ing", "ed", "e"):
        if word.endswith(ending) and len(word) - len(ending) >= 3 + (ending == "e"):
            word = word.removesuffix(ending)
            return word[:-1] if word[-1] == word[-2] and word[-1] not in "lsfze" else word
    return word


def _unpack(steps: np.ndarray) -> np.ndarray:
    return SMALLEST_COUNT * 2.0 ** (steps / STEPS_PER_DOUBLING)


def _unpack_words(array: np.ndarray) -> dict[str, int]:
    return {word: i for i, word in enumerate(array.tobytes().decode().split("\n"))}


class TranslationTable:
    """Counts of aligned words, read as probabilities."""

    def __init__(self, archive: Archive) -> None:
        arrays = archive.arrays
        self._chinese = _unpack_words(arrays["chinese"])
        self._english = _unpack_words(arrays["english"])
        bounds = np.concatenate([[0], np.cumsum(arrays["row_lengths"], dtype=np.int64)])
        shape = (len(self._chinese), len(self._english))
        counts = sparse.csr_matrix((_unpack(arrays["counts"]), arrays["columns"].astype(np.int32), bounds), shape)
        self._totals = np.asarray(counts.sum(axis=1)).ravel()
        self._words = (sparse.diags(1 / (self._totals + SMOOTHING)) @ counts).tocsr()
        self._character_ids, self._characters = self._pool_by_character()
        english_counts = _unpack(arrays["english_counts"])
        self._frequencies = np.append(english_counts, 0.5) / english_counts.sum()  # the last is for unknown words
        self._unaligned: dict[str, float] = archive.values["unaligned"]
        self.translations = lru_cache(maxsize=8192)(self._translations)

    def _pool_by_character(self) -> tuple[dict[str, int], sparse.csr_matrix]:
        """What a character tends to mean: the mean translation of the words that hold it."""
        lengths = np.array([len(word) for word in self._chinese])
        codes, rows = np.unique(np.frombuffer("".join(self._chinese).encode("utf-32-le"), "<u4"), return_inverse=True)
        words = np.repeat(np.arange(len(lengths)), lengths)
        weights = (np.log(2 + self._totals) / lengths**2)[words]
        weights /= np.bincount(rows, weights)[rows]
        pooled = sparse.csr_matrix((weights, (rows, words))) @ self._words
        return {chr(code): i for i, code in enumerate(codes)}, pooled

    def _translations(self, word: str) -> tuple[dict[int, float], float]:
        """The probability of each English id given the word, and the share of it that is left to chance."""
        own = self._chinese.get(word)
        unsure = 1.0 if own is None else SMOOTHING / (self._totals[own] + SMOOTHING)
        sources = [] if own is None else [(self._words, own, 1.0)]
        for start, character in enumerate(word):
            if character.isascii():
                continue
            if character in self._character_ids:
                sources.append((self._characters, self._character_ids[character], 0.5 * unsure / len(word)))
            for end in range(start + 1, min(start + _LONGEST_PART, len(word)) + 1):
                if end - start < len(word) and (part := self._chinese.get(word[start:end])) is not None:
                    sources.append((self._words, part, 0.7 * unsure * (end - start) / len(word)))
        found: dict[int, float] = {}
        for matrix, row, weight in sources:
            cells = slice(matrix.indptr[row], matrix.indptr[row + 1])
            probabilities = matrix.data[cells] * weight
            kept = probabilities >= _LEAST_PROBABILITY * min(weight, 0.25)
            for english, probability in zip(
                matrix.indices[cells][kept].tolist(), probabilities[kept].tolist(), strict=True
            ):
                found[english] = found.get(english, 0.0) + probability
        return found, unsure

    def ids(self, english: Sequence[str]) -> list[int]:
        """-1 for an unknown token."""
        return [self._english.get(stem(token), -1) for token in english]

    def frequencies(self, english: Sequence[str]) -> np.ndarray:
        return self._frequencies[self.ids(english)]

    def unaligned(self, words: Sequence[str]) -> np.ndarray:
        """How often each Chinese word or English stem aligns with nothing."""
        return np.array([self._unaligned.get(word, USUALLY_UNALIGNED) for word in words])

    def affinity(self, chinese: Sequence[str], english: Sequence[str]) -> np.ndarray:
        """For each pair of words, p(english | chinese) / p(english)."""
        ids = self.ids(english)
        rows = [self.translations(word) for word in chinese]
        probabilities = np.array([[found.get(i, 0.0) for i in ids] for found, _ in rows])
        chance = np.array([[FLOOR + _CHANCE * unsure] for _, unsure in rows])
        return probabilities / self._frequencies[ids] + chance
