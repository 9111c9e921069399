"""Speed and memory against the bare pipeline. Each measurement runs in a fresh process."""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

import spacy
import typer

from spacy_bicoref.corpus.formats import read_corpus

from ..options import UPSTREAM, Upstream
from .paper_tables import markdown

COMPONENTS: dict[str, tuple[str, dict[str, Any]]] = {
    "fast": ("bilingual_pronoun", {}),
    "accurate": ("bilingual_pronoun", {"preset": "accurate"}),
    "sieves": ("sieve_coref", {}),
}
_BOOK = 20_000  # characters
_WARM_UP = "李明见到了王芳。她告诉他，会议取消了。"


class Timing(NamedTuple):
    start_up: float  # seconds to add the component and resolve a first sentence
    bare: float
    whole: float
    megabytes: float


def measure(name: str, texts: list[str]) -> Timing:
    nlp = spacy.load("zh_core_web_sm")

    def seconds(batch: list[str]) -> float:
        start = time.perf_counter()
        for _ in nlp.pipe(batch):
            pass
        return time.perf_counter() - start

    seconds([_WARM_UP])
    bare, start = seconds(texts), time.perf_counter()
    factory, config = COMPONENTS[name]
    nlp.add_pipe(factory, config=config)
    seconds([_WARM_UP])
    start_up = time.perf_counter() - start
    whole = seconds(texts)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Timing(start_up, bare, whole, peak)


def main(
    corpus: Path,
    upstream: Upstream = UPSTREAM,
    only: list[str] = typer.Option(list(COMPONENTS), help="Which of fast, accurate and sieves to measure"),
    sizes: list[int] = typer.Option([1, 10], help="How many times over to take the texts"),
    one_doc: bool = typer.Option(False, help="Join the texts into one Doc of 20,000 characters times each size"),
) -> None:
    """Print speed and memory against the bare pipeline."""
    texts, rows = [document.text for document in read_corpus(corpus, upstream)], []
    # Every size repeats one stretch, or a longer one might hold traditional text and be parsed twice.
    book = "\n".join(texts * (1 + _BOOK // max(1, sum(map(len, texts)))))[:_BOOK]
    for name in only:
        for times in sizes:
            batch = [book * times] if one_doc else texts * times
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                timing = process.submit(measure, name, batch).result()
            size = sum(map(len, batch))
            figures = (
                f"{timing.whole / timing.bare:.2f}",
                f"{size / timing.whole:,.0f}",
                f"{timing.whole - timing.bare:.1f}",
            )
            rows.append([name, f"{size:,}", *figures, f"{timing.start_up:.2f}", f"{timing.megabytes:,.0f}"])
    header = [
        "Component",
        "Characters",
        "Time over bare",
        "Characters a second",
        "Seconds added",
        "Start-up, s",
        "Peak MB",
    ]
    print(markdown(header, rows))
