"""A text to resolve, and what comes of it. Offsets are always those of the user's own text."""

import json
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from ..errors import BicorefError
from ..records.hints import KnownEntity
from ..records.offsets import Offsets, Segment
from ..records.resolution import Link, Mismatch, Resolution
from ..rewriting.edits import edited
from ..rewriting.pronouns import resolved_edits
from ..rewriting.source import Source
from .coref_fields import coref_fields

LONGEST_TEXT = 5_000_000  # characters
CHINESE = re.compile("[\u2e80-\u2fdf\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]")


@dataclass
class Record:
    id: Any
    text: str
    translation: str | list[Segment] | None = None
    speakers: list[Segment] = field(default_factory=list)
    fields: Mapping[str, Any] = field(default_factory=dict)  # the rest of the user's line or row

    def __post_init__(self) -> None:
        check_length(len(self.text))


@dataclass
class Result:
    resolution: Resolution = field(default_factory=Resolution)  # of its mentions, only pronouns and lone names are kept
    source: Source = field(default_factory=lambda: Source.of("", Resolution()))  # for rewriting
    english: list[Segment] = field(default_factory=list)  # a real translation only
    mismatches: list[Mismatch] = field(default_factory=list)
    known: set[KnownEntity] = field(default_factory=set)  # those of the user's entities that occur
    # These are filled only where chains are asked for.
    sentences: list[Offsets] = field(default_factory=list)
    tokens: list[Offsets] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)

    @property
    def links(self) -> list[Link]:
        return list(self.resolution.links)

    @property
    def pronouns(self) -> list[Offsets]:
        return self.resolution.pronouns

    @property
    def chains(self) -> list[list[Offsets]]:
        return [list(entity.mentions) for entity in self.resolution.entities if len(entity.mentions) > 1]


def check_length(length: int) -> None:
    if length > LONGEST_TEXT:
        raise BicorefError(f"the text is longer than the limit of {LONGEST_TEXT:,} characters; split it into volumes")


def record_from(fields: Mapping[str, Any], default_id: Any, text_field: str = "text") -> Record:
    """From a JSON object or a row of Parquet."""
    text, translation = fields.get(text_field), fields.get("translation")
    if not isinstance(text, str):
        found = f"is {text!r:.40}" if text_field in fields else f"is missing (the fields are {list(fields)!r:.80})"
        raise BicorefError(f'"{text_field}" {found}; give the Chinese text as a string, or name it with --text-field')
    if not isinstance(translation, str):
        translation = _segments(fields, text, "translation", "english")
    elif not translation.strip():
        translation = None
    name = default_id if fields.get("id") is None else fields["id"]
    others = {key: value for key, value in fields.items() if key != text_field}
    return Record(name, text, translation or None, _segments(fields, text, "speakers", "name"), others)


def link_fields(link: Link) -> dict[str, Any]:
    return {
        "pronoun": list(link.pronoun),
        "antecedent": list(link.antecedent),
        "referent": list(link.referents[0]) if len(link.referents) == 1 else None,
        "referents": [list(span) for span in link.referents],
        "score": round(link.score, 4),
    }


def result_fields(record: Record, result: Result, resolved_text: bool) -> dict[str, Any]:
    fields: dict[str, Any] = {"links": [link_fields(link) for link in result.links]}
    fields["coref"] = coref_fields(record.text, result.resolution)
    return fields | ({"resolved_text": edited(record.text, resolved_edits(result.source))} if resolved_text else {})


def json_record(record: Record, result: Result, resolved_text: bool) -> str:
    """On one line, without its end."""
    found = result_fields(record, result, resolved_text)
    names = kept_names(record.fields, ["text", *found])
    theirs = {names[name]: value for name, value in record.fields.items() if name != "id"}
    return json.dumps({"id": record.id, "text": record.text, **theirs, **found}, ensure_ascii=False)


def kept_names(theirs: Collection[str], ours: Collection[str]) -> dict[str, str]:
    """The name that each of the user's fields goes by beside ours: `links` becomes `input_links`."""
    names = {}
    for name in theirs:
        names[name] = name
        while names[name] in ours or (names[name] != name and names[name] in theirs):
            names[name] = f"input_{names[name]}"
    return names


def encoded(output: str) -> bytes:
    """JSON can spell half a surrogate pair, which UTF-8 cannot. It is written back as it came."""
    return output.encode("utf-8", "backslashreplace")


def cause_of(error: Exception) -> str:
    """Whatever goes wrong with one record must not lose the rest."""
    return str(error) if isinstance(error, BicorefError) else f"unexpected {type(error).__name__}: {error}"


def _segments(fields: Mapping[str, Any], text: str, key: str, third: str) -> list[Segment]:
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
