"""Speed and memory against the bare pipeline. Each measurement runs in a fresh process."""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

import spacy
import typer
from spacy.language import Language

from spacy_bicoref.components.base import check_choice
from spacy_bicoref.components.models import model_name, preset_of, read_weights
from spacy_bicoref.corpus.formats import read_corpus
from spacy_bicoref.documents.pipeline import DEFAULT_PARSER

from ..options import UPSTREAM, Upstream
from .paper_tables import markdown

BLANK = "blank:zh"
_BOOK = 20_000  # characters
_WARM_UP = "李明见到了王芳。她告诉他，会议取消了。"
_HEADER = ["Characters", "Time over bare", "Characters a second", "Seconds added", "Start-up, s", "Peak MB"]


class Component(NamedTuple):
    factory: str
    config: dict[str, Any]

    @property
    def pipelines(self) -> list[str]:
        return [BLANK, DEFAULT_PARSER] if self.config.get("method") == "network" else [DEFAULT_PARSER]


COMPONENTS = {
    "fast": Component("bilingual_pronoun", {"preset": "fast", "method": "network"}),
    "accurate": Component("bilingual_pronoun", {"preset": "accurate", "method": "network"}),
    "ranker": Component("bilingual_pronoun", {"preset": "fast", "method": "ranker"}),
    "ranker-accurate": Component("bilingual_pronoun", {"preset": "accurate", "method": "ranker"}),
    "sieves": Component("sieve_coref", {}),
}


class Timing(NamedTuple):
    start_up: float  # seconds to add the component and resolve a first sentence
    bare: float  # of zh_core_web_sm alone, whichever pipeline the component is on
    whole: float
    added: float  # to its own pipeline
    megabytes: float


def _seconds(nlp: Language, texts: list[str]) -> float:
    start = time.perf_counter()
    for _ in nlp.pipe(texts):
        pass
    return time.perf_counter() - start


def _warm(pipeline: str) -> Language:
    nlp = spacy.load(pipeline)
    nlp(_WARM_UP)
    return nlp


def measure(component: Component, pipeline: str, texts: list[str]) -> Timing:
    nlp = _warm(pipeline)
    alone, start = _seconds(nlp, texts), time.perf_counter()
    nlp.add_pipe(component.factory, config=component.config)
    nlp(_WARM_UP)
    start_up, whole = time.perf_counter() - start, _seconds(nlp, texts)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    bare = _seconds(_warm(DEFAULT_PARSER), texts) if pipeline == BLANK else alone  # last, to stay out of the peak
    return Timing(start_up, bare, whole, whole - alone, peak)


def with_weights(weights: str) -> dict[str, Component]:
    """The file takes the place of the bundled one of its model and preset."""
    archive = read_weights(weights)
    own = {"preset": preset_of(archive), "method": model_name(None, preset_of(archive), archive)}
    return {
        name: one._replace(config=own | {"weights": weights}) if one.config == own else one
        for name, one in COMPONENTS.items()
    }


def main(
    corpus: Path,
    upstream: Upstream = UPSTREAM,
    weights: str | None = typer.Option(None, metavar="FILE", help="In place of the bundled weights of their kind"),
    only: list[str] = typer.Option(list(COMPONENTS), help="Which components to measure"),
    sizes: list[int] = typer.Option([1, 10], help="How many times over to take the texts"),
    one_doc: bool = typer.Option(False, help="Join the texts into one Doc of 20,000 characters times each size"),
) -> None:
    """Print speed and memory against bare zh_core_web_sm: on that pipeline, and for the network on a blank one."""
    for name in only:
        check_choice("only", name, list(COMPONENTS))
    components = with_weights(weights) if weights else COMPONENTS
    texts, rows = [document.text for document in read_corpus(corpus, upstream)], []
    # Every size repeats one stretch, or a longer one might hold traditional text and be parsed twice.
    book = "\n".join(texts * (1 + _BOOK // max(1, sum(map(len, texts)))))[:_BOOK]
    for name in only:
        for pipeline, times in product(components[name].pipelines, sizes):
            batch = [book * times] if one_doc else texts * times
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                timing = process.submit(measure, components[name], pipeline, batch).result()
            size = sum(map(len, batch))
            speed = f"{timing.whole / timing.bare:.2f}", f"{size / timing.whole:,.0f}", f"{timing.added:.1f}"
            rows.append([name, pipeline, f"{size:,}", *speed, f"{timing.start_up:.2f}", f"{timing.megabytes:,.0f}"])
    print(markdown(["Component", "Pipeline", *_HEADER], rows))
