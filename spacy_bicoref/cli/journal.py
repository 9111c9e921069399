"""The finished records of a run, kept until its output is whole, so that an interrupted run can go on."""

import hashlib
import os
import pickle
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from spacy.util import get_package_version

from ..archive import BUNDLED
from ..documents.pipeline import DEFAULT_PARSER, Options
from ..documents.reading import Item
from ..errors import FormatError
from ..files import naming

_VERSION = 2
_BEGUN_ANEW = b"anew"


def journal_path(output: Path) -> Path:
    return Path(f"{os.path.realpath(output)}.progress")


class Journal:
    """A record's output lies under a digest of all that it was made from, so nothing stale is ever found."""

    def __init__(self, path: Path, options: Options, format: str, resume: bool) -> None:
        self.path = path
        self._settings = hashlib.sha256(repr((_VERSION, format, options, _installation(options))).encode()).digest()
        self._database: sqlite3.Connection | None = None
        self.is_new, self._resume = False, resume
        if resume and path.is_file():
            with naming(path, "read"), path.open("rb") as file:
                is_first_version = file.read(14) == b'{"version": 1,'  # it does not say which options its run had
            if not is_first_version:
                self._open()

    @property
    def is_open(self) -> bool:
        return self._database is not None

    @property
    def may_replace(self) -> bool:
        """Whether the run was begun without --resume, so that an older output is meant to go."""
        return not self._resume or _BEGUN_ANEW in self

    def key(self, item: Item) -> bytes:
        return hashlib.sha256(self._settings + pickle.dumps((item.record, item.write_back))).digest()

    def __contains__(self, key: bytes) -> bool:
        return self._find("1", key) is not None

    def get(self, key: bytes) -> bytes | None:
        row = self._find("content", key)
        return None if row is None else row[0]

    def put(self, key: bytes, content: bytes) -> None:
        if self._database is None:  # not before, so that a run that fails at once leaves an older journal be
            with naming(self.path, "written"):
                self.path.parent.mkdir(parents=True, exist_ok=True)
                self.path.unlink(missing_ok=True)
                self.path.touch(0o600)
            self.is_new = True
        rows = [(key, content), *([] if self._resume or self._database else [(_BEGUN_ANEW, b"")])]
        with self._reporting():
            (self._database or self._open()).executemany("REPLACE INTO done VALUES (?, ?)", rows)

    def close(self) -> None:
        if self._database:
            self._database.close()

    def _find(self, column: str, key: bytes) -> tuple[bytes] | None:
        if self._database is None:
            return None
        with self._reporting():
            return self._database.execute(f"SELECT {column} FROM done WHERE key = ?", (key,)).fetchone()

    def _open(self) -> sqlite3.Connection:
        with self._reporting():
            self._database = sqlite3.connect(self.path, isolation_level=None)
            self._database.execute("PRAGMA synchronous = OFF")
            self._database.execute("CREATE TABLE IF NOT EXISTS done (key BLOB PRIMARY KEY, content BLOB)")
        return self._database

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            raise FormatError(self.path, None, f"cannot be written ({error}); check the path and the disk") from None
        except sqlite3.Error:
            raise FormatError(self.path, None, "it is damaged; leave out --resume to begin again") from None


def _installation(options: Options) -> list[object]:
    """What changes when something is upgraded or trained again under the same name."""
    names = ["spacy_bicoref", options.model or DEFAULT_PARSER]
    places = [Path(place) for place in (BUNDLED, options.model, options.weights) if place]
    files = [file for place in places for file in sorted([place, *place.rglob("*")]) if file.is_file()]
    return [*map(get_package_version, names), *((file.stat().st_size, file.stat().st_mtime_ns) for file in files)]
