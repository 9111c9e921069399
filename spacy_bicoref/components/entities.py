"""Entities, omitted subjects and quotations as Spans. Each has its exact characters in `offsets`."""

from dataclasses import dataclass, field
from functools import cached_property

from spacy.tokens import Doc, Span

from ..records.offsets import Offsets
from ..records.resolution import Entity, Omission, Quotation, Resolution
from .resolution import stored_resolution
from .storage import covering_span, exact_text


@dataclass(frozen=True)
class CorefEntity:
    name: str
    main: Span = field(repr=False)
    mentions: tuple[Span, ...]
    aliases: tuple[str, ...]
    gender: str
    number: str
    is_person: bool
    offsets: Entity = field(repr=False)


@dataclass(frozen=True)
class OmittedSubject:
    at: int
    role: str
    referent: Span
    entity: CorefEntity = field(repr=False)
    score: float
    offsets: Omission = field(repr=False)


@dataclass(frozen=True)
class QuotedSpeech:
    span: Span
    speaker: Span | None
    entity: CorefEntity | None = field(repr=False)
    score: float
    offsets: Quotation = field(repr=False)


class EntityViews:
    """Reads the Doc when first asked, and only once."""

    def __init__(self, doc: Doc) -> None:
        self.doc = doc

    @cached_property
    def resolution(self) -> Resolution:
        return stored_resolution(self.doc)

    @cached_property
    def entities(self) -> list[CorefEntity]:
        return list(map(self._entity, self.resolution.entities))

    @cached_property
    def of_pronouns(self) -> dict[Offsets, CorefEntity]:
        return {link.pronoun: self.entities[link.entity] for link in self.resolution.links if link.entity is not None}

    def _entity(self, entity: Entity) -> CorefEntity:
        main, *mentions = (covering_span(self.doc, span) for span in (entity.main, *entity.mentions))
        aliases = tuple(dict.fromkeys(exact_text(self.doc, span) for span in entity.names))
        return CorefEntity(exact_text(self.doc, entity.main), main, tuple(mentions), aliases, *entity[3:], entity)


def get_entities(doc: Doc) -> list[CorefEntity]:
    return EntityViews(doc).entities


def get_omissions(doc: Doc) -> list[OmittedSubject]:
    views = EntityViews(doc)
    return [
        OmittedSubject(gap.at, gap.role, covering_span(doc, gap.referent), views.entities[gap.entity], gap.score, gap)
        for gap in views.resolution.omissions
    ]


def get_quotations(doc: Doc) -> list[QuotedSpeech]:
    views, quotations = EntityViews(doc), []
    for quote in views.resolution.quotations:
        speaker = covering_span(doc, quote.speaker) if quote.speaker else None
        entity = None if quote.entity is None else views.entities[quote.entity]
        quotations.append(QuotedSpeech(covering_span(doc, quote.span), speaker, entity, quote.score, quote))
    return quotations
