"""A text to resolve, and what comes of it. Offsets are always those of the user's own text."""

import json
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from ..errors import BicorefError
from ..records.fields import segments_in, text_in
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
    text, translation = text_in(fields, text_field), fields.get("translation")
    if not isinstance(translation, str):
        translation = segments_in(fields, text, "translation", "english")
    elif not translation.strip():
        translation = None
    name = default_id if fields.get("id") is None else fields["id"]
    others = {key: value for key, value in fields.items() if key != text_field}
    return Record(name, text, translation or None, segments_in(fields, text, "speakers", "name"), others)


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
