"""`bicoref train-sieves`"""

from pathlib import Path
from typing import Annotated

import typer

from ..documents.pipeline import load_spacy
from . import common
from .destination import check_output
from .evaluate import read_labelled

Corpora = Annotated[list[Path], typer.Option(help="A corpus file or folder; repeat the option for more.")]
OutputFile = Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The file to write.")]
Cache = Annotated[Path | None, typer.Option(metavar="FOLDER", help="Keep parses here for the next run.")]
Parser = Annotated[str, typer.Option(help="The spaCy pipeline that parses.")]

app = typer.Typer(help="Train and tune the parameters of sieve_coref.", no_args_is_help=True)


@app.command()
@common.plain_errors()
def chinese(
    train: Corpora,
    dev: Corpora,
    output: OutputFile,
    weights: Annotated[Path | None, typer.Option(help="A ranker's, to find the mentions. By default, fast.")] = None,
    accurate: Annotated[Path | None, typer.Option(help="An accurate ranker's weights, to tune for as well.")] = None,
    upstream: common.Upstream = None,
    cache: Cache = None,
    pipeline: Parser = "zh_core_web_sm",
    encoding: common.Encoding = None,
) -> None:
    """Count lexical pairs, then tune for the open and closed settings and for use after bilingual_pronoun."""
    from ..training.ranker.trainer import load_weights
    from ..training.sieves.fit import fit_for_rankers

    check_output(output, [*train, *dev, weights, accurate])
    rankers = [load_weights(weights), *([load_weights(accurate)] if accurate else [])]
    training, held_out = (read_labelled(paths, upstream, None, encoding) for paths in (train, dev))
    parameters, score = fit_for_rankers(load_spacy(pipeline), training, held_out, rankers, cache)
    parameters.to_archive().save(output)
    typer.echo(f"{len(parameters.pairs)} lexical pairs; CoNLL F1 {100 * score:.1f} on the documents tuned on")


@app.command()
@common.plain_errors()
def english(
    upstream: Annotated[Path, typer.Option(metavar="FOLDER", help="The folder that holds gum and litbank.")],
    output: OutputFile,
    cache: Cache = None,
    pipeline: Parser = "en_core_web_sm",
) -> None:
    """Train and tune on OntoGUM and LitBank."""
    from ..corpus.english import read_litbank, read_ontogum
    from ..training.sieves.fit import fit_english_sieves
    from ..training.upstream import require_upstream

    require_upstream(upstream, ["gum", "litbank"])
    train, devs = ([read_ontogum(upstream, split), read_litbank(upstream, split)] for split in ("train", "dev"))
    fit_english_sieves(load_spacy(pipeline), [*train[0], *train[1]], devs, cache).to_archive().save(output)


@app.command()
@common.plain_errors()
def arabic(train: Corpora, dev: Corpora, output: OutputFile, encoding: common.Encoding = None) -> None:
    """Train and tune on CoNLL-2012 files, whose parse trees give the mentions."""
    from ..training.sieves.fit import fit_arabic

    check_output(output, [*train, *dev])
    fit_arabic(*(read_labelled(paths, None, None, encoding) for paths in (train, dev))).to_archive().save(output)
