"""Between a Document and a spaCy Doc, with chains in doc.spans["coref_clusters_N"]."""

import base64
import json
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from spacy.tokens import Doc, Span
from spacy.util import filter_spans
from spacy.vocab import Vocab

from ..errors import BicorefError
from ..records.offsets import Offsets, Segment
from .document import Document, by_sentence, speakers_of
from .jsonl import from_record, to_record
from .words import PLAIN_TOKEN, cut

CHAIN_KEY = re.compile(r"coref_clusters_(\d+)")
RECORD_KEY = "bicoref_document"  # in user_data: the Document as JSON, for the fields that a Doc has no place for


def to_doc(document: Document, vocab: Vocab, tokens: Sequence[Offsets] | None = None) -> Doc:
    """Tokens are split wherever a labelled span needs it, so every span is exact."""
    doc = _kept_doc(document, vocab) if tokens is None else None
    if doc is None:
        doc = _new_doc(document, vocab, document.tokens if tokens is None else tokens)
        add_inputs(doc, document)
    for key in [key for key in doc.spans if CHAIN_KEY.fullmatch(key)]:
        del doc.spans[key]
    for number, chain in enumerate(document.clusters, start=1):
        doc.spans[f"coref_clusters_{number}"] = [_span(doc, *mention) for mention in chain]
    doc.spans["pronouns"] = [_span(doc, *pronoun) for pronoun in document.pronouns]
    record = to_record(document) | ({"docbin": ""} if "docbin" in document.extra else {})
    doc.user_data[RECORD_KEY] = json.dumps(record, ensure_ascii=False)
    return doc


def from_doc(doc: Doc, id: str = "") -> Document:
    """Chains and pronouns always come from `doc.spans`. `id` names a Doc that `to_doc` did not make."""
    record = json.loads(doc.user_data.get(RECORD_KEY, "{}"))
    document = from_record(record) if record.get("text") == doc.text else _describe(doc, id)
    numbered = sorted((int(match[1]), key) for key in doc.spans if (match := CHAIN_KEY.fullmatch(key)))
    clusters = [_offsets(doc.spans[key]) for _, key in numbered]
    return replace(document, clusters=clusters, pronouns=_offsets(doc.spans.get("pronouns", [])))


def add_inputs(doc: Doc, document: Document, translation: str | None = "any") -> None:
    """Set `doc._.speakers`, and `doc._.translation` from the kind asked for, where the document has them."""
    kinds = document.translations
    chosen = next(iter(kinds.values()), []) if translation == "any" else kinds.get(translation or "", [])
    if english := by_sentence(document, chosen):
        doc._.translation = english
    elif translation == "any" and isinstance(document.extra.get("translation"), str):
        doc._.translation = document.extra["translation"]
    if speakers := by_sentence(document, document.speakers):
        doc._.speakers = speakers


def keep_doc(document: Document, doc: Doc) -> None:
    """Store a Doc made elsewhere in `extra`, so that its parse and other labels come back when it is written."""
    if RECORD_KEY not in doc.user_data or "docbin" in document.extra:
        doc.user_data.pop(RECORD_KEY, None)
        document.extra["docbin"] = base64.b64encode(doc.to_bytes(exclude=["tensor"])).decode()


def _kept_doc(document: Document, vocab: Vocab) -> Doc | None:
    if not document.extra.get("docbin"):
        return None
    doc = Doc(vocab).from_bytes(base64.b64decode(document.extra["docbin"]))
    fits = doc.text == document.text and all(doc.char_span(*span) is not None for span in _labelled(document))
    return doc if fits else None


def _labelled(document: Document) -> list[Offsets]:
    return [*document.pronouns, *(mention for chain in document.clusters for mention in chain)]


def _new_doc(document: Document, vocab: Vocab, tokens: Sequence[Offsets]) -> Doc:
    text = document.text
    tokens = tokens or [match.span() for match in PLAIN_TOKEN.finditer(text)]
    spans = [*_labelled(document), *document.sentences, *((start, end) for start, end, _ in document.entities)]
    starts, ends = {start for start, _ in spans}, {end for _, end in spans}
    edges = sorted({0, len(text), *(edge for token in tokens for edge in token)})
    pieces: list[Offsets] = []
    spaces: list[bool] = []
    for start, end in cut(pairwise(edges), starts | ends):
        # A space is a token of its own only where a span begins or ends with it.
        if text[start:end] == " " and pieces and not spaces[-1] and start not in starts and end not in ends:
            spaces[-1] = True
        else:
            pieces.append((start, end))
            spaces.append(False)
    tags = dict(zip(document.tokens, document.tags, strict=False))
    opening = {0, *(start for start, _ in document.sentences[1:])}
    doc = Doc(
        vocab,
        words=[text[start:end] for start, end in pieces],
        spaces=spaces,
        tags=[tags.get(piece, "") for piece in pieces] if tags else None,
        sent_starts=[start in opening for start, _ in pieces] if document.sentences else None,
    )
    if document.entities:
        doc.ents = filter_spans(_span(doc, *entity) for entity in document.entities)
    return doc


def _span(doc: Doc, start: int, end: int, label: str = "") -> Span:
    span = doc.char_span(start, end, label) if 0 <= start < end else None
    if span is None:
        raise BicorefError(f"[{start}, {end}] is no stretch of a text of {len(doc.text)} characters; mend the label.")
    return span


def _offsets(spans: Sequence[Span]) -> list[Offsets]:
    return [(span.start_char, span.end_char) for span in spans if len(span)]


def _describe(doc: Doc, id: str) -> Document:
    words = [token for token in doc if not token.is_space]
    document = Document(
        id=id,
        text=doc.text,
        tokens=[(token.idx, token.idx + len(token)) for token in words],
        tags=[token.tag_ for token in words] if doc.has_annotation("TAG") else [],
        entities=[Segment(entity.start_char, entity.end_char, entity.label_) for entity in doc.ents],
    )
    if doc.has_annotation("DEP"):
        mentions = (span for key, group in doc.spans.items() if CHAIN_KEY.fullmatch(key) for span in group if len(span))
        document.heads = {(s.start_char, s.end_char): (s.root.idx, s.root.idx + len(s.root)) for s in mentions}

    translation, turns = doc._.translation, doc._.speakers or []
    if isinstance(translation, str):
        document.extra["translation"] = translation
    # A Document has one translation and one speaker for each sentence, so the given segments decide the sentences.
    if translation and not isinstance(translation, str):
        document.sentences = [(start, end) for start, end, _ in translation]
        document.translations = {"given": [english for _, _, english in translation]}
    else:
        sentences = _offsets(list(doc.sents)) if doc.has_annotation("SENT_START") else []
        whole = [(0, len(doc.text))] if turns else []
        document.sentences = cut(sentences or whole, (edge for start, end, _ in turns for edge in (start, end)))
    document.speakers = speakers_of(document.sentences, turns)
    return document
