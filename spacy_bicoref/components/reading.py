"""From Docs to their cleaned text and its parse."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cache, partial
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..errors import BicorefError
from ..records.offsets import Segment
from ..text.analysis import analyse
from ..text.clean import CleanText, clean
from ..text.parse import Parse
from .base import BicorefPipe
from .storage import Values, records_at, write_records
from .tokens import was_split

_ANALYSIS = frozenset({"token.tag", "token.dep", "doc.ents"})


@dataclass(frozen=True)
class Reading:
    """A Doc in the offsets of its cleaned text."""

    cleaned: CleanText
    speakers: list[Segment]
    parse: Callable[[], Parse]  # made when first asked for
    parse_key: int | None = None  # of all that the parse depends on; None for one that is only good enough to gloss
    ahead: object = None  # for `Hints.ahead`

    def keep_parse(self, doc: Doc) -> None:
        """Store the parse where the Doc's tokens do not give it, so that no later component parses again."""
        if self.parse_key is not None and (self.cleaned.rewritten or was_split(doc)):
            write_records(doc, "parse", [(0, (self.parse_key, *parse_values(self.parse())))])


def checksum(*values: Any) -> int:
    return zlib.crc32(ascii(values).encode())


def parse_values(parse: Parse) -> Values:
    return [getattr(parse, field.name) for field in fields(Parse)]


def parse_from(values: Values) -> Parse:
    *columns, sentences = [value if isinstance(value, str) else list(value) for value in values]
    return Parse(*columns, list(map(tuple, sentences)))  # type: ignore[arg-type, call-arg]


def require_parse(doc: Doc, suggested_pipeline: str) -> None:
    if not (doc.has_annotation("DEP") and doc.has_annotation("TAG")):
        raise BicorefError(
            "This component needs tags and a dependency parse, and the Doc lacks them. Load a pipeline with a "
            f"tagger and a parser, such as {suggested_pipeline}, keep them enabled, and add the component after them."
        )


def read_docs(nlp: Language, docs: Sequence[Doc], needs_parse: bool) -> list[Reading]:
    """For a model that needs a parse, a text that cleaning rewrote is parsed again, as is one with split tokens."""
    parsers, readings, again = _parsing_steps(nlp), [], {}
    for i, doc in enumerate(docs):
        original, given = doc.text, doc._.speakers or ()
        cleaned = clean(original, [end for _, end, _ in given])
        cleaned = replace(cleaned, rewritten=cleaned.rewritten and needs_parse and bool(parsers))
        if needs_parse and cleaned.text:
            require_parse(doc, "zh_core_web_sm")
        speakers = [Segment(a, b, clean(name).text or name) for a, b, name in cleaned.segments(given) if a < b]
        key = checksum(cleaned.text, _breaks(speakers), nlp.meta["name"], nlp.meta["version"], parsers)
        parse: Callable[[], Parse] = partial(analyse, doc, cleaned, _breaks(speakers))
        if kept := [values for own, *values in records_at(doc, "parse", 0) if own == key]:
            parse = partial(parse_from, kept[0])
        elif needs_parse and parsers and (cleaned.rewritten or was_split(doc)):
            again[i] = cleaned.text if cleaned.rewritten else original
        readings.append(Reading(cleaned, speakers, cache(parse), key if needs_parse else None))
    others = [name for name in nlp.pipe_names if name not in parsers]
    for i, parsed in zip(again, nlp.pipe(again.values(), disable=others) if again else (), strict=True):
        parse = partial(analyse, parsed, readings[i].cleaned, _breaks(readings[i].speakers))
        readings[i] = replace(readings[i], parse=cache(parse))
    return readings


def _breaks(speakers: Sequence[Segment]) -> list[int]:
    return [edge for start, end, _ in speakers for edge in (start, end)]


def _parsing_steps(nlp: Language) -> list[str]:
    """The pipeline up to its last tagger, parser or entity recogniser, without ours; nothing if it has no parser."""
    steps = [
        (name, nlp.get_pipe_meta(name).assigns) for name, pipe in nlp.pipeline if not isinstance(pipe, BicorefPipe)
    ]
    if not any("token.dep" in assigns for _, assigns in steps):
        return []
    last = max(i for i, (_, assigns) in enumerate(steps) if _ANALYSIS.intersection(assigns))
    return [name for name, _ in steps[: last + 1]]
