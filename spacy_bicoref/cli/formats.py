"""One record's result as text, in each output format."""

import unicodedata
from collections.abc import Sequence

from ..documents.record import Record, Result, encoded, jsonl_line
from ..records.offsets import Offsets

CHAIN_FORMATS = ("conll", "conllu")
_CONTEXT = 10  # characters on either side of a pronoun


def table(rows: Sequence[Sequence[str]]) -> str:
    """Columns that line up in a terminal, where a Chinese character is two wide."""

    def width(cell: str) -> int:
        return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in cell)

    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    lines = (
        "  ".join(cell + " " * (size - width(cell)) for cell, size in zip(row, widths, strict=True)) for row in rows
    )
    return "".join(line.rstrip() + "\n" for line in lines)


def _printable(text: str) -> str:
    """On one line, and without the control characters that a terminal would obey."""
    return "".join(character for character in text if character.isprintable())


def _table(record: Record, result: Result) -> str:
    def shown(span: Offsets) -> str:
        return _printable(record.text[max(span[0], 0) : span[1]])

    links = {link.pronoun: link for link in result.links}
    rows = [("Offset", "Pronoun", "Referent", "Score", "Context")]
    for start, end in result.pronouns:
        referent, score = "-", ""
        if link := links.get((start, end)):
            referent = " + ".join(map(shown, link.referents)) or f"({shown(link.antecedent)})"
            score = f"{link.score:.2f}"
        context = f"{shown((start - _CONTEXT, start))}[{shown((start, end))}]{shown((end, end + _CONTEXT))}"
        rows.append((str(start), shown((start, end)), referent, score, context))
    return _printable(str(record.id)) + "\n" + (table(rows) if result.pronouns else "No pronouns.\n") + "\n"


def _text(record: Record, result: Result) -> str:
    pieces, done = [], 0
    for start, end, referent in result.replacements:
        pieces += [record.text[done:start], referent]
        done = end
    text = "".join([*pieces, record.text[done:]])
    return text if text.endswith(("\n", "\r")) else text + "\n"


def _html(record: Record, result: Result) -> str:
    from ..view.page import article

    return article(str(record.id), record.text, result.links, result.pronouns, result.english, result.glossed)


_WRITERS = {"table": _table, "text": _text, "jsonl": jsonl_line, "html": _html}
FORMATS = (*_WRITERS, *CHAIN_FORMATS)


def formatted(record: Record, result: Result, format: str) -> bytes:
    if format in _WRITERS:
        return encoded(_WRITERS[format](record, result))
    from .columns import column_text

    return b"".join(map(encoded, column_text(record, result, format)))


def opening(format: str) -> str:
    """What comes before the first record. No format needs an ending, so output that stops early is still whole."""
    if format != "html":
        return ""
    from ..view.page import head

    return head()
