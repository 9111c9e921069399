"""A labelled document, in character offsets with the end excluded."""

from bisect import bisect_right
from collections.abc import Sequence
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


def by_sentence(document: Document, values: Sequence[str]) -> list[Segment]:
    """Its speakers or a translation as segments, less the empty ones."""
    return [Segment(*span, value) for span, value in zip(document.sentences, values, strict=False) if value]


def speakers_of(sentences: Sequence[Offsets], turns: Sequence[Segment]) -> list[str]:
    """For `Document.speakers`: the last of the ordered turns that reaches into each sentence."""
    names = []
    for start, end in sentences if turns else ():
        turn = turns[max(bisect_right(turns, end - 1, key=lambda turn: turn.start) - 1, 0)]
        names.append(turn.text if turn.start < end and start < turn.end else "")
    return names
