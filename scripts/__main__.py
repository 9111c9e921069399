"""`python -m scripts`, in a checkout."""

import gc
from collections.abc import Callable, Mapping

import typer

from spacy_bicoref.cli.common import plain_errors

from . import fetch, network, package, ranker
from .ontonotes import experiments
from .reports import ablation, alignment, benchmark, network_english, pronouns, rewriting, runtimes, shapes, sieves
from .tables import aligner, dictionary, english_gender, teach, word_lists, words


def _group(summary: str, commands: Mapping[str, Callable[..., None]]) -> typer.Typer:
    group = typer.Typer(help=summary, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    for name, command in commands.items():
        group.command(name)(plain_errors()(command))
    return group


_MAIN: dict[str, Callable[..., None]] = {
    "fetch": fetch.main,
    "fit-fast": network.fit_fast,
    "fit-accurate": network.fit_accurate,
    "fit-english": ranker.fit_english_resolver,
    "fit-ranker": ranker.fit_preset,
    "teach": teach.main,
    "package": package.main,
    "ontonotes": experiments.main,
}
_TABLES: dict[str, Callable[..., None]] = {
    "dictionary": dictionary.main,
    "english-gender": english_gender.main,
    "aligner": aligner.main,
    "words": words.main,
    "word-lists": word_lists.main,
    "rehearsal": network.build_rehearsal,
}
_REPORTS: dict[str, Callable[..., None]] = {
    "pronouns": pronouns.main,
    "chinese-sieves": sieves.chinese,
    "english-sieves": sieves.english,
    "ablation": ablation.main,
    "alignment": alignment.main,
    "network-english": network_english.main,
    "rewriting": rewriting.main,
    "speed": benchmark.main,
    "runtimes": runtimes.main,
    "shapes": shapes.main,
}

app = _group("Fetch the project's data, build its tables and weights, and print its reports.", _MAIN)
app.add_typer(_group("Build a table of spacy_bicoref/weights.", _TABLES), name="build")
app.add_typer(_group("Print a table of docs/results.md.", _REPORTS), name="report")

if __name__ == "__main__":
    gc.set_threshold(500_000)  # training keeps millions of records, which each full collection walks in vain
    app(prog_name="python -m scripts")
