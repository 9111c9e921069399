"""`doc._.translation_mismatches`"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from spacy.tokens import Doc

from ..records.offsets import Offsets, Segment
from ..records.resolution import Entity, Mismatch
from .annotations import supplied_english
from .entities import CorefEntity, EntityViews
from .storage import read_records, text_length, write_records


@dataclass(frozen=True)
class TranslationMismatch:
    english: Offsets  # in `translation`
    chinese: Offsets  # empty where the Chinese omits the word
    entity: CorefEntity | None = field(repr=False)
    found: str
    expected: str
    translation: str = field(repr=False)  # the string as it was supplied, or that of the segment


def store_mismatches(doc: Doc, mismatches: Iterable[Mismatch], entities: Sequence[Entity]) -> None:
    """An entity goes by its main mention, since a later component may number them anew."""
    records = []
    for (at, end, said), english, chinese, entity, expected in mismatches:
        edges = (*chinese, *(() if entity is None else entities[entity].main))
        records.append((at, (end - at, said, list(english), expected, [edge - at for edge in edges])))
    write_records(doc, "mismatch", records)


def stored_mismatches(doc: Doc, entities: Sequence[Entity]) -> list[Mismatch]:
    numbers = {span: i for i, entity in enumerate(entities) for span in entity.mentions}
    mismatches, length = [], text_length(doc)
    for at, (size, said, english, expected, edges) in read_records(doc, "mismatch"):
        start, end, *main = (at + edge for edge in edges)
        if start >= 0 and at + size <= length:
            entity = numbers.get((main[0], main[1])) if main else None
            mismatches.append(Mismatch(Segment(at, at + size, said), tuple(english), (start, end), entity, expected))
    return mismatches


def get_mismatches(doc: Doc) -> list[TranslationMismatch]:
    views, supplied, found = EntityViews(doc), supplied_english(doc), []
    for sentence, english, chinese, number, expected in stored_mismatches(doc, views.resolution.entities):
        if place := supplied.place(sentence.start, english):
            (translation, span), entity = place, None if number is None else views.entities[number]
            found.append(TranslationMismatch(span, chinese, entity, translation[slice(*span)], expected, translation))
    return found
