"""All that a model says of one text, in character offsets."""

from typing import Literal, NamedTuple

from .offsets import Offsets

Gender = Literal["male", "female", "neuter", "unknown"]
Number = Literal["singular", "plural", "unknown"]
Animacy = Literal["animate", "inanimate", "unknown"]


class Mention(NamedTuple):
    span: Offsets
    kind: Literal["pronoun", "name", "nominal"]
    gender: Gender = "unknown"
    number: Number = "unknown"
    animacy: Animacy = "unknown"
    speaker: str = ""  # a name, "#" and a number for an unnamed speaker, or "" for the narrator
    likelihood: float = 1.0  # of being in a chain
    head: str | None = None  # the head word, where the model knows it
    is_coordination: bool = False


class Entity(NamedTuple):
    mentions: tuple[Offsets, ...]  # in text order, pronouns included
    main: Offsets  # the mention that names it best
    names: tuple[Offsets, ...] = ()  # the mentions that are proper names
    gender: Gender = "unknown"
    number: Number = "unknown"
    is_person: bool = False


class Link(NamedTuple):
    pronoun: Offsets
    antecedent: Offsets
    referents: tuple[Offsets, ...]  # none, one, or the separate phrases that a plural pronoun stands for
    score: float
    possessive: bool = False  # 其 that stands for X的
    entity: int | None = None


class Omission(NamedTuple):
    at: int
    role: Literal["subject", "owner"]
    referent: Offsets
    entity: int
    score: float


class Quotation(NamedTuple):
    span: Offsets  # with its marks
    speaker: Offsets | None
    entity: int | None
    score: float


class Resolution(NamedTuple):
    """Each part is in text order, the entities by first mention. An `entity` field is an index into `entities`."""

    mentions: tuple[Mention, ...] = ()
    entities: tuple[Entity, ...] = ()
    links: tuple[Link, ...] = ()
    omissions: tuple[Omission, ...] = ()
    quotations: tuple[Quotation, ...] = ()
