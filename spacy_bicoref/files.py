"""From a file's bytes to text and to JSON, and writing that never leaves half a file."""

import codecs
import json
import os
import re
import secrets
import shutil
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

import chardet

from .errors import BicorefError, BicorefWarning, FormatError

Line = tuple[int, str]  # with its number, from 1

CHINESE_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "gb18030", "big5hkscs")
ENGLISH_ENCODINGS = (*CHINESE_ENCODINGS, "cp1252")
_LEAST_CONFIDENCE, _LEAD = 0.015, 4  # a wrong guess scores less, or fewer times as much as the next
_UNTELLING = re.compile(rb"([\0-\x7f]{8})(?:[\0-\x7f]{2})++|(..)\2++")  # runs of ASCII or of one character, in pairs
_SAMPLE = 64  # bytes
_PROSE = re.compile(rb"(?<![@-\xff])(?:[\x80-\xff][@-\xff]){16,}")  # no character has a byte below @ as its second
_DAMAGED = "\udcff"  # no decoder yields half a surrogate pair, so it can mark what was not decoded
_DAMAGED_LINE = "it holds a damaged character; mend it, or name the file's encoding with --encoding"
_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")  # splitlines() also cuts at U+2028, which a text may hold
_DEEPEST_JSON = 100  # far deeper, Python can read a value but neither write nor pickle it

codecs.register_error("bicoref_mark", lambda error: (_DAMAGED, error.end))  # type: ignore[attr-defined]


def check_encoding(encoding: str | None) -> None:
    try:
        "".encode(encoding or "utf-8")
    except LookupError:
        raise BicorefError(f'There is no encoding "{encoding}". Use one such as utf-8, gb18030 or big5.') from None


def encoding_of(content: bytes, where: object, among: tuple[str, ...] = CHINESE_ENCODINGS) -> str | None:
    """None if it cannot be told. Where damage rules every encoding out, UTF-8, whose errors show if it is wrong."""
    fallback = None
    for sample in _samples(content):
        best, *others = chardet.detect_all(
            sample, True, max_bytes=_SAMPLE, include_encodings=among, no_match_encoding=None, compat_names=False
        )
        least = max([_LEAST_CONFIDENCE, *(_LEAD * other["confidence"] for other in others)])
        if best["encoding"] and best["confidence"] >= least:
            return best["encoding"]
        if not best["encoding"] and not best["confidence"]:
            fallback = "utf-8"
        elif not best["encoding"] and best["mime_type"] != "application/octet-stream":
            raise FormatError(where, None, f"it is not text but {best['mime_type']}; convert it to text first")
    return fallback


def _samples(content: bytes) -> Iterator[bytes]:
    """The opening, then a few stretches of prose. Each is short, since one bad byte rules an encoding out."""
    yield _UNTELLING.sub(rb"\1\2", content, count=_SAMPLE)[: _SAMPLE + 1]
    if b"\0" not in content[:1000]:
        yield from (prose[0][: _SAMPLE + 1] for prose in islice(_PROSE.finditer(content), 5))


def decode(content: bytes, where: object, encoding: str | None, among: tuple[str, ...] = CHINESE_ENCODINGS) -> str:
    """Line ends stay as they are. Damage is marked, for `mended` or `json_object` to report."""
    check_encoding(encoding)
    if not (chosen := encoding or encoding_of(content, where, among)):
        raise _not_text(content, where, encoding)
    text = content.decode(chosen, "bicoref_mark").replace("\0", _DAMAGED)
    if 2 * text.count(_DAMAGED) > max(len(text) - len(text.encode("ascii", "ignore")), 2):
        raise _not_text(content, where, encoding)
    return text.removeprefix("\ufeff")


def _not_text(content: bytes, where: object, encoding: str | None) -> FormatError:
    cause = f"it is not text in {encoding}" if encoding else "its encoding cannot be told"
    if b"\0" in content:
        cause += ", and it holds NUL bytes, as UTF-16 and files that are no text do"
    return FormatError(where, None, f"{cause}; save it as UTF-8, or name its encoding with --encoding, such as gb18030")


def mended(text: str, where: object) -> str:
    """With U+FFFD for each damaged character, and a warning that says where."""
    if _DAMAGED in text:
        lines = [str(number) for number, line in lines_of(text) if _DAMAGED in line]
        message = f"{where}, line {some(lines)}: a damaged character was read as \ufffd."
        warnings.warn(message, BicorefWarning, stacklevel=2)
    return text.replace(_DAMAGED, "\ufffd")


def some(names: list[str]) -> str:
    """The first few, for a message."""
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if names[5:] else "")


def lines_of(text: str) -> Iterator[Line]:
    return enumerate((line[1] for line in _LINE.finditer(text)), start=1)


def json_value(text: str, start: int = 0) -> tuple[Any, int]:
    """The value that begins at `start`, and where it ends. Raises `json.JSONDecodeError`."""
    try:
        value, end = json.JSONDecoder().raw_decode(text, start)
    except json.JSONDecodeError:
        raise
    except (ValueError, RecursionError):
        raise json.JSONDecodeError("Nested too deeply, or too long a number", text, start) from None
    level = [value]
    for _ in range(_DEEPEST_JSON):
        nested = (part.values() if isinstance(part, dict) else part for part in level if isinstance(part, list | dict))
        if not (level := [item for part in nested for item in part]):
            return value, end
    raise json.JSONDecodeError("Nested too deeply", text, start)


def json_line(line: str) -> Any:
    if _DAMAGED in line:
        raise BicorefError(_DAMAGED_LINE)
    line = line.rstrip()
    try:
        value, end = json_value(line, len(line) - len(line.lstrip("\ufeff \t")))  # joined files keep their marks
        if end < len(line):
            raise json.JSONDecodeError("Extra data", line, end)
    except json.JSONDecodeError as error:
        cause = f"not JSON ({error.msg}, column {error.colno}); write each record as one object on one line"
        raise BicorefError(cause) from None
    return value


def json_object(line: str) -> dict[str, Any]:
    if not isinstance(value := json_line(line), dict):
        raise BicorefError('not a JSON object; write each record as {"text": ...} on its own line')
    return value


def files_under(folder: Path, is_read: Callable[[Path], bool], suffixes: Iterable[str]) -> list[Path]:
    """In order of name, with a warning for those of other kinds. Hidden files and Office's lock files do not count."""
    files = [
        file
        for file in sorted(folder.rglob("*"))
        if (file.is_symlink() or not file.is_dir())  # a link to a folder is not followed, so it is named as skipped
        and not any(part.startswith((".", "~$")) for part in file.relative_to(folder).parts)
    ]
    skipped = [str(file.relative_to(folder)) for file in files if not is_read(file)]
    if len(skipped) == len(files):
        others = f", only {some(skipped)}" if skipped else ""
        raise FormatError(folder, None, f"the folder holds no file that ends in {', '.join(suffixes)}{others}")
    if skipped:
        message = f"{folder}: {len(skipped)} file(s) of other kinds are not read: {some(skipped)}."
        warnings.warn(message, BicorefWarning, stacklevel=3)
    return list(filter(is_read, files))


def read_bytes(path: Path) -> bytes:
    with naming(path, "read"):
        return Path(path).read_bytes()


def read_text(path: Path, encoding: str | None = None) -> str:
    return mended(decode(read_bytes(path), path, encoding), path)


def numbered_lines(path: Path, encoding: str | None = None) -> Iterator[Line]:
    return lines_of(read_text(path, encoding))


def json_objects(path: Path, encoding: str | None = None) -> Iterator[tuple[int, dict[str, Any]]]:
    """The object on each line that is not blank. A damaged line is left out, as its offsets may have moved."""
    for number, line in lines_of(decode(read_bytes(path), path, encoding)):
        if _DAMAGED in line:
            warnings.warn(f"{path}, line {number} is left out: {_DAMAGED_LINE}.", BicorefWarning, stacklevel=2)
        elif line.strip():
            try:
                yield number, json_object(line)
            except BicorefError as error:
                raise FormatError(path, number, str(error)) from None


@contextmanager
def naming(path: object, done: str) -> Iterator[None]:
    """The system's own error for a full disk names no file."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        cause = f"cannot be {done} ({error.strerror or error}); check the path and the disk"
        raise FormatError(path, None, cause) from None


def is_stream(path: Path) -> bool:
    """A pipe or a device, which is written to and never replaced."""
    return path.exists() and not path.is_file() and not path.is_dir()


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is whole. A link stays a link, and permissions stay."""
    with naming(path, "written"):
        if is_stream(Path(path)):
            with open(path, "wb") as stream:
                yield stream
            return
        target = Path(os.path.realpath(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        scratch = target.with_name(f".{secrets.token_hex(8)}.partial")
        try:
            with scratch.open("xb") as file:
                if target.exists():
                    target.open("ab").close()  # a rename would pass over a file's write protection
                    shutil.copymode(target, scratch)
                yield file
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)
