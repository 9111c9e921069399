"""The English corpora: OntoGUM, LitBank and GAP. Each has the splits "train", "dev" and "test"."""

import csv
from dataclasses import replace
from pathlib import Path

import spacy

from ..errors import BicorefError
from ..files import read_text
from .conll import read_conll
from .conllu import read_conllu
from .document import Document
from .upstream import upstream_file

GAP_FILES = {"train": "gap-development.tsv", "dev": "gap-validation.tsv", "test": "gap-test.tsv"}


def read_ontogum(upstream: Path, split: str) -> list[Document]:
    """GUM's own split."""
    _check(split)
    sections = read_text(upstream_file(upstream, "gum/splits.md")).split("\n## ")
    names = next(section.split() for section in sections if section.split()[0] == split)
    paths = sorted(upstream_file(upstream, "gum/coref/ontogum/conllu").glob("*.conllu"), key=lambda path: path.name)
    return [replace(document, extra={}) for path in paths if path.stem in names for document in read_conllu(path)]


def read_litbank(upstream: Path, split: str) -> list[Document]:
    """Of every ten files in order of name, the ninth is dev and the tenth test."""
    _check(split)
    paths = sorted(upstream_file(upstream, "litbank/coref/conll").glob("*.conll"), key=lambda path: path.name)
    chosen = [path for i, path in enumerate(paths) if {8: "dev", 9: "test"}.get(i % 10, "train") == split]
    return [replace(document, genre="fiction", extra={}) for path in chosen for document in read_conll(path)]


def read_gap(upstream: Path, split: str) -> list[Document]:
    """One pronoun a document, and in `extra["candidates"]` its two names as [start, end, is_coreferent]."""
    _check(split)
    lines = read_text(upstream_file(upstream, f"gap/{GAP_FILES[split]}")).split("\n")
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    documents = []
    for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE):
        pronoun, a, b = (
            (int(row[f"{c}-offset"]), int(row[f"{c}-offset"]) + len(row[c])) for c in ("Pronoun", "A", "B")
        )
        candidates = [[*a, row["A-coref"].upper() == "TRUE"], [*b, row["B-coref"].upper() == "TRUE"]]
        chain = sorted([pronoun, *((start, end) for start, end, right in candidates if right)])
        text = row["Text"]
        documents.append(
            Document(
                id=row["ID"],
                text=text,
                genre="gap",
                sentences=[(sentence.start_char, sentence.end_char) for sentence in nlp(text).sents],
                clusters=[chain] if len(chain) > 1 else [],
                pronouns=[pronoun],
                extra={"candidates": candidates},
            )
        )
    return documents


def _check(split: str) -> None:
    if split not in GAP_FILES:
        raise BicorefError(f'There is no split "{split}". Use "train", "dev" or "test".')
