"""BM25 recall of CMRC 2018's questions about an article's subject, on chunks with and without rewriting."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from spacy.language import Language

from spacy_bicoref import stored_resolution
from spacy_bicoref.files import json_objects, read_bytes
from spacy_bicoref.rewriting.chunks import chunk_of, cut_chunks
from spacy_bicoref.rewriting.source import Source

CORPUS, QUESTIONS = Path("assets/corpus"), "data/cmrc2018_dev.json"
_ARTICLES, _CHUNK_SIZE = 100, 100
_K1, _B = 1.5, 0.75


def search_rows(nlp: Language, upstream: Path, limit: int | None) -> Iterator[str]:
    articles = unseen_articles(upstream)[: limit or _ARTICLES]
    docs = nlp.pipe(article["context_text"] for article in articles)
    yield from recall_rows(articles, [Source.of(doc.text, stored_resolution(doc)) for doc in docs])


def unseen_articles(upstream: Path) -> list[dict[str, Any]]:
    """Those that no corpus of the project has."""
    sources = (line["source"] for path in CORPUS.glob("*.standoff.jsonl") for _, line in json_objects(path))
    seen = {source["keys"][0] for source in sources if source["file"] == QUESTIONS}
    articles = json.loads(read_bytes(upstream / "cmrc2018" / QUESTIONS))
    return [article for i, article in enumerate(articles) if i not in seen]


def recall_rows(articles: Sequence[dict[str, Any]], sources: Sequence[Source]) -> Iterator[str]:
    """A question counts if it holds its article's title. A chunk of that article is right if it holds the answer."""
    chunks = [(i, chunk_of(s, *span)) for i, s in enumerate(sources) for span in cut_chunks(s, _CHUNK_SIZE)]
    questions, right = [], []
    for i, article in enumerate(articles):
        for question in (own for own in article["qas"] if article["title"] in own["query_text"]):
            holds = [own == i and str(question["answers"][0]) in chunk.text for own, chunk in chunks]
            if any(holds):
                questions.append(question["query_text"])
                right.append(holds)
    for field in ("text", "standalone_text"):
        ranking = np.argsort(-bm25(questions, [getattr(chunk, field) for _, chunk in chunks]), axis=1, kind="stable")
        hits = np.take_along_axis(np.array(right), ranking, axis=1)
        recalls = ", ".join(f"at {k} {hits[:, :k].any(axis=1).mean():.1%}" for k in (1, 3, 5))
        yield f"BM25 on {field}, {len(questions)} questions and {len(chunks)} chunks: recall {recalls}"


def bm25(questions: Sequence[str], chunks: Sequence[str]) -> np.ndarray:
    """[questions, chunks], over pairs of characters, as Lucene's analyser for Chinese, Japanese and Korean has it."""
    pairs = CountVectorizer(analyzer="char", ngram_range=(2, 2), dtype=np.float64)
    counts = pairs.fit_transform(chunks).tocoo()
    lengths, holding = np.bincount(counts.row, counts.data, len(chunks)), np.bincount(counts.col)
    rarity = np.log1p((len(chunks) - holding + 0.5) / (holding + 0.5))
    damping = _K1 * (1 - _B + _B * lengths / lengths.mean())
    counts.data = rarity[counts.col] * counts.data * (_K1 + 1) / (counts.data + damping[counts.row])
    return (pairs.transform(questions) @ counts.T).toarray()
