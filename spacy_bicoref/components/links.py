"""Pronoun links on a Doc."""

from dataclasses import dataclass, field

from spacy.tokens import Doc, Span, Token

from ..records.resolution import Link
from .entities import CorefEntity, EntityViews
from .resolution import stored_links
from .storage import covering_span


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
