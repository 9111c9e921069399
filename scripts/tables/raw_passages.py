"""Unlabelled passages of the third-party texts, as standoff sources, less all that is labelled or held back."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from spacy_bicoref.corpus.standoff import Sources
from spacy_bicoref.files import json_objects, read_text
from spacy_bicoref.text.clean import simplify

Source = dict[str, Any]
_WINDOW = 800  # characters of fiction
_NOTES = re.compile(r"^[ 　]*(?:□?注释|〔１〕|①)", re.M)  # the editors' notes, which are not public domain
_PARAGRAPH = re.compile(r"^(?:　　| {2,})\S.*(?:\n[^\s`].*)*", re.M)
_NOT_TEXT = re.compile(r"\s+|[⑴-⒇①-⑳]|〔[\d\s]+〕|[(（]\d+[)）]|【[^】]*】")
_NOT_STORIES = re.compile("目录|简介|后记|序|小引|起死")


class RawPassage(NamedTuple):
    genre: str
    source: Source
    text: str


def raw_passages(upstream: Path, corpus: Path) -> list[RawPassage]:
    """A held-back passage takes its whole article or story with it."""
    used = _sources(sorted(corpus.glob("*-train.standoff.jsonl")))
    held = _sources([corpus / "open-dev.standoff.jsonl", corpus / "reserved.jsonl"])
    taken, held_places = set(map(_place, used)), set(map(_place, held))
    held_titles = {title for title, source in _articles(upstream) if _place(source) in held_places}
    found = [
        ("wiki", source)
        for title, source in _articles(upstream)
        if title not in held_titles and _place(source) not in taken
    ]
    for story in sorted((upstream / "luxun").rglob("*.md")):
        file = story.relative_to(upstream / "luxun").as_posix()
        if not _NOT_STORIES.search(story.stem) and all(source["file"] != file for source in held):
            spent = [piece for source in used if source["file"] == file for piece in source["pieces"] if piece != "\n"]
            found += [
                ("fiction", {"name": "luxun", "file": file, "pieces": p}) for p in _windows(read_text(story), spent)
            ]
    files = Sources(upstream)
    texts = [files.text_of(source) for _, source in found]
    return [
        RawPassage(genre, source | {"sha256": hashlib.sha256(text.encode()).hexdigest()}, text)
        for (genre, source), text in zip(found, texts, strict=True)
    ]


def _sources(paths: Iterable[Path]) -> list[Source]:
    return [record.get("source", record) for path in paths for _, record in json_objects(path)]


def _place(source: Source) -> tuple[Any, ...]:
    return source["file"], *source.get("keys", ())


def _articles(upstream: Path) -> Iterator[tuple[str, Source]]:
    """Each Wikipedia paragraph with its article's title."""
    for file in ("data/cmrc2018_dev.json", "data/cmrc2018_trial.json"):
        for i, entry in enumerate(json.loads(read_text(upstream / "cmrc2018" / file))):
            yield simplify(entry["title"]), {"name": "cmrc2018", "file": file, "keys": [i, "context_text"]}
    for file in ("DRCD_dev.json", "DRCD_test.json"):
        for i, entry in enumerate(json.loads(read_text(upstream / "drcd" / file))["data"]):
            for j in range(len(entry["paragraphs"])):
                keys = ["data", i, "paragraphs", j, "context"]
                yield simplify(entry["title"]), {"name": "drcd", "file": file, "keys": keys}


def _windows(story: str, spent: Sequence[Sequence[int]]) -> Iterator[list[Any]]:
    """Runs of whole paragraphs, without hard wraps and note marks."""
    notes = _NOTES.search(story)
    pieces: list[Any] = []
    for paragraph in _PARAGRAPH.finditer(story, 0, notes.start() if notes else len(story)):
        start, end = paragraph.span()
        is_spent = any(a < end and start < b for a, b in spent)
        if not is_spent:
            edges = [start, *(edge for gap in _NOT_TEXT.finditer(story, start, end) for edge in gap.span()), end]
            pieces += [[a, b] for a, b in zip(edges[::2], edges[1::2], strict=True) if a < b] + ["\n"]
        if pieces and (is_spent or sum(piece[1] - piece[0] for piece in pieces if piece != "\n") >= _WINDOW):
            yield pieces[:-1]
            pieces = []
    if pieces:
        yield pieces[:-1]
