"""Opening corpus files, with errors that name the file and the line."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..errors import FormatError

Line = tuple[int, str]  # with its number, from 1


def read_bytes(path: Path) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise FormatError(path, None, f"cannot be read ({error.strerror}); check the path") from None


def read_text(path: Path) -> str:
    """The file's text, with its line ends as they are."""
    try:
        return read_bytes(path).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise FormatError(path, line, "the file is not UTF-8; save it as UTF-8") from None


def numbered_lines(path: Path) -> Iterator[Line]:
    # Not splitlines(), which also cuts at U+2028 and other characters that a text may hold.
    return enumerate(read_text(path).replace("\r\n", "\n").replace("\r", "\n").split("\n"), start=1)


def json_objects(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """The object on each line that is not blank."""
    for number, line in numbered_lines(path):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except json.JSONDecodeError as error:
            cause = f"not JSON ({error.msg}, column {error.colno}); write each document as one object on one line"
            raise FormatError(path, number, cause) from None
        if not isinstance(record, dict):
            raise FormatError(path, number, "not a JSON object; write each document as one {...} on its own line")
        yield number, record


def write_bytes(path: Path, content: bytes) -> None:
    try:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_bytes(content)
    except OSError as error:
        raise FormatError(path, None, f"cannot be written ({error.strerror}); choose another path") from None


def upstream_file(upstream: Path | None, name: str) -> Path:
    """A third-party file such as "gap/gap-test.tsv", or an error that says how to get it."""
    path = Path(upstream or "assets/upstream") / name
    if not path.exists():
        raise FormatError(
            path,
            None,
            "this third-party file is missing; run `spacy project assets` in the project's folder, "
            "which fills assets/upstream, and give that folder as `upstream`",
        )
    return path
