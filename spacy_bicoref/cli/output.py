"""Where results go: into a stream as they come, or into files that take their places only when they are whole."""

import json
import re
import sys
import warnings
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from operator import itemgetter
from pathlib import Path
from typing import BinaryIO

from ..documents.pipeline import Options
from ..documents.reading import Item
from ..errors import BicorefError, BicorefWarning, FormatError
from ..files import is_stream, naming, replacing
from .formats import frame
from .journal import Journal, journal_path

_OBEYED = re.compile(rb"[\0-\x08\x0b\x0c\x0e-\x1f\x7f]|\xc2[\x80-\x9f]")  # by a terminal


class StreamOutput:
    """Standard output, a pipe or a device."""

    def __init__(self, path: Path | None, format: str = "text") -> None:
        if path is None and sys.stdout is None:
            raise BicorefError("Standard output is closed. Name a file with --output.")
        self.path, self.frame = path, frame(format)
        self._file: BinaryIO | None = None
        self._files = ExitStack()

    def is_done(self, item: Item) -> bool:
        return False

    def add(self, item: Item, content: bytes, failed: bool) -> None:
        self.append(content)

    def append(self, content: bytes) -> None:
        if content:
            self.write((self.frame.between if self._file else self.frame.opening) + content)

    @contextmanager
    def writing(self) -> Iterator[None]:
        with self._files:
            try:
                yield
                if self._file is None:
                    self.write(self.frame.opening)
            finally:
                if self._file:
                    self.write(self.frame.closing)

    def write(self, content: bytes) -> None:
        with naming(self.path or "stdout", "written"):
            self._file = self._file or (
                self._files.enter_context(replacing(self.path)) if self.path else sys.stdout.buffer
            )
            self._file.write(_OBEYED.sub(b"", content) if self._file.isatty() else content)
            self._file.flush()


class FileOutput:
    """One file, or with `targets` one for each input in a folder. Until the end, only the journal is written."""

    def __init__(
        self, path: Path, format: str, journal: Journal, targets: Mapping[str, Path], earlier: set[int]
    ) -> None:
        self.path, self.frame, self.journal, self.targets = path, frame(format), journal, targets
        self._unmet = earlier  # the hashes of the texts that a resumed output holds, until the input has them too
        self._order: dict[Path, list[bytes]] = {}  # the keys of each file's records
        self._unchanged: dict[bytes, bytes] = {}  # what stands in for the records that failed
        self._filled: set[Path] = set()  # the files that get some text

    def is_done(self, item: Item) -> bool:
        """Every item is shown here, in order."""
        self._order.setdefault(self._target(item), []).append(key := self.journal.key(item))
        if not isinstance(item.record, str):
            self._unmet.discard(hash(item.record.text))
        if is_done := key in self.journal:
            self._note(item)
        return is_done

    def add(self, item: Item, content: bytes, failed: bool) -> None:
        if failed:
            self._unchanged[self.journal.key(item)] = content
        else:
            self.journal.put(self.journal.key(item), content)
            self._note(item)

    @contextmanager
    def writing(self) -> Iterator[None]:
        try:
            yield
            if self._unmet:
                raise BicorefError(
                    f"{self.path} holds {len(self._unmet)} text(s) that are not in the input and would be lost. "
                    "Move it away, and repeat the command."
                )
            for target in self._order if self.targets else [self.path]:
                has_failed = not self._unchanged.keys().isdisjoint(self._order.get(target, ()))
                if target in self._filled or not (has_failed or _holds_something(target)):
                    self._write(target)
                elif not has_failed and not self.targets:
                    raise BicorefError(f"There was nothing to resolve, so {target} is left as it was.")
        except KeyboardInterrupt:
            if self.path in self._filled and not _holds_something(self.path):
                self._write(self.path)
            raise
        finally:
            self.journal.close()
            if not self._filled and self.journal.is_new:
                self.journal.path.unlink()
        if not self._unchanged:
            self.journal.path.unlink(missing_ok=True)

    def _target(self, item: Item) -> Path:
        return self.targets.get(item.where, self.path)

    def _note(self, item: Item) -> None:
        if not isinstance(item.record, str) and item.record.text.strip():
            self._filled.add(self._target(item))

    def _write(self, target: Path) -> None:
        contents = (self.journal.get(key) or self._unchanged.get(key) for key in self._order.get(target, ()))
        with replacing(target) as file:
            file.write(self.frame.opening)
            for i, content in enumerate(filter(None, contents)):
                file.write(self.frame.between + content if i else content)
            file.write(self.frame.closing)


Output = StreamOutput | FileOutput


def open_output(path: Path | None, targets: Mapping[str, Path], options: Options, format: str, resume: bool) -> Output:
    if path is None or is_stream(path):
        if resume:
            raise BicorefError("--resume goes on with a file. Give the same --output as before.")
        return StreamOutput(path, format)
    journal, earlier = Journal(journal_path(path), options, format, resume), set[int]()
    if not journal.may_replace and _holds_something(path):
        if format == "jsonl":
            earlier = _texts_in(path)
        elif not journal.path.exists():
            raise BicorefError(f"{path} is not from an unfinished {format} run. Leave out --resume to write it anew.")
        if not journal.is_open:
            message = f"Nothing says which options {path} was made with, so every record is resolved again."
            warnings.warn(message, BicorefWarning, stacklevel=1)
    return FileOutput(path, format, journal, targets, earlier)


def _holds_something(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def _texts_in(path: Path) -> set[int]:
    """The hash of each. The last line may be cut off."""
    texts = set()
    with naming(path, "read"), path.open("rb") as file:
        for number, line in enumerate(file, start=1):
            if not line.endswith(b"\n") and b'{"id": '.startswith(line[:7]):
                break
            try:
                text, _ = itemgetter("text", "links")(json.loads(line))
                texts.add(hash(text))
            except (ValueError, LookupError, TypeError, RecursionError):
                raise FormatError(path, number, "not the jsonl of an earlier run; name another --output") from None
    return texts
