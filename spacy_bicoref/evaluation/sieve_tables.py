"""The sieves' figures: the 2012 slides' ablation table for Chinese, and English on OntoGUM and LitBank."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import spacy
import typer

from ..archive import Archive
from ..corpus.english import read_litbank, read_ontogum
from ..errors import BicorefError
from ..sieves.parameters import SieveParameters, Tuning, bundled_parameters
from ..training.fit_sieves import tune
from ..training.train_sieves import Corpora, load_model, read_all, samples_for
from ..training.upstream import require_upstream
from .chain_scores import ChainTally
from .sieve_cases import Case, chinese_cases, english_cases, total
from .tables import markdown, percentages

METRICS = ["MD", "MUC", "B³", "CEAF-e", "Mean"]
Parameters = Annotated[Path | None, typer.Option(help="What train_sieves wrote. By default, the bundled file.")]


def chain_cells(tally: ChainTally) -> list[str]:
    return percentages(tally.mentions.f1, tally.muc.f1, tally.b_cubed.f1, tally.ceaf_e.f1, tally.conll_f)


def ablation_rows(track: str, full: Tuning, dev: Sequence[Case], test: Sequence[Case]) -> list[list[str]]:
    """With one set of parameters taken away, the other is tuned again."""
    tunings = {
        "full": full,
        "no rule relaxation": tune(dev, switches=False),
        "no probability thresholds": tune(dev, thresholds=False),
        "neither": Tuning(),
    }
    return [[track, name, *chain_cells(total(test, tuning))] for name, tuning in tunings.items()]


def _load(path: Path | None, language: str) -> SieveParameters:
    if path and not path.is_file():
        raise BicorefError(f'The parameters "{path}" are not a file. Give what `train_sieves` wrote.')
    parameters = SieveParameters.from_archive(Archive.load(path)) if path else bundled_parameters(language)
    if parameters.language != language:
        raise BicorefError(f'"{path}" is for the language "{parameters.language}". Give a file for "{language}".')
    return parameters


app = typer.Typer(pretty_exceptions_enable=False)


@app.command()
def chinese(
    dev: Corpora,
    test: Annotated[list[Path] | None, typer.Option(help="Scored in place of --dev, which is tuned on.")] = None,
    parameters: Parameters = None,
    model: Annotated[Path | None, typer.Option(help="Finds the mentions. By default, the fast preset.")] = None,
    accurate: Annotated[Path | None, typer.Option(help="An accurate model, for one more row.")] = None,
    upstream: Path | None = None,
    cache: Path | None = None,
    pipeline: str = "zh_core_web_sm",
) -> None:
    """The ablation table in the closed and open settings, then the sieves after bilingual_pronoun."""
    nlp, learned, first = spacy.load(pipeline), _load(parameters, "zh"), load_model(model)
    documents = read_all(test or dev, upstream)
    tuned_on, scored = (samples_for(first, nlp, part, cache) for part in (read_all(dev, upstream), documents))
    rows = []
    for track in ("closed", "open"):
        cases = (chinese_cases(samples, first, learned, track) for samples in (tuned_on, scored))
        rows += ablation_rows(track, learned.tuning(closed=track == "closed"), *cases)
    for resolver in [first, load_model(accurate)] if accurate else [first]:
        linked = chinese_cases(samples_for(resolver, nlp, documents, cache), resolver, learned, "linked")
        tally = total(linked, learned.tuning(linked=True, preset=resolver.preset))
        rows.append(["open", f"after the {resolver.preset} preset", *chain_cells(tally)])
    typer.echo(markdown(["Setting", "System", *METRICS], rows))


@app.command()
def english(
    upstream: Annotated[Path, typer.Option()],
    parameters: Parameters = None,
    cache: Path | None = None,
    pipeline: str = "en_core_web_sm",
) -> None:
    """Exact matching, without singletons. The dev splits were tuned on, and the test splits were not."""
    require_upstream(upstream, ["gum", "litbank"])
    nlp, learned, rows = spacy.load(pipeline, exclude=["lemmatizer"]), _load(parameters, "en"), []
    for name, read in (("OntoGUM", read_ontogum), ("LitBank", read_litbank)):
        for split in ("dev", "test"):
            cases = english_cases(nlp, read(upstream, split), learned, cache)
            for system, tuning in (("full", learned.tuning()), ("untuned", Tuning())):
                rows.append([f"{name} {split}", system, *chain_cells(total(cases, tuning))])
    typer.echo(markdown(["Corpus", "System", *METRICS], rows))


if __name__ == "__main__":
    try:
        app()
    except BicorefError as error:
        raise SystemExit(str(error)) from None
