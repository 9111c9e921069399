"""Splitting a Doc's tokens so that mentions are whole tokens. The text never changes."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import pairwise
from operator import is_
from types import ModuleType
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from spacy.tokens import Doc, Span, SpanGroup, Token

from ..records.offsets import Offsets
from .storage import is_our_key, read_records, write_records

_COPIED: list[int | str] = ["TAG", "POS", "MORPH", "DEP", "ENT_IOB", "ENT_TYPE", "ENT_KB_ID", "ENT_ID", "LEMMA", "NORM"]
_KEPT = (
    "cats",
    "sentiment",
    "user_hooks",
    "user_token_hooks",
    "user_span_hooks",
    "has_unknown_spaces",
    "_context",
)
# Token objects made before a split point into the Doc's former memory, which must outlive them.
_former_memory: WeakKeyDictionary[Doc, list[object]] = WeakKeyDictionary()


def split_tokens(doc: Doc, spans: Iterable[Offsets]) -> None:
    """The longest piece of a token keeps its place in the tree, and the others hang from it.

    The Doc is rebuilt in one pass. spaCy's retokenizer walks all of it for every split, which took 12 s against 0.3 s
    for 100,000 characters. Calling `Doc.__init__` again is no public API, so pyproject.toml caps spaCy's version.
    """
    edges = {edge for span in spans for edge in span}
    cuts = {token.i: inner for token in doc if (inner := [i for i in range(1, len(token)) if token.idx + i in edges])}
    if not cuts:
        return
    words: list[str] = []
    spaces, sources, mains = [], [], []
    for token in doc:
        pieces = [token.text[a:b] for a, b in pairwise([0, *cuts.get(token.i, ()), len(token)])]
        mains.append(len(words) + pieces.index(max(pieces, key=len)))
        words += pieces
        spaces += [False] * (len(pieces) - 1) + [bool(token.whitespace_)]
        sources += [token.i] * len(pieces)
    structure = "HEAD" if doc.has_annotation("DEP") else "SENT_START"  # spaCy takes only one of them
    labels = _labels(doc, structure, np.array(sources), np.array(mains), words)
    split_at = [*(offset for offset, _ in read_records(doc, "split")), *(doc[i].idx for i in cuts)]
    kept, tensor, groups = {name: getattr(doc, name) for name in _KEPT}, doc.tensor, dict(doc.spans)
    _former_memory.setdefault(doc, []).append(doc.mem)
    Doc.__init__(doc, doc.vocab, words=words, spaces=spaces, user_data=doc.user_data)
    doc.from_array([*_COPIED, structure], labels)
    for name, value in kept.items():
        setattr(doc, name, value)
    doc.tensor = tensor[sources] if len(tensor) == len(mains) else tensor
    mover = _Mover(doc, mains)
    doc.spans.update(mover.move(groups))
    doc.user_data.update({key: mover.move(value) for key, value in doc.user_data.items() if not is_our_key(key)})
    write_records(doc, "split", ((offset, ()) for offset in set(split_at)))


class _Mover:
    """Moves the Spans, SpanGroups and Tokens in whatever another component stored, in place wherever it can."""

    def __init__(self, doc: Doc, mains: Sequence[int]) -> None:
        """`mains` has the main piece of each former token."""
        self.doc, self.mains, self.starts = doc, mains, doc.to_array("IDX").tolist()
        self._done: dict[int, tuple[Any, Any]] = {}  # holds each value, so that no other takes its id

    def move(self, value: Any) -> Any:
        if id(value) not in self._done:
            self._done[id(value)] = value, value  # a value may contain itself
            self._done[id(value)] = value, self._moved(value)
        return self._done[id(value)][1]

    def _moved(self, value: Any) -> Any:
        if isinstance(value, Token):
            return self.doc[self.mains[value.i]] if value.doc is self.doc else value
        if isinstance(value, Span) and value.doc is self.doc:
            value.end, value.start = (bisect_left(self.starts, at) for at in (value.end_char, value.start_char))
        elif isinstance(value, tuple | frozenset):
            items = list(map(self.move, value))
            is_same = isinstance(value, tuple) and all(map(is_, items, value))
            return value if is_same else getattr(value, "_make", type(value))(items)
        elif isinstance(value, set):  # a Span's hash changes as it moves
            members = list(map(self.move, value))
            value.clear()
            value.update(members)
        elif isinstance(value, dict):
            pairs = [(self.move(key), self.move(item)) for key, item in value.items()]
            if not all(isinstance(key, str) for key in value):
                value.clear()
            for key, item in pairs:
                value[key] = item
        elif isinstance(value, list | SpanGroup):
            for i, item in enumerate(list(value)):
                value[i] = self.move(item)  # type: ignore[index]
        elif not callable(value) and not isinstance(value, Doc | Span | ModuleType):
            for name, item in _attributes(value):
                if (new := self.move(item)) is not item:
                    object.__setattr__(value, name, new)
        return value


def _attributes(value: object) -> list[tuple[str, Any]]:
    names = [*getattr(value, "__dict__", ()), *getattr(value, "__slots__", ())]
    return [(name, getattr(value, name)) for name in names if hasattr(value, name) and not name.startswith("__")]


def was_split(doc: Doc) -> bool:
    return bool(read_records(doc, "split"))


def _labels(doc: Doc, structure: str, sources: np.ndarray, mains: np.ndarray, words: list[str]) -> Any:
    labels, positions = doc.to_array(_COPIED)[sources], np.arange(len(sources))
    is_main, is_later = mains[sources] == positions, np.append(False, sources[1:] == sources[:-1])
    is_piece = np.bincount(sources)[sources] > 1
    column = doc.to_array(structure).astype(np.int64)[sources]
    dep, iob, lemma, norm = map(_COPIED.index, ("DEP", "ENT_IOB", "LEMMA", "NORM"))
    if structure == "HEAD":
        column = mains[np.where(is_main, sources + column, sources)] - positions
        labels[~is_main, dep] = doc.vocab.strings.add("dep")
    else:
        column[is_later] = -1 if doc.has_annotation("SENT_START") else 0
    labels[is_later & (labels[:, iob] == 3), iob] = 1  # B becomes I
    for i in np.flatnonzero(is_piece).tolist():
        labels[i, norm] = doc.vocab[words[i]].norm
        labels[i, lemma] = doc.vocab.strings.add(words[i]) if labels[i, lemma] else 0
    return np.column_stack([labels, column.astype(np.uint64)])
