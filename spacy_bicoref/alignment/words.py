"""Word alignment: the protocol that aligners follow, and the bundled statistical aligner."""

from collections.abc import Callable, Sequence
from functools import cache
from math import ceil
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import numpy as np

from ..archive import BUNDLED, Archive
from ..errors import BicorefError, FormatError
from ..translation.lazy import PerProcess
from .hmm import posteriors
from .lexical import TranslationTable, stem
from .names import NameMatcher

SentencePair = tuple[Sequence[str], Sequence[str]]
_WINDOW = 160


@runtime_checkable
class WordAligner(Protocol):
    def __call__(self, pairs: Sequence[SentencePair], /) -> list[np.ndarray]:
        """For each pair of simplified Chinese words and English tokens, the posteriors [chinese, english]."""


def align_in_windows(
    align: Callable[[Sequence[str], Sequence[str]], np.ndarray], pair: SentencePair, size: int
) -> np.ndarray:
    """Align a pair whole or, past `size` words, in windows along its diagonal, which keeps the time linear."""
    chinese, english = pair
    result = np.zeros((len(chinese), len(english)), np.float32)
    if not result.size:
        return result
    longer = max(result.shape)
    steps = 1 if longer <= size else ceil(2 * longer / size)

    def stretch(length: int, step: int, margin: float) -> slice:
        return slice(max(0, int((step - margin) * length / steps)), ceil((step + 1 + margin) * length / steps))

    for step in range(steps):
        rows, columns, kept = (
            stretch(len(chinese), step, 0.5),
            stretch(len(english), step, 0.5),
            stretch(len(chinese), step, 0),
        )
        window = align(chinese[rows], english[columns])[kept.start - rows.start : kept.stop - rows.start]
        result[kept, columns] = np.maximum(result[kept, columns], window)
    return result


class StatisticalAligner:
    """Lexical probabilities and the sounds of names, under a hidden Markov model in each direction."""

    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self.table = TranslationTable(archive.part("table"))
        self.names = NameMatcher(archive.part("names"))

    def __call__(self, pairs: Sequence[SentencePair], /) -> list[np.ndarray]:
        return [align_in_windows(self._align, pair, _WINDOW) for pair in pairs]

    def affinity(self, chinese: Sequence[str], english: Sequence[str]) -> np.ndarray:
        """How many times likelier each two words are as translations than by chance, wherever they stand."""
        by_sound = self.names.affinity(chinese, english, self.table.frequencies(english))
        return np.maximum(self.table.affinity(chinese, english), by_sound)

    def _align(self, chinese: Sequence[str], english: Sequence[str]) -> np.ndarray:
        unaligned = self.table.unaligned(chinese), self.table.unaligned([stem(token) for token in english])
        return posteriors(self.affinity(chinese, english)[None], unaligned[0][None], unaligned[1][None])[0]

    def to_archive(self) -> Archive:
        return self._archive

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._archive,)


@cache
def bundled_word_aligner() -> StatisticalAligner:
    return StatisticalAligner(Archive.load(BUNDLED / "aligner.npz"))


class LazyStatisticalAligner:
    """The bundled aligner, or one trained into `path`, read when first used: the dictionary translator needs none."""

    def __init__(self, path: str | Path | None = None) -> None:
        self.path = None if path is None else Path(path).expanduser()
        if self.path and not self.path.is_file():
            raise BicorefError(f"There is no aligner at {self.path}. Give the file that `scripts build aligner` wrote.")
        self._loaded = PerProcess(self._load)

    def __call__(self, pairs: Sequence[SentencePair], /) -> list[np.ndarray]:
        return self._loaded()(pairs)

    def _load(self) -> StatisticalAligner:
        if self.path is None:
            return bundled_word_aligner()
        archive = Archive.load(self.path)
        if not {"table", "names"} <= archive.values.keys():
            raise FormatError(self.path, None, "not a word aligner. Give the file that `scripts build aligner` wrote.")
        return StatisticalAligner(archive)
