"""Running rules in order over a passage, and the chains that they build."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .parameters import Tuning
from .passage import Proposals, SievePassage


class RuleMatch(NamedTuple):
    rule: "Rule"
    antecedent: int
    anaphor: int


@dataclass(slots=True)
class PartialChain:
    members: list[int]
    words: set[str]
    values: tuple[set[str], ...]  # the known numbers, genders, animacies, entity types, and genders of pronouns
    names: set[str]  # the heads of its names
    known: Hashable

    def absorb(self, other: "PartialChain") -> None:
        self.members += other.members
        self.words |= other.words
        self.names |= other.names
        self.known = self.known or other.known
        for own, more in zip(self.values, other.values, strict=True):
            own |= more


class Entities(dict[int, PartialChain]):
    """Each mention's entity, made when it is first asked for."""

    def __init__(self, passage: SievePassage) -> None:
        self.passage = passage

    def __missing__(self, i: int) -> PartialChain:
        mention, wording = self.passage.mentions[i], self.passage.wordings[i]
        said = mention.gender if mention.kind == "pronoun" else "unknown"
        values = (mention.number, mention.gender, mention.animacy, mention.entity_type or "unknown", said)
        entity = self[i] = PartialChain(
            [i],
            set(wording.words),
            tuple([set() if value == "unknown" else {value} for value in values]),
            {wording.head} if mention.kind == "name" else set(),
            self.passage.known.get(i),
        )
        return entity


class Chains:
    def __init__(self, passage: SievePassage, tuning: Tuning) -> None:
        self.passage, self.tuning = passage, tuning
        self.mentions, self.wordings = passage.mentions, passage.wordings
        self.entities = Entities(passage)
        self.merges: list[RuleMatch] = []
        self.resolved: set[int] = set()  # mentions that have found an antecedent

    def merge(self, rule: "Rule", antecedent: int, anaphor: int) -> None:
        small, large = self.entities[antecedent], self.entities[anaphor]
        if len(small.members) > len(large.members):
            small, large = large, small
        large.absorb(small)
        for member in small.members:
            self.entities[member] = large
        self.merges.append(RuleMatch(rule, antecedent, anaphor))
        self.resolved.add(anaphor)

    def pair_probability(self, a: int, b: int, default: float) -> float:
        return self.passage.parameters.pairs.get((self.wordings[a].string, self.wordings[b].string), default)

    def clusters(self) -> list[list[int]]:
        """In order of first mention, without singletons."""
        entities = {id(entity): entity for entity in self.entities.values() if len(entity.members) > 1}
        return sorted(sorted(entity.members) for entity in entities.values())


Condition = Callable[[Chains, int, int], bool]  # of a candidate and the mention that looks for one


class Rule(NamedTuple):
    sieve: str
    name: str
    propose: Callable[[SievePassage], Proposals]
    conditions: tuple[Condition, ...] = ()
    certain: bool = False  # it passes on what the user or a resolver said, so no probability overrules it
    required: tuple[Condition, ...] = ()  # these have no switch

    @property
    def switches(self) -> list[str]:
        return [f"{self.name}.{condition.__name__}" for condition in self.conditions]

    def proposals(self, passage: SievePassage) -> Proposals:
        if self.propose not in passage.proposals:
            passage.proposals[self.propose] = self.propose(passage)
        return passage.proposals[self.propose]


def run_rules(rules: Sequence[Rule], passage: SievePassage, tuning: Tuning) -> Chains:
    chains = Chains(passage, tuning)
    for rule in rules:
        if proposals := rule.proposals(passage):
            _apply(rule, proposals, chains)
    return chains


def _apply(rule: Rule, proposals: Proposals, chains: Chains) -> None:
    """Each mention joins the first candidate that passes every condition that is not relaxed."""
    tuning, likelihoods, entities = chains.tuning, chains.passage.likelihoods, chains.entities
    conditions = [c for c, switch in zip(rule.conditions, rule.switches, strict=True) if switch not in tuning.relaxed]
    conditions += rule.required
    pruning, floor = (0.0, 0.0) if rule.certain else (tuning.pruning, tuning.floors.get(rule.name, tuning.floor) ** 2)
    # How seldom "John" and "I" corefer elsewhere says nothing where John is the one who speaks.
    s_low = -1.0 if rule.certain or rule.sieve == "discourse" else tuning.s_low
    for b, candidates in proposals:
        if likelihoods[b] < pruning or likelihoods[b] < floor:
            continue
        for a in candidates:
            if likelihoods[a] < pruning or likelihoods[a] * likelihoods[b] < floor:
                continue
            first, second = entities[a], entities[b]
            if first is second:
                break
            if first.known and second.known and first.known != second.known:
                continue
            for condition in conditions:
                if not condition(chains, a, b):
                    break
            else:
                if chains.pair_probability(a, b, 1.0) > s_low:
                    chains.merge(rule, a, b)
                    break
