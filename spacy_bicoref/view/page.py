"""The HTML. Every character of the user's goes through `escape`."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from importlib.resources import files
from itertools import groupby

from spacy.tokens import Doc

from ..components.annotations import translated_sentences
from ..components.inputs import get_speakers
from ..components.mismatches import stored_mismatches
from ..components.resolution import stored_provenance, stored_resolution
from ..documents.story import Story
from ..errors import BicorefError
from ..records.offsets import Segment
from ..records.resolution import Mismatch
from .marks import Mark, find_marks, marked, marked_english, tag
from .sidebar import colours_of, listed_entities, sidebar

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'"
_SECTION = 2000  # characters; a browser lays out only the sections in sight


class Page(str):
    """A whole HTML document. As the value of a notebook's cell, it shows inline."""

    def _repr_html_(self) -> str:
        return self.partition("<body>")[2]

    def __repr__(self) -> str:
        return f"<Page of {len(self):,} characters>"


def render(doc: Doc, title: str = "") -> Page:
    """The text with its cast at the side, its referents, omissions and speakers in place, and any translation."""
    if not isinstance(doc, Doc) or "pronouns" not in doc.spans:
        raise BicorefError('render takes a Doc from a pipeline with "bilingual_pronoun". Add it, then run the text.')
    run = stored_provenance(doc, "resolved")
    story = Story(doc.text, stored_resolution(doc), get_speakers(doc) or (), run.known if run else ())
    mismatches = stored_mismatches(doc, story.resolution.entities)
    return Page(head(title) + article(title, story, translated_sentences(doc), mismatches))


def head(title: str = "") -> str:
    """The style and the script are in the body, which is all that a notebook takes. HTML needs no closing tags."""
    style, script = (files(__package__).joinpath(name).read_text("utf-8") for name in ("page.css", "page.js"))
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(title or 'Who is who')}</title></head>\n"
        f"<body><style>\n{style}</style>\n<script>\n{script}</script>\n"
    )


def article(title: str, story: Story, english: Sequence[Segment] = (), mismatches: Sequence[Mismatch] = ()) -> str:
    resolution, listed = story.resolution, listed_entities(story)
    total = len({*resolution.pronouns, *(link.pronoun for link in resolution.links)})
    figures = [f"{len(resolution.links):,} of {total:,} pronouns linked"]
    if resolution.quotations:
        spoken = sum(quote.entity is not None for quote in resolution.quotations)
        figures.append(f"{spoken:,} of {len(resolution.quotations):,} quotations with a speaker")
    if mismatches:
        figures.append(f"{len(mismatches):,} English pronoun(s) contradict the Chinese")
    heading = f"<h2>{escape(title)}</h2>" if title else ""
    sections = "".join(
        _sections(story, find_marks(story, colours_of(listed)), marked_english(story, english, mismatches))
    )
    return (
        f'<article class="bicoref{" bicoref-translated" * bool(english)} tex2jax_ignore mathjax_ignore" tabindex="-1">'
        f"\n<header>{heading}<p>{' · '.join(figures)}</p></header>\n{sidebar(listed)}\n"
        f'<div class="bicoref-text">\n{sections}</div></article>\n'
    )


def _sections(story: Story, marks: Sequence[Mark], english: Iterable[Segment]) -> Iterator[str]:
    """`english` is HTML already."""
    paragraphs = list(story.paragraphs())
    ends, starts = [end for _, end in paragraphs], [span[0] for span, _ in marks]
    beside: dict[int, list[str]] = {}
    for segment in english:
        beside.setdefault(min(bisect_right(ends, segment.start), len(ends) - 1), []).append(segment.text)
    done, going_on = 0, list[Mark]()
    for _, section in groupby(enumerate(paragraphs), key=lambda numbered: numbered[1][0] // _SECTION):
        rows, lines = [], 0
        for i, (start, end) in section:
            own = [*going_on, *marks[done : (done := bisect_left(starts, end))]]
            going_on = [mark for mark in own if mark[0][1] > end + 1 and "data-speaker" in mark[1]]
            chinese = "".join(marked(story.text, (start, end), [mark for mark in own if mark[0][1] >= start]))
            translation = f'<p class="bicoref-en" lang="en">{" ".join(beside[i])}</p>' if i in beside else ""
            rows.append(f'<div class="bicoref-row"><p class="bicoref-zh" lang="zh">{chinese}</p>{translation}</div>\n')
            lines += 1 + (end - start) // 36
        yield tag("section", {"style": f"--lines:{lines}"}) + "".join(rows) + "</section>\n"
