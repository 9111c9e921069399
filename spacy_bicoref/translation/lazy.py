"""Large models and connections, loaded only when and where they are used."""

import multiprocessing
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, Generic, TypeVar
from weakref import WeakSet

from ..errors import BicorefError

_Loaded = TypeVar("_Loaded")


def require_positive(**settings: float) -> None:
    for name, value in settings.items():
        if not value > 0:
            raise BicorefError(f"`{name}` is {value!r}. Give a number above 0.")


def prepare_transformers() -> None:
    import torch

    # Otherwise loading a model that has no safetensors file asks a web service to convert it.
    os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "true")
    if multiprocessing.parent_process():  # a forked worker would wait for ever on its parent's thread pool
        torch.set_num_threads(1)


def cache_folder(name: str) -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "spacy_bicoref" / name


class PerProcess(Generic[_Loaded]):
    """Calls `load` once in each process: threads, sockets and database handles survive neither a fork nor pickling."""

    def __init__(self, load: Callable[[], _Loaded]) -> None:
        self._load = load
        self._loaded: list[_Loaded] = []
        _holders.add(self)

    def __call__(self) -> _Loaded:
        if not self._loaded:
            self._loaded.append(self._load())
        return self._loaded[0]

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._load,)


_holders: WeakSet[PerProcess[Any]] = WeakSet()
_inherited: list[object] = []


def _set_aside_inherited() -> None:
    """A child must never free its parent's objects: their destructors wait for threads that it lacks."""
    for holder in _holders:
        _inherited.append(holder._loaded)
        holder._loaded = []


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_set_aside_inherited)
