"""`bicoref train`"""

import os
from collections.abc import Callable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer
from spacy.language import Language

from ..archive import Archive
from ..components.base import BicorefPipe
from ..components.bilingual_pronoun import BilingualPronoun
from ..components.models import model_name
from ..documents.pipeline import Options, load_pipeline, load_spacy, resolver_of
from ..errors import BicorefError, FormatError, require_extra
from ..files import is_stream, read_text
from . import common
from .destination import check_output
from .evaluate import figures_table, read_labelled, score

if TYPE_CHECKING:
    from ..corpus.document import Document
    from ..network.model import Network
    from ..resolvers.ranker_model import RankerModel

Trainer = Callable[[Sequence["Document"], Sequence["Document"]], Archive]  # from a corpus and a dev set
_MOST_SHOWN = 50  # documents of the corpus that are scored where there is no dev set
_FEW_DEV_PRONOUNS = 200  # thresholds tuned on fewer would fit their noise


def train(
    corpus: Annotated[list[Path], typer.Argument(help="Labelled files, or folders of them.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The weights to write.")],
    dev: Annotated[
        Path | None, typer.Option(help="Other labelled documents, to tune thresholds and compare before and after.")
    ] = None,
    from_scratch: Annotated[
        bool, typer.Option("--from-scratch", help="Learn from the corpus alone, not on top of the bundled weights.")
    ] = False,
    preset: common.Preset = None,
    method: Annotated[str | None, typer.Option(help="network, or ranker, which needs no PyTorch.")] = None,
    model: common.Pipeline = None,
    weights: Annotated[str | None, typer.Option(metavar="FILE", help="Go on from these, not the bundled ones.")] = None,
    config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A config whose training section changes the hyperparameters.")
    ] = None,
    cache: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Keep parses and encodings here for the next run.")
    ] = None,
    corpus_format: common.CorpusFormat = None,
    upstream: common.Upstream = None,
    encoding: common.Encoding = None,
) -> None:
    """Adapt the resolver to a labelled corpus, and write weights for --weights."""
    with common.plain_errors():
        check_output(output, [*corpus, dev, weights, config])
        if not is_stream(output):
            _check_writable(output)
        documents = read_labelled(corpus, upstream, corpus_format, encoding)
        held_out = read_labelled([dev], upstream, corpus_format, encoding) if dev else []
        _warn_of_overlap(documents, held_out)
        values, implied = _read_config(config) if config else ({}, None)
        options = Options(model, preset, weights, method or implied)
        nlp = load_pipeline(options)
        resolver = resolver_of(nlp)
        assert resolver is not None
        if (wanted := values.pop("preset", resolver.preset)) != resolver.preset:
            raise BicorefError(f"{config} is for the {wanted} preset. Add --preset {wanted}.")
        is_network = model_name(resolver.method, resolver.preset, resolver.archive) == "network"
        trainer = (_network_trainer if is_network else _ranker_trainer)(nlp, resolver, values, cache, from_scratch)

        scored = held_out or documents[:_MOST_SHOWN]
        before = score(nlp, options, scored, [])
        tunes = bool(held_out) and before.pronouns.pronouns >= _FEW_DEV_PRONOUNS
        common.say(f"Training on {len(documents)} document(s).")
        trained = trainer(documents, held_out if tunes else [])
        trained.save(output)
        common.say(f"Wrote {output}. Use it with --weights.")
        resolver.from_archive(trained)
        figures = figures_table({"Before": before, "After": score(nlp, options, scored, [])})
        typer.echo(figures, nl=False, err=is_stream(output))
        if tunes:
            common.say(f"Scores were tuned on {dev}, so expect a little less on new text.")
        elif dev:
            common.say(f"{dev} has under {_FEW_DEV_PRONOUNS} pronouns: too few to tune on, and its figures are rough.")
        else:
            common.say("These figures are for documents that it learnt. Give others with --dev to see what it gained.")


def _network_trainer(
    nlp: Language, resolver: BilingualPronoun, values: dict[str, Any], cache: Path | None, from_scratch: bool
) -> Trainer:
    require_extra("train", "torch")
    from ..training.network.teaching import network_teacher

    return network_teacher(cast("Network", resolver.coref_model), values, cache, from_scratch)


def _ranker_trainer(
    nlp: Language, resolver: BilingualPronoun, values: dict[str, Any], cache: Path | None, from_scratch: bool
) -> Trainer:
    from ..resolvers.model import bundled_weights
    from ..training.ranker.settings import RankerSettings
    from ..training.ranker.trainer import RankerTrainer

    settings = RankerSettings(resolver.preset).updated(values)

    def run(documents: Sequence["Document"], dev: Sequence["Document"]) -> Archive:
        english = load_spacy("en_core_web_sm") if any(d.translations for d in [*documents, *dev]) else None
        trainer = RankerTrainer(nlp, english, settings, cache)
        with nlp.select_pipes(disable=[name for name, pipe in nlp.pipeline if isinstance(pipe, BicorefPipe)]):
            samples, tuning = trainer.samples(documents), trainer.samples(dev)
        if from_scratch:
            return trainer.train(samples, tuning, bundled_weights().pair_resolvers.english).to_archive()
        return trainer.adapt(cast("RankerModel", resolver.coref_model).weights, samples, tuning).to_archive()

    return run


def _read_config(config: Path) -> tuple[dict[str, Any], str | None]:
    """Its [training] section, and "ranker" if it has what only a ranker's config has."""
    from confection import Config

    from ..training.ranker.settings import RankerSettings

    text = read_text(config)
    try:
        sections = Config().from_str(text)
        values = dict(sections["training"])
    except Exception as error:  # confection raises its own errors, and configparser's
        raise FormatError(config, None, "not a config with a [training] section; see configs/ for one") from error
    is_rankers = "corpora" in sections or any(f.name in values for f in fields(RankerSettings) if f.name != "preset")
    return values, "ranker" if is_rankers else None


def _check_writable(output: Path) -> None:
    """Before the work, not after it."""
    (folder := Path(os.path.realpath(output)).parent).mkdir(parents=True, exist_ok=True)
    if not os.access(folder, os.W_OK):
        raise BicorefError(f"The folder {folder} cannot be written to. Name another output.")


def _warn_of_overlap(documents: Sequence["Document"], held_out: Sequence["Document"]) -> None:
    if shared := {document.text for document in documents} & {document.text for document in held_out}:
        common.say(f"Warning: {len(shared)} text(s) of --dev are in the training corpus, so its figures are too high.")
