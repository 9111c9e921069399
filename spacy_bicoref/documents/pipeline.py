"""Loading a pipeline from a few plain settings, which can be sent to other processes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language

from ..components.base import check_choice, check_probability
from ..components.bilingual_pronoun import BilingualPronoun
from ..components.models import methods, preset_of, read_weights
from ..errors import BicorefError
from ..model import PRESETS
from ..records.hints import SPELLINGS
from ..text.known_entities import known_entities

DEFAULT_PARSER = "zh_core_web_sm"
PIECE_SIZE, SMALLEST_PIECE, LARGEST_PIECE = 20_000, 100, 100_000


@dataclass(frozen=True)
class Options:
    """A setting that is None keeps the component's default, or its value in a saved pipeline."""

    model: str | None = None  # a spaCy pipeline; by default, one with a parser only if the method needs that
    preset: str | None = None
    weights: str | None = None
    method: str | None = None
    threshold: float | None = None
    entities: Sequence[Mapping[str, Any]] = ()
    piece_size: int = PIECE_SIZE
    resolved_text: bool = False  # whether JSON and Parquet output carry it
    spelling: str | None = None

    def __post_init__(self) -> None:
        if self.preset is not None:
            check_choice("preset", self.preset, PRESETS)
        if self.method is not None:
            check_choice("method", self.method, methods())
        if self.spelling is not None:
            check_choice("spelling", self.spelling, SPELLINGS)
        check_probability("threshold", self.threshold)
        known_entities(self.entities)
        if not SMALLEST_PIECE <= self.piece_size <= LARGEST_PIECE:
            raise BicorefError(f"The piece size is {self.piece_size}. Use {SMALLEST_PIECE} to {LARGEST_PIECE:,}.")


def load_spacy(name: str) -> Language:
    try:
        return spacy.load(name)
    except OSError as error:
        if Path(name).exists():
            raise BicorefError(f'"{name}" is not a spaCy pipeline. Give the folder that nlp.to_disk wrote.') from error
        cure = f'Run "python -m spacy download {name}"' if "_core_" in name else "Check the name or the path"
        raise BicorefError(f'The spaCy pipeline "{name}" is not installed. {cure}.') from error


def load_chinese(name: str) -> Language:
    nlp = load_spacy(name)
    if nlp.lang != "zh":
        raise BicorefError(f'"{name}" is not a Chinese pipeline. Use one such as {DEFAULT_PARSER}.')
    return nlp


def resolver_of(nlp: Language) -> BilingualPronoun | None:
    return next((pipe for _, pipe in nlp.pipeline if isinstance(pipe, BilingualPronoun)), None)


def load_pipeline(options: Options, chains: bool = False) -> Language:
    """With `bilingual_pronoun`, and for chains `sieve_coref` after it."""
    preset = preset_of(read_weights(options.weights)) if options.weights else options.preset
    if options.preset not in (None, preset):
        raise BicorefError(f"These weights are for the {preset} preset, not {options.preset}. Leave the preset out.")
    nlp = load_chinese(options.model) if options.model else spacy.blank("zh")
    config = {"preset": preset or "fast", "weights": options.weights}
    if (resolver := resolver_of(nlp)) is None:
        nlp.add_pipe("bilingual_pronoun", config=config)
    elif options.weights or preset not in (None, resolver.preset):
        if options.weights and resolver.method in ("network", "ranker"):  # new weights name their own
            config["method"] = None
        saved = {key: value for key, value in nlp.get_pipe_config(resolver.name).items() if key != "factory"}
        nlp.replace_pipe(resolver.name, "bilingual_pronoun", config=saved | config)
    resolver = resolver_of(nlp)
    assert resolver is not None
    resolver.use_method(options.method or resolver.method)
    needs_parse = resolver.coref_model.needs_parse or (chains and not resolver.coref_model.gives_chains)
    if needs_parse and not any("token.dep" in nlp.get_pipe_meta(pipe).assigns for pipe in nlp.pipe_names):
        if not options.model:
            return load_pipeline(replace(options, model=DEFAULT_PARSER), chains)
        raise BicorefError(
            f'"{options.model}" is not a Chinese pipeline with a parser. Use one such as {DEFAULT_PARSER}.'
        )
    resolver.threshold = resolver.threshold if options.threshold is None else options.threshold
    resolver.spelling = options.spelling or resolver.spelling
    if chains and "sieve_coref" not in nlp.pipe_factories.values():
        nlp.add_pipe("sieve_coref")
    return nlp
