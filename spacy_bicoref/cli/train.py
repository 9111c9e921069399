"""`bicoref train`"""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

from ..components.base import BicorefPipe
from ..documents.pipeline import Options, load_pipeline, load_spacy, resolver_of
from ..errors import BicorefError, FormatError
from ..files import is_stream, read_text
from ..resolvers.model import RankerWeights, bundled_weights
from . import common
from .evaluate import figures_table, read_labelled, score

if TYPE_CHECKING:
    from ..corpus.document import Document
    from ..resolvers.ranker_model import RankerModel
    from ..training.ranker.settings import RankerSettings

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
    model: common.Pipeline = None,
    weights: Annotated[str | None, typer.Option(metavar="FILE", help="Go on from these, not the bundled ones.")] = None,
    config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A config whose training section changes the recipe.")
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
        from ..training.ranker.trainer import RankerTrainer

        common.check_output(output, [*corpus, dev, weights, config])
        if not is_stream(output):
            _check_writable(output)
        elif dev:
            raise BicorefError(f"--dev reads the weights back, which {output} does not allow. Name a plain file.")
        documents = read_labelled(corpus, upstream, corpus_format, encoding)
        held_out = read_labelled([dev], upstream, corpus_format, encoding) if dev else []
        _warn_of_overlap(documents, held_out)
        options = Options(model, preset, weights, "ranker")
        nlp = load_pipeline(options)
        resolver = resolver_of(nlp)
        assert resolver is not None
        settings, base = _settings(config, resolver.preset), cast("RankerModel", resolver.model).weights
        before = score(nlp, options, held_out, [])

        english = load_spacy("en_core_web_sm") if any(d.translations for d in [*documents, *held_out]) else None
        trainer = RankerTrainer(nlp, english, settings, cache)
        common.say(f"Reading {len(documents)} document(s).")
        tunes = before.pronouns.pronouns >= _FEW_DEV_PRONOUNS
        with nlp.select_pipes(disable=[name for name, pipe in nlp.pipeline if isinstance(pipe, BicorefPipe)]):
            samples, tuning = trainer.samples(documents), trainer.samples(held_out if tunes else [])
        common.say("Training.")
        if from_scratch:
            trained: RankerWeights = trainer.train(samples, tuning, bundled_weights().pair_resolvers.english)
        else:
            trained = trainer.adapt(base, samples, tuning)
        trained.to_archive().save(output)
        common.say(f"Wrote {output}. Use it with --weights.")

        if dev:
            saved = Options(model, weights=str(output))
            after = score(load_pipeline(saved), saved, held_out, [])
            typer.echo(figures_table({"Before": before, "After": after}), nl=False)
            if tunes:
                common.say(f"Thresholds were tuned on {dev}, so expect a little less on new text.")
            else:
                common.say(
                    f"{dev} has under {_FEW_DEV_PRONOUNS} pronouns: too few to tune on, and its figures are rough."
                )


def _settings(config: Path | None, preset: str) -> "RankerSettings":
    from confection import Config

    from ..training.ranker.settings import RankerSettings

    if config is None:
        return RankerSettings(preset)
    text = read_text(config)
    try:
        values = Config().from_str(text)["training"]
    except Exception as error:  # confection raises its own errors, and configparser's
        raise FormatError(config, None, "not a config with a [training] section; see configs/ for one") from error
    if values.get("preset", preset) != preset:
        raise BicorefError(f"{config} is for the {values['preset']} preset. Add --preset {values['preset']}.")
    return RankerSettings(preset).updated(values)


def _check_writable(output: Path) -> None:
    """Before the work, not after it."""
    (folder := output.resolve().parent).mkdir(parents=True, exist_ok=True)
    if not os.access(folder, os.W_OK):
        raise BicorefError(f"The folder {folder} cannot be written to. Name another output.")


def _warn_of_overlap(documents: Sequence["Document"], held_out: Sequence["Document"]) -> None:
    if shared := {document.text for document in documents} & {document.text for document in held_out}:
        common.say(f"Warning: {len(shared)} text(s) of --dev are in the training corpus, so its figures are too high.")
