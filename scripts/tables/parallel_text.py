"""Chinese text with its English, from Tatoeba and XQuAD."""

import json
from collections.abc import Iterator
from pathlib import Path

TextPair = tuple[str, str]


def tatoeba_pairs(upstream: Path) -> Iterator[TextPair]:
    for line in filter(str.strip, (upstream / "tatoeba/cmn.txt").read_text(encoding="utf-8-sig").split("\n")):
        english, chinese, *_ = line.split("\t")
        yield chinese, english


def xquad_pairs(upstream: Path) -> Iterator[tuple[TextPair, list[TextPair]]]:
    """Each paragraph, and the questions about it."""
    sides = [json.loads((upstream / f"xquad/xquad.{side}.json").read_bytes())["data"] for side in ("zh", "en")]
    for zh, en in zip(*([p for article in side for p in article["paragraphs"]] for side in sides), strict=True):
        questions = [(a["question"], b["question"]) for a, b in zip(zh["qas"], en["qas"], strict=True)]
        yield (zh["context"], en["context"]), questions
