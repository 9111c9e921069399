"""The English corpora: OntoGUM, LitBank and GAP."""

import csv
import re
from collections import defaultdict
from pathlib import Path

from ..errors import BicorefError
from .document import Document
from .files import numbered_lines, read_text, upstream_file

GAP_FILES = {"train": "gap-development.tsv", "dev": "gap-validation.tsv", "test": "gap-test.tsv"}
CLOSING = re.compile(r"[.,;:!?)\]}”’%]+|n['’]t|['’](s|d|m|ll|re|ve)", re.IGNORECASE)


def read_ontogum(upstream: Path, split: str) -> list[Document]:
    _check(split)
    sections = read_text(upstream_file(upstream, "gum/splits.md")).split("\n## ")
    names = next(section.split() for section in sections if section.split()[0] == split)
    folder = upstream_file(upstream, "gum/coref/ontogum/conllu")
    return [_ontogum(path) for path in sorted(folder.glob("*.conllu")) if path.stem in names]


def read_litbank(upstream: Path, split: str) -> list[Document]:
    _check(split)
    paths = sorted(upstream_file(upstream, "litbank/coref/conll").glob("*.conll"), key=lambda path: path.name)
    return [_litbank(path) for i, path in enumerate(paths) if {8: "dev", 9: "test"}.get(i % 10, "train") == split]


def read_gap(upstream: Path, split: str) -> list[Document]:
    _check(split)
    lines = read_text(upstream_file(upstream, f"gap/{GAP_FILES[split]}")).split("\n")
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
                sentences=_sentences(text),
                clusters=[chain] if len(chain) > 1 else [],
                pronouns=[pronoun],
                extra={"candidates": candidates},
            )
        )
    return documents


def _sentences(text: str) -> list[tuple[int, int]]:
    import spacy
    from spacy.pipeline import Sentencizer

    global _NLP
    _NLP = _NLP or spacy.blank("en")
    return [(s.start_char, s.end_char) for s in Sentencizer()(_NLP(text)).sents]


_NLP = None


def _check(split: str) -> None:
    if split not in GAP_FILES:
        raise BicorefError(f'There is no split "{split}". Use "train", "dev" or "test".')


def _chains(marks: list[tuple[int, int, str]]) -> list[list[tuple[int, int]]]:
    chains, opened = defaultdict(list), defaultdict(list)
    for start, end, mark in marks:
        for opens, name, closes in re.findall(r"(\(?)(\d+)(\)?)", mark):
            if opens:
                opened[name].append(start)
            if closes:
                chains[name].append((opened[name].pop(), end))
    return sorted(sorted(set(chain)) for chain in chains.values())


def _ontogum(path: Path) -> Document:
    document, marks, gap = Document(path.stem, "", path.stem.split("_")[1]), [], ""
    for block in read_text(path).strip().split("\n\n"):
        lines = block.split("\n")
        if "# newpar" in lines and document.text:
            gap = "\n"
        first, fused_end, fused_gap = len(document.text + gap), 0, " "
        for row in (line.split("\t") for line in lines if line[0] != "#"):
            after = "" if "SpaceAfter=No" in row[9] else " "
            if "-" in row[0]:
                fused_end, fused_gap = int(row[0].split("-")[1]), after
            elif "." not in row[0]:
                document.text += gap + row[1]
                gap = "" if int(row[0]) < fused_end else fused_gap if int(row[0]) == fused_end else after
                if found := re.search(r"(?:^|\|)Entity=([^|]*)", row[9]):
                    marks.append((len(document.text) - len(row[1]), len(document.text), found[1]))
        document.sentences.append((first, len(document.text)))
        document.speakers.append(next((x.split("=")[1].strip() for x in lines if x.startswith("# speaker")), ""))
    document.clusters = _chains(marks)
    document.speakers = document.speakers if any(document.speakers) else []
    return document


def _litbank(path: Path) -> Document:
    document, marks, gap, first, quoted = Document(path.stem, "", "fiction"), [], "", None, False
    for _, line in numbered_lines(path):
        if not line or line[0] == "#":
            if first is not None:
                document.sentences.append((first, len(document.text)))
            first = None
            continue
        row = line.split("\t")
        word = row[3]
        if word == '"':
            quoted = first is None or not quoted
        if first is not None and (CLOSING.fullmatch(word) or (word == '"' and not quoted)):
            gap = ""
        document.text += gap + word
        first = len(document.text) - len(word) if first is None else first
        gap = "" if word in "([{“‘$£" or (word == '"' and quoted) else " "
        marks.append((len(document.text) - len(word), len(document.text), row[-1]))
    document.clusters = _chains(marks)
    return document
