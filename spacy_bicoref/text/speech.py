"""Quotations as a reader hears them. A model finds them mark by mark, and gives each a speaker on its own."""

import re
from collections.abc import Iterable

from ..records.resolution import Quotation

_STOP = re.compile("[。！？…!?—]|，”")
_MARK = re.compile("[“”\n]")
# “…，”他说，“…” In the training novels, 87 of 90 such pairs have one speaker.
_INTERRUPTION = re.compile("[^\n“”。！？]{1,39}，")
_REACH = 2000  # characters; beyond that, two stray marks are likelier than one speech


def whole_quotations(text: str, quotations: Iterable[Quotation]) -> list[Quotation]:
    """Of a cleaned text. None lies in another, and the parts of one speech have the speaker of the surest part."""
    speeches: list[list[Quotation]] = []
    for quote in sorted(quotations, key=lambda quote: (quote.span[0], -quote.span[1])):
        start, end = quote.span
        opened, closed = speeches[-1][-1].span if speeches else (0, 0)
        if start < closed:
            continue
        quote = quote._replace(span=(start, max(end, _closed_at(text, start))))
        is_open = bool(speeches) and text[opened] == "“" and text[closed - 1] != "”" and text[closed] == "\n"
        if is_open and text[start] != "“" and start - closed < _REACH:
            speeches[-1].append(quote._replace(span=(closed + 1, end)))
        elif (is_open and start == closed + 1) or (speeches and _INTERRUPTION.fullmatch(text, closed, start)):
            speeches[-1].append(quote)
        else:
            speeches.append([quote])
    surest = (max(parts, key=lambda part: (part.entity is not None, part.score)) for parts in speeches)
    whole = [best._replace(span=part.span) for best, parts in zip(surest, speeches, strict=True) for part in parts]
    return [quote for quote in whole if quote.entity is not None or _is_set_off(text, *quote.span)]


def _is_set_off(text: str, start: int, end: int) -> bool:
    """Quoted words that nobody says, in the middle of a sentence, are the narrator's."""
    return text[start - 1 : start] in ("", "：", "\n") or bool(_STOP.search(text, start, end))


def _closed_at(text: str, start: int) -> int:
    """Where the mark at `start` is closed in its line, past inner pairs of the same marks, or 0."""
    depth = 0
    for mark in _MARK.finditer(text, start, start + _REACH) if text[start] == "“" else ():
        if mark[0] == "\n":
            break
        depth += 1 if mark[0] == "“" else -1
        if not depth:
            return mark.end()
    return 0
