"""Mention attributes and alignments on a Doc."""

from collections.abc import Iterable
from typing import NamedTuple

from spacy.tokens import Doc, Span

from ..records.offsets import Offsets, Segment
from ..text.parsed_mention import parsed_kind
from .inputs import stored_translation
from .resolution import DETECTOR_MENTIONS, mention_from
from .storage import covering_span, read_records, records_at, text_length, write_records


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


def get_mention(span: Span) -> MentionAttributes | None:
    """Where tokens were left unsplit, the mention begins somewhere in the first."""
    for at in range(span.start_char, span[:1].end_char):
        for m in (mention_from(at, values) for values in records_at(span.doc, DETECTOR_MENTIONS, at)):
            if span[-1].idx < m.span[1] <= span.end_char:
                return MentionAttributes(parsed_kind(m), *m[2:6], m.head or span[-1].text, m.likelihood)
    return None


def store_alignments(doc: Doc, level: str, alignments: Iterable[tuple[Offsets, str, float]]) -> None:
    records = ((start, (end - start, english, probability)) for (start, end), english, probability in alignments)
    write_records(doc, f"{level}_alignment", records)


def translated_sentences(doc: Doc) -> list[Segment]:
    """Without the dictionary's glosses."""
    glosses = {segment.text for segment, source in stored_translation(doc) if source == "dictionary"}
    records, length = read_records(doc, "sentence_alignment"), text_length(doc)
    return [
        Segment(at, at + size, said) for at, (size, said, _) in records if at + size <= length and said not in glosses
    ]


def get_alignments(doc: Doc, level: str) -> list[Alignment]:
    length = text_length(doc)
    return [
        Alignment(covering_span(doc, (at, at + size)), english, probability)
        for at, (size, english, probability) in read_records(doc, f"{level}_alignment")
        if at + size <= length
    ]
