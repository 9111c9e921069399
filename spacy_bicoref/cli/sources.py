"""Finding and opening the user's files, folders and standard input."""

import os
import re
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import nullcontext
from itertools import islice
from pathlib import Path
from typing import Any

from ..documents.readers.json_rows import json_values
from ..documents.reading import KINDS, InputOptions, Item, read_items
from ..documents.record import Record
from ..errors import BicorefError, FormatError
from ..files import CHINESE_ENCODINGS, ENGLISH_ENCODINGS, decode, encoding_of, files_under, mended, naming
from ..text.known_entities import known_entities

STANDARD_INPUT = Path("-")
LARGEST_FILE = 200_000_000  # bytes


def given_inputs(paths: list[Path] | None) -> list[Path]:
    if not paths and sys.stdin and sys.stdin.isatty():
        raise BicorefError("There is nothing to read. Name a file or a folder, or pipe a text in.")
    return paths or [STANDARD_INPUT]


def find_files(paths: Sequence[Path], beside: Sequence[Path | None], suffixes: Collection[str] = KINDS) -> list[Path]:
    """A folder may also hold the files `beside`, such as the cast, which are not texts to resolve."""
    others, files = {os.path.realpath(path) for path in beside if path}, []
    for path in paths:
        if path.is_dir():
            found = files_under(path, lambda file: file.suffix.lower() in suffixes, suffixes)
            files += [file for file in found if os.path.realpath(file) not in others]
        else:
            files.append(path)
    return files


def items_of(files: Iterable[Path], options: InputOptions) -> Iterator[Item]:
    for path in files:
        try:
            content = _content(path)
        except FormatError as error:
            yield Item(name_of(path), None, error.cause)
        else:
            yield from read_items(content, name_of(path), options)


def with_translation(items: Iterable[Item], translation: Path | None, encoding: str | None) -> Iterable[Item]:
    if translation is None:
        return items
    if not (english := text_of(translation, encoding, ENGLISH_ENCODINGS)).strip():
        raise FormatError(name_of(translation), None, "it is empty; give the file that holds the English")
    first = list(islice(items, 2))
    if len(first) != 1:
        raise BicorefError('--translation is for exactly one text. For several, give JSONL with a "translation" field.')
    if isinstance(first[0].record, Record):
        first[0].record.translation = english
    return first


def text_of(path: Path, encoding: str | None, among: tuple[str, ...] = CHINESE_ENCODINGS) -> str:
    return mended(decode(_content(path), name_of(path), encoding, among), name_of(path))


def read_entities(path: Path | None, encoding: str | None, texts: Iterable[Path] = ()) -> list[dict[str, Any]]:
    """A JSON list, or one object after another."""
    if path is None:
        return []
    content, where = _content(path), name_of(path)
    listed = decode(content, where, encoding or encoding_of(content, where) or _encoding_beside(content, texts))
    entities = [value for value, _, _ in json_values(mended(listed, where), path)]
    try:
        if not known_entities(entities):
            raise BicorefError("it lists no entity")
    except BicorefError as error:
        raise FormatError(path, None, str(error)) from None
    return entities


def _encoding_beside(cast: bytes, texts: Iterable[Path]) -> str | None:
    """A few names may not tell their encoding. It is that of a text which holds one of them byte for byte."""
    names = re.findall(rb"(?:[\x81-\xfe].){2,}", cast)
    contents = ((_content(path), path) for path in texts if path.is_file())
    return next((encoding_of(text, path) for text, path in contents if any(name in text for name in names)), None)


def name_of(path: Path) -> str:
    return "stdin" if path == STANDARD_INPUT else str(path)


def _content(path: Path) -> bytes:
    if path == STANDARD_INPUT and sys.stdin is None:
        raise BicorefError("Standard input is closed. Name a file or a folder, or pipe a text in.")
    with (
        naming(name_of(path), "read"),
        nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else path.open("rb") as file,
    ):
        content = file.read(LARGEST_FILE + 1)
    if len(content) > LARGEST_FILE:
        raise FormatError(name_of(path), None, f"it is larger than {LARGEST_FILE // 10**6} MB; split it into several")
    return content
