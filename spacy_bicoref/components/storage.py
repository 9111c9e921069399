"""Records kept in `doc.user_data` at a character offset, under the keys that spaCy gives to token extensions.

spaCy moves such keys along in `Doc.from_docs` and `Span.as_doc`, and retokenizing leaves them be. A record holds
plain values, and offsets only relative to its own, so it stays true wherever the text goes.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from spacy.tokens import Doc, Span, Token

from ..errors import BicorefError
from ..records.offsets import Offsets

FORMAT_VERSION = 2
Values = Sequence[Any]
T = TypeVar("T")
_derived = WeakKeyDictionary[Doc, dict[Any, Any]]()


def _key(name: str, offset: int) -> Any:
    return "._.", f"bicoref_{name}", offset, None


def is_our_key(key: Any) -> bool:
    return isinstance(key, tuple) and len(key) == 4 and str(key[1]).startswith(("bicoref_", "known_entities"))


def _offsets(doc: Doc, name: str) -> list[int]:
    prefix = _key(name, 0)[:2]
    keys: Iterable[Any] = doc.user_data
    return [key[2] for key in keys if isinstance(key, tuple) and key[:2] == prefix]


def text_length(doc: Doc) -> int:
    return doc[-1].idx + len(doc[-1].text_with_ws) if len(doc) else 0


def covering_span(doc: Doc, offsets: Offsets, label: str = "") -> Span:
    span = doc.char_span(*offsets, label=label, alignment_mode="expand")
    assert span is not None  # expanding always finds tokens for offsets inside the text
    return span


def exact_text(doc: Doc, offsets: Offsets) -> str:
    """Without `doc.text`, which spaCy builds anew each time."""
    span = covering_span(doc, offsets)
    return span.text_with_ws[offsets[0] - span.start_char : offsets[1] - span.start_char]


def extent(part: Doc | Span | Token) -> Offsets:
    if isinstance(part, Doc):
        return 0, text_length(part)
    return (part.start_char, part.end_char) if isinstance(part, Span) else (part.idx, part.idx + len(part))


def write_records(doc: Doc, name: str, records: Iterable[tuple[int, Values]]) -> None:
    """Replace all the records of that name."""
    _derived.pop(doc, None)
    for offset in _offsets(doc, name):
        del doc.user_data[_key(name, offset)]
    for offset, record in records:
        doc.user_data.setdefault(_key(name, offset), [FORMAT_VERSION]).append(list(record))


def has_records(doc: Doc) -> bool:
    keys: Iterable[Any] = doc.user_data
    return any(isinstance(key, tuple) and len(key) == 4 and str(key[1]).startswith("bicoref_") for key in keys)


def derived(make: Callable[[Doc], T]) -> Callable[[Doc], T]:
    """Keeps what is made of a whole Doc until its records change, so that asking for each sentence stays linear."""

    def remembered(doc: Doc) -> T:
        kept, key = _derived.setdefault(doc, {}), (make, id(doc.user_data), bool(doc.user_data))
        if key not in kept:
            kept[key] = make(doc)
        return kept[key]

    return remembered


def records_at(doc: Doc, name: str, offset: int) -> Sequence[Values]:
    version, *records = doc.user_data.get(_key(name, offset), [FORMAT_VERSION])
    if version > FORMAT_VERSION:
        raise BicorefError("This Doc was annotated by a later release. Upgrade spacy_bicoref.")
    return records


def read_records(doc: Doc, name: str) -> list[tuple[int, Values]]:
    """In text order, leaving out those of a larger Doc that this one was cut from."""
    last = max(text_length(doc) - 1, 0)
    offsets = sorted(offset for offset in _offsets(doc, name) if 0 <= offset <= last)
    return [(offset, record) for offset in offsets for record in records_at(doc, name, offset)]
