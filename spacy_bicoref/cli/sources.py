"""Reading the user's files, folders and standard input."""

import json
import re
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any, NamedTuple

from ..documents.reading import JSONL_SUFFIXES, check_decoded, decode, numbered_lines, parse_line
from ..documents.record import Record
from ..errors import BicorefError, BicorefWarning, FormatError
from ..text.known_entities import known_entities

STANDARD_INPUT = Path("-")
SUFFIXES = (".txt", ".md", *JSONL_SUFFIXES)
LARGEST_FILE = 200_000_000  # bytes


class Item(NamedTuple):
    """A record, or why there is none."""

    where: str
    line: int | None
    record: Record | str
    size: float = 0  # its share of the input, in bytes


def find_files(paths: Sequence[Path], suffixes: Sequence[str] = SUFFIXES) -> list[Path]:
    files = []
    for path in paths:
        if not path.is_dir():
            files.append(path)
            continue
        found = [file for file in sorted(path.rglob("*")) if file.suffix.lower() in suffixes and not file.is_dir()]
        found = [file for file in found if not any(part.startswith(".") for part in file.relative_to(path).parts)]
        if not found:
            raise BicorefError(f"The folder {path} holds no file that ends in {', '.join(suffixes)}.")
        files += found
    return files


def read_text(path: Path) -> str:
    return check_decoded(decode(_read_bytes(path), _name(path), None), _name(path), None)


def read_items(path: Path, encoding: str | None, input_format: str | None) -> Iterator[Item]:
    where = _name(path)
    try:
        content = _read_bytes(path)
        text, size = decode(content, where, encoding), len(content)
        del content
        if not text.strip():
            warnings.warn(f"{where} is empty.", BicorefWarning, stacklevel=1)
        if input_format != "text" and re.match(r'\s*(\[\s*\{|\{[ \r]*\n)\s*"', text):
            raise BicorefError("this is JSON but not JSONL; write each record on one line, as `jq -c '.[]'` does")
        looks_like_jsonl = path.suffix.lower() in JSONL_SUFFIXES or re.match(r'\s*\{\s*"', text)
        if input_format == "text" or not (input_format or looks_like_jsonl):
            yield Item(where, None, Record(where, check_decoded(text, where, encoding)), size)
            return
    except FormatError as error:
        yield Item(where, error.line, error.cause)
        return
    except BicorefError as error:
        yield Item(where, None, str(error))
        return
    for number, line in numbered_lines(text):
        try:
            record: Record | str = parse_line(line, f"{where}:{number}", encoding)
        except BicorefError as error:
            record = str(error)
        yield Item(where, number, record, size * (len(line) + 1) / len(text))


def read_entities(path: Path | None) -> list[dict[str, Any]]:
    """A JSON list, or one object after another."""
    if path is None:
        return []
    text, entities, at = read_text(path), [], 0
    while value := re.compile(r"\S").search(text, at):
        try:
            found, at = json.JSONDecoder().raw_decode(text, value.start())
            entities += found if isinstance(found, list) else [found]
        except json.JSONDecodeError as error:
            example = '[{"name": "林黛玉", "aliases": ["黛玉"], "gender": "female"}]'
            raise FormatError(path, error.lineno, f"not JSON ({error.msg}); write a list like {example}") from None
    try:
        if not known_entities(entities):
            raise BicorefError("it lists no entity")
    except BicorefError as error:
        raise FormatError(path, None, str(error)) from None
    return entities


def _name(path: Path) -> str:
    return "stdin" if path == STANDARD_INPUT else str(path)


def _read_bytes(path: Path) -> bytes:
    try:
        with nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else path.open("rb") as file:
            content = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise FormatError(_name(path), None, f"cannot be read ({error.strerror}); check the path") from None
    if len(content) > LARGEST_FILE:
        raise FormatError(_name(path), None, f"it is larger than {LARGEST_FILE // 10**6} MB; split it into several")
    return content
