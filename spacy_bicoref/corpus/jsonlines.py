"""The jsonlines of neural coreference systems: words by sentence, and mentions as first and last word."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..errors import BicorefError, FormatError
from ..files import json_objects
from ..records.offsets import Offsets
from .conll import BLANK, genre_of
from .document import Document
from .misfits import ZERO, ZERO_DROPPED, Misfits, reporting
from .words import Tokenized, Words, fit_chains, join_words, only_chains_differ, surface

SEGMENT_MARKERS = ("[CLS]", "[SEP]")


def read_jsonlines(path: Path, encoding: str | None = None) -> list[Document]:
    documents = []
    with reporting(path) as misfits:
        for number, record in json_objects(path, encoding):
            try:
                documents.append(_parse(record, f"{Path(path).stem}-{number}", misfits)[0])
            except BicorefError as error:
                raise FormatError(path, number, str(error)) from None
    return documents


def render_jsonlines(
    document: Document, tokens: Sequence[Offsets] | None = None, misfits: Misfits | None = None
) -> str:
    """A document that was read from this format keeps all its keys; new chains change only "clusters"."""
    with reporting(document.id, misfits) as misfits:
        return json.dumps(_record(document, tokens, misfits), ensure_ascii=False) + "\n"


def _record(document: Document, tokens: Sequence[Offsets] | None, misfits: Misfits) -> dict[str, Any]:
    if source := document.extra.get("jsonlines"):
        read: Misfits = Counter()
        original, words = _parse(source, document.id, read)
        if only_chains_differ(original, document, tokens):
            if original.clusters == document.clusters:
                return source
            misfits[ZERO_DROPPED] += read[ZERO]
            chains = fit_chains(document, words.tokens, misfits, words.token_rows)
            return source | {"clusters": [list(chain) for chain in chains]}
    tokenized = Tokenized(document, tokens)
    return {
        "doc_key": document.id,
        "sentences": [[tokenized.words[i] for i in rows] for rows, _ in tokenized.sentences],
        "speakers": [[speaker or "-"] * len(rows) for rows, speaker in tokenized.sentences],
        "clusters": [list(chain) for chain in fit_chains(document, tokenized.tokens, misfits)],
    }


def _is_table(value: Any, kind: type) -> bool:
    return isinstance(value, list) and all(
        isinstance(row, list) and all(type(item) is kind for item in row) for row in value
    )


def _parse(record: dict[str, Any], name: str, misfits: Misfits) -> tuple[Document, Words]:
    if not _is_table(record.get("sentences"), str):
        raise BicorefError('"sentences" must be a list of sentences, each a list of words')
    sentences = record["sentences"]
    speakers = record.get("speakers") or [[] for _ in sentences]
    if not _is_table(speakers, str) or len(speakers) != len(sentences):
        raise BicorefError('"speakers" must hold a list of names for each sentence, one name for each word')
    size = sum(map(len, sentences))
    chains = record.get("clusters")
    if not isinstance(chains, list) or not all(_is_table(chain, int) for chain in chains):
        raise BicorefError('"clusters" must be a list of chains, each a list of [first word, last word]')
    for mention in (mention for chain in chains for mention in chain):
        if len(mention) != 2 or not 0 <= mention[0] <= mention[1] < size:
            raise BicorefError(
                f'"clusters" holds {mention}, which is no stretch of {size} words; '
                "words count from 0 through the whole document, and the last is included"
            )

    words = _word_pieces(sentences) if "subtoken_map" in record else Words([list(map(surface, s)) for s in sentences])
    names = [next((n for n in row if n not in (*BLANK, "[SPL]")), "") for row in speakers]
    document = words.document(str(record.get("doc_key", name)), names, [], chains, misfits)
    document.genre = genre_of(document.id)
    document.extra = {"jsonlines": record}
    return document, words


def _word_pieces(segments: list[list[str]]) -> Words:
    """Files made for BERT hold its word pieces and markers in place of words."""
    pieces = [["" if piece in SEGMENT_MARKERS else piece.removeprefix("##") for piece in row] for row in segments]
    continues = [piece.startswith("##") for row in segments for piece in row]
    return Words(pieces, ["" if joined else gap for joined, gap in zip(continues, join_words(pieces), strict=True)])
