"""Choosing the model that a component's settings and weights ask for."""

from pathlib import Path

from ..archive import Archive
from ..errors import BicorefError
from ..model import PAIR_METHODS, Model, ModelSettings
from .registered import MODELS

DEFAULT_METHODS = {"fast": "network", "accurate": "network"}
_PAPER_METHODS = ("sieve", *PAIR_METHODS)  # these run on the ranker's weights


def methods() -> tuple[str, ...]:
    return *dict.fromkeys(name.split(".")[-2] for name in MODELS.get_all()), *_PAPER_METHODS


def read_weights(path: str) -> Archive:
    if not Path(path).is_file():
        raise BicorefError(f'The weights "{path}" are not a file. Give the file that `bicoref train` wrote.')
    return Archive.load(Path(path))


def preset_of(weights: Archive) -> str:
    if "preset" not in weights.values:
        raise BicorefError("These weights are not a pronoun model. Give the file that `bicoref train` wrote.")
    return str(weights.values["preset"])


def model_name(method: str | None, preset: str, weights: Archive | None) -> str:
    """Weights decide, and those that name no model are the ranker's."""
    asked = "ranker" if method in _PAPER_METHODS else method
    if weights is None:
        return asked or DEFAULT_METHODS[preset]
    if (own := preset_of(weights)) != preset:
        raise BicorefError(f'These weights are for the {own} preset. Set "preset" to "{own}".')
    name = str(weights.values.get("model", "ranker"))
    if name not in methods():
        raise BicorefError(f'These weights are for a model, "{name}", that this release lacks. Upgrade spacy_bicoref.')
    if asked not in (None, name):
        raise BicorefError(
            f"These weights are the {name}'s, where the {asked}'s are needed. Leave out the weights or the method, "
            f"or write others with `bicoref train --method {asked}`."
        )
    return name


def build_model(method: str | None, preset: str, encoder: str | None, weights: Archive | None) -> Model:
    name = model_name(method, preset, weights)
    return MODELS.get(f"spacy_bicoref.{name}.v1")(ModelSettings(method or name, preset, encoder, weights))
