"""Writing a document as a draft."""

import json
import re
from collections.abc import Iterator

from ..records.offsets import Offsets
from .document import Document
from .draft import HEADING, SIGNS, quotations_by_start, without_empty_lines
from .misfits import Misfits, reporting

_CROSSING = "mention(s) cross another or hold no words, which braces cannot show, and were left out"
_NO_MARK = "omission(s), speaker(s) or split pronoun(s) cannot be marked inline and were left out"


def render_draft(document: Document, misfits: Misfits | None = None) -> str:
    """With its heading, and an empty line after it."""
    with reporting(document.id, misfits) as misfits:
        pieces, done = [], 0
        for at, _, mark in (*sorted(_marks(document, misfits)), (len(document.text), (), "")):
            pieces += [re.sub(r"[\\{}｛｝]", r"\\\g<0>", document.text[done:at]), mark]
            done = at
    marked = re.sub(f"(?m)^{HEADING}", r"\g<0>\\", re.sub("\r\n?", "\n", "".join(pieces)))
    words = [_word(document.id), *([_word(document.genre)] if document.genre else []), *["partial"] * document.partial]
    return f"=== doc {' '.join(words)}\n{marked[slice(*without_empty_lines(marked))]}\n\n"


def _word(name: str) -> str:
    is_plain = re.fullmatch(r'[^\s"=＝]+', name) and name.isprintable() and name.lower() != "partial"
    return name if is_plain else json.dumps(name, ensure_ascii=False)


def _marks(document: Document, misfits: Misfits) -> Iterator[tuple[int, tuple[int, ...], str]]:
    """Each with its offset, and its rank among the marks there."""
    omissions, split = document.omissions or [], dict(zip(document.split, document.split_parts, strict=False))
    speakers = {span[0]: speaker for span, speaker in document.quotations or () if speaker}
    named = [*(gap.antecedent for gap in omissions), *speakers.values(), *(p for own in split.values() for p in own)]
    chains = {span: chain[0] for chain in document.clusters for span in chain}
    chains = {span: span for span in named} | chains
    kept = _nested({*chains, *split}, document.text, misfits)
    order: dict[Offsets, int] = {}
    numbers = {span: order.setdefault(chains[span], len(order) + 1) for span in kept if span in chains}
    misfits[_NO_MARK] += len(document.split) - len(split)
    for span in kept:
        labels = [str(numbers[span])] if span in numbers else []
        parts = dict.fromkeys(str(numbers[part]) for part in split.get(span, ()) if part in numbers)
        if len(parts) > 1:
            labels.append("+".join(parts))
        misfits[_NO_MARK] += span in split and len(parts) < 2
        yield span[0], (3, -span[1]), "".join(f"{{{label}:" for label in labels)
        yield span[1], (0,), "}" * len(labels)
    quoted = quotations_by_start(document.text) if speakers else {}
    for at, kind, span in (*omissions, *((at, "speaker", speaker) for at, speaker in speakers.items())):
        if span in numbers and (kind != "speaker" or at in quoted):
            yield at, (2 if kind == "speaker" else 1,), f"{{{numbers[span]}{SIGNS[kind]}}}"
        else:
            misfits[_NO_MARK] += 1


def _nested(spans: set[Offsets], text: str, misfits: Misfits) -> list[Offsets]:
    """In the order in which they open, less each that crosses an earlier one."""
    kept, ends = [], list[int]()
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        while ends and ends[-1] <= start:
            ends.pop()
        if (ends and ends[-1] < end) or not text[start:end].strip():
            misfits[_CROSSING] += 1
        else:
            kept.append((start, end))
            ends.append(end)
    return kept
