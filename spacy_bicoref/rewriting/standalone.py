"""Naming, once, each entity that a stretch only points at or omits."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from ..errors import BicorefError
from ..records.offsets import Offsets
from ..records.resolution import Entity, Link, Omission
from . import patterns
from .edits import Edit
from .naming import Name, Namer
from .pronouns import name_for, pronoun_end, replacing, spaced
from .source import Source

Style = Literal["replace", "annotate"]
STYLES = ("replace", "annotate")


class Thresholds(NamedTuple):
    """The least score at which a reference gets a name."""

    pronoun: float
    omission: float
    object: float = 1.0


PASSAGE_THRESHOLDS = Thresholds(pronoun=0.5, omission=0.55)
NOUN_SCORE = 0.8  # for 该公司 and short names, since no model scores a noun's place in its entity


class _Reference(NamedTuple):
    span: Offsets  # empty for an omission
    entity: int | None
    evidence: Link | Omission | None  # None for a noun


def checked_style(style: Any) -> Style:
    if style not in STYLES:
        raise BicorefError(f'The style is {style!r}. Use "replace" or "annotate".')
    return style


def standalone_edits(
    source: Source, start: int, end: int, style: Style = "replace", thresholds: Thresholds = PASSAGE_THRESHOLDS
) -> list[Edit]:
    """For a stretch of the user's text, in text order. A mention that its edges cut neither names nor gets a name."""
    return _Stretch(source, source.cleaned.from_original(start, end), checked_style(style), thresholds).edits()


def sentence_edits(source: Source, start: int = 0, end: int | None = None) -> list[Edit]:
    """For each sentence of the stretch in turn."""
    end = len(source.original) if end is None else end
    (first, last), sentences, edits = source.cleaned.from_original(start, end), source.sentences, []
    opening = bisect_left(sentences, first + 1, key=lambda sentence: sentence[1])
    for a, b in sentences[opening : bisect_left(sentences, (last, 0))]:
        edits += _Stretch(source, (max(a, first), min(b, last)), "replace", PASSAGE_THRESHOLDS).edits()
    return edits


class _Stretch:
    def __init__(self, source: Source, span: Offsets, style: Style, thresholds: Thresholds) -> None:
        self.source, self.span, self.style, self.thresholds = source, span, style, thresholds
        self.namer, self.words = Namer(source, thorough=True), source.words(span)
        self.mentions = source.mentions_in(span)

    def edits(self) -> list[Edit]:
        source, edits, free, added = self.source, list[Edit](), 0, set[str]()
        named: set[int | None] = {source.entity_of[span] for span in self.mentions if self._names(span)}
        for reference in sorted(self._references(), key=lambda reference: reference.span):
            if reference.entity in named or reference.span[0] < free or not (name := self._name(reference)):
                continue
            if name.plain not in added and not self._holds(name):
                edits += (
                    self._annotating(reference, name) if self.style == "annotate" else self._replacing(reference, name)
                )
                free = reference.span[1] + (reference.span[0] == reference.span[1])
                added.add(name.plain)
                named |= {reference.entity} - {None}
        limit = source.cleaned.origins[self.span[1] - 1] + 1 if edits else 0
        return [edit for edit in edits if edit.end <= limit]

    def _names(self, mention: Offsets) -> bool:
        return not (mention in self.source.pronouns or self.namer.is_pointer(mention) or self.namer.is_short(mention))

    def _holds(self, name: Name) -> bool:
        """Whether the words are here already, in a mention that the model missed or in 该男子 for 一名男子."""
        pointer = patterns.POINTER.match(name.plain)
        core = name.plain[pointer.end() :] if pointer else name.plain
        return name.plain in self.words or (len(core) > 1 and core in self.words)

    def _references(self) -> Iterator[_Reference]:
        source, (start, end), least = self.source, self.span, self.thresholds
        for link in source.links_in(self.span):
            is_whole = link.pronoun[0] < pronoun_end(source, link) <= end
            if is_whole and link.score >= least.pronoun and patterns.POINTING_PRONOUN.match(source.text, *link.pronoun):
                yield _Reference(link.pronoun, link.entity, link)
        for span in self.mentions:
            if span not in source.pronouns and not self._names(span):
                yield _Reference(span, source.entity_of[span], None)
        # 我 is clear as it is, and a name beside it would read as someone else.
        present = {
            source.entity_of[span] for span in self.mentions if patterns.PARTICIPANT.fullmatch(source.words(span))
        }
        here = source.omissions_in(self.span)
        as_objects = {gap.entity: gap.score for gap in here if gap.role == "object" and gap.at > start}
        for gap in (gap for gap in here if gap.score >= as_objects.get(gap.entity, 0)):
            at, is_object = gap.at, gap.role == "object"
            if not is_object and (opening := patterns.OPENING.match(source.text, at, end)):
                at = opening.end()
            fits = at > start if is_object else at < end and not patterns.BARS_A_SUBJECT.match(source.text, at)
            if fits and gap.score >= (least.object if is_object else least.omission) and gap.entity not in present:
                yield _Reference((at, at), gap.entity, gap)

    def _name(self, reference: _Reference) -> Name | None:
        (start, end), entity, evidence = reference
        if isinstance(evidence, Link):
            return name_for(self.namer, evidence)
        if evidence:
            return self.namer([evidence.referent], start)
        own = self.source.entities[entity or 0]
        is_called = self.source.voice(start) != ("", "") and self.source.text[end : end + 1] in ("，", "！", "：")
        if own.mentions[0][0] == start or (is_called and reference.span in self.source.names):
            return None  # it is the first mention, or someone is spoken to
        if self._is_wrong_conjunct(reference.span, own) or (self._says_more(reference.span) and not own.names):
            return None
        name = self.namer([own.main], start)
        is_the_same_noun = name and name.plain[0] in "这该" and name.plain[-1] == self.source.text[end - 1]
        return None if is_the_same_noun else name

    def _says_more(self, span: Offsets) -> bool:
        """Than a name would, as 这位戴眼镜的老人 does."""
        pointer = patterns.POINTER.match(self.source.text, *span)
        return pointer is not None and span[1] - pointer.end() > patterns.LONGEST_POINTED_NOUN

    def _is_wrong_conjunct(self, span: Offsets, entity: Entity) -> bool:
        """前者 cannot be the 乙 of 甲和乙, nor 后者 the 甲."""
        start, end = entity.mentions[bisect_left(entity.mentions, span) - 1]
        beside = {"前者": start - 1, "后者": end}.get(self.source.words(span), -1)
        return beside >= 0 and self.source.text[beside] in patterns.CONJUNCTIONS

    def _replacing(self, reference: _Reference, name: Name) -> list[Edit]:
        source, (span, entity, evidence) = self.source, reference
        if isinstance(evidence, Link):
            return replacing(source, evidence, name)
        if evidence:
            words = name.owning if evidence.role == "owner" else name.text
            return [source.edit(span, spaced(source, words, *span), evidence.score, entity, evidence.role == "object")]
        if self._says_more(span):
            return self._annotating(reference, name)
        return [source.edit(span, spaced(source, name.text, *span), NOUN_SCORE, entity)]

    def _annotating(self, reference: _Reference, name: Name) -> list[Edit]:
        (_, at), entity, evidence = reference
        role = evidence.role if isinstance(evidence, Omission) else ""
        at = pronoun_end(self.source, evidence) if isinstance(evidence, Link) else at
        words = f"（{name.owning if role == 'owner' else name.text}）"
        score = evidence.score if evidence else NOUN_SCORE
        return [self.source.edit((at, at), words, score, entity, after=role not in ("subject", "owner"))]
