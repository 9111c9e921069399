"""The network's encoder: the published BERT with its tuned changes, or a thinned copy that its weights file holds."""

import os
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np

from ..archive import Archive
from ..encoder.graph import Taps, build_graph
from ..encoder.runtime import DEFAULT_ENCODER, KeyedArrays, find_encoder, open_session, start_session, uses_gpu
from .windows import Window, plan_windows


class EncodedWindow(NamedTuple):
    window: Window
    states: np.ndarray  # [tokens, width]
    roots: Sequence[np.ndarray]  # of the attention, in bytes; by layer [heads, tokens, tokens]


Encode = Callable[[str, int], list[EncodedWindow]]  # as an Encoder is called


class Encoder:
    """A window is run alone, so no result depends on a batch."""

    def __init__(self, archive: Archive, published: str | None = None) -> None:
        """`published` names the folder to read if the archive holds only changes."""
        from tokenizers import BertWordPieceTokenizer

        self.archive, self.on_gpu = archive, uses_gpu()
        self.taps = Taps(*(tuple(archive.values["taps"][field]) for field in Taps._fields))
        words = archive.values.get("vocabulary", ())
        self.folder = None if words else find_encoder(published or DEFAULT_ENCODER)
        self._own = KeyedArrays.of(archive.arrays)
        vocabulary = str(self.folder / "vocab.txt") if self.folder else {word: i for i, word in enumerate(words)}
        self.tokenizer = BertWordPieceTokenizer(vocabulary, lowercase=True)

    def __call__(self, text: str, start: int = 0) -> list[EncodedWindow]:
        """Read a text, whose offsets count from `start`."""
        return [run_window(self.session(), window) for window in plan_windows(text, self.tokenizer, start)]

    def session(self, threads: int | None = None) -> Any:
        if self.folder:
            return open_session(self.folder, self.taps, self.on_gpu, os.getpid(), self._own, threads)
        return _thinned_sessions(os.getpid())(self._own, self.taps, self.on_gpu, threads)


@cache
def _thinned_sessions(process: int) -> Callable[..., Any]:
    """A session's threads do not survive a fork, so a child must neither use its parent's nor free them."""

    @lru_cache(maxsize=8)
    def session(packed: KeyedArrays, taps: Taps, on_gpu: bool, threads: int | None) -> Any:
        return start_session(build_graph(packed.arrays, taps, quantised=not on_gpu), on_gpu, threads)

    return session


def run_window(session: Any, window: Window) -> EncodedWindow:
    states, *roots = session.run(None, {"ids": window.ids})
    return EncodedWindow(window, states, roots)


def character_states(windows: Sequence[EncodedWindow]) -> np.ndarray:
    """[characters, width]"""
    return np.vstack([states[window.own_rows] for window, states, _ in windows])
