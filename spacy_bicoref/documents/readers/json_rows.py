"""JSONL, and JSON that is an array or a run of values."""

import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import Any

from ...errors import BicorefError, FormatError
from ...files import json_object, json_value, lines_of
from ..record import Record, record_from
from .rows import Row, RowSource

_SPACE = re.compile(r"[\s\ufeff]*")
_AFTER_ITEM = re.compile(r"\s*(?:,\s*|(?=\]))")
_TOKEN = re.compile(r'("(?:[^"\\]++|\\.)*+")(\s*:\s*)?|[\[\]{}]')


def read_jsonl_rows(source: str, where: str, text_field: str) -> Iterator[Row]:
    for number, line in lines_of(source):
        if line.strip():
            record: Record | str
            try:
                record = record_from(json_object(line), f"{where}:{number}", text_field)
            except BicorefError as error:
                record = str(error)
            yield Row(number, record, _source("", line, "\n", record, text_field))


def read_json_rows(source: str, where: str, text_field: str) -> Iterator[Row]:
    values = json_values(source, where)
    edges, line, counted = [0, *(start for _, start, _ in values[1:]), len(source)], 1, 0
    for number, ((value, start, end), (first, last)) in enumerate(zip(values, pairwise(edges), strict=False), start=1):
        line, counted = line + source.count("\n", counted, start), start
        record: Record | str = f'item {number} is neither a string nor an object; write it as {{"text": ...}}'
        try:
            if isinstance(value, str | dict):
                fields = {text_field: value} if isinstance(value, str) else value
                record = record_from(fields, f"{where}:{number}", text_field)
        except BicorefError as error:
            record = f"item {number}: {error}"
        yield Row(line, record, _source(source[first:start], source[start:end], source[end:last], record, text_field))


def json_values(source: str, where: object) -> list[tuple[Any, int, int]]:
    """One value after another, each with its start and end. An array stands for its items."""
    values, at, in_array = [], 0, False
    try:
        while (at := _SPACE.match(source, at).end()) < len(source) or in_array:  # type: ignore[union-attr]
            if source.startswith("]" if in_array else "[", at):
                at, in_array = at + 1, not in_array
                continue
            value, end = json_value(source, at)
            values.append((value, at, end))
            if not (gap := (_AFTER_ITEM if in_array else _SPACE).match(source, end)):
                raise json.JSONDecodeError("Expecting , or ]", source, end)
            at = gap.end()
    except json.JSONDecodeError as error:
        raise FormatError(where, error.lineno, f"not JSON ({error.msg}, column {error.colno})") from None
    return values


def _source(before: str, value: str, after: str, record: Record | str, text_field: str) -> RowSource:
    if isinstance(record, str):
        return RowSource(before, value, after)
    start, end = _text_literal(value, text_field)
    spelling = partial(json.dumps, ensure_ascii=value[start:end].isascii())
    return RowSource(before + value[:start], value[start:end], value[end:] + after, record.text, spelling)


def _text_literal(value: str, text_field: str) -> tuple[int, int]:
    """Where the text is written in a string, or in an object that has it."""
    depth, key, found = 0, None, (0, len(value))
    for token in _TOKEN.finditer(value):
        if not token[1]:
            depth += 1 if token[0] in "[{" else -1
        elif depth == 1 and token[2]:
            key = json.loads(token[1])
        elif depth == 1 and key == text_field:
            found = token.span()
    return found
