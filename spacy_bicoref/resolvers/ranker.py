"""The ranker: all candidates and "no antecedent" compete, and entities grow as the text is read."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from ..archive import Archive
from ..mentions.feed_forward import FeatureBlock, FeedForward
from ..mentions.link import MentionLink
from ..text.pronouns import BASES, pronoun_form
from .constraints import BARRED, score_offsets
from .features.bilingual import BilingualPairs
from .features.entity_state import EntityState
from .features.mention_table import ROLES, MentionTable

TAKES_PARTS = np.array([*(pronoun_form(base).number == "plural" for base in BASES), False])
_JOINS_ENTITY = 0.3  # a weaker link does not add the pronoun to the entity that later ones see
_PROMINENCE = np.array([1.0 if "subject" in role else 0.002 if role == "possessor" else 0.03 for role in ROLES])
_KEPT_REFERENTS = 5
_CHUNK = 200  # pronouns whose static evidence is projected at once


class Decision(NamedTuple):
    """The best answer for a pronoun, before any threshold."""

    pronoun: int
    antecedent: int
    link_probability: float
    referents: tuple[int, ...]
    referent_probability: float


class Step(NamedTuple):
    """What the ranker saw and made of one pronoun's candidates."""

    group: int
    entity_block: FeatureBlock
    probabilities: np.ndarray


class RankerTuning(NamedTuple):
    threshold: float = 0.3
    referent_threshold: float = 0.3
    # Logistic weights for a bias and the log odds of the link and of the referent: without a referent, then with one.
    calibration: Sequence[Sequence[float]] = ((0.0, 1.0, 0.0), (0.0, 0.0, 1.0))

    def names(self, decision: Decision) -> bool:
        return bool(decision.referents and decision.referent_probability >= self.referent_threshold)

    def links(self, decisions: Sequence[Decision], threshold: float | None = None) -> list[MentionLink]:
        links = []
        for decision in decisions:
            named = self.names(decision)
            score = float(expit(evidence(decision) @ self.calibration[named]))
            if score >= (self.threshold if threshold is None else threshold):
                links.append(
                    MentionLink(decision.pronoun, decision.antecedent, decision.referents if named else (), score)
                )
        return links


def evidence(decision: Decision) -> np.ndarray:
    return np.array([1, *logit(np.clip([decision.link_probability, decision.referent_probability], 1e-3, 1 - 1e-3))])


@dataclass
class Ranker:
    network: FeedForward
    tuning: RankerTuning = RankerTuning()  # noqa: RUF009 (immutable)

    def decide(
        self, pairs: BilingualPairs, blocks: Sequence[FeatureBlock], watch: Callable[[Step], None] | None = None
    ) -> list[Decision]:
        layout, candidates = pairs.layout, pairs.candidates
        offsets, fits = score_offsets(pairs), layout.fit(candidates.mentions, candidates.anaphors)
        reading = _Reading(layout)
        for group, static in self._static_inputs(pairs, blocks):
            pronoun, items = int(candidates.pronouns[group]), candidates.of(group)
            mentions = candidates.mentions[items]
            reading.state.advance(pronoun)
            if not len(mentions):
                reading.leave(pronoun)
                continue
            block = reading.state.block(pronoun, mentions, fits[items])
            # A column each for being the antecedent, the referent, and one part of a plural.
            scores = self.network.finish(static + self.network.project(len(blocks), block))
            probabilities = reading.choose(pronoun, mentions, scores, offsets[items])
            if watch:
                watch(Step(group, block, probabilities))
        return sorted(reading.decisions.values())

    def _static_inputs(self, pairs: BilingualPairs, blocks: Sequence[FeatureBlock]) -> Iterator[tuple[int, np.ndarray]]:
        """In reading order, except that a speaker named after a quotation is resolved before the 我 inside it."""
        layout, candidates = pairs.layout, pairs.candidates
        for first in range(0, len(candidates.pronouns), _CHUNK):
            pronouns = candidates.pronouns[first : first + _CHUNK].tolist()
            bounds = candidates.offsets[first : first + _CHUNK + 1]
            static = self.network.join([block.take(slice(bounds[0], bounds[-1])) for block in blocks])
            waiting = {pronoun: i for i, pronoun in enumerate(pronouns)}
            for pronoun in pronouns:
                speaker = int(layout.speaker_mentions[pronoun]) if layout.persons[pronoun] == 1 else -1
                for i in (waiting.pop(one) for one in (speaker, pronoun) if one in waiting):
                    yield first + i, static[bounds[i] - bounds[0] : bounds[i + 1] - bounds[0]]

    def to_archive(self) -> Archive:
        archive = self.network.to_archive()
        archive.values["tuning"] = self.tuning._asdict()
        return archive

    @classmethod
    def from_archive(cls, archive: Archive) -> "Ranker":
        return cls(FeedForward.from_archive(archive), RankerTuning(**archive.values["tuning"]))


def _softmax(scores: np.ndarray) -> np.ndarray:
    weights = np.exp(np.minimum(scores, 60.0))
    return weights / (1 + weights.sum())


class _Reading:
    """The decisions on one document so far."""

    def __init__(self, layout: MentionTable) -> None:
        self.layout, self.state = layout, EntityState(layout)
        self.decisions: dict[int, Decision] = {}
        self._pending = layout.is_pronoun.copy()
        # For each pronoun, the probability of its likeliest referents.
        self._referents: dict[int, dict[tuple[int, ...], float]] = {}

    def leave(self, pronoun: int) -> None:
        self.state.record(pronoun, pronoun, 1.0)
        self._pending[pronoun] = False

    def choose(self, pronoun: int, mentions: np.ndarray, scores: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """Link to the entity whose mentions are likeliest together, and return each candidate's probability."""
        layout, entities = self.layout, self.state.entities[mentions]
        offsets = np.where(self._pending[mentions], BARRED, offsets)
        linking = _softmax(scores[:, 0] + offsets)
        naming = _softmax(scores[:, 1] + np.where(layout.is_pronoun[mentions], BARRED, offsets))
        same = entities[:, None] == entities
        best = int((same @ linking).argmax())
        probability = float(same[best] @ linking)
        parts, of_parts = self._parts(pronoun, mentions, scores[:, 2], same)
        if of_parts > probability:
            self._referents[pronoun] = {parts: of_parts}
            self.decisions[pronoun] = Decision(pronoun, parts[-1], of_parts, parts, of_parts)
            self.leave(pronoun)
            return linking

        self._referents[pronoun] = self._weigh_referents(mentions, linking, naming)
        referents, of_referents = self._best_referents(pronoun)
        members = np.flatnonzero(same[best] & (offsets > BARRED))
        if len(members):
            antecedent = self._antecedent(pronoun, mentions[members], linking[members])
            if not layout.is_pronoun[antecedent] and self._entity(referents) != (entities[best],):
                referents, of_referents = (antecedent,), min(probability, of_referents)
            self.decisions[pronoun] = Decision(pronoun, antecedent, probability, referents, of_referents)
        if probability < _JOINS_ENTITY:
            self.leave(pronoun)
        else:
            self.state.record(pronoun, int(entities[best]), probability)
            self._pending[pronoun] = False
        return linking

    def _antecedent(self, pronoun: int, members: np.ndarray, probabilities: np.ndarray) -> int:
        """The likeliest of an entity's mentions, but an earlier one before a later, and for 我 and 你 a subject."""
        layout = self.layout
        preferences = [probabilities]  # the last counts most
        if layout.persons[pronoun] in (1, 2):
            prominence = _PROMINENCE[layout.roles[members]]
            preferences = [probabilities * prominence]
            if layout.is_stated[pronoun]:  # then the speaker's own earlier use of the word is the surest
                echoes = (layout.bases[members] == layout.bases[pronoun]) & (
                    layout.speakers[members] == layout.speakers[pronoun]
                )
                preferences = [probabilities, prominence, echoes, layout.is_pronoun[members]]
        return int(members[np.lexsort([*preferences, members < pronoun])[-1]])

    def _entity(self, referents: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(self.layout.discourse.entities[mention] for mention in referents)

    def _weigh_referents(
        self, mentions: np.ndarray, linking: np.ndarray, naming: np.ndarray
    ) -> dict[tuple[int, ...], float]:
        """Blend two opinions: where the links lead, and the referent that was predicted outright."""
        weights: dict[tuple[int, ...], float] = {}
        outright = 0.5 * min(1.0, naming.sum() / (linking.sum() + 1e-6) + 0.2)
        for i in np.flatnonzero(linking + naming > 0.005).tolist():
            mention = int(mentions[i])
            leads_to = self._referents.get(mention, {}) if self.layout.is_pronoun[mention] else {(mention,): 1.0}
            for referents, share in leads_to.items():
                weights[referents] = (
                    weights.get(referents, 0.0) + (1 - outright) * linking[i] * share + outright * naming[i]
                )
        # Each entity keeps its likeliest mention, with the probability of all of them.
        merged: dict[tuple[int, ...], float] = {}
        chosen: dict[tuple[int, ...], tuple[int, ...]] = {}
        for referents in sorted(weights, key=weights.__getitem__, reverse=True):
            kept = chosen.setdefault(self._entity(referents), referents)
            merged[kept] = merged.get(kept, 0.0) + weights[referents]
        return dict(sorted(merged.items(), key=lambda entry: -entry[1])[:_KEPT_REFERENTS])

    def _best_referents(self, pronoun: int) -> tuple[tuple[int, ...], float]:
        return next(iter(self._referents.get(pronoun, {}).items()), ((), 0.0))

    def _parts(
        self, pronoun: int, mentions: np.ndarray, scores: np.ndarray, same: np.ndarray
    ) -> tuple[tuple[int, ...], float]:
        """The separate earlier phrases that a plural pronoun may stand for, and how likely that reading is."""
        layout = self.layout
        if not TAKES_PARTS[layout.bases[pronoun]]:
            return (), 0.0
        probabilities = np.where(mentions < pronoun, expit(scores), 0)
        parts: dict[int, float] = {}
        taken = np.zeros(len(mentions), bool)
        for i in np.argsort(-probabilities)[:8].tolist():
            mention = int(mentions[i])
            named = self._best_referents(mention)[0] if layout.is_pronoun[mention] else (mention,)
            if taken[i] or len(named) != 1 or probabilities[i] < (0.1 if len(parts) < 2 else 0.4):
                continue
            start, end = layout.starts[named[0]], layout.ends[named[0]]
            if (
                not any(start < layout.ends[part] and layout.starts[part] < end for part in parts)
                and named[0] < pronoun
            ):
                parts[named[0]] = probabilities[i]
                taken |= same[i]
        if len(parts) < 2:
            return (), 0.0
        return tuple(sorted(parts)), float(np.mean(list(parts.values())[:2]))
