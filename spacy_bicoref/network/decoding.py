"""From a passage's scores to decisions: each mention in turn joins an entity or begins one."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from ..records.hints import KnownEntity
from ..records.offsets import Offsets
from .calibration import log_odds
from .history import TRAITS, same_entity
from .ledger import SPELT_GENDERS, Cluster, FoundMention, Ledger
from .names import are_different_people, are_namesakes, wording_worth
from .passages import Scores, Settled
from .queries import FORMS, Key, Kind

_AMONG_NOUNS = 0.5  # the weight of the choice among nouns alone, against the chain of links
_DOUBT_PASSED_ON = 0.6  # the share of a mention's belief that follows its chances; the rest follows its choice
_TO_JOIN, _TO_JOIN_AS_AN_ALIAS = 0.5, 3.0  # the least odds against beginning an entity; a wrong alias harms most
_NAMESAKE = 5.0  # added to the odds of the one person whose name a name may be short for
_OTHER_SPELLING, _OTHER_NAME = 0.05, 0.02  # what is left of the odds after such a clash
_NOUN_IN_A_SCORE = 0.6  # the chance of the noun foretells a right referent better than that of the entity
_NOT_A_THING = 0.7  # of what 他 or 她 loses on a thing, the share that goes to someone not yet mentioned
_PART = 0.4  # the least probability of each part of a split antecedent
_NAMES_ITSELF = re.compile("(?:(?<=我)就?是|(?:原来|本来)?(?:名叫|叫做|叫|原名|本名|的名字[是叫]))$")


class Answer(NamedTuple):
    """For one query."""

    key: Key
    entity: int
    probability: float  # of the entity, and of the noun
    antecedent: Offsets | None  # None for an entity's first mention, unless a noun follows
    noun: Offsets | None  # the entity's mention that names it best here
    traits: np.ndarray
    place: int | None
    rivals: list[tuple[Offsets, float]]  # if asked for: a mention of each likely entity, the chosen one too


class Decoder:
    """Doubt is carried forward: a mention passes on its belief in each entity, not only its choice.

    So one wrong link does not spread through a chapter. A column of `beliefs` is the mention that began an entity.
    """

    def __init__(self, scores: Scores, ledger: Ledger, known: Mapping[Offsets, KnownEntity]) -> None:
        self.scores, self.queries, self.ledger, self.known = scores, scores.queries, ledger, known
        count = self.queries.mention_count
        self.beliefs = np.zeros((count, count), np.float32)
        self.entities = np.full(len(self.queries), -1)
        self.columns: dict[int, int] = {}  # by entity
        self.chances: dict[int, np.ndarray] = {}  # by query, over the columns
        self.has_noun = np.zeros(count, bool)
        for i in range(len(self.queries)):
            if old := scores.settled.get(i):
                self.entities[i] = -1 if old.entity is None else old.entity
                if i < count:
                    column = self.columns.setdefault(self.entities[i], i)
                    self.beliefs[i, column] = 1
                    self.has_noun[column] |= self.queries.kind[i] == Kind.NOUN
            elif i < count:
                self._place_mention(i)
            else:
                chances = self.chances[i] = self._chances(i)
                self.entities[i] = self.entities[chances.argmax()] if chances.any() else -1

    def settled(self) -> Iterator[Settled]:
        scores = self.scores
        for i, chances in self.chances.items():
            is_mention = i < self.queries.mention_count
            entity = int(self.entities[i]) if is_mention or chances.max(initial=0) > 0.5 else None
            likelihood = float(scores.likelihoods[i]) if is_mention else 0.0
            yield Settled(self.queries.keys[i], scores.vectors[i].copy(), likelihood, entity)

    def _chances(self, i: int) -> np.ndarray:
        chances = self.scores.links[i] @ self.beliefs
        # The referent is chosen apart from the chain of links, among the nouns alone.
        by_nouns = self.scores.referents[i] @ self.beliefs
        if self.queries.kind[i] == Kind.NOUN:
            return np.where(self.has_noun, chances + _AMONG_NOUNS * (by_nouns - chances), chances)
        return chances + _AMONG_NOUNS * (by_nouns - by_nouns.sum() * chances)

    def _place_mention(self, i: int) -> None:
        queries, scores, ledger = self.queries, self.scores, self.ledger
        span, form = queries.span(i), FORMS[queries.form[i]]
        blurred = bool(queries.outline.blurred[span[0]])
        known = self.known.get(span)
        mention = FoundMention(span, queries.texts[i], form, float(scores.likelihoods[i]), scores.traits[i], blurred)
        chances, alone = self._fitted(self._chances(i), mention, known)
        entity = self._certain_entity(i, mention, known)
        if entity is not None:
            chances, alone = np.eye(1, len(chances), self.columns.setdefault(entity, i), np.float32)[0], 0
        elif chances.any() and chances.max() > alone * self._least_odds(mention, int(chances.argmax())):
            entity = int(self.entities[chances.argmax()])
        else:
            entity = len(ledger.clusters)
            ledger.clusters.append(Cluster(parts=self._parts(i)))
        self.entities[i], self.chances[i], column = entity, chances, self.columns.setdefault(entity, i)
        self.beliefs[i] = _DOUBT_PASSED_ON * chances
        self.beliefs[i, column] += 1 - self.beliefs[i].sum()
        self.has_noun[column] |= not form
        ledger.clusters[entity].add(mention)
        if mention.is_name:
            ledger.by_name[mention.text] = entity
        if known:
            ledger.clusters[entity].known, ledger.by_known[known] = known, entity

    def _fitted(
        self, chances: np.ndarray, mention: FoundMention, known: KnownEntity | None
    ) -> tuple[np.ndarray, float]:
        """The chance of each entity, and of a new one, given what is settled about them."""
        alone, fitted = max(1 - float(chances.sum()), 1e-6), np.zeros_like(chances)
        if len(namesakes := self._namesakes(mention)) == 1:
            chances[namesakes] += _NAMESAKE
        gender, barred = mention.spelt_gender, 0.0
        for column in np.flatnonzero(chances > 1e-4).tolist():
            cluster = self._cluster(column)
            fitted[column] = chances[column] * _fit(mention, known, cluster)
            if cluster.known and not fitted[column]:
                barred += chances[column]
            elif gender in ("male", "female") and cluster.is_a_thing:
                alone += _NOT_A_THING * (chances[column] - fitted[column])
        # What the user's cast denies to one entity goes to those that it gives the pronoun's gender.
        cast = {column: self._cluster(column).known for column in np.flatnonzero(chances).tolist()} if barred else {}
        heirs = [
            k for k, own in cast.items() if own and own.gender == gender and _fit(mention, known, self._cluster(k))
        ]
        fitted[heirs] += barred * chances[heirs] / chances[heirs].sum()
        total = float(fitted.sum()) + alone
        return fitted / total, alone / total

    def _cluster(self, column: int) -> Cluster:
        return self.ledger.clusters[self.entities[column]]

    def _least_odds(self, mention: FoundMention, column: int) -> float:
        is_alias = not mention.form and mention.text not in self._cluster(column).wordings
        return _TO_JOIN_AS_AN_ALIAS if is_alias else _TO_JOIN

    def _namesakes(self, mention: FoundMention) -> list[int]:
        """The columns of the people whose name the mention may be a form of."""
        people = self.columns.items() if mention.is_personal_name else ()
        clusters = self.ledger.clusters
        return [column for k, column in people if any(are_namesakes(mention.text, n) for n in clusters[k].names)]

    def _certain_entity(self, i: int, mention: FoundMention, known: KnownEntity | None) -> int | None:
        """Names are joined first. The corpus links no predicate, so 我是何勇 is joined by rule."""
        if known and known in self.ledger.by_known:
            return self.ledger.by_known[known]
        if not mention.is_name or (mention.trait("person") < 0.5 and not known):
            return None
        if mention.text in self.ledger.by_name and not known:
            return self.ledger.by_name[mention.text]
        text, (start, end) = self.queries.outline.text, mention.span
        said = _NAMES_ITSELF.search(text, max(0, start - 5), start)
        if said and not text[end : end + 1].isalnum():
            for j in np.flatnonzero(self.queries.end[:i] == said.start()).tolist():
                # Where there is a name already, this one is someone else's, unless it is a former one.
                if not (cluster := self._cluster(j)).names or re.search("[原本]", said[0]):
                    cluster.is_introduced = True
                    return int(self.entities[j])
        return None

    def _parts(self, i: int) -> tuple[Offsets, ...]:
        """The separate phrases that a plural pronoun with no antecedent stands for."""
        if not FORMS[self.queries.form[i]].endswith(("们", "双方")):
            return ()
        likely = np.flatnonzero(self.scores.parts[i] > _PART)
        nouns = [
            next((m.span for m in reversed(self.ledger.clusters[entity].mentions) if not m.form), None)
            for entity in set(self.entities[likely].tolist())
        ]
        parts = sorted(span for span in nouns if span)
        apart = all(one[1] <= other[0] for one, other in pairwise(parts))
        return tuple(parts) if len(parts) == len(nouns) > 1 and apart else ()

    def answers(self, rivals: bool) -> Iterator[Answer]:
        queries, scores = self.queries, self.scores
        count, same = queries.mention_count, same_entity(scores.links)
        for i, chances in self.chances.items():
            entity = int(self.entities[i])
            if queries.kind[i] == Kind.NOUN or entity < 0:
                continue
            members = np.flatnonzero(self.entities[:count] == entity)
            members = members[members != i]
            earlier = members[queries.end[members] <= queries.start[i]]
            noun = self._best_noun(i, members, same[i])
            reachable = members if queries.kind[i] == Kind.QUOTATION else earlier
            antecedent: int | None
            if len(reachable):
                antecedent = int(reachable[(scores.links[i, reachable] + 1e-6 * reachable).argmax()])
                probability = float(chances[self.columns[entity]])
            else:
                antecedent, probability = noun, 1 - float(chances.sum()) if noun is None else float(same[i, noun])
            if noun is not None and queries.span(noun) not in self.known:
                odds = _NOUN_IN_A_SCORE * log_odds(same[i, noun]) + (1 - _NOUN_IN_A_SCORE) * log_odds(probability)
                probability = float(expit(odds))
            yield Answer(
                queries.keys[i],
                entity,
                probability,
                None if antecedent is None else queries.span(antecedent),
                None if noun is None else queries.span(noun),
                scores.traits[i],
                scores.places.get(i),
                self._rivals(i, chances, same[i]) if rivals else [],
            )

    def _best_noun(self, i: int, members: np.ndarray, same: np.ndarray) -> int | None:
        """A name if it is about as sure as any other noun, and a full name before a short one."""
        queries = self.queries
        nouns = members[queries.kind[members] == Kind.NOUN]
        if not len(nouns):
            return None
        if given := [j for j in nouns.tolist() if queries.span(j) in self.known]:
            return min(
                given, key=lambda j: (queries.end[j] > queries.start[i], abs(queries.start[j] - queries.start[i]))
            )
        gaps = queries.start[i] - queries.end[nouns]
        named = self.scores.traits[nouns, TRAITS.index("name")]
        worth = np.log(same[nouns] + 1e-3) + 0.3 * np.log(self.scores.likelihoods[nouns] + 1e-3)
        worth += 2 * (named > 0.5) - 0.5 * (gaps < 0) - 1e-4 * np.abs(gaps)
        worth += [wording_worth(queries.texts[j], p > 0.5) for j, p in zip(nouns.tolist(), named.tolist(), strict=True)]
        wordings = self.ledger.clusters[self.entities[nouns[0]]].wordings
        worth += 0.2 * np.log([wordings[queries.texts[j]] for j in nouns.tolist()])
        return int(nouns[worth.argmax()])

    def _rivals(self, i: int, chances: np.ndarray, same: np.ndarray) -> list[tuple[Offsets, float]]:
        rivals = []
        for column in np.flatnonzero(chances > 1e-3).tolist() if self.queries.kind[i] == Kind.PRONOUN else ():
            members = np.flatnonzero(self.entities[:i] == self.entities[column])
            noun = self._best_noun(i, members, same)
            rivals.append((self.queries.span(column if noun is None else noun), float(chances[column])))
        return sorted(rivals, key=lambda rival: -rival[1])


def _fit(mention: FoundMention, known: KnownEntity | None, cluster: Cluster) -> float:
    """How far what is settled about an entity lets a mention join it, from 0 to 1."""
    if cluster.mentions[-1].span[1] > mention.span[0] or (known and cluster.known):
        return 0
    gender = mention.spelt_gender
    if cluster.known and mention.form[:1] in tuple("他她它我你"):
        number = "plural" if mention.form.endswith("们") else "singular"
        if cluster.known.number not in ("unknown", number) or (
            gender and cluster.known.gender not in ("unknown", gender)
        ):
            return 0
    gender = gender or (known.gender if known and known.gender != "unknown" else None)
    if gender:
        said = [(SPELT_GENDERS[form] == gender, n) for form, n in cluster.forms.items() if form in SPELT_GENDERS]
        if sum(n for agrees, n in said if not agrees) > sum(n for agrees, n in said if agrees):
            return 0 if known else _OTHER_SPELLING
    fit = min(1, 2 * float(mention.sex @ cluster.sex)) ** 2
    names = cluster.names if mention.is_personal_name else ()
    return fit * _OTHER_NAME if names and all(are_different_people(mention.text, name) for name in names) else fit
