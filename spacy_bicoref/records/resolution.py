"""All that a model says of one text, in character offsets."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from .offsets import Offsets, Segment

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
    quoted: bool = False
    finding: tuple[Any, ...] = ()  # the parse-based detector's estimates, so that a later component need not redo them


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
    role: Literal["subject", "owner", "object"]  # an object only where the hints ask for it
    referent: Offsets
    entity: int
    score: float


class Quotation(NamedTuple):
    span: Offsets  # with its marks
    speaker: Offsets | None
    entity: int | None
    score: float


class Mismatch(NamedTuple):
    """An English pronoun that contradicts the Chinese."""

    sentence: Segment  # the Chinese stretch, with its English
    english: Offsets  # in that English
    chinese: Offsets  # the pronoun or the noun; empty where the Chinese omits it
    entity: int | None
    expected: str

    def moved(self, move: Callable[[Offsets], Offsets]) -> "Mismatch":
        start, end = move((self.chinese[0], max(self.chinese[1], self.chinese[0] + 1)))
        chinese = (start, end if self.chinese[0] < self.chinese[1] else start)
        return self._replace(sentence=Segment(*move(self.sentence[:2]), self.sentence.text), chinese=chinese)


class Merge(NamedTuple):
    """One step that joined two chains, and the two mentions that it joined them by."""

    sieve: str
    rule: str
    antecedent: Offsets
    anaphor: Offsets


class Resolution(NamedTuple):
    """Each part is in text order, the entities by first mention. An `entity` field is an index into `entities`."""

    mentions: tuple[Mention, ...] = ()
    entities: tuple[Entity, ...] = ()
    links: tuple[Link, ...] = ()
    omissions: tuple[Omission, ...] = ()
    quotations: tuple[Quotation, ...] = ()
    merges: tuple[Merge, ...] = ()  # the sieves', in the order made

    @property
    def pronouns(self) -> list[Offsets]:
        return [mention.span for mention in self.mentions if mention.kind == "pronoun"]

    def moved(self, move: Callable[[Offsets], Offsets]) -> "Resolution":
        """In the offsets of another text."""

        def each(spans: tuple[Offsets, ...]) -> tuple[Offsets, ...]:
            return tuple(map(move, spans))

        return Resolution(
            tuple(Mention(move(m.span), *m[1:]) for m in self.mentions),
            tuple(Entity(each(e.mentions), move(e.main), each(e.names), *e[3:]) for e in self.entities),
            tuple(Link(move(k.pronoun), move(k.antecedent), each(k.referents), *k[3:]) for k in self.links),
            tuple(o._replace(at=move((o.at, o.at + 1))[0], referent=move(o.referent)) for o in self.omissions),
            tuple(q._replace(span=move(q.span), speaker=q.speaker and move(q.speaker)) for q in self.quotations),
            tuple(m._replace(antecedent=move(m.antecedent), anaphor=move(m.anaphor)) for m in self.merges),
        )
