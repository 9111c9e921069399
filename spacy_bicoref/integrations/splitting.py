"""From another library's chunks of a text to ours."""

import warnings
from collections.abc import Iterator, Sequence
from typing import Any

from spacy.language import Language

from ..documents.pipeline import Options, load_pipeline, resolver_of
from ..documents.record import Record
from ..documents.resolver import resolve_record
from ..errors import BicorefError, BicorefWarning
from ..rewriting.chunks import chunk_of
from ..rewriting.standalone import Style
from ..text.letters import Letters

# Flat values, which every vector store takes.
METADATA_KEYS = ("original_text", "original_start", "original_end", "entities")


def checked_pipeline(nlp: Language | None) -> Language:
    if nlp is None:
        return load_pipeline(Options())
    if not isinstance(nlp, Language) or resolver_of(nlp) is None:
        raise BicorefError('nlp must be a spaCy pipeline with "bilingual_pronoun". Add it, or leave nlp out.')
    return nlp


def standalone_parts(
    nlp: Language, text: str, parts: Sequence[str], style: Style
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each part's stand-alone text and metadata. The text is resolved once and whole, however long it is."""
    source = resolve_record(nlp, Record("", text), Options()).source
    for part, span in zip(parts, Letters(text).find(parts), strict=True):
        if span is None:
            if part.strip():
                message = "The splitter changed the words of a chunk, which is therefore left as it is."
                warnings.warn(message, BicorefWarning, stacklevel=2)
            yield part, {"original_text": part}
        else:
            chunk = chunk_of(source, *span, style)
            yield (
                chunk.standalone_text,
                dict(zip(METADATA_KEYS, (chunk.text, *span, "; ".join(chunk.entities)), strict=True)),
            )
