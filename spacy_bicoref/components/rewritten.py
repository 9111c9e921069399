"""A Doc's text with names put in, or with its pronouns spelt right."""

from bisect import bisect_left
from numbers import Integral

from spacy.tokens import Doc, Span, Token

from ..errors import BicorefError
from ..rewriting import standalone as stretches
from ..rewriting.edits import Edit, edited
from ..rewriting.pronouns import resolved_edits
from ..rewriting.source import Source
from ..rewriting.spelling import spelling_edits
from .inputs import get_speakers
from .resolution import stored_resolution
from .storage import derived, extent, has_records


@derived
def _source(doc: Doc) -> Source:
    return Source.of(doc.text, stored_resolution(doc), get_speakers(doc) or ())


@derived
def _resolved_edits(doc: Doc) -> list[Edit]:
    return resolved_edits(_source(doc))


def standalone_edits(
    doc: Doc, start: int = 0, end: int | None = None, *, style: stretches.Style = "replace"
) -> list[Edit]:
    """What `standalone` changes, in the Doc's offsets."""
    if not isinstance(doc, Doc) or not ("pronouns" in doc.spans or has_records(doc)):
        raise BicorefError(
            'standalone takes a Doc from a pipeline with "bilingual_pronoun". Add it, then run the text.'
        )
    length = extent(doc)[1]
    end = length if end is None else end
    if not (isinstance(start, Integral) and isinstance(end, Integral) and 0 <= start <= end <= length):
        raise BicorefError(f"{start!r} to {end!r} is no stretch of this text of {length} characters.")
    return stretches.standalone_edits(_source(doc), start, end, style)


def standalone(doc: Doc, start: int = 0, end: int | None = None, *, style: stretches.Style = "replace") -> str:
    """That stretch of characters, with a name for each entity that it only points at or omits."""
    edits = standalone_edits(doc, start, end, style=style)
    return edited(_source(doc).original[start:end], edits, start)


def get_standalone_edits(part: Doc | Span) -> list[Edit]:
    return stretches.sentence_edits(_source(part.doc), *extent(part))


def get_standalone_text(part: Doc | Span) -> str:
    return edited(part.text, get_standalone_edits(part), extent(part)[0])


def get_resolved_text(part: Doc | Span | Token) -> str:
    """A name belongs to the part in which its pronoun begins, so the parts of a Doc add up to its resolved text."""
    edits, (start, end) = _resolved_edits(part.doc), extent(part)
    first, last = (bisect_left(edits, edge, key=lambda edit: edit.start) for edge in (start, end))
    begun = [edit._replace(start=start, text="") for edit in edits[max(first - 1, 0) : first] if edit.end > start]
    return edited(part.text, begun + edits[first:last], start)


def get_corrected_text(doc: Doc) -> str:
    source = _source(doc)
    return edited(source.original, spelling_edits(source))
