"""Train and tune the sieves' parameters for Chinese, English or Arabic."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import spacy
import typer
from spacy.language import Language

from ..archive import Archive
from ..corpus.document import Document
from ..corpus.english import read_litbank, read_ontogum
from ..corpus.formats import read_corpus
from ..errors import BicorefError
from ..evaluation.mention_matching import Matching
from ..evaluation.sieve_cases import arabic_cases, chinese_cases, english_cases, total
from ..mentions.word_lists import bundled_word_lists
from ..resolvers.model import RankerWeights, bundled_weights
from ..sieves.parameters import SieveParameters
from .fit_sieves import count_heads, count_pairs, tune
from .samples import Sample
from .settings import Settings
from .train import Trainer
from .upstream import require_upstream

Corpora = Annotated[list[Path], typer.Option(help="A corpus file or folder; repeat the option for more.")]
Output = Annotated[Path, typer.Option()]


def fit_chinese(
    train: Sequence[Sample],
    dev: Sequence[Sample],
    model: RankerWeights,
    parameters: SieveParameters,
    tracks: Sequence[str] = ("open", "closed", "linked"),
    matching: Matching = "yardstick",
) -> SieveParameters:
    """Fill `parameters`. The tracks after the first start from its tuning."""
    parameters.pairs = count_pairs(chinese_cases(train, model, parameters))
    for track in tracks:
        cases = chinese_cases(dev, model, parameters, track, matching)
        parameters.tunings[track] = tune(cases, parameters.tunings["open"])
    return parameters


def fit_english_sieves(
    nlp: Language, train: Sequence[Document], dev: Sequence[Document], cache: Path | None
) -> SieveParameters:
    cases = english_cases(nlp, train, SieveParameters("en"), cache)
    parameters = SieveParameters("en", count_pairs(cases), count_heads(cases))
    parameters.tunings["open"] = tune(english_cases(nlp, dev, parameters, cache))
    return parameters


def fit_arabic(train: Sequence[Document], dev: Sequence[Document]) -> SieveParameters:
    if not any(document.noun_phrases for document in train):
        raise BicorefError("Arabic mentions come from parse trees, and this corpus has none. Give CoNLL-2012 files.")
    cases = arabic_cases(train, SieveParameters("ar"))
    parameters = SieveParameters("ar", count_pairs(cases), count_heads(cases))
    parameters.tunings["open"] = tune(arabic_cases(dev, parameters))
    return parameters


def read_all(paths: Sequence[Path], upstream: Path | None = None) -> list[Document]:
    return [document for path in paths for document in read_corpus(path, upstream)]


def load_model(path: Path | None, preset: str = "fast") -> RankerWeights:
    if path and not path.is_file():
        raise BicorefError(f'The model "{path}" is not a file. Give the file that `bicoref train` wrote.')
    return RankerWeights.from_archive(Archive.load(path)) if path else bundled_weights(preset)


def samples_for(model: RankerWeights, nlp: Language, documents: Sequence[Document], cache: Path | None) -> list[Sample]:
    return Trainer(nlp, None, Settings(preset=model.preset), cache).samples(documents)


app = typer.Typer(pretty_exceptions_enable=False)


@app.command()
def chinese(
    train: Corpora,
    dev: Corpora,
    output: Output,
    model: Annotated[Path | None, typer.Option(help="Finds the mentions. By default, the fast preset.")] = None,
    accurate: Annotated[Path | None, typer.Option(help="An accurate model to tune for as well.")] = None,
    upstream: Path | None = None,
    cache: Path | None = None,
    pipeline: str = "zh_core_web_sm",
) -> None:
    """Count lexical pairs, then tune for the open and closed settings and for use after bilingual_pronoun."""
    nlp, first, documents = spacy.load(pipeline), load_model(model), read_all(dev, upstream)
    second = load_model(accurate) if accurate else None
    training, samples = (samples_for(first, nlp, part, cache) for part in (read_all(train, upstream), documents))
    parameters = fit_chinese(training, samples, first, SieveParameters("zh", word_lists=bundled_word_lists()))
    if second:
        cases = chinese_cases(samples_for(second, nlp, documents, cache), second, parameters, "linked")
        parameters.tunings[f"linked-{second.preset}"] = tune(cases, parameters.tunings["linked"])
    parameters.to_archive().save(output)
    score = total(chinese_cases(samples, first, parameters), parameters.tuning()).conll_f
    typer.echo(f"{len(parameters.pairs)} lexical pairs; CoNLL F1 {100 * score:.1f} on the documents tuned on")


@app.command()
def english(
    upstream: Annotated[Path, typer.Option()],
    output: Output,
    cache: Path | None = None,
    pipeline: str = "en_core_web_sm",
) -> None:
    """Train and tune on OntoGUM and LitBank."""
    require_upstream(upstream, ["gum", "litbank"])
    train, dev = ([*read_ontogum(upstream, split), *read_litbank(upstream, split)] for split in ("train", "dev"))
    fit_english_sieves(spacy.load(pipeline, exclude=["lemmatizer"]), train, dev, cache).to_archive().save(output)


@app.command()
def arabic(train: Corpora, dev: Corpora, output: Output) -> None:
    """Train and tune on CoNLL-2012 files, whose parse trees give the mentions."""
    fit_arabic(read_all(train), read_all(dev)).to_archive().save(output)


if __name__ == "__main__":
    try:
        app()
    except BicorefError as error:
        raise SystemExit(str(error)) from None
