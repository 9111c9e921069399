"""The HTML. Every character of the user's goes through `escape`."""

from bisect import bisect_left
from collections.abc import Container, Iterator, Mapping, Sequence
from html import escape
from importlib.resources import files
from itertools import pairwise

from spacy.tokens import Doc

from ..components.annotations import get_alignments
from ..components.inputs import stored_translation
from ..components.resolution import stored_resolution
from ..errors import BicorefError
from ..records.offsets import Offsets, Segment
from ..records.resolution import Link, Resolution
from .colours import Colour, group_entities

_HUES = (215, 350, 140, 35, 275, 185, 75, 315, 15, 245)
_LEGEND_SIZE = 16
_LABEL_LENGTH = 8
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'"
_GLOSS = "Dictionary gloss, not a translation"


class Page(str):
    """A whole HTML document. As the value of a notebook's cell, it shows inline."""

    def _repr_html_(self) -> str:
        return self.partition("<body>")[2]

    def __repr__(self) -> str:
        return f"<Page of {len(self):,} characters>"


def render(doc: Doc, title: str = "") -> Page:
    """The text with its entities in colour, each pronoun tied to its referent, and the English beside it."""
    if not isinstance(doc, Doc) or "pronouns" not in doc.spans:
        raise BicorefError('render takes a Doc from a pipeline with "bilingual_pronoun". Add it, then run the text.')
    english = [Segment(a.chinese.start_char, a.chinese.end_char, a.english) for a in get_alignments(doc, "sentence")]
    glosses = {segment.text for segment, source in stored_translation(doc) if source == "dictionary"}
    glossed = {segment.start for segment in english if segment.text in glosses}
    return Page(head(title) + article(title, doc.text, stored_resolution(doc), english, glossed))


def head(title: str = "") -> str:
    """The style and the script are in the body, which is all that a notebook takes. HTML needs no closing tags."""
    style, script = (files(__package__).joinpath(name).read_text("utf-8") for name in ("page.css", "page.js"))
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(title or 'Pronoun links')}</title></head>\n"
        f"<body><style>\n{style}</style>\n<script>\n{script}</script>\n"
    )


def article(title: str, text: str, resolution: Resolution, english: Sequence[Segment], glossed: Container[int]) -> str:
    """One text. `glossed` holds the starts of the English segments that the dictionary wrote."""
    links, pronouns, entities = resolution.links, resolution.pronouns, group_entities(text, resolution)
    tags = _opening_tags(text, links, pronouns, entities)
    kinds = {segment.start in glossed for segment in english}
    total = len({*pronouns, *(link.pronoun for link in links)})
    heading = f"<h2>{escape(title)}</h2>" if title else ""
    columns = f"<div>Chinese</div><div>{_GLOSS if kinds == {True} else 'English'}</div>" if english else ""
    rows = []
    spans = sorted(tags, key=lambda span: (span[0], -span[1]))
    for start, end, segments in _rows(text, english, spans):
        inside = spans[bisect_left(spans, (start, 0)) : bisect_left(spans, (end, 0))]
        beside = " ".join(_english(s.text, s.start in glossed, len(kinds) > 1) for s in segments)
        chinese = "".join(_marked(text, start, end, inside, tags))
        rows.append(
            f'<div class="bicoref-row"><div class="bicoref-zh" lang="zh">{chinese}'
            + (f'</div><div class="bicoref-en" lang="en">{beside}' if english else "")
            + "</div></div>\n"
        )
    return (
        f'<article class="bicoref tex2jax_ignore mathjax_ignore">\n<header>{heading}'
        f"<p>{len(links)} of {total} pronouns linked. Point at one for its score.</p>{_legend(entities)}</header>\n"
        f'<div class="bicoref-row bicoref-columns">{columns}</div>\n{"".join(rows)}</article>\n'
    )


def _english(text: str, is_gloss: bool, needs_label: bool) -> str:
    label = f"<small>{_GLOSS}</small>" if needs_label else ""
    return f'<span class="bicoref-gloss">{label}{escape(text)}</span>' if is_gloss else escape(text)


def _colour(number: int) -> str:
    return f'data-entity="{number}" style="--hue:{_HUES[number % len(_HUES)]}"'


def _legend(entities: Sequence[Colour]) -> str:
    named = [(number, entity) for number, entity in enumerate(entities) if entity.name]
    largest = sorted(named, key=lambda entry: -len(entry[1].mentions))[:_LEGEND_SIZE]
    items = (
        f'<li tabindex="0" {_colour(number)}>{escape(entity.name)} <small>{len(entity.mentions)}</small></li>'
        for number, entity in sorted(largest)
    )
    return f'<ul lang="zh">{"".join(items)}</ul>'


def _opening_tags(
    text: str, links: Sequence[Link], pronouns: Sequence[Offsets], entities: Sequence[Colour]
) -> dict[Offsets, str]:
    def quoted(span: Offsets) -> str:
        return " ".join(text[span[0] : span[1]].split())

    attributes = {span: _colour(number) for number, entity in enumerate(entities) for span in entity.mentions}
    for link in links:
        named = " + ".join(map(quoted, link.referents))
        tip = f"{quoted(link.pronoun)} → {named or quoted(link.antecedent)}  score {link.score:.2f}"
        label = named if len(named) <= _LABEL_LENGTH else "…" + named[1 - _LABEL_LENGTH :]
        targets = " ".join(f"{start}-{end}" for start, end in link.referents or [link.antecedent])
        attributes[link.pronoun] = attributes.get(link.pronoun, "") + (
            f' class="bicoref-pronoun" tabindex="0" data-to="{targets}" data-tip="{escape(tip)}"'
            + (f' data-label="{escape(label)}"' if label else "")
        )
    for span in set(pronouns) - {link.pronoun for link in links}:
        attributes[span] = attributes.get(span, "") + ' class="bicoref-unlinked" tabindex="0" data-tip="No antecedent"'
    return {(start, end): f'<span data-at="{start}-{end}" {more}>' for (start, end), more in attributes.items()}


def _rows(text: str, english: Sequence[Segment], spans: Sequence[Offsets]) -> Iterator[tuple[int, int, list[Segment]]]:
    """A row for each English segment and for each stretch that has none. No row ends inside a mention."""
    within = {at for start, end in spans for at in range(start + 1, end)}
    cuts = {0, len(text)}
    for before, after in pairwise([Segment(0, 0, ""), *english, Segment(len(text), len(text), "")]):
        gap = text[before.end : after.start]
        if after.start < len(text) and (before.end or gap.strip()):
            cuts.add(after.start - (len(gap) - len(gap.rstrip(" \t\u3000")) if "\n" in gap else 0))
        if gap.strip() and before.end:
            cuts.add(after.start - len(gap.lstrip()))
    starts = [segment.start for segment in english]
    for start, end in pairwise(sorted(cuts - within)):
        yield start, end, list(english[bisect_left(starts, start) : bisect_left(starts, end)])


def _marked(text: str, start: int, end: int, spans: Sequence[Offsets], tags: Mapping[Offsets, str]) -> Iterator[str]:
    """Mentions nest. One that crosses another's end is cut short there."""
    open_until = [end]
    for span in [*spans, (end, end)]:
        while len(open_until) > 1 and open_until[-1] <= span[0]:
            yield escape(text[start : open_until[-1]]) + "</span>"
            start = open_until.pop()
        yield escape(text[start : span[0]]) + tags.get(span, "")
        start = span[0]
        open_until.append(min(span[1], open_until[-1]))
