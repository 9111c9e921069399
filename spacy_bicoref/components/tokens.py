"""Splitting a Doc's tokens so that mentions are whole tokens. The text never changes."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from spacy.tokens import Doc, SpanGroup

from ..records.offsets import Offsets
from .storage import covering_span, read_records, write_records

_COPIED: list[int | str] = ["TAG", "POS", "MORPH", "DEP", "ENT_IOB", "ENT_TYPE", "ENT_KB_ID", "ENT_ID", "LEMMA", "NORM"]
_KEPT = ("cats", "sentiment", "user_hooks", "user_token_hooks", "user_span_hooks", "has_unknown_spaces", "_context")
# Token objects made before a split point into the Doc's former memory, which must outlive them.
_former_memory: WeakKeyDictionary[Doc, list[object]] = WeakKeyDictionary()


def split_tokens(doc: Doc, spans: Iterable[Offsets]) -> None:
    """The longest piece of a token keeps its place in the tree, and the others hang from it.

    The Doc is rebuilt in one pass, as spaCy's retokenizer walks the whole Doc for every split.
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
    labels = _labels(doc, np.array(sources), np.array(mains), words)
    split_at = [*(offset for offset, _ in read_records(doc, "split")), *(doc[i].idx for i in cuts)]
    groups = {
        key: (group.name, group.attrs, [((s.start_char, s.end_char), s.label_, s.kb_id_, s.id_) for s in group])
        for key, group in doc.spans.items()
    }
    kept, tensor = {name: getattr(doc, name) for name in _KEPT}, doc.tensor
    _former_memory.setdefault(doc, []).append(doc.mem)
    Doc.__init__(doc, doc.vocab, words=words, spaces=spaces, user_data=doc.user_data)
    doc.from_array([*_COPIED, "HEAD"], labels)
    for name, value in kept.items():
        setattr(doc, name, value)
    doc.tensor = tensor[sources] if len(tensor) == len(mains) else tensor
    for key, (name, attrs, members) in groups.items():
        restored = [covering_span(doc, offsets, label) for offsets, label, _, _ in members]
        for span, (_, _, kb_id, span_id) in zip(restored, members, strict=True):
            span.kb_id_, span.id_ = kb_id, span_id
        doc.spans[key] = SpanGroup(doc, name=name, attrs=attrs, spans=restored)
    write_records(doc, "split", ((offset, ()) for offset in set(split_at)))


def was_split(doc: Doc) -> bool:
    return bool(read_records(doc, "split"))


def _labels(doc: Doc, sources: np.ndarray, mains: np.ndarray, words: list[str]) -> Any:
    labels, positions = doc.to_array(_COPIED)[sources], np.arange(len(sources))
    is_main, is_later = mains[sources] == positions, np.append(False, sources[1:] == sources[:-1])
    is_piece = np.bincount(sources)[sources] > 1
    old_heads = np.arange(len(doc)) + doc.to_array("HEAD").astype(np.int64)
    heads = np.where(is_main, mains[old_heads[sources]], mains[sources]) - positions
    dep, iob, lemma, norm = map(_COPIED.index, ("DEP", "ENT_IOB", "LEMMA", "NORM"))
    if doc.has_annotation("DEP"):
        labels[~is_main, dep] = doc.vocab.strings.add("dep")
    labels[is_later & (labels[:, iob] == 3), iob] = 1  # B becomes I
    for i in np.flatnonzero(is_piece).tolist():
        labels[i, norm] = doc.vocab[words[i]].norm
        labels[i, lemma] = doc.vocab.strings.add(words[i]) if labels[i, lemma] else 0
    return np.column_stack([labels, heads.astype(np.uint64)])
