"""`doc._.translation` and `doc._.speakers`."""

from collections.abc import Iterable
from itertools import pairwise
from numbers import Integral
from typing import Any, Literal

from spacy.tokens import Doc

from ..errors import BicorefError
from ..records.offsets import Segment
from .storage import read_records, text_length, write_records

# "whole" is a string for all of a text; the other kinds come in segments.
Source = Literal["whole", "given", "translator", "dictionary"]


def get_translation(doc: Doc) -> str | list[Segment] | None:
    stored = stored_translation(doc)
    if len(stored) == 1 and stored[0][1] == "whole" and stored[0][0][:2] == (0, text_length(doc)):
        return stored[0][0].text
    return [segment for segment, _ in stored] or None


def set_translation(doc: Doc, value: Any) -> None:
    write_records(doc, "translation_set", [(0, ())])
    if isinstance(value, str):
        store_translation(doc, [Segment(0, text_length(doc), value)], "whole")
    else:
        store_translation(doc, _segments(doc, value, "translation", "english"), "given")


def stored_translation(doc: Doc) -> list[tuple[Segment, Source]]:
    end = text_length(doc)
    records = read_records(doc, "translation")
    return [(Segment(at, at + size, text), source) for at, (size, text, source) in records if at + size <= end]


def store_translation(doc: Doc, segments: Iterable[Segment], source: Source) -> None:
    write_records(doc, "translation", ((start, (end - start, text, source)) for start, end, text in segments))


def get_speakers(doc: Doc) -> list[Segment] | None:
    end = text_length(doc)
    return [Segment(at, min(at + size, end), name) for at, (size, name) in read_records(doc, "speakers")] or None


def set_speakers(doc: Doc, value: Any) -> None:
    segments = _segments(doc, value, "speakers", "name")
    write_records(doc, "speakers", ((start, (end - start, name)) for start, end, name in segments))


def keep_from_translator(doc: Doc) -> None:
    """Where this Doc has no translation, it gets the dictionary's."""
    write_records(doc, "untranslated", [(0, ())])


def may_be_translated(doc: Doc) -> bool:
    is_bare = all(source == "dictionary" for _, source in stored_translation(doc))
    return is_bare and not read_records(doc, "untranslated")


def _given(doc: Doc) -> list[bool]:
    is_translated = any(source in ("whole", "given") for _, source in stored_translation(doc))
    return [is_translated, bool(get_speakers(doc)), bool(doc._.known_entities)]


def misses_inputs(doc: Doc, reference: Doc) -> bool:
    is_bare = not any(_given(doc)) and not read_records(doc, "translation_set")
    return is_bare and any(_given(reference)) and doc.text == reference.text


def with_inputs(doc: Doc, reference: Doc) -> Doc:
    doc._.translation = reference._.translation if _given(reference)[0] else None
    doc._.speakers, doc._.known_entities = reference._.speakers, reference._.known_entities
    return doc


def _segments(doc: Doc, value: Any, extension: str, third: str) -> list[Segment]:
    shape, length = f"doc._.{extension} takes a list of (start_char, end_char, {third})", text_length(doc)
    if value is None:
        return []
    if isinstance(value, str | bytes | dict) or not isinstance(value, Iterable):
        raise BicorefError(f"{shape}, not {type(value).__name__}.")
    segments = []
    for item in value:
        is_triple = isinstance(item, list | tuple) and len(item) == 3
        if not is_triple or not all(map(isinstance, item, (Integral, Integral, str))):
            raise BicorefError(f"{shape}, but one item is {item!r:.80}.")
        if not 0 <= item[0] < item[1] <= length:
            raise BicorefError(
                f"{shape}, but {item[0]} to {item[1]} is no stretch of this text of {length} characters. "
                "Count characters of the Chinese text, with the end excluded."
            )
        segments.append(Segment(int(item[0]), int(item[1]), item[2]))
    segments.sort()
    for first, second in pairwise(segments):
        if second.start < first.end:
            raise BicorefError(f"{shape}, but {first[:2]} and {second[:2]} overlap. Give each stretch once.")
    return segments
