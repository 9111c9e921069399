"""From the bytes of a user's file to text and to records."""

import json
import re
from collections.abc import Iterator

from charset_normalizer import from_bytes

from ..errors import BicorefError, FormatError
from .record import Record, record_from

JSONL_SUFFIXES = (".jsonl", ".ndjson")
_ENCODINGS = ["utf_8", "gb18030", "cp950", "big5hkscs", "utf_16"]
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")
_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")


def check_encoding(encoding: str | None) -> None:
    try:
        "".encode(encoding or "utf-8")
    except LookupError:
        raise BicorefError(f'There is no encoding "{encoding}". Use one such as utf-8, gb18030 or big5.') from None


def decode(content: bytes, where: str, encoding: str | None) -> str:
    """Line ends stay as they are. Bad bytes become surrogates, so that their line is reported and the others read."""
    # Best first, but a few characters of UTF-8 can pass for GB18030 too. At threshold 1 no text is too odd to match.
    found = [] if encoding else [m.encoding for m in from_bytes(content, cp_isolation=_ENCODINGS, threshold=1)]
    try:
        text = content.decode(encoding or (found[0] if found and "utf_8" not in found else "utf-8"), "surrogateescape")
    except UnicodeError:
        raise FormatError(where, None, _not_text(encoding)) from None
    return text.removeprefix("\ufeff")


def check_decoded(text: str, where: str, encoding: str | None) -> str:
    if bad := _NOT_TEXT.search(text):
        raise FormatError(where, text.count("\n", 0, bad.start()) + 1, _not_text(encoding))
    return text


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """Those that are not blank."""
    return ((number, line[1]) for number, line in enumerate(_LINE.finditer(text), start=1) if line[1].strip())


def parse_line(line: str, default_id: str, encoding: str | None) -> Record:
    if _NOT_TEXT.search(line):
        raise BicorefError(_not_text(encoding))
    try:
        fields = json.loads(line.removeprefix("\ufeff"))  # files that were joined keep their marks
    except (ValueError, RecursionError) as error:
        cause = f"{error.msg}, column {error.colno}" if isinstance(error, json.JSONDecodeError) else "too large"
        raise BicorefError(f"not JSON ({cause}); write each record as one object on one line") from None
    if not isinstance(fields, dict):
        raise BicorefError('not a JSON object; write each record as {"text": ...} on its own line')
    return record_from(fields, default_id)


def _not_text(encoding: str | None) -> str:
    tried = encoding or "UTF-8, GB18030, Big5 or UTF-16"
    return f"it is not text in {tried}; save it as UTF-8, or name its encoding with --encoding"
