"""Writing whole records only, and picking up where an interrupted run stopped."""

import json
import sys
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from ..errors import BicorefError, FormatError
from .formats import opening

_JOURNAL_VERSION = 1


def record_key(name: Any, text: str) -> str:
    return json.dumps([name, zlib.crc32(text.encode("utf-8", "surrogatepass"))])


class Output:
    """JSONL shows by itself which records are done. Beside any other format lies a journal until the run ends well."""

    def __init__(self, path: Path | None, format: str, resume: bool) -> None:
        if resume and path is None:
            raise BicorefError("--resume goes on with a file. Give the same --output as before.")
        self.path, self.format = path, format
        self.journal = path.with_name(path.name + ".progress") if path and format != "jsonl" else None
        self.done: Counter[str] = Counter()
        self._entries: list[tuple[str, int]] = []  # each finished record, and the size of the output after it
        if resume and path and path.is_file() and path.stat().st_size:
            self._entries = self._from_journal(path, self.journal) if self.journal else self._from_jsonl(path)
            self.done.update(key for key, _ in self._entries)
        self._size = self._entries[-1][1] if self._entries else 0
        self._file: BinaryIO = sys.stdout.buffer
        self._notes: BinaryIO | None = None
        self._files = ExitStack()
        self._is_open = False

    def _from_jsonl(self, path: Path) -> list[tuple[str, int]]:
        entries, size = [], 0
        with path.open("rb") as file:
            for number, line in enumerate(file, start=1):
                if not line.endswith(b"\n") and b'{"id": '.startswith(line[:7]):
                    break
                try:
                    fields, size = json.loads(line), size + len(line)
                    entries.append((record_key(fields["id"], fields["text"]), size))
                    fields["links"]
                except (ValueError, LookupError, TypeError, AttributeError):
                    raise FormatError(path, number, "not the jsonl of an earlier run; name another --output") from None
        return entries

    def _from_journal(self, path: Path, journal: Path) -> list[tuple[str, int]]:
        lines = journal.read_bytes().split(b"\n")[:-1] if journal.is_file() else []
        if lines[:1] != [self._journal_head()]:
            raise BicorefError(
                f"{path} is not from an unfinished {self.format} run. Leave out --resume to write it anew."
            )
        entries, size = [json.loads(line) for line in lines[1:]], path.stat().st_size
        return [(key, end) for key, end in entries if end <= size]

    def _journal_head(self) -> bytes:
        return json.dumps({"version": _JOURNAL_VERSION, "format": self.format}).encode()

    def _open(self) -> None:
        """Not before there is something to write, so that a run that fails at once leaves an older file be."""
        self._is_open = True
        if self.path:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._file = self._files.enter_context(self.path.open("ab", buffering=0))
        if self.path and self.path.is_file():
            self._file.truncate(self._size)
            if self.journal:
                self._notes = self._files.enter_context(self.journal.open("wb", buffering=0))
                lines = [self._journal_head(), *(json.dumps(entry).encode() for entry in self._entries)]
                self._notes.write(b"\n".join(lines) + b"\n")
        if not self._size:
            self._append(opening(self.format).encode())

    def _append(self, content: bytes) -> None:
        try:
            rest = memoryview(content)
            while rest:
                rest = rest[self._file.write(rest) :]
            self._file.flush()
        except BaseException:  # an interruption, or a full disk
            if self.path and self.path.is_file():
                self._file.truncate(self._size)
            raise
        self._size += len(content)

    def write(self, key: str, content: bytes) -> None:
        if not self._is_open:
            self._open()
        self._append(content)
        if self._notes:
            self._notes.write(json.dumps([key, self._size]).encode() + b"\n")

    @contextmanager
    def writing(self) -> Iterator[None]:
        with self._files:
            yield

    def finish(self) -> None:
        """After a run in which nothing failed."""
        if not self._is_open:
            self._open()
        self._files.close()
        if self.journal:
            self.journal.unlink(missing_ok=True)
