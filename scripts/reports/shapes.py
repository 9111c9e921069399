"""Accuracy against speed, for encoders thinned to several shapes and tuned alike."""

import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import mean
from typing import Annotated

import typer

from spacy_bicoref.archive import Archive
from spacy_bicoref.corpus.document import Document
from spacy_bicoref.corpus.formats import read_corpus
from spacy_bicoref.errors import require_extra
from spacy_bicoref.evaluation.reference_scores import ResolutionTally, resolution_tally
from spacy_bicoref.model import ModelSettings
from spacy_bicoref.network.model import Network, bundled_network
from spacy_bicoref.records.hints import Hints
from spacy_bicoref.training.network.gold import cleaned_with_speakers

from ..network import CORPUS, enough, read_part
from ..options import CACHE, UPSTREAM, Cache, Upstream
from .paper_tables import markdown

_HEADS = (6, 6, 6, 6, 8, 8, 8, 8, 8)
# Heads by layer, neurons and hidden size. The three in the middle each cut a third of the first one's weights.
_SHAPES = {
    "The shape of fast": (_HEADS, 1280, 768),
    "Fewer heads and neurons": ((4, 4, 4, 4, 6, 6, 6, 6, 6), 768, 768),
    "Six layers": ((6, 0, 6, 0, 8, 8, 0, 8, 8), 1280, 768),
    "Hidden size 512": (_HEADS, 1280, 512),
    "Fewest heads and neurons": ((2, 2, 2, 2, 2, 2, 3, 3, 4), 256, 768),
}

Point = tuple[float, float]  # characters a second of CPU time, and referent F


def main(
    corpora: list[Path],
    plot: Annotated[Path, typer.Option(metavar="FILE")] = Path("training/shapes.png"),
    minutes: Annotated[float, typer.Option(help="Each shape learns from as much text as a run of this length.")] = 3,
    upstream: Upstream = UPSTREAM,
    cache: Cache = CACHE,
) -> None:
    """Thin the accurate network to several shapes, and plot them with the two presets."""
    require_extra("train", "torch")
    require_extra("test", "matplotlib")
    from spacy_bicoref.training.network.fit import DISTILLING
    from spacy_bicoref.training.network.pruning import Shape
    from spacy_bicoref.training.network.trainer import NetworkTrainer

    documents, trainer = enough(read_part(CORPUS, "train", upstream), minutes), NetworkTrainer(cache)
    dev, once = [read_corpus(path, upstream) for path in corpora], DISTILLING._replace(epochs=1)
    shapes = {
        name: _measured(trainer.thinned(bundled_network("accurate"), documents, Shape(*shape), once), dev)
        for name, shape in _SHAPES.items()
    }
    presets = {preset: _measured(bundled_network(preset), dev) for preset in ("fast", "accurate")}
    rows = [[name, f"{speed:,.0f}", f"{f:.1f}"] for name, (speed, f) in (shapes | presets).items()]
    print(markdown(["Encoder", "Characters a second", "Referent F"], rows))
    _draw({"Pruned, and tuned briefly": shapes, "The presets": presets}, plot)


def _measured(weights: Archive, corpora: Sequence[Sequence[Document]]) -> Point:
    network = Network(ModelSettings("network", weights.values["preset"], None, weights))
    network.resolve("他来了。", Hints(), None)
    began, figures = time.process_time(), []
    for documents in corpora:
        total = ResolutionTally()
        for document in documents:
            cleaned, speakers = cleaned_with_speakers(document)
            total += resolution_tally(document, cleaned.restored(network.resolve(cleaned.text, Hints(speakers), None)))
        figures.append(100 * total.pronouns.referent_f)
    characters = sum(len(document.text) for documents in corpora for document in documents)
    return characters / (time.process_time() - began), mean(figures)


def _draw(series: Mapping[str, Mapping[str, Point]], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for (label, points), style, rise in zip(series.items(), ("o", "s"), (-15, 7), strict=True):
        axes.plot(*zip(*points.values(), strict=True), style, label=label)
        for name, point in points.items():
            axes.annotate(name, point, (0, rise), textcoords="offset points", horizontalalignment="center")
    axes.set(xlabel="Characters a second of CPU time", ylabel="Referent F")
    axes.margins(0.25)
    axes.legend(loc="lower left")
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path)
