"""The entities found so far, and what a later passage is reminded of."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..records.hints import KnownEntity
from ..records.offsets import Offsets
from ..records.resolution import Gender
from .history import GENDERS, TRAITS
from .passages import Settled
from .queries import Kind

SPELT_GENDERS: dict[str, Gender] = {"他": "male", "她": "female", "她们": "female", "它": "neuter", "它们": "neuter"}
_RECENT = 450  # characters before a passage whose queries are all its context
_REMEMBERED = 40  # entities from further back, besides those that the passage names
_WORDINGS = 4  # of each of them
_USUAL = 3  # times that a noun is said of an entity


@dataclass
class FoundMention:
    span: Offsets
    text: str
    form: str  # a pronoun's, else ""
    likelihood: float
    traits: np.ndarray
    blurred: bool  # its spelling does not tell its sex

    def trait(self, name: str) -> float:
        return float(self.traits[TRAITS.index(name)])

    @cached_property
    def sex(self) -> np.ndarray:
        """The chances of male, female and neuter."""
        chances = self.traits[GENDERS] + 0.01
        return chances / chances.sum()

    @property
    def spelt_gender(self) -> Gender | None:
        return None if self.blurred else SPELT_GENDERS.get(self.form)

    @cached_property
    def is_name(self) -> bool:
        return not self.form and self.trait("name") > 0.5

    @property
    def is_personal_name(self) -> bool:
        return self.is_name and self.trait("person") > 0.5


@dataclass
class Cluster:
    """An entity while it grows."""

    mentions: list[FoundMention] = field(default_factory=list)
    forms: Counter[str] = field(default_factory=Counter)  # of its pronouns, the blurred ones aside
    wordings: Counter[str] = field(default_factory=Counter)
    names: set[str] = field(default_factory=set)  # of a person
    sex: np.ndarray = field(default_factory=lambda: np.zeros(3))  # the mean of its mentions
    known: KnownEntity | None = None
    parts: tuple[Offsets, ...] = ()  # the separate phrases that it stands for
    is_introduced: bool = False  # as by 我是何勇

    @property
    def is_a_thing(self) -> bool:
        return not self.known and self.sex[2] > 0.7

    @property
    def goes_by_name(self) -> bool:
        """One name, heard late, does not displace the noun that an entity goes by: it is too often someone else's."""
        nouns = [mention for mention in self.mentions if not mention.form]
        names = sum(mention.is_name for mention in nouns)
        if names != 1 or nouns[0].is_name or self.known or self.is_introduced:
            return bool(names)
        return max(self.wordings[mention.text] for mention in nouns) < _USUAL

    def add(self, mention: FoundMention) -> None:
        self.mentions.append(mention)
        self.wordings[mention.text] += 1
        self.sex = self.sex + (mention.sex - self.sex) / len(self.mentions)
        if mention.form and not mention.blurred:
            self.forms[mention.form] += 1
        if mention.is_personal_name:
            self.names.add(mention.text)


class Ledger:
    def __init__(self) -> None:
        self.clusters: list[Cluster] = []
        self.by_name: dict[str, int] = {}
        self.by_known: dict[KnownEntity, int] = {}
        self._recent: list[Settled] = []
        self._latest: dict[int, dict[str, Settled]] = {}  # each entity's last mention in each wording
        self._active: list[int] = []

    def remember(self, settled: Iterable[Settled], texts: dict[Offsets, str]) -> None:
        """After a passage. An entity that falls out of memory can still be recalled by its name."""
        self._recent = list(settled)
        for old in self._recent:
            kind, span = old.key
            if kind <= Kind.PRONOUN and old.entity is not None:
                cluster = self.clusters[old.entity]
                if len(cluster.mentions) > 1 or cluster.mentions[0].is_name or old.likelihood > 0.3:
                    latest = self._latest.setdefault(old.entity, {})
                    latest[texts[span]] = old
                    if len(latest) > _WORDINGS:
                        del latest[min(latest, key=lambda text: self._worth(cluster, text, latest[text]))]
        now = max((old.key[1][1] for old in self._recent), default=0)
        entities = {*self._active, *(old.entity for old in self._recent if old.entity in self._latest)}
        self._active = sorted(entities, key=lambda k: (-self._salience(self.clusters[k], now), k))[:_REMEMBERED]

    def context(self, start: int, texts: Iterable[str]) -> list[Settled]:
        """For a passage that begins at `start` and has mentions worded as `texts`."""
        recent = [old for old in self._recent if old.key[1][1] > start - _RECENT]
        entities = {*self._active, *(old.entity for old in recent), *map(self.by_name.get, texts)}
        earlier = [old for k in entities if k in self._latest for old in self._latest[k].values()]
        return list({old.key: old for old in earlier + recent}.values())

    @staticmethod
    def _worth(cluster: Cluster, text: str, old: Settled) -> float:
        return cluster.wordings[text] * (1 + 3 * (text in cluster.names) + (old.key[0] == Kind.NOUN))

    @staticmethod
    def _salience(cluster: Cluster, now: int) -> float:
        return len(cluster.mentions) ** 0.5 * (1 + bool(cluster.names)) / (now - cluster.mentions[-1].span[1] + 1000)
