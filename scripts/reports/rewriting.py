"""The figures of stand-alone text, follow-ups, loose spelling, the translation check and search."""

import random
import re
import statistics
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from pathlib import Path
from typing import Annotated

import typer
from spacy.language import Language
from spacy.tokens import Doc

from spacy_bicoref import stored_resolution
from spacy_bicoref.components.followups import resolved_chat
from spacy_bicoref.corpus.document import Document
from spacy_bicoref.corpus.formats import read_corpus
from spacy_bicoref.documents.pipeline import Options, load_pipeline
from spacy_bicoref.errors import BicorefError
from spacy_bicoref.evaluation.chain_scores import Score
from spacy_bicoref.records.offsets import Segment
from spacy_bicoref.rewriting.chats import CHAT_THRESHOLDS, rewritten_turn
from spacy_bicoref.rewriting.edits import edited
from spacy_bicoref.rewriting.source import Source
from spacy_bicoref.rewriting.standalone import PASSAGE_THRESHOLDS, Thresholds, standalone_edits

from ..options import UPSTREAM, Upstream
from .rewriting_scores import restored_score, standalone_score
from .search import search_rows

PARTS = ("standalone", "followups", "spelling", "check", "search")
_GRID = (0.2, 0.35, 0.5, 0.65, 0.8)
_SWAPPED_SHARE = 0.25
_SWAPS = {
    "he": "she",
    "she": "he",
    "him": "her",
    "his": "her",
    "her": "his",
    "himself": "herself",
    "herself": "himself",
}
_HE_OR_SHE = re.compile(rf"\b(?:{'|'.join(_SWAPS)})\b", re.I)
_IT_OR_THEY = re.compile(r"\b(?:its?|itself|they|them|their|themselves)\b", re.I)


def main(
    corpora: Annotated[list[Path], typer.Argument(help="Each gives the figures that it has labels for.")],
    preset: str = "fast",
    method: str | None = None,
    weights: str | None = None,
    part: Annotated[
        list[str] | None, typer.Option(help=f"Only this one of {', '.join(PARTS)}. Repeat it for more.")
    ] = None,
    limit: Annotated[int | None, typer.Option(help="Read only this many documents of each corpus.")] = None,
    sweep: Annotated[bool, typer.Option(help="Also try other thresholds, which resolves nothing again.")] = False,
    upstream: Upstream = UPSTREAM,
) -> None:
    """Print what rewriting achieves on labelled corpora, and on CMRC 2018's questions."""
    parts = set(part or PARTS)
    if parts - set(PARTS):
        raise BicorefError(f"--part is one of: {', '.join(PARTS)}.")
    strict, loose = (load_pipeline(Options(None, preset, weights, method, spelling=s)) for s in ("strict", "loose"))
    for corpus in corpora:
        documents = read_corpus(corpus, upstream)[:limit]
        chats = [document for document in documents if "rewritten" in document.extra]
        rows = {
            "standalone": standalone_rows(strict, [d for d in documents if d.omissions is not None], sweep),
            "followups": followup_rows(strict, chats, sweep),
            "spelling": spelling_rows(loose, [d for d in documents if d.pronouns]),
            "check": check_rows(strict, [d for d in documents if "human" in d.translations]),
        }
        for row in (row for name in rows if name in parts for row in rows[name]):
            print(f"{corpus.name}, {preset}: {row}", flush=True)
    for row in search_rows(strict, upstream, limit) if "search" in parts else ():
        print(f"CMRC 2018, {preset}: {row}")


def _unresolved(nlp: Language, document: Document, text: str) -> Doc:
    doc = nlp.make_doc(text)
    doc._.speakers = [Segment(*span, name) for span, name in zip(document.sentences, document.speakers, strict=False)]
    return doc


def _figures(score: Score, thresholds: Thresholds) -> str:
    return f"F {score.f1:.1%}, precision {score.precision:.1%}, recall {score.recall:.1%} at {thresholds}"


def _share(part: int, whole: int) -> str:
    return f"{part / max(whole, 1):.1%} of {whole}"


def standalone_rows(nlp: Language, documents: Sequence[Document], sweep: bool) -> Iterator[str]:
    docs = (nlp(_unresolved(nlp, document, document.text)) for document in documents)
    sources = [Source.of(doc.text, stored_resolution(doc), doc._.speakers or ()) for doc in docs]
    others = [Thresholds(*pair) for pair in product(_GRID, repeat=2)] if sweep else []
    for thresholds in [PASSAGE_THRESHOLDS, *others] if documents else ():
        total = Score()
        for document, source in zip(documents, sources, strict=True):
            edits = ((a, b, standalone_edits(source, a, b, thresholds=thresholds)) for a, b in document.sentences)
            total += standalone_score(document, [edited(document.text[a:b], own, a) for a, b, own in edits])
        yield f"stand-alone sentences, {_figures(total, thresholds)}"


def followup_rows(nlp: Language, documents: Sequence[Document], sweep: bool) -> Iterator[str]:
    chats, seconds = [], []
    for document in documents:
        began = time.perf_counter()
        chats.append(resolved_chat(nlp, document.extra["turns"]))
        rewritten_turn(*chats[-1])
        seconds.append(time.perf_counter() - began)
    others = [Thresholds(pronoun, gap, gap) for pronoun, gap in product(_GRID[:3], _GRID)] if sweep else []
    for thresholds in [CHAT_THRESHOLDS, *others] if documents else ():
        total = Score()
        for document, chat in zip(documents, chats, strict=True):
            rewritten = rewritten_turn(*chat, thresholds=thresholds)
            total += restored_score(document.extra["turns"][-1], document.extra["rewritten"], rewritten)
        yield f"follow-ups, restored {_figures(total, thresholds)}"
    if documents:
        yield f"one follow-up takes {1000 * statistics.median(seconds):.0f} ms (the median)"
        # Another chat's opening question stands in for a change of topic.
        turns = [document.extra["turns"] for document in documents[:200]]
        changes = [[*own[:-1], other[0]] for own, other in pairwise(turns)]
        kept = sum(rewritten_turn(*resolved_chat(nlp, change)) == change[-1] for change in changes)
        yield f"another chat's first turn, put last, is unchanged in {_share(kept, len(changes))}"


def spelling_rows(nlp: Language, documents: Sequence[Document]) -> Iterator[str]:
    counts = Counter[tuple[bool, bool]]()
    for document in documents:
        text = document.text
        corrected = nlp(_unresolved(nlp, document, re.sub("[她它]", "他", text)))._.pronoun_corrected_text
        counts.update(
            (text[at] == "他", corrected[at] == text[at]) for at, _ in document.pronouns if text[at] in "他她它"
        )
    restored, kept = (_share(counts[own, True], counts[own, True] + counts[own, False]) for own in (False, True))
    if counts:
        yield f"她 and 它 written 他, restored {restored}; true 他 left alone {kept}"


def check_rows(nlp: Language, documents: Sequence[Document]) -> Iterator[str]:
    """A quarter of the he and she forms are swapped, in a translation that is supplied as one string."""
    counts, chance = Counter[tuple[str, bool]](), random.Random(0)
    for document in documents:
        english, swapped = " ".join(document.translations["human"]), set()
        pieces, done = "", 0
        for word in _HE_OR_SHE.finditer(english):
            pieces += english[done : word.start()]
            done, other = word.end(), _SWAPS[word[0].lower()]
            if chance.random() < _SWAPPED_SHARE:
                swapped.add(len(pieces))
                pieces += other.capitalize() if word[0][0].isupper() else other
            else:
                pieces += word[0]
        doc = _unresolved(nlp, document, document.text)
        doc._.translation = english = pieces + english[done:]
        flagged = {mismatch.english[0] for mismatch in nlp(doc)._.translation_mismatches}
        for kind, pattern in (("he", _HE_OR_SHE), ("it", _IT_OR_THEY)):
            starts = (word.start() for word in pattern.finditer(english))
            counts.update(("swapped" if at in swapped else kind, at in flagged) for at in starts)
    found, he, it = (_share(counts[k, True], counts[k, True] + counts[k, False]) for k in ("swapped", "he", "it"))
    if counts:
        yield f"swapped he and she found {found}; false alarms on he and she {he}, on it and they {it}"
