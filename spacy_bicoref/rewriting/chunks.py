"""Chunks for a search index, each with its stand-alone text and its entities."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from ..records.offsets import Offsets
from .edits import Edit, edited
from .naming import Namer
from .source import Source
from .standalone import PASSAGE_THRESHOLDS, Style, standalone_edits

_CUTS = (re.compile(r"[，；：、][”’」』）]*(?=[\w\s“‘「『（《])"), re.compile(r"\S(?=\s)"), re.compile(r".(?=\w)"))


class Chunk(NamedTuple):
    start: int
    end: int
    text: str
    standalone_text: str
    entities: list[str]
    edits: list[Edit]


def cut_chunks(source: Source, size: int) -> Iterator[Offsets]:
    """Whole sentences of the user's text, as many as fit. Only one that is too long by itself is cut, by clause."""
    sentences = [source.cleaned.to_original(*sentence) for sentence in source.sentences]
    # What cleaning dropped, such as a list number, goes with the sentence after it.
    ends = [*(end for _, end in sentences[:-1]), len(source.original)]
    start, text = 0, source.original
    while start < len(text):
        if text[start].isspace():
            start += 1
            continue
        last = bisect_left(ends, start + size + 1) - 1
        end = ends[last] if last >= 0 and ends[last] > start else _clause_end(text, start, start + size)
        yield start, start + len(text[start:end].rstrip())
        start = end


def _clause_end(text: str, start: int, limit: int) -> int:
    """The last one up to `limit`, or else the last place that leaves no mark to open the next chunk."""
    for cut in _CUTS:
        if places := [match.end() for match in cut.finditer(text, start, limit + 1) if match.end() <= limit]:
            return places[-1]
    return limit


def chunk_of(source: Source, start: int, end: int, style: Style = "replace") -> Chunk:
    text, edits = source.original[start:end], standalone_edits(source, start, end, style)
    return Chunk(start, end, text, edited(text, edits, start), _entities(source, start, end), edits)


def _entities(source: Source, start: int, end: int) -> list[str]:
    """The names of those that the stretch mentions or surely refers to, in that order."""
    stretch, least = source.cleaned.from_original(start, end), PASSAGE_THRESHOLDS
    referents = [span for span in source.mentions_in(stretch) if span not in source.pronouns]
    referents += [span for link in source.links_in(stretch) if link.score >= least.pronoun for span in link.referents]
    referents += [
        gap.referent for gap in source.omissions_in(stretch) if gap.score >= least.omission and gap.at < stretch[1]
    ]
    mains = dict.fromkeys(source.entities[source.entity_of[s]].main if s in source.entity_of else s for s in referents)
    names = (Namer(source, thorough=True)([main], stretch[0]) for main in mains)
    return list(dict.fromkeys(name.text for name in names if name))
