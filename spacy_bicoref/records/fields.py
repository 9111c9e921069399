"""The text, speakers and translation in a user's JSON object or row, checked."""

import re
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from ..errors import BicorefError
from .offsets import Segment


def text_in(fields: Mapping[str, Any], text_field: str = "text") -> str:
    text = fields.get(text_field)
    if not isinstance(text, str):
        found = f"is {text!r:.40}" if text_field in fields else f"is missing (the fields are {list(fields)!r:.80})"
        raise BicorefError(f'"{text_field}" {found}; give the Chinese text as a string, or name it with --text-field')
    return text


def segments_in(fields: Mapping[str, Any], text: str, key: str, third: str) -> list[Segment]:
    """Triples, or one string for each of the record's `sentences`, or else for each of its lines."""
    items = fields.get(key)
    shape = f'"{key}" takes a list of [start, end, {third}]'
    if items is None or items == []:
        return []
    if not isinstance(items, list):
        raise BicorefError(f"{shape}, not {items!r:.40}")
    if all(isinstance(item, str) for item in items):
        spans = fields.get("sentences") or [list(line.span()) for line in re.finditer(r"\S[^\r\n]*", text)]
        if not isinstance(spans, list) or len(spans) != len(items) or not all(isinstance(s, list) for s in spans):
            raise BicorefError(f'{shape}, or as many strings as the text has lines or "sentences"')
        items = [[*span, item] for span, item in zip(spans, items, strict=True)]
    segments = []
    for item in items:
        triple = [item.get(name) for name in ("start", "end", third)] if isinstance(item, dict) else item
        if not isinstance(triple, list) or [type(value) for value in triple] != [int, int, str]:
            raise BicorefError(f"{shape}, but one item is {item!r:.60}")
        if not 0 <= triple[0] < triple[1] <= len(text):
            raise BicorefError(f"{shape}, but {triple[:2]} is no stretch of this text of {len(text)} characters")
        segments.append(Segment(*triple))
    segments.sort()
    for first, second in pairwise(segments):
        if second.start < first.end:
            raise BicorefError(f"{shape}, but {list(first[:2])} and {list(second[:2])} overlap")
    return segments
