"""The papers' experiments, for those who hold an OntoNotes licence. It has not been run on OntoNotes itself."""

import configparser
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, NamedTuple

import spacy
import typer
from catalogue import RegistryError
from confection import Config, ConfigValidationError
from spacy.language import Language

from spacy_bicoref.corpus.document import Document
from spacy_bicoref.errors import BicorefError, FormatError
from spacy_bicoref.evaluation.chain_scores import ChainTally
from spacy_bicoref.evaluation.pronoun_scores import Tally
from spacy_bicoref.files import read_text
from spacy_bicoref.resolvers.model import RankerWeights
from spacy_bicoref.resolvers.pair_resolvers import PairModel
from spacy_bicoref.sieves.chinese import sieve_links
from spacy_bicoref.sieves.parameters import SieveParameters
from spacy_bicoref.training.ranker.examples import DICTIONARY
from spacy_bicoref.training.ranker.settings import RankerSettings
from spacy_bicoref.training.ranker.trainer import RankerTrainer
from spacy_bicoref.training.sieves.examples import arabic_examples, chinese_examples, english_examples, total
from spacy_bicoref.training.sieves.fit import fit_arabic, fit_chinese, fit_english_sieves
from spacy_bicoref.translation.protocol import DictionaryTranslator, Translator

from ..english_resolver import fit_english
from ..reports.paper_tables import method_tallies, table_2
from ..tables.word_lists import learn_word_lists
from . import data
from .data import Splits
from .published import sieves_beside, table_2_beside, table_3_beside

FOLDS = 5
_TUNED_ON_DEV = ("sieve", "weighted", "ranker")
_CAUTION = (
    "The papers' figures are in brackets. Ours do not compare with them: we start from raw text, with other parses, "
    "translations, word lists and scorers."
)


class EnglishResolvers(NamedTuple):
    on_train: PairModel
    on_train_and_dev: PairModel


class Outcome(NamedTuple):
    tallies: dict[str, list[Tally]]
    weights: RankerWeights
    sieves: SieveParameters


def run_protocol(
    trainer: RankerTrainer,
    english: EnglishResolvers,
    chinese: Splits,
    translation: str,
    tracks: Sequence[str] = ("open",),
) -> Outcome:
    """What needs tuning is trained on train and tuned on dev. The other methods are trained on both."""
    train, dev, test = (trainer.samples([_only(d, translation) for d in part]) for part in chinese)
    tuned = trainer.train(train, dev, english.on_train)
    whole = trainer.train([*train, *dev], [], english.on_train_and_dev)
    mentions = replace(whole.mentions, threshold=tuned.mentions.threshold)
    whole = replace(whole, mentions=mentions, method_tuning=tuned.method_tuning)
    sieves = SieveParameters("zh", word_lists=learn_word_lists(train))
    fit_chinese(train, dev, tuned, sieves, tracks, "exact")
    tallies = []
    for weights, sieve in ((tuned, partial(sieve_links, parameters=sieves)), (whole, None)):
        examples = [example for example in trainer.examples(weights, test) if example.translation == translation]
        tallies.append(method_tallies(weights, examples, sieve))
    return Outcome({method: tallies[method not in _TUNED_ON_DEV][method] for method in tallies[0]}, tuned, sieves)


def _only(document: Document, translation: str) -> Document:
    return replace(document, translations={k: v for k, v in document.translations.items() if k == translation})


def five_folds(documents: Sequence[Document]) -> Iterator[Splits]:
    """Each fold is the test set once and the dev set once. A document's parts stay together."""
    wholes = [parts for _, parts in sorted(data.by_name(documents).items())]
    if len(wholes) < FOLDS:
        raise BicorefError(f"Table 3 needs at least {FOLDS} documents and has {len(wholes)}. List more of them.")
    folds = [[part for parts in wholes[i::FOLDS] for part in parts] for i in range(FOLDS)]
    for i in range(FOLDS):
        test, dev, *train = folds[i:] + folds[:i]
        yield Splits([document for fold in train for document in fold], dev, test)


def cross_validate(
    trainer: RankerTrainer, english: EnglishResolvers, documents: Sequence[Document], translation: str
) -> dict[str, list[Tally]]:
    tallies: dict[str, list[Tally]] = defaultdict(list)
    for splits in five_folds(documents):
        for method, own in run_protocol(trainer, english, splits, translation).tallies.items():
            tallies[method] += own
    return dict(tallies)


def _fit_english(nlp: Language, splits: Splits, cache: Path | None, left_out: Sequence[str] = ()) -> EnglishResolvers:
    train, dev = ([d for d in part if data.name_of(d) not in left_out] for part in splits[:2])
    return EnglishResolvers(fit_english(nlp, train, cache), fit_english(nlp, [*train, *dev], cache))


def _read_config(path: Path | None) -> tuple[RankerSettings, Translator | None]:
    try:
        config = Config().from_str(read_text(path)) if path else Config()
        translator = spacy.registry.resolve({"it": config["translator"]})["it"] if "translator" in config else None
    except (ConfigValidationError, configparser.Error, RegistryError) as error:
        raise FormatError(path, None, f"this config cannot be used: {str(error).strip()}") from error
    if unknown := sorted(set(config) - {"training", "translator"}):
        raise FormatError(path, None, f"it has a section [{unknown[0]}]; use only [training] and [translator]")
    if translator is not None and not callable(translator):
        raise FormatError(
            path, None, '[translator] names none; add a line like @misc = "spacy_bicoref.MarianTranslator.v1"'
        )
    settings = RankerSettings().updated(config.get("training", {}))
    return settings, None if isinstance(translator, DictionaryTranslator) else translator


def experiments(
    root: Path, output: Path, trainer: RankerTrainer, translator: Translator | None = None, parallel: Path | None = None
) -> Iterator[str]:
    """The report, a section at a time. What was trained on the train part is saved in `output`."""
    nlp, cache = trainer.english, trainer.cache
    assert nlp is not None
    chinese, english = data.read_splits(root, "chinese"), data.read_splits(root, "english")
    arabic = data.read_splits(root, "arabic") if data.has_language(root, "arabic") else None
    pairs = data.read_parallel(parallel, chinese, english) if parallel else {}
    folded = data.with_human_translation(pairs, chinese, english)
    yield f"# OntoNotes\n\n{_CAUTION}"

    if translator:
        chinese = Splits(*(data.with_machine_translation(part, translator) for part in chinese))
    machine, resolvers = "machine" if translator else DICTIONARY, _fit_english(nlp, english, cache)
    tallies, weights, sieves = run_protocol(trainer, resolvers, chinese, machine, ("open", "closed", "linked"))
    weights.to_archive().save(output / "model.npz")
    yield f"## Table 2, with {machine} translation\n\n{table_2_beside(tallies)}\n\n{table_2(tallies)}"

    learned = [sieves, fit_english_sieves(nlp, english.train, [english.dev], cache)]
    scores: dict[str, ChainTally] = {}
    scores["English"] = total(english_examples(nlp, english.test, learned[1], cache), learned[1].tuning())
    test = trainer.samples(chinese.test)
    for track in ("closed", "open"):
        scores[f"Chinese {track}"] = total(
            chinese_examples(test, weights, sieves, track, "exact"), sieves.tunings[track]
        )
    if arabic:
        learned.append(fit_arabic(arabic.train, arabic.dev))
        scores["Arabic"] = total(arabic_examples(arabic.test, learned[2]), learned[2].tuning())
    for parameters in learned:
        parameters.to_archive().save(output / f"sieves-{parameters.language}.npz")
    yield f"## Sieves\n\n{sieves_beside(scores)}"

    if pairs:  # PR^E must not have learned from the translations that it is tested on
        resolvers, kinds = _fit_english(nlp, english, cache, list(pairs.values())), [machine, "human"]
        folded = data.with_machine_translation(folded, translator) if translator else folded
    elif translator:
        folded, kinds = [*chinese.dev, *chinese.test], [machine]
    else:
        yield "## Table 3\n\nNot run: it needs --parallel, or a [translator] in --config."
        return
    by_kind = {kind: cross_validate(trainer, resolvers, folded, kind) for kind in kinds}
    yield f"## Table 3, five folds of {len(data.by_name(folded))} documents\n\n{table_3_beside(by_kind)}"


def main(
    conll_2012: Annotated[Path, typer.Argument(help="The folder that holds train, development and test.")],
    output: Annotated[Path, typer.Option(help="A folder for report.md and the trained files.")],
    config: Annotated[Path | None, typer.Option(help="A file with a [translator] or a [training] section.")] = None,
    parallel: Annotated[Path | None, typer.Option(help="Pairs of Chinese and English document names.")] = None,
    cache: Annotated[Path | None, typer.Option(help="A folder for parses. By default, one in --output.")] = None,
    chinese_pipeline: str = "zh_core_web_sm",
    english_pipeline: str = "en_core_web_sm",
) -> None:
    """Train on the CoNLL-2012 data by the papers' protocol, and print our figures beside theirs."""
    settings, translator = _read_config(config)
    pipelines = spacy.load(chinese_pipeline), spacy.load(english_pipeline, exclude=["lemmatizer"])
    trainer, sections = RankerTrainer(*pipelines, settings, cache or output / "cache"), []
    for section in experiments(conll_2012, output, trainer, translator, parallel):
        typer.echo(section + "\n")
        sections.append(section)
        output.mkdir(parents=True, exist_ok=True)
        (output / "report.md").write_text("\n\n".join(sections) + "\n", encoding="utf-8")
