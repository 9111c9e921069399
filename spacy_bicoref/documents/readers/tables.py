"""CSV and TSV as spreadsheets save them: any usual separator, a title above the header, empty rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from ...errors import BicorefError, FormatError
from ..record import CHINESE, Record
from .rows import Row, RowSource

_SEPARATORS = "\t,;|"
_ONE_COLUMN = "\x1f"  # a separator that no file has
_OPENING = 30  # rows in which the header is looked for
_SENTENCE = re.compile("[。，！？]|(?<!其)[他她它]")  # what no column's name holds
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")


class TableRow(NamedTuple):
    line: int
    start: int
    end: int
    cells: list[str]


def read_table_rows(source: str, where: str, text_field: str | None, mark: str) -> Iterator[Row]:
    """`mark` opens the file when it is written back."""
    csv.field_size_limit(max(csv.field_size_limit(), len(source)))
    wanted = (text_field or "text").strip().casefold()
    separator, is_quoted = max([_ONE_COLUMN, *_SEPARATORS], key=partial(_fit, source, wanted)), True
    try:
        rows = list(_table_rows(source, where, delimiter=separator, strict=True))
    except FormatError:
        if separator not in ("\t", _ONE_COLUMN):
            raise
        is_quoted = False  # most programs but spreadsheets write TSV so
        rows = list(_table_rows(source, where, delimiter=separator, quoting=csv.QUOTE_NONE))
    if not rows:
        return
    names, rows = _split_header(rows, wanted)
    column, done = _text_column(names, rows, wanted, text_field), 0
    for row in rows:
        record = _record(row, names, column, where)
        start, end = (row.start + at for at in _cell_span(source[row.start : row.end], column, separator, is_quoted))
        before, own = (mark if row is rows[0] else "") + source[done:start], source[start:end]
        done = len(source) if row is rows[-1] else row.end
        spelling = partial(_spelt, own, separator, is_quoted)
        yield Row(row.line, record, RowSource(before, own, source[end:done], getattr(record, "text", ""), spelling))


def inert(cell: str) -> str:
    """A spreadsheet shows this as text and does not work it out."""
    return "'" + cell if _FORMULA.match(cell) else cell


def _table_rows(source: str, where: str, **dialect: Any) -> Iterator[TableRow]:
    """Those that are not empty."""
    file = io.StringIO(source, newline="")
    reader, line, start = csv.reader(file, skipinitialspace=True, **dialect), 1, 0
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield TableRow(line, start, file.tell(), cells)
            line, start = reader.line_num + 1, file.tell()
    except csv.Error as error:
        cause = f'a quotation mark is out of place ({error}); put such a cell in quotes, with "" for each mark in it'
        raise FormatError(where, line, cause) from None


def _key(cell: str) -> str:
    return cell.strip().casefold()


def _fit(source: str, wanted: str, separator: str) -> tuple[int, int]:
    """The width of a header that names the text, and else how many rows agree on a width."""
    rows = [row.cells for row in islice(_table_rows(source[:1_000_000], "", delimiter=separator), _OPENING)]
    if header := next((cells for cells in rows if wanted in map(_key, cells)), None):
        return len(header), 0
    widths = [len(cells) for cells in rows]
    width, count = max(Counter(w for w in widths if w > 1).items(), key=lambda pair: pair[::-1], default=(0, 0))
    is_table = count > 1 and count > 0.6 * (len(widths) - widths.index(width))
    return 0, count if is_table else 0


def _split_header(rows: list[TableRow], wanted: str) -> tuple[list[str], list[TableRow]]:
    """The columns' names, with numbers for those that have none, and the rows below."""
    opening = [row.cells for row in rows[:_OPENING]]
    first = next((i for i, cells in enumerate(opening) if wanted in map(_key, cells) and not wanted.isdecimal()), None)
    if first is None:
        widths = [max(i for i, cell in enumerate(cells) if cell.strip()) for cells in opening]
        usual = max(Counter(widths).items(), key=lambda pair: pair[::-1])[0]
        first = next(i for i, width in enumerate(widths) if width >= usual)
        if _SENTENCE.search("".join(opening[first])):
            return [str(i + 1) for i in range(max(len(row.cells) for row in rows))], rows[first:]
    names: list[str] = []
    for number, name in enumerate(map(str.strip, opening[first]), start=1):
        names.append(f"{name} {number}".strip() if not name or name in names else name)
    return names, [row for row in rows[first + 1 :] if row.cells != opening[first]]


def _text_column(names: list[str], rows: list[TableRow], wanted: str, text_field: str | None) -> int:
    if wanted in (keys := list(map(_key, names))):
        return keys.index(wanted)
    chinese = {i for row in rows for i, cell in enumerate(row.cells[: len(names)]) if CHINESE.search(cell)}
    if text_field is None and (len(chinese) == 1 or len(names) == 1):
        return min(chinese, default=0)
    choices = ", ".join(name for i, name in enumerate(names) if i in chinese or text_field or not chinese)
    cause = f'it has no column "{text_field}"' if text_field else "it is unclear which column holds the text"
    raise BicorefError(f"{cause}; give --text-field one of: {choices}")


def _record(row: TableRow, names: list[str], column: int, where: str) -> Record | str:
    if any(cell.strip() for cell in row.cells[len(names) :]):
        return f"{len(row.cells)} cells under {len(names)} headings; put a cell that holds the separator in quotes"
    fields = dict(zip(names, [*row.cells, *[""] * len(names)], strict=False))
    text, ours = fields.pop(names[column]), {_key(name): cell for name, cell in fields.items() if cell.strip()}
    if fields.get("id") == "":
        del fields["id"]
    try:
        return Record(ours.get("id", f"{where}:{row.line}"), text, ours.get("translation"), fields=fields)
    except BicorefError as error:
        return str(error)


def _cell_span(row: str, column: int, separator: str, is_quoted: bool) -> tuple[int, int]:
    """Where a cell is written, with its quotation marks and without the spaces before it."""
    quoted = '"(?:[^"]++|"")*+"|' if is_quoted else ""
    cell = rf" *+({quoted}[^{separator}\r\n]*+)"
    found = re.match(f"(?:{cell}[{separator}]){{{column}}}{cell}", row)
    return found.span(2) if found else (0, 0)


def _spelt(old: str, separator: str, is_quoted: bool, text: str) -> str:
    """A cell that is written as `old`, with another text."""
    text = text if _FORMULA.match(old.removeprefix('"')) else inert(text)
    if is_quoted and (old.startswith('"') or re.search(f'^[ "]|[{separator}\r\n]', text)):
        return '"' + text.replace('"', '""') + '"'
    return text
