"""A text to resolve, and what comes of it. Offsets are always those of the user's own text."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..errors import BicorefError
from ..records.fields import segments_in, text_in
from ..records.hints import KnownEntity
from ..records.offsets import Offsets, Segment
from ..records.resolution import Link, Mismatch, Resolution
from ..rewriting.source import Source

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


def encoded(output: str) -> bytes:
    """JSON can spell half a surrogate pair, which UTF-8 cannot. It is written back as it came."""
    return output.encode("utf-8", "backslashreplace")


def cause_of(error: Exception) -> str:
    """Whatever goes wrong with one record must not lose the rest."""
    return str(error) if isinstance(error, BicorefError) else f"unexpected {type(error).__name__}: {error}"
