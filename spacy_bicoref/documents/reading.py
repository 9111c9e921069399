"""From a user's file, of any kind, to its records."""

import re
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import PurePath
from typing import NamedTuple

from ..errors import BicorefError, BicorefWarning, FormatError
from ..files import check_encoding, decode, mended, some
from .readers.epub import read_epub
from .readers.html import escape_html, read_html
from .readers.json_rows import read_json_rows, read_jsonl_rows
from .readers.markdown import escape_markdown, read_markdown
from .readers.prose import Prose, WriteBack
from .readers.rows import Row
from .readers.subtitles import read_ass, read_srt, read_vtt
from .readers.tables import read_table_rows
from .readers.word import read_word
from .record import CHINESE, Record, cause_of

SUFFIXES = {
    "text": (".txt",),
    "markdown": (".md", ".markdown"),
    "html": (".html", ".htm", ".xhtml"),
    "docx": (".docx",),
    "epub": (".epub",),
    "srt": (".srt",),
    "vtt": (".vtt",),
    "ass": (".ass", ".ssa"),
    "csv": (".csv",),
    "tsv": (".tsv",),
    "json": (".json",),
    "jsonl": (".jsonl", ".ndjson"),
}
KINDS = {suffix: kind for kind, suffixes in SUFFIXES.items() for suffix in suffixes}
ZIPPED_KINDS = ("docx", "epub")
REFUSALS = {
    f".{suffix}": refusal
    for suffixes, refusal in {
        "pdf": "a PDF; take out its text first, as with `pdftotext file.pdf`",
        "doc wps rtf odt pages": "a word processor's file, but no .docx; save it as .docx",
        "xls xlsx xlsm ods et numbers": "a workbook; save the sheet as CSV",
        "ppt pptx odp key": "a slide show; export its text first",
        "png jpg jpeg gif bmp tif tiff webp heic": "an image; read it with OCR first, as with `tesseract -l chi_sim`",
        "mobi azw azw3": "a Kindle book; convert it first, as with `ebook-convert book.mobi book.epub`",
        "zip gz bz2 xz zst 7z rar tar": "an archive; unpack it first",
        "parquet": "Parquet; use `bicoref ray`",
    }.items()
    for suffix in suffixes.split()
}
_MARKED_UP: dict[str, tuple[Callable[[str], Prose], Callable[[str], str]]] = {
    "markdown": (read_markdown, escape_markdown),
    "html": (read_html, escape_html),
    "srt": (read_srt, str),
    "vtt": (read_vtt, escape_html),
    "ass": (read_ass, str),
}
_OPENINGS = {
    "json": re.compile(r'\s*(\[\s*\{|\{[ \r]*\n)\s*"'),
    "jsonl": re.compile(r'\s*\{\s*"'),
    "html": re.compile(r"\s*<(!doctype html|html)\b", re.I),
    "vtt": re.compile(r"WEBVTT\b"),
    "srt": re.compile(r"\s*\d+\s+[\d:,]+ --> "),
}


@dataclass(frozen=True)
class InputOptions:
    """Each is worked out for every file where it is None."""

    encoding: str | None = None
    kind: str | None = None
    text_field: str | None = None

    def __post_init__(self) -> None:
        check_encoding(self.encoding)
        if self.kind not in (None, *SUFFIXES):
            raise BicorefError(f'The input format is "{self.kind}". Use one of: {", ".join(SUFFIXES)}.')


class Item(NamedTuple):
    """A record, or why there is none."""

    where: str
    line: int | None
    record: Record | str
    kind: str = "text"
    write_back: WriteBack | None = None  # plain text needs none
    size: float = 0  # its share of the file, in bytes


def read_items(content: bytes, where: str, options: InputOptions) -> Iterator[Item]:
    """`where` is the file's name. Whatever is wrong with the file or a record comes as an item."""
    has_text, foreign = False, []
    try:
        for item in _items(content, where, options):
            if isinstance(item.record, str) or item.record.text.strip():
                has_text = True
                if isinstance(item.record, Record) and not CHINESE.search(item.record.text):
                    foreign.append(item.line)
            yield item
    except FormatError as error:
        yield Item(where, error.line, error.cause)
    except Exception as error:
        yield Item(where, None, cause_of(error))
    else:
        if not has_text:
            warnings.warn(
                f"{where} {'holds no text' if content.strip() else 'is empty'}.", BicorefWarning, stacklevel=1
            )
        if foreign:
            lines = f", line {some(list(map(str, dict.fromkeys(foreign))))}" if foreign[0] else ""
            warnings.warn(f"{where}{lines}: the text has no Chinese in it.", BicorefWarning, stacklevel=1)


def _items(content: bytes, where: str, options: InputOptions) -> Iterator[Item]:
    def whole(prose: Prose, write_back: WriteBack) -> Item:
        return Item(where, None, Record(where, prose.text, speakers=prose.speakers), kind, write_back, len(content))

    suffix = PurePath(where).suffix.lower()
    if suffix in REFUSALS and options.kind is None:
        raise BicorefError(f"this is {REFUSALS[suffix]}")
    kind = options.kind or KINDS.get(suffix, "text")
    if kind in ZIPPED_KINDS:
        yield whole(*read_word(content) if kind == "docx" else read_epub(content, where, options.encoding))
        return
    source = decode(content, where, options.encoding)
    kind = options.kind or _kind_by_opening(source, kind)
    if kind != "jsonl":
        source = mended(source, where)
    # Output is UTF-8. Its byte order mark tells Excel and players so, and overrules what a web page says of itself.
    mark = "" if content.startswith(source[:100_000].encode(errors="replace")) else "\ufeff"
    if kind == "text":
        yield Item(where, None, Record(where, source), size=len(content))
    elif kind in _MARKED_UP:
        read, escape = _MARKED_UP[kind]
        prose = read(source)
        yield whole(prose, prose.write_back(escape, "utf-8-sig" if mark and kind != "markdown" else "utf-8"))
    else:
        for line, record, part in _rows(source, where, kind, options.text_field, mark):
            share = (len(part.before) + len(part.own) + len(part.after)) / len(source)
            yield Item(where, line, record, kind, part.write_back, share * len(content))


def _kind_by_opening(source: str, named: str) -> str:
    """For standard input, and for names that are often wrong."""
    if named not in ("text", "json", "jsonl"):
        return named
    if named == "json":
        return "jsonl" if re.match(r"\s*\{.*\}\s*\n\s*\{", source) else "json"
    return next((kind for kind, opening in _OPENINGS.items() if opening.match(source)), named)


def _rows(source: str, where: str, kind: str, text_field: str | None, mark: str) -> Iterator[Row]:
    if kind in ("csv", "tsv"):
        return read_table_rows(source, where, text_field, mark)
    return (read_json_rows if kind == "json" else read_jsonl_rows)(source, where, text_field or "text")
