"""The pronouns of a document whose format does not list them."""

from ..records.offsets import Offsets
from ..text.clean import simplify
from ..text.pronouns import LOOKALIKE, PRONOUN
from .document import Document


def pronouns_of(document: Document) -> list[Offsets]:
    """Those in a chain or split and, unless the document is partial, the rest that are not part of another word."""
    text = simplify(document.text)
    pronouns = {span for chain in document.clusters for span in chain if PRONOUN.fullmatch(text[slice(*span)])}
    pronouns.update(document.split)
    if not document.partial:
        taken = {at for span in (*pronouns, *(m.span() for m in LOOKALIKE.finditer(text))) for at in range(*span)}
        pronouns.update(m.span() for m in PRONOUN.finditer(text) if taken.isdisjoint(range(*m.span())))
    return sorted(pronouns)
