"""Pronoun links on a Doc, and the text with its pronouns replaced."""

import re
from dataclasses import dataclass, field

from spacy.tokens import Doc, Span, Token

from ..records.resolution import Link
from .entities import CorefEntity, EntityViews
from .resolution import stored_links
from .storage import covering_span, exact_text, extent

_THIRD_PERSON = re.compile("[他她它牠祂][们們]?[俩倆]?|其")
_LINE_BREAK = re.compile(r"\s*[\r\n]\s*")


@dataclass(frozen=True)
class PronounLink:
    pronoun: Span
    antecedent: Span
    referent: Span | None
    referents: tuple[Span, ...]  # the referent, or each of the separate phrases that a plural pronoun stands for
    score: float
    offsets: Link
    _views: EntityViews = field(compare=False)

    @property
    def entity(self) -> CorefEntity | None:
        return self._views.of_pronouns.get(self.offsets.pronoun)

    def __repr__(self) -> str:
        named = " + ".join(span.text for span in self.referents) or f"({self.antecedent.text})"
        return f"<{self.pronoun.text} → {named} {self.score:.2f}>"


def get_links(part: Doc | Span | Token) -> list[PronounLink]:
    links, views = [], EntityViews(part.doc)
    for link in stored_links(part):
        pronoun, antecedent, *referents = (
            covering_span(part.doc, span) for span in (link.pronoun, link.antecedent, *link.referents)
        )
        referent = referents[0] if len(referents) == 1 else None
        links.append(PronounLink(pronoun, antecedent, referent, tuple(referents), link.score, link, views))
    return links


def get_resolved_text(part: Doc | Span | Token) -> str:
    start, text = extent(part)[0], part.text
    pieces, done = [], 0
    for link in stored_links(part):
        at = link.pronoun[0] - start
        referents = [exact_text(part.doc, span) for span in link.referents]
        if change := replacement(link, text[at : link.pronoun[1] - start], referents):
            pieces += [text[done:at], change[1]]
            done = at + change[0]
    return "".join([*pieces, text[done:]])


def replacement(link: Link, pronoun: str, referents: list[str]) -> tuple[int, str] | None:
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
