"""One record's result as text, in each output format."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from ..documents.json_output import json_record, result_fields
from ..documents.readers.prose import WriteBack
from ..documents.readers.tables import inert
from ..documents.record import Record, Result, encoded
from ..documents.script import ScriptLine, script_lines, script_text
from ..documents.story import Story
from ..records.offsets import Offsets
from ..rewriting.edits import Edit, as_segments, edited
from ..rewriting.pronouns import resolved_edits
from ..rewriting.source import Source
from ..rewriting.spelling import spelling_edits
from ..rewriting.standalone import sentence_edits

# The formats that write the text itself, each with the edits that it makes.
EDITS: dict[str, Callable[[Source], Sequence[Edit]]] = {
    "text": resolved_edits,
    "standalone": sentence_edits,
    "corrected": spelling_edits,
}
CHAIN_FORMATS = ("conll", "conllu")
_SCRIPT_SHEETS = {"script-csv": "csv", "script-tsv": "tsv"}
FORMATS = ("table", *EDITS, "jsonl", "json", "csv", "tsv", "html", "draft", "script", *_SCRIPT_SHEETS, *CHAIN_FORMATS)
_SEPARATORS = {"csv": ",", "tsv": "\t"}
_LINK_COLUMNS = (
    "id",
    *(f"{span}{part}" for span in ("pronoun", "antecedent", "referent") for part in ("", "_start", "_end")),
    "score",
    "context",
)
_CONTEXT = 10  # characters on either side of a pronoun


class Frame(NamedTuple):
    """What stands around a file's records."""

    opening: bytes = b""
    between: bytes = b""
    closing: bytes = b""


def frame(format: str) -> Frame:
    if format == "html":
        from ..view.page import head

        return Frame(head().encode())
    if format == "draft":
        from ..corpus.draft import VERSION_LINE

        return Frame(VERSION_LINE.encode())
    if format in _SEPARATORS:  # without the mark, Excel takes UTF-8 for the system's code page
        return Frame(sheet([_LINK_COLUMNS], format).encode("utf-8-sig"))
    if format in _SCRIPT_SHEETS:
        return Frame(sheet([("id", *ScriptLine._fields)], _SCRIPT_SHEETS[format]).encode("utf-8-sig"))
    return Frame(b"[\n", b",\n", b"\n]\n") if format == "json" else Frame()


def formatted(record: Record, result: Result, format: str, write_back: WriteBack | None, resolved_text: bool) -> bytes:
    if format in EDITS:
        edits = EDITS[format](result.source)
        if write_back:
            return write_back(as_segments(edits))
        text = edited(record.text, edits)
        return encoded(text if text.endswith(("\n", "\r")) else text + "\n")
    if format in CHAIN_FORMATS:
        from .columns import column_text

        return b"".join(map(encoded, column_text(record, result, format)))
    if format in _SEPARATORS:
        return encoded(sheet(_link_rows(record, result), format))
    if format == "draft":
        return encoded(_draft(record, result))
    if format == "script":
        return encoded(script_text(_story(record, result)))
    if format in _SCRIPT_SHEETS:
        rows = ((record.id, *line) for line in script_lines(_story(record, result)))
        return encoded(sheet(rows, _SCRIPT_SHEETS[format]))
    if format in ("json", "jsonl"):
        return encoded(json_record(record, result, resolved_text) + ("\n" if format == "jsonl" else ""))
    return encoded(_html(record, result) if format == "html" else _table(record, result))


def table(rows: Sequence[Sequence[str]]) -> str:
    """Columns that line up in a terminal, where a Chinese character is two wide."""

    def width(cell: str) -> int:
        return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in cell)

    rows = [list(map(_printable, row)) for row in rows]
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    lines = (
        "  ".join(cell + " " * (size - width(cell)) for cell, size in zip(row, widths, strict=True)) for row in rows
    )
    return "".join(line.rstrip() + "\n" for line in lines)


def _printable(text: str) -> str:
    """On one line, and without the control characters that a terminal would obey."""
    return "".join(character for character in text if character.isprintable())


def context(text: str, span: Offsets) -> str:
    start, end = span
    return _printable(f"{text[max(start - _CONTEXT, 0) : start]}[{text[start:end]}]{text[end : end + _CONTEXT]}")


def _table(record: Record, result: Result) -> str:
    def shown(span: Offsets) -> str:
        return record.text[slice(*span)]

    links = {link.pronoun: link for link in result.links}
    rows = [("Offset", "Pronoun", "Referent", "Score", "Context")]
    for pronoun in result.pronouns:
        referent, score = "-", ""
        if link := links.get(pronoun):
            referent = " + ".join(map(shown, link.referents)) or f"({shown(link.antecedent)})"
            score = f"{link.score:.2f}"
        rows.append((str(pronoun[0]), shown(pronoun), referent, score, context(record.text, pronoun)))
    return _printable(str(record.id)) + "\n" + (table(rows) if result.pronouns else "No pronouns.\n") + "\n"


def _link_rows(record: Record, result: Result) -> Iterable[Sequence[object]]:
    def cells(*spans: Offsets) -> tuple[object, ...]:
        words = " + ".join(_printable(record.text[slice(*span)]) for span in spans)
        return words, *(spans[0] if len(spans) == 1 else ("", ""))

    for link in result.links:
        spans = *cells(link.pronoun), *cells(link.antecedent), *cells(*link.referents)
        yield record.id, *spans, round(link.score, 4), context(record.text, link.pronoun)


def sheet(rows: Iterable[Sequence[object]], format: str) -> str:
    writer = csv.writer(cells := io.StringIO(), delimiter=_SEPARATORS[format])
    writer.writerows([inert(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return cells.getvalue()


def _draft(record: Record, result: Result) -> str:
    from ..corpus.draft_writer import render_draft
    from ..corpus.jsonl import from_resolved

    text, name = (re.sub("[\0\ud800-\udfff]", "\ufffd", own) for own in (record.text, str(record.id)))
    return render_draft(from_resolved({"id": name, "text": text, **result_fields(record, result, False)}))


def _html(record: Record, result: Result) -> str:
    from ..view.page import article

    return article(str(record.id), _story(record, result), result.english, result.mismatches)


def _story(record: Record, result: Result) -> Story:
    return Story(record.text, result.resolution, record.speakers, result.known)
