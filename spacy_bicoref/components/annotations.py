"""Mention attributes and alignments on a Doc."""

from collections.abc import Iterable
from typing import NamedTuple

from spacy.tokens import Doc, Span

from ..records.offsets import Offsets, Segment
from ..text.letters import SuppliedEnglish
from ..text.parsed_mention import parsed_kind
from .inputs import stored_translation
from .resolution import DETECTOR_MENTIONS, mention_from
from .storage import Values, covering_span, read_records, records_at, text_length, write_records

LEVELS = ("sentence", "word", "mention")


class MentionAttributes(NamedTuple):
    kind: str
    gender: str
    number: str
    animacy: str
    speaker: str  # a name, "#" and a number for an unnamed speaker, or "" for the narrator
    head: str
    likelihood: float  # of being in a chain


class _AlignedPair(NamedTuple):
    chinese: Span
    english: str
    probability: float


class Alignment(_AlignedPair):
    """It unpacks as three values."""

    english_offsets: Offsets | None = None  # in the translation as it was supplied, or in its segment's


def get_mention(span: Span) -> MentionAttributes | None:
    """Where tokens were left unsplit, the mention begins somewhere in the first."""
    for at in range(span.start_char, span[:1].end_char):
        for m in (mention_from(at, values) for values in records_at(span.doc, DETECTOR_MENTIONS, at)):
            if span[-1].idx < m.span[1] <= span.end_char:
                return MentionAttributes(parsed_kind(m), *m[2:6], m.head or span[-1].text, m.likelihood)
    return None


def store_alignments(doc: Doc, level: str, alignments: Iterable[tuple[Offsets, str, float, Values]]) -> None:
    """The last of each is its offsets in its sentence's English, or () for a whole sentence."""
    records = ((start, (end - start, *values)) for (start, end), *values in alignments)
    write_records(doc, f"{level}_alignment", records)


def translated_sentences(doc: Doc) -> list[Segment]:
    """Without the dictionary's glosses."""
    glosses = {segment.text for segment, source in stored_translation(doc) if source == "dictionary"}
    records, length = read_records(doc, "sentence_alignment"), text_length(doc)
    return [
        Segment(at, at + size, said) for at, (size, said, *_) in records if at + size <= length and said not in glosses
    ]


def supplied_english(doc: Doc) -> SuppliedEnglish:
    sentences = [Segment(at, at + size, said) for at, (size, said, *_) in read_records(doc, "sentence_alignment")]
    return SuppliedEnglish([segment for segment, _ in stored_translation(doc)], sentences)


def get_alignments(doc: Doc, level: str) -> list[Alignment]:
    length, supplied, alignments = text_length(doc), supplied_english(doc), []
    for at, (size, english, probability, *within) in read_records(doc, f"{level}_alignment"):
        if at + size <= length:
            alignments.append(Alignment(covering_span(doc, (at, at + size)), english, probability))
            if within and (place := supplied.place(at, within[0])):  # 0.1.0 stored none
                alignments[-1].english_offsets = place[1]
    return alignments
