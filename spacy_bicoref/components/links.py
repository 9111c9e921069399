"""Pronoun links on a Doc, and the text with its pronouns replaced."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from spacy.tokens import Doc, Span, Token

from ..records.offsets import Offsets
from .storage import Record, read_records, records_at, text_length, write_records

_THIRD_PERSON = re.compile("[他她它牠祂][们們]?[俩倆]?|其")
_LINE_BREAK = re.compile(r"\s*[\r\n]\s*")


class LinkOffsets(NamedTuple):
    """A link in characters. These are exact even where the tokens do not fit."""

    pronoun: Offsets
    antecedent: Offsets
    referents: tuple[Offsets, ...]
    score: float
    possessive: bool = False  # 其 that stands for X的


@dataclass(frozen=True)
class PronounLink:
    pronoun: Span
    antecedent: Span
    referent: Span | None
    referents: tuple[Span, ...]  # the referent, or each of the separate phrases that a plural pronoun stands for
    score: float
    offsets: LinkOffsets

    def __repr__(self) -> str:
        named = " + ".join(span.text for span in self.referents) or f"({self.antecedent.text})"
        return f"<{self.pronoun.text} → {named} {self.score:.2f}>"


def store_links(doc: Doc, links: Iterable[LinkOffsets]) -> None:
    def record(link: LinkOffsets) -> Record:
        spans = (link.pronoun, link.antecedent, *link.referents)
        return link.score, link.possessive, [edge - link.pronoun[0] for span in spans for edge in span]

    write_records(doc, "link", ((link.pronoun[0], record(link)) for link in links))


def stored_links(part: Doc | Span | Token) -> list[LinkOffsets]:
    """The links whose pronoun begins in that part. Mentions beyond the edge of a cut-out Doc are left out."""
    doc, (start, end) = part.doc, _extent(part)
    if isinstance(part, Doc):
        records = read_records(doc, "link")
    else:
        records = [(at, record) for at in range(start, end) for record in records_at(doc, "link", at)]
    links, length = [], text_length(doc)
    for at, (score, possessive, edges) in records:
        pronoun, *others = ((at + edges[i], at + edges[i + 1]) for i in range(0, len(edges), 2))
        inside = [a >= 0 and b <= length for a, b in others]
        referents = tuple(others[1:]) if all(inside[1:]) else ()
        if pronoun[1] <= length and (inside[0] or referents):
            links.append(LinkOffsets(pronoun, others[0] if inside[0] else referents[-1], referents, score, possessive))
    return links


def covering_span(doc: Doc, offsets: Offsets, label: str = "") -> Span:
    span = doc.char_span(*offsets, label=label, alignment_mode="expand")
    assert span is not None  # expanding always finds tokens for offsets inside the text
    return span


def get_links(part: Doc | Span | Token) -> list[PronounLink]:
    links = []
    for link in stored_links(part):
        pronoun, antecedent, *referents = (
            covering_span(part.doc, span) for span in (link.pronoun, link.antecedent, *link.referents)
        )
        referent = referents[0] if len(referents) == 1 else None
        links.append(PronounLink(pronoun, antecedent, referent, tuple(referents), link.score, link))
    return links


def get_resolved_text(part: Doc | Span | Token) -> str:
    def text_of(offsets: Offsets) -> str:
        span = covering_span(part.doc, offsets)
        return span.text[offsets[0] - span.start_char : offsets[1] - span.start_char]

    start, text = _extent(part)[0], part.text
    pieces, done = [], 0
    for link in stored_links(part):
        at = link.pronoun[0] - start
        if change := replacement(link, text[at : link.pronoun[1] - start], [text_of(span) for span in link.referents]):
            pieces += [text[done:at], change[1]]
            done = at + change[0]
    return "".join([*pieces, text[done:]])


def replacement(link: LinkOffsets, pronoun: str, referents: list[str]) -> tuple[int, str] | None:
    """How many of the pronoun's characters give way, and to what. 他自己 keeps its 自己, and 李明他 stays as it is."""
    match = _THIRD_PERSON.match(pronoun)
    if (
        not match
        or not referents
        or link.referents[-1][1] == link.pronoun[0]
        or link.referents[0][0] == link.pronoun[1]
    ):
        return None
    *others, last = (_LINE_BREAK.sub("", referent) for referent in referents)
    return match.end(), ("、".join(others) + "和" if others else "") + last + ("的" if link.possessive else "")


def _extent(part: Doc | Span | Token) -> Offsets:
    if isinstance(part, Doc):
        return 0, text_length(part)
    return (part.start_char, part.end_char) if isinstance(part, Span) else (part.idx, part.idx + len(part))
