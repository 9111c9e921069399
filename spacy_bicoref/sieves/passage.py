"""A text as the sieves see it, in any language."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ..mentions.link import MentionLink
from ..mentions.speakers import SpokenStretch
from ..text.parse import Parse
from ..text.parsed_mention import ParsedMention
from .parameters import SieveParameters

Proposals = list[tuple[int, Sequence[int]]]  # mentions, each with its candidates in the order to try them
NEAREST = 5  # candidates kept for each key, which keeps the work linear
_NOTHING: frozenset[str] = frozenset()


class Wording(NamedTuple):
    """What the rules compare. Chinese "words" are characters, as a phrase is often cut in two different ways."""

    string: str
    head: str
    core: str = ""  # without a determiner
    words: frozenset[str] = _NOTHING  # without stop words
    modifiers: frozenset[str] = _NOTHING
    proper_modifiers: frozenset[str] = _NOTHING
    numbers: frozenset[str] = _NOTHING
    directions: frozenset[str] = _NOTHING
    indefinite: bool = False
    demonstrative: bool = False
    reflexive: bool = False
    subject: bool = False
    clause: int = 0


@dataclass
class SievePassage:
    """The lists have one entry for each mention."""

    parameters: SieveParameters
    parse: Parse
    mentions: list[ParsedMention]
    wordings: list[Wording]
    likelihoods: list[float]
    utterances: list[SpokenStretch | None]  # None in narration
    turns: list[SpokenStretch] = field(default_factory=list)  # every utterance, with or without a mention
    known: Mapping[int, Hashable] = field(default_factory=dict)
    links: Sequence[MentionLink] | None = None  # a pronoun resolver's, to take the pronoun sieve's place
    newswire: bool = False
    proposals: dict[Callable, Proposals] = field(default_factory=dict)  # kept, since tuning asks again and again

    @cached_property
    def phrases(self) -> list[int]:
        return [i for i, mention in enumerate(self.mentions) if mention.kind != "pronoun"]

    @cached_property
    def pronouns(self) -> list[int]:
        return [i for i, mention in enumerate(self.mentions) if mention.kind == "pronoun"]

    @cached_property
    def owners(self) -> dict[int, int]:
        """The pronoun that a phrase begins with, as in 他的父亲."""
        at = {self.mentions[i].start: i for i in self.pronouns}
        return {i: at[self.mentions[i].start] for i in self.phrases if self.mentions[i].start in at}

    @cached_property
    def nested(self) -> list[bool]:
        """Whether a likely mention goes on past each one."""
        flags, reach = [], 0
        for mention, likelihood in zip(self.mentions, self.likelihoods, strict=True):
            flags.append(mention.end < reach)
            reach = max(reach, mention.end) if likelihood > 0.1 else reach
        return flags

    @cached_property
    def addressees(self) -> dict[int, SpokenStretch]:
        """For each turn, the other speaker's turn before it, or failing that after it."""
        firsts = {utterance.turn: utterance for utterance in reversed(self.turns)}
        return {
            turn: other
            for turn, own in firsts.items()
            for other in (firsts.get(turn + 1), firsts.get(turn - 1))
            if other and other.speaker != own.speaker
        }

    def addressee(self, mention: int) -> SpokenStretch | None:
        utterance = self.utterances[mention]
        return self.addressees.get(utterance.turn) if utterance else None


def by_keys(
    mentions: Iterable[int], offers: Callable[[int], Iterable[Hashable]], wants: Callable[[int], Iterable[Hashable]]
) -> Proposals:
    """For each mention, the nearest earlier ones that offer a key it wants."""
    index: dict[Hashable, list[int]] = {}
    proposals: Proposals = []
    for mention in mentions:
        if found := {earlier for key in wants(mention) if key in index for earlier in index[key][-NEAREST:]}:
            proposals.append((mention, sorted(found, reverse=True)[: 2 * NEAREST]))
        for key in offers(mention):
            index.setdefault(key, []).append(mention)
    return proposals


def by_same(mentions: Iterable[int], key: Callable[[int], Hashable]) -> Proposals:
    return by_keys(mentions, lambda i: (key(i),), lambda i: (key(i),))


def by_short_form(passage: SievePassage, short_forms: Callable[[int], Iterable[str]]) -> Proposals:
    """Pairs of which one, earlier or later, is a short form of the other."""
    wordings, phrases = passage.wordings, passage.phrases
    present = {wordings[i].core for i in phrases}
    forms = {i: [form for form in short_forms(i) if form in present and form != wordings[i].core] for i in phrases}

    def keys(i: int, is_earlier: bool) -> list[Hashable]:
        return [(is_earlier, wordings[i].core), *((not is_earlier, form) for form in forms[i])]

    return by_keys(phrases, lambda i: keys(i, True), lambda i: keys(i, False)) if any(forms.values()) else []
