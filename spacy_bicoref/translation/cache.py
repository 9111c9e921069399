"""A disk cache of translations that several processes can share."""

import hashlib
import json
import sqlite3
import warnings
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from types import FunctionType
from typing import Any

import diskcache

from ..errors import BicorefError, BicorefWarning
from .lazy import PerProcess, cache_folder
from .protocol import DictionaryTranslator, Translator, translate

FORMAT_VERSION = 1
_DISK_ERRORS = (OSError, sqlite3.Error, diskcache.Timeout)


class _InlineJSON(diskcache.Disk):
    """Keeps values as JSON text in the database. The library's own JSONDisk would unpickle a row marked as a pickle."""

    def store(self, value: Any, read: bool, key: Any = None) -> tuple[int, int, None, str]:
        return 0, diskcache.core.MODE_RAW, None, json.dumps(value)

    def fetch(self, mode: int, filename: str | None, value: Any, read: bool) -> Any:
        try:
            return json.loads(value)
        except (TypeError, ValueError):
            return None


def private_cache(folder: Path, disk: type[diskcache.Disk]) -> diskcache.Cache:
    """It holds users' text, so only its owner may read it. Its entries were costly, so none is evicted."""
    folder.mkdir(0o700, parents=True, exist_ok=True)
    cache = diskcache.Cache(str(folder), disk=disk, eviction_policy="none")
    with suppress(PermissionError):  # another user's cache, which its owner chose to share
        for path in (folder, folder / diskcache.core.DBNAME):
            path.chmod(path.stat().st_mode & 0o700)
    return cache


def _own_name(translator: Translator) -> str:
    if key := getattr(translator, "cache_key", None):
        return str(key)
    # Lambdas, closures and objects share their names with others that translate differently.
    if isinstance(translator, FunctionType) and "<" not in translator.__qualname__:
        return f"{translator.__module__}.{translator.__qualname__}"
    raise BicorefError("The cache cannot tell this translator from others. Give it a `name`.")


class CachedTranslator:
    """Remembers whole documents, because a sentence's translation may depend on those around it."""

    def __init__(self, translator: Translator, path: str | Path | None = None, *, name: str | None = None) -> None:
        if isinstance(translator, DictionaryTranslator):
            raise BicorefError("The dictionary translator needs no cache. Use it directly.")
        self.translator = translator
        self.cache_key = name or _own_name(translator)
        self.path = cache_folder("translations") if path is None else Path(path).expanduser()
        self._cache = PerProcess(self._open)

    def __call__(self, sentences: Sequence[str], /) -> list[str]:
        key = hashlib.sha256(json.dumps([self.cache_key, list(sentences)]).encode()).hexdigest()
        try:
            stored = self._cache().get(key)
        except _DISK_ERRORS as error:
            self._warn(error)
            return translate(self.translator, sentences)
        if isinstance(stored, list) and [type(item) for item in stored] == [str] * len(sentences):
            return stored
        english = translate(self.translator, sentences)
        try:
            self._cache().set(key, english)
        except _DISK_ERRORS as error:
            self._warn(error)
        return english

    def _open(self) -> diskcache.Cache:
        return private_cache(self.path / f"v{FORMAT_VERSION}", _InlineJSON)

    def _warn(self, error: Exception) -> None:
        message = (
            f"The translation cache in {self.path} cannot be used ({error}), so translations are not kept. "
            "Delete it, or give another `path`."
        )
        warnings.warn(message, BicorefWarning, stacklevel=3)
