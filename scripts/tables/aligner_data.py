"""The dictionary entries and parallel sentences that the word aligner learns from."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from spacy_bicoref.alignment.lexical import stem
from spacy_bicoref.corpus.jsonl import read_jsonl
from spacy_bicoref.files import json_objects

from . import cedict
from .parallel_text import tatoeba_pairs, xquad_pairs

_ASIDE = re.compile(r"\(.*?\)|\[.*?\]")
_NOT_A_SENSE = re.compile(r"CL:|variant of|^see |^used in|abbr\. |pr\. |also written|^also |Kangxi|^classifier")
_WORD = re.compile(r"[^\W\d_]+")
_FILLER = frozenset(
    re.findall(
        r"\w+",
        "a an the to of in on at for with by from and or as be is are that s sb sth one oneself etc lit fig esp e g "
        "i up out into it its his her not no who which surname",
    )
)


class WordSenses(NamedTuple):
    word: str  # simplified
    proper: bool
    senses: list[str]


def _lines(upstream: Path, name: str) -> list[str]:
    return (upstream / name).read_text(encoding="utf-8-sig").split("\n")


def dictionary_entries(upstream: Path) -> list[WordSenses]:
    entries = []
    for word, syllables, definitions in cedict.read_cedict(upstream / cedict.FILE):
        proper = syllables[0][0].isupper()
        senses = [sense.strip() for sense in re.split("[/;]", _ASIDE.sub("", "/".join(definitions)))]
        senses = [sense for sense in senses if sense and not _NOT_A_SENSE.search(sense)]
        # What follows the comma describes the bearer of a name and does not translate it.
        entries.append(WordSenses(word, proper, [sense.split(",")[0] for sense in senses] if proper else senses))
    return entries


def dictionary_counts(entries: list[WordSenses]) -> dict[str, dict[str, float]]:
    """Each entry as sightings of its words: more for early senses and for short ones."""
    counts: dict[str, dict[str, float]] = {}
    for word, proper, senses in entries:
        for rank, sense in enumerate(senses):
            words = [token for token in _WORD.findall(sense.lower()) if token < "\u2e80"]
            content = words if len(words) == 1 else [token for token in words if token not in _FILLER]
            for token in content if len(content) <= 5 else []:
                weight = (0.3 if proper and len(word) == 1 else 1.0) * (1.0 if rank < 3 else 0.5)
                row = counts.setdefault(word, {})
                row[stem(token)] = max(row.get(stem(token), 0.0), weight / (1 if len(content) < 3 else 2))
    return counts


def _xquad(upstream: Path) -> Iterator[tuple[str, str]]:
    for (chinese, english), questions in xquad_pairs(upstream):
        left = re.findall(r"[^。！？]+[。！？]?[”）]?", chinese)
        right = re.split(r"(?<=[a-z0-9)\"][.!?])\s+(?=[A-Z\"])", english)
        if len(left) == len(right):
            yield from zip(left, right, strict=True)
        yield from questions


def _ntrex(upstream: Path, corpus: Path) -> Iterator[tuple[str, str]]:
    """Only the lines of the training corpus: the others are kept for tuning and testing."""
    chinese = _lines(upstream, "ntrex/NTREX-128/newstest2019-ref.zho-CN.txt")
    english = _lines(upstream, "ntrex/NTREX-128/newstest2019-src.eng.txt")
    for _, record in json_objects(corpus / "open-train.standoff.jsonl"):
        source = record["source"]
        if source["name"] == "ntrex":
            lines = slice(*source["translations"]["human"]["lines"])
            yield from zip(chinese[lines], english[lines], strict=True)


def parallel_sentences(upstream: Path, corpus: Path) -> Iterator[tuple[str, str]]:
    yield from tatoeba_pairs(upstream)
    yield from _xquad(upstream)
    yield from _ntrex(upstream, corpus)
    for document in read_jsonl(corpus / "written-train.jsonl"):
        for translation in document.translations.values():
            for (start, end), english in zip(document.sentences, translation, strict=True):
                yield document.text[start:end], english
