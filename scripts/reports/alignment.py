"""Measure mention alignment on a labelled sample."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, NamedTuple

import spacy
import typer
from spacy.language import Language
from tqdm import tqdm

from spacy_bicoref.alignment.by_translation import DEFAULT_THRESHOLD, translated_side
from spacy_bicoref.alignment.embedding import EmbeddingAligner
from spacy_bicoref.alignment.words import WordAligner, bundled_word_aligner
from spacy_bicoref.corpus.document import Document
from spacy_bicoref.corpus.jsonl import read_jsonl
from spacy_bicoref.errors import FormatError
from spacy_bicoref.files import json_objects
from spacy_bicoref.mentions.chinese import build_discourse
from spacy_bicoref.mentions.pruning import Finding
from spacy_bicoref.records.offsets import Offsets, Segment
from spacy_bicoref.text.analysis import analyse
from spacy_bicoref.text.clean import clean
from spacy_bicoref.text.pronouns import PRONOUN

_COORDINATION = re.compile(".[、和与及][^的]+$")


class AlignmentLabel(NamedTuple):
    """A Chinese mention and where its head is in the translation of its sentence."""

    id: str
    translation: str
    mention: Offsets
    sentence: int
    heads: list[Offsets]  # the head word, a whole name or the conjuncts; none if the translation has no counterpart


def read_labels(path: Path, documents: Mapping[str, Document]) -> list[AlignmentLabel]:
    labels = []
    for number, record in json_objects(path):
        try:
            (start, end), heads = record["mention"], [(int(start), int(end)) for start, end in record["heads"]]
            label = AlignmentLabel(record["id"], record["translation"], (start, end), record["sentence"], heads)
            document = documents[label.id]
            first, last = document.sentences[label.sentence]
            fits = label.translation in document.translations and first <= start < end <= last
        except (LookupError, TypeError, ValueError):
            fits = False
        if not fits:
            fields = ", ".join(AlignmentLabel._fields)
            raise FormatError(path, number, f"names no translated mention of the corpus; check it and its {fields}")
        labels.append(label)
    if not labels:
        raise FormatError(path, None, "holds no labels; write one labelled mention on each line")
    return labels


def _finding(text: str, start: int, end: int) -> Finding:
    words = text[start:end]
    kind = "pronoun" if PRONOUN.fullmatch(words) else "coordination" if _COORDINATION.search(words) else "phrase"
    return Finding(start, end, kind)


def aligned_heads(
    document: Document,
    label: AlignmentLabel,
    pipelines: tuple[Language, Language],
    aligners: Sequence[WordAligner],
    threshold: float,
) -> Iterator[int | None]:
    """For each aligner, where in the English sentence the counterpart's head begins.

    The mention and its sentence pair are given, so neither the detector nor the sentence aligner is measured.
    """
    chinese, english = pipelines
    first, last = document.sentences[label.sentence]
    cleaned = clean(document.text[first:last])
    parse = analyse(chinese(cleaned.text if cleaned.rewritten else document.text[first:last]), cleaned)
    span = cleaned.from_original(label.mention[0] - first, label.mention[1] - first)
    discourse = build_discourse(parse, [_finding(parse.text, *span)], [Segment(0, len(parse.text), "#narrator")])
    segment = Segment(0, len(parse.text), document.translations[label.translation][label.sentence])
    for aligner in aligners:
        side = translated_side(discourse.parse, discourse.mentions, [segment], english, aligner, threshold)
        [counterpart] = side.counterparts
        yield side.parse.starts[side.mentions[counterpart.mention].head] if counterpart else None


def measure(
    documents: Mapping[str, Document],
    labels: Sequence[AlignmentLabel],
    pipelines: tuple[Language, Language],
    aligners: Mapping[str, WordAligner],
    threshold: float = DEFAULT_THRESHOLD,
) -> dict[tuple[str, str], Counter[str]]:
    """By aligner and kind of translation, how many mentions there are, and how many are aligned and right."""
    counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for label in tqdm(labels, desc="Aligning", disable=None):
        heads = aligned_heads(documents[label.id], label, pipelines, list(aligners.values()), threshold)
        for name, head in zip(aligners, heads, strict=True):
            right = head is not None and any(start <= head < end for start, end in label.heads)
            counts[name, label.translation].update(mentions=1, aligned=int(head is not None), right=int(right))
    return counts


def main(
    corpus: Annotated[Path, typer.Argument(help="The JSONL documents that the sample points to.")],
    sample: Annotated[Path, typer.Option(help="The labelled mentions.")] = Path("assets/alignment-sample.jsonl"),
    embedding: Annotated[bool, typer.Option(help="Measure the embedding aligner too.")] = False,
    threshold: Annotated[float, typer.Option(min=0, max=1, help="The least posterior of a link.")] = DEFAULT_THRESHOLD,
) -> None:
    """Print the share of mentions that each aligner aligns, and the share of those that is right."""
    documents = {document.id: document for document in read_jsonl(corpus)}
    labels = read_labels(sample, documents)
    aligners: dict[str, WordAligner] = {"statistical": bundled_word_aligner()}
    if embedding:
        aligners["embedding"] = EmbeddingAligner()
    pipelines = spacy.load("zh_core_web_sm"), spacy.load("en_core_web_sm")
    counts = measure(documents, labels, pipelines, aligners, threshold)
    typer.echo(f"{'Aligner':<13}{'Translation':<12}{'Mentions':>9}{'Aligned':>9}{'Precision':>11}")
    for (name, kind), count in sorted(counts.items()):
        rate, precision = count["aligned"] / count["mentions"], count["right"] / max(count["aligned"], 1)
        typer.echo(f"{name:<13}{kind:<12}{count['mentions']:>9}{rate:>9.1%}{precision:>11.1%}")
