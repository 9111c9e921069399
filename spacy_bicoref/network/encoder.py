"""The network's encoder: the published BERT with its tuned changes, or a thinned copy that its weights file holds."""

import os
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ..archive import Archive
from ..encoder.runtime import DEFAULT_ENCODER, KeyedArrays, find_encoder, open_session, start_session, uses_gpu
from .windows import Window, plan_windows


class Taps(NamedTuple):
    """The layers, counted from 1, whose output the scorers read."""

    states: Sequence[int] = (5, 9)
    attention: Sequence[int] = (3, 4, 5, 6, 7, 8, 9)


class EncodedWindow(NamedTuple):
    window: Window
    states: np.ndarray  # [tokens, width]
    heads: Sequence[np.ndarray]  # [tokens, tokens] each


class Encoder:
    """A window is run alone, so no result depends on a batch."""

    def __init__(self, archive: Archive, published: str | None = None) -> None:
        """`published` names the folder to read if the archive holds only changes."""
        from tokenizers import BertWordPieceTokenizer

        self.archive, self.taps, self.on_gpu = archive, Taps(**archive.values["taps"]), uses_gpu()
        words = archive.values.get("vocabulary", ())
        self.folder = None if words else find_encoder(published or DEFAULT_ENCODER)
        self._own = KeyedArrays.of(archive.arrays)
        vocabulary = str(self.folder / "vocab.txt") if self.folder else {word: i for i, word in enumerate(words)}
        self.tokenizer = BertWordPieceTokenizer(vocabulary, lowercase=True)

    def __call__(self, text: str, start: int = 0) -> list[EncodedWindow]:
        """Read a text, whose offsets count from `start`."""
        windows = plan_windows(text, self.tokenizer, start)
        return [EncodedWindow(window, *self.run(window.ids)) for window in windows]

    def run(self, ids: np.ndarray) -> tuple[np.ndarray, Sequence[np.ndarray]]:
        states, attention = self.taps
        names = [*(f"states{layer}" for layer in states), *(f"attention{layer}" for layer in attention)]
        outputs = self._session().run(names, {"ids": ids[None]})
        heads = [head for layer in outputs[len(states) :] for head in layer[0]]
        return np.concatenate(outputs[: len(states)], axis=2)[0], heads

    def _session(self) -> Any:
        if self.folder:
            return open_session(self.folder, self.on_gpu, os.getpid(), self._own, padded=False)
        return _thinned_session(self._own, max(self.taps.states), self.on_gpu, os.getpid())


@lru_cache(maxsize=4)
def _thinned_session(packed: KeyedArrays, layers: int, on_gpu: bool, process: int) -> Any:
    """`process` keys the cache because a session's threads do not survive a fork."""
    from ..encoder.graph import build_graph

    graph = build_graph(unpack_weights(packed.arrays), layers, quantised=not on_gpu, padded=False)
    return start_session(graph.SerializeToString(), on_gpu)


def character_states(windows: Sequence[EncodedWindow]) -> np.ndarray:
    """[characters, width]"""
    return np.vstack([states[window.own_rows] for window, states, _ in windows])


def pack_weights(weights: Mapping[str, np.ndarray], levels: int) -> dict[str, np.ndarray]:
    """Each matrix as whole numbers up to `levels`, with a scale for each row."""
    packed = {}
    for name, weight in weights.items():
        if weight.ndim == 2:
            packed[f"{name}:scale"] = scale = np.abs(weight).max(axis=1, keepdims=True) / levels + np.float32(1e-12)
            weight = np.rint(weight / scale).astype(np.int8)
        packed[name] = weight
    return packed


def unpack_weights(packed: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {
        name: array * packed.get(f"{name}:scale", np.float32(1)) for name, array in packed.items() if ":" not in name
    }
