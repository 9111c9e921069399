"""A labelled document, in character offsets with the end excluded."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..records.offsets import Offsets, Segment

OMISSION_ROLES = ("subject", "owner", "object")


class LabelledOmission(NamedTuple):
    at: int
    role: str
    antecedent: Offsets  # it may be in no chain


class LabelledQuotation(NamedTuple):
    span: Offsets
    speaker: Offsets | None


@dataclass
class Document:
    id: str
    text: str
    genre: str = ""
    sentences: list[Offsets] = field(default_factory=list)
    clusters: list[list[Offsets]] = field(default_factory=list)
    pronouns: list[Offsets] = field(default_factory=list)  # one in no chain, or first in its chain, is not anaphoric
    split: list[Offsets] = field(default_factory=list)  # pronouns that stand for several separate phrases
    split_parts: list[list[Offsets]] = field(default_factory=list)  # where labelled, the phrases of each of `split`
    translations: dict[str, list[str]] = field(default_factory=dict)  # by kind, one string for each sentence
    speakers: list[str] = field(default_factory=list)  # one name for each sentence
    extra: dict[str, Any] = field(default_factory=dict)  # what a format holds beyond these fields
    # The layers below are filled by formats that come cut into words.
    tokens: list[Offsets] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)  # one for each token
    entities: list[Segment] = field(default_factory=list)  # named entities; `text` is the type, such as PERSON
    noun_phrases: list[Offsets] = field(default_factory=list)  # the NP nodes of the parse trees
    heads: dict[Offsets, Offsets] = field(default_factory=dict)  # a mention's head word, where known
    # None means unlabelled, and [] that the text has none.
    omissions: list[LabelledOmission] | None = None
    quotations: list[LabelledQuotation] | None = None
    partial: bool = False  # only some chains are labelled
