"""The sieves' figures: the 2012 slides' ablation table for Chinese, and English on OntoGUM and LitBank."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import spacy
import typer

from spacy_bicoref.archive import Archive
from spacy_bicoref.cli.evaluate import read_labelled
from spacy_bicoref.cli.train_sieves import Corpora
from spacy_bicoref.corpus.english import read_litbank, read_ontogum
from spacy_bicoref.errors import BicorefError
from spacy_bicoref.evaluation.chain_scores import ChainTally
from spacy_bicoref.sieves.parameters import SieveParameters, Tuning, bundled_parameters
from spacy_bicoref.training.ranker.trainer import load_weights, samples_for
from spacy_bicoref.training.sieves.examples import SieveExample, chinese_examples, english_examples, total
from spacy_bicoref.training.sieves.tune import tune
from spacy_bicoref.training.upstream import require_upstream

from ..options import CACHE, UPSTREAM, Cache, Upstream
from .paper_tables import markdown, percentages

METRICS = ["MD", "MUC", "B³", "CEAF-e", "Mean"]
Parameters = Annotated[Path | None, typer.Option(help="What train-sieves wrote. By default, the bundled file.")]


def chain_cells(tally: ChainTally) -> list[str]:
    return percentages(tally.mentions.f1, tally.muc.f1, tally.b_cubed.f1, tally.ceaf_e.f1, tally.conll_f)


def ablation_rows(
    track: str, full: Tuning, dev: Sequence[SieveExample], test: Sequence[SieveExample]
) -> list[list[str]]:
    """With one set of parameters taken away, the other is tuned again."""
    tunings = {
        "full": full,
        "no rule relaxation": tune(dev, switches=False),
        "no probability thresholds": tune(dev, thresholds=False),
        "neither": Tuning(),
    }
    return [[track, name, *chain_cells(total(test, tuning))] for name, tuning in tunings.items()]


def _load(path: Path | None, language: str) -> SieveParameters:
    parameters = SieveParameters.from_archive(Archive.load(path)) if path else bundled_parameters(language)
    if parameters.language != language:
        raise BicorefError(f'"{path}" is for the language "{parameters.language}". Give a file for "{language}".')
    return parameters


def chinese(
    dev: Corpora,
    test: Annotated[list[Path] | None, typer.Option(help="Scored in place of --dev, which is tuned on.")] = None,
    parameters: Parameters = None,
    weights: Annotated[Path | None, typer.Option(help="A ranker's, to find the mentions. By default, fast.")] = None,
    accurate: Annotated[Path | None, typer.Option(help="An accurate ranker's weights, for one more row.")] = None,
    upstream: Upstream = UPSTREAM,
    cache: Cache = CACHE,
    pipeline: str = "zh_core_web_sm",
) -> None:
    """The ablation table in the closed and open settings, then the sieves after bilingual_pronoun."""
    nlp, learned, first = spacy.load(pipeline), _load(parameters, "zh"), load_weights(weights)
    documents = read_labelled(test or dev, upstream, None)
    tuned_on, scored = (
        samples_for(first, nlp, part, cache) for part in (read_labelled(dev, upstream, None), documents)
    )
    rows = []
    for track in ("closed", "open"):
        examples = (chinese_examples(samples, first, learned, track) for samples in (tuned_on, scored))
        rows += ablation_rows(track, learned.tuning(closed=track == "closed"), *examples)
    for resolver in [first, load_weights(accurate)] if accurate else [first]:
        linked = chinese_examples(samples_for(resolver, nlp, documents, cache), resolver, learned, "linked")
        tally = total(linked, learned.tuning(linked=True, preset=resolver.preset))
        rows.append(["open", f"after the {resolver.preset} preset", *chain_cells(tally)])
    typer.echo(markdown(["Setting", "System", *METRICS], rows))


def english(
    upstream: Upstream = UPSTREAM,
    parameters: Parameters = None,
    cache: Cache = CACHE,
    pipeline: str = "en_core_web_sm",
) -> None:
    """The English sieves' scores, with exact matching and without singletons. Only the dev splits were tuned on."""
    require_upstream(upstream, ["gum", "litbank"])
    nlp, learned, rows = spacy.load(pipeline, exclude=["lemmatizer"]), _load(parameters, "en"), []
    for name, read in (("OntoGUM", read_ontogum), ("LitBank", read_litbank)):
        for split in ("dev", "test"):
            examples = english_examples(nlp, read(upstream, split), learned, cache)
            for system, tuning in (("full", learned.tuning()), ("untuned", Tuning())):
                rows.append([f"{name} {split}", system, *chain_cells(total(examples, tuning))])
    typer.echo(markdown(["Corpus", "System", *METRICS], rows))
