"""Mention attributes and alignments on a Doc."""

from collections.abc import Iterable
from typing import NamedTuple

from spacy.tokens import Doc, Span

from ..records.offsets import Offsets
from .links import covering_span
from .storage import Record, read_records, records_at, text_length, write_records


class MentionAttributes(NamedTuple):
    kind: str
    gender: str
    number: str
    animacy: str
    speaker: str  # a name, "#" and a number for an unnamed speaker, or "" for the narrator
    head: str
    likelihood: float  # of being in a chain


class Alignment(NamedTuple):
    chinese: Span
    english: str
    probability: float


def store_mentions(doc: Doc, mentions: Iterable[tuple[Offsets, MentionAttributes]]) -> None:
    """The offsets are those of whole tokens, as in `doc.spans`."""
    write_records(doc, "mention", ((start, (end - start, *attributes)) for (start, end), attributes in mentions))


def get_mention(span: Span) -> MentionAttributes | None:
    records = records_at(span.doc, "mention", span.start_char)
    return next((MentionAttributes(*rest) for size, *rest in records if size == span.end_char - span.start_char), None)


def store_alignments(doc: Doc, level: str, alignments: Iterable[tuple[Offsets, str, float]]) -> None:
    records: Iterable[tuple[int, Record]] = (
        (start, (end - start, english, probability)) for (start, end), english, probability in alignments
    )
    write_records(doc, f"{level}_alignment", records)


def get_alignments(doc: Doc, level: str) -> list[Alignment]:
    length = text_length(doc)
    return [
        Alignment(covering_span(doc, (at, at + size)), english, probability)
        for at, (size, english, probability) in read_records(doc, f"{level}_alignment")
        if at + size <= length
    ]
