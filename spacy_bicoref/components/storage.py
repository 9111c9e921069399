"""Records kept in `doc.user_data` at a character offset, under the keys that spaCy gives to token extensions.

spaCy moves such keys along in `Doc.from_docs` and `Span.as_doc`, and retokenizing leaves them be. A record holds
plain values, and offsets only relative to its own, so it stays true wherever the text goes.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from spacy.tokens import Doc

from ..errors import BicorefError

FORMAT_VERSION = 1
Record = Sequence[Any]


def _key(name: str, offset: int) -> Any:
    return "._.", f"bicoref_{name}", offset, None


def _offsets(doc: Doc, name: str) -> list[int]:
    prefix = _key(name, 0)[:2]
    keys: Iterable[Any] = doc.user_data
    return [key[2] for key in keys if isinstance(key, tuple) and key[:2] == prefix]


def text_length(doc: Doc) -> int:
    return doc[-1].idx + len(doc[-1].text_with_ws) if len(doc) else 0


def write_records(doc: Doc, name: str, records: Iterable[tuple[int, Record]]) -> None:
    """Replace all the records of that name."""
    for offset in _offsets(doc, name):
        del doc.user_data[_key(name, offset)]
    for offset, record in records:
        doc.user_data.setdefault(_key(name, offset), [FORMAT_VERSION]).append(list(record))


def records_at(doc: Doc, name: str, offset: int) -> Sequence[Record]:
    version, *records = doc.user_data.get(_key(name, offset), [FORMAT_VERSION])
    if version > FORMAT_VERSION:
        raise BicorefError("This Doc was annotated by a later release. Upgrade spacy_bicoref.")
    return records


def read_records(doc: Doc, name: str) -> list[tuple[int, Record]]:
    """In text order, leaving out those of a larger Doc that this one was cut from."""
    last = max(text_length(doc) - 1, 0)
    offsets = sorted(offset for offset in _offsets(doc, name) if 0 <= offset <= last)
    return [(offset, record) for offset in offsets for record in records_at(doc, name, offset)]
