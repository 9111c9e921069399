"""What every model is to the components. Texts are cleaned ones, and offsets are theirs."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, runtime_checkable

from .archive import Archive
from .records.hints import Hints
from .records.offsets import Offsets
from .records.resolution import Mention, Resolution

PRESETS = ("fast", "accurate")
PAIR_METHODS = ("closest_first", "best_first", "projection", "english_first", "mixed_first", "average", "weighted")


class ModelSettings(NamedTuple):
    method: str
    preset: str
    encoder: str | None  # a folder in place of the hub's model
    weights: Archive | None  # None for the preset's bundled ones


class WeighedCandidate(NamedTuple):
    span: Offsets
    probability: float
    chinese: float | None = None  # the mention-pair resolvers' probabilities
    english: float | None = None
    mixed: float | None = None
    evidence: Sequence[tuple[str, float]] = ()


class Model(Protocol):
    """Built from `ModelSettings` by a function in components/registered.py. It never gets an empty text."""

    needs_parse: bool
    needs_english: bool
    gives_chains: bool  # its entities are whole chains, which the sieves cannot better

    def find_mentions(self, text: str, hints: Hints, threshold: float | None) -> Sequence[Mention]:
        """In text order. `threshold` is the least likelihood of a phrase, or None for the tuned one."""

    def resolve(self, text: str, hints: Hints, threshold: float | None) -> Resolution:
        """`threshold` is the least score of a link. Unlinked pronouns are among the mentions too."""

    def weigh_candidates(self, text: str, hints: Hints, pronoun: Offsets) -> Sequence[WeighedCandidate]:
        """All of them, likeliest first. What their probabilities leave of 1 is that of no antecedent."""

    def to_archive(self) -> Archive:
        """Its `values` hold "preset", and under "model" the name that the model is registered by."""


@runtime_checkable
class ReadsAhead(Protocol):
    """A model that is quicker for knowing which texts come next."""

    def read_ahead(self, texts: Sequence[str]) -> object:
        """The result comes back in the `Hints` of each text, and changes no Resolution."""
