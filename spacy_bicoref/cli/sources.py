"""Reading the user's files, folders and standard input."""

import io
import json
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import charset_normalizer

from ..errors import BicorefError, FormatError
from ..mentions.known_entities import known_entities
from ..streaming.records import Record, record_from

STANDARD_INPUT = Path("-")
JSONL_SUFFIXES = (".jsonl", ".ndjson")
SUFFIXES = (".txt", ".md", *JSONL_SUFFIXES)
LARGEST_FILE = 200_000_000  # bytes
_ENCODINGS = ["utf_8", "gb18030", "cp950", "big5hkscs", "utf_16"]
_UNDECODED = re.compile("[\udc80-\udcff]")
_NOT_TEXT = "it is not text in {}; save it as UTF-8, or name its encoding with --encoding"


class Item(NamedTuple):
    """A record, or why there is none."""

    where: str
    line: int | None
    record: Record | str
    size: float = 0  # its share of the input, in bytes


def find_files(paths: Sequence[Path]) -> list[Path]:
    files = []
    for path in paths:
        if not path.is_dir():
            files.append(path)
            continue
        found = [file for file in sorted(path.rglob("*")) if file.suffix.lower() in SUFFIXES and not file.is_dir()]
        found = [file for file in found if not any(part.startswith(".") for part in file.relative_to(path).parts)]
        if not found:
            raise BicorefError(f"The folder {path} holds no file that ends in {', '.join(SUFFIXES)}.")
        files += found
    return files


def check_encoding(encoding: str | None) -> None:
    try:
        "".encode(encoding or "utf-8")
    except LookupError:
        raise BicorefError(f'There is no encoding "{encoding}". Use one such as utf-8, gb18030 or big5.') from None


def read_text(path: Path, encoding: str | None = None) -> str:
    """The whole file, with its line ends as they are."""
    text, _ = _decoded(path, encoding)
    if bad := _UNDECODED.search(text) or re.search("\0", text):
        raise FormatError(_name(path), text.count("\n", 0, bad.start()) + 1, _not_text(encoding))
    return text


def read_items(path: Path, encoding: str | None, input_format: str | None) -> Iterator[Item]:
    where = _name(path)
    try:
        text, size = _decoded(path, encoding)
    except FormatError as error:
        yield Item(where, None, error.cause)
        return
    looks_like_jsonl = path.suffix.lower() in JSONL_SUFFIXES or re.match(r'\s*(\[\s*)?\{\s*"', text)
    if input_format == "jsonl" or (input_format is None and looks_like_jsonl):
        for number, line in enumerate(re.finditer(r"([^\r\n]*)(?:\r\n?|\n|\Z)", text), start=1):
            if line[1].strip():
                yield Item(
                    where, number, _record(line[1], f"{where}:{number}", encoding), size * len(line[0]) / len(text)
                )
    elif bad := _UNDECODED.search(text) or re.search("\0", text):
        yield Item(where, text.count("\n", 0, bad.start()) + 1, _not_text(encoding), size)
    else:
        try:
            yield Item(where, None, Record(where, text), size)
        except BicorefError as error:
            yield Item(where, None, str(error), size)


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


def _not_text(encoding: str | None) -> str:
    return _NOT_TEXT.format(encoding or "UTF-8, GB18030, Big5 or UTF-16")


def _decoded(path: Path, encoding: str | None) -> tuple[str, int]:
    """Bytes that do not decode become surrogates, so that one bad line can be reported and the others read."""
    try:
        with io.BytesIO(sys.stdin.buffer.read(LARGEST_FILE + 1)) if path == STANDARD_INPUT else path.open("rb") as file:
            content = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise FormatError(_name(path), None, f"cannot be read ({error.strerror}); check the path") from None
    if len(content) > LARGEST_FILE:
        cause = f"it is larger than {LARGEST_FILE // 10**6} MB; split it into several files, or use `bicoref ray`"
        raise FormatError(_name(path), None, cause)
    match = None if encoding else charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS, threshold=1).best()
    try:
        text = content.decode(encoding or (match.encoding if match else "utf-8"), "surrogateescape")
    except UnicodeError:
        raise FormatError(_name(path), None, _not_text(encoding)) from None
    return text.removeprefix("\ufeff"), len(content)


def _record(line: str, default_id: str, encoding: str | None) -> Record | str:
    if _UNDECODED.search(line):
        return _not_text(encoding)
    try:
        fields = json.loads(line.removeprefix("\ufeff"))  # files that were joined keep their marks
    except (ValueError, RecursionError) as error:
        cause = f"{error.msg}, column {error.colno}" if isinstance(error, json.JSONDecodeError) else "too large"
        return f"not JSON ({cause}); write each record as one object on one line"
    if not isinstance(fields, dict):
        return 'not a JSON object; write each record as {"text": ...} on its own line'
    try:
        return record_from(fields, default_id)
    except BicorefError as error:
        return str(error)
