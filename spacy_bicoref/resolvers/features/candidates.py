"""The mentions that each pronoun may stand for: those nearby, the salient ones further back, and a few that follow."""

from typing import NamedTuple

import numpy as np

from .mention_table import MentionTable

NEAREST = 22
_SALIENT = 8  # entities from further back, each by its latest name or noun phrase
_MEMORY = 3000  # mentions searched for them
_FOLLOWING = 3


class Candidates(NamedTuple):
    """Pairs grouped by pronoun; within a group, the latest mention comes first."""

    pronouns: np.ndarray  # the mention index of each group's pronoun
    offsets: np.ndarray  # where each group begins, and the last one ends
    groups: np.ndarray
    mentions: np.ndarray

    @property
    def anaphors(self) -> np.ndarray:
        return self.pronouns[self.groups]

    def within(self, reach: int) -> np.ndarray:
        """Which candidates are among the `reach` mentions before their pronoun."""
        return (self.mentions < self.anaphors) & (self.mentions >= self.anaphors - reach)

    def of(self, group: int) -> slice:
        return slice(self.offsets[group], self.offsets[group + 1])


def find_candidates(layout: MentionTable) -> Candidates:
    pronouns, nominals = np.flatnonzero(layout.is_pronoun), np.flatnonzero(~layout.is_pronoun)
    latest: dict[tuple[int, ...], list[int]] = {}
    speaker_names = {int(layout.names_speaker[i]): i for i in nominals[::-1].tolist()}
    groups = []
    for pronoun in pronouns.tolist():
        base, speaker, person = int(layout.bases[pronoun]), int(layout.speakers[pronoun]), int(layout.persons[pronoun])
        chosen = set(range(max(0, pronoun - NEAREST), pronoun))
        chosen.update(latest.get((base,), [])[-3:])
        split = int(np.searchsorted(nominals, pronoun))
        chosen.update(_salient(layout, nominals[max(0, split - _MEMORY) : split], pronoun, chosen))
        following = nominals[split : split + 4 * _FOLLOWING]
        following = following[layout.sentences[following] <= layout.sentences[pronoun] + (person in (1, 2))]
        following = following[(layout.fit(following, pronoun) > 0.3) & (layout.likelihood[following] > 0.05)]
        chosen.update(following[: _FOLLOWING if person else 0].tolist())
        if person in (1, 2):
            voices = (speaker, int(layout.previous_speakers[pronoun]), int(layout.next_speakers[pronoun]))
            chosen.update(i for voice in voices for other in range(4) for i in latest.get((other, voice), [])[-1:])
            chosen.update(speaker_names.get(voice, -1) for voice in voices)
            chosen.add(int(layout.speaker_mentions[pronoun]))
        latest.setdefault((base,), []).append(pronoun)
        latest.setdefault((base, speaker), []).append(pronoun)
        mentions = np.array(sorted(chosen - {pronoun, -1}, reverse=True), int)
        overlaps = (layout.starts[mentions] < layout.ends[pronoun]) & (layout.ends[mentions] > layout.starts[pronoun])
        groups.append(mentions[~overlaps])
    sizes = [len(group) for group in groups]
    numbers = np.repeat(np.arange(len(groups)), sizes)
    return Candidates(pronouns, np.cumsum([0, *sizes]), numbers, np.concatenate([np.zeros(0, int), *groups]))


def _salient(layout: MentionTable, earlier: np.ndarray, pronoun: int, chosen: set[int]) -> list[int]:
    if not len(earlier) or earlier[0] >= pronoun - NEAREST:
        return []
    if len(earlier) > 300:  # of the distant ones, only likely people are worth weighing
        distant = earlier[:-200]
        earlier = np.concatenate([distant[layout.animate[distant] * layout.likelihood[distant] > 0.4], earlier[-200:]])
    weights = layout.likelihood[earlier] * layout.fit(earlier, pronoun) ** 2 * (1 + 2 * layout.is_subject[earlier])
    weights *= (1 + 3 * (layout.sentences[earlier] == 0)) / (30 + pronoun - earlier)
    _, latest, entity = np.unique(layout.entities[earlier[::-1]], return_index=True, return_inverse=True)
    ranked = earlier[::-1][latest[np.argsort(-np.bincount(entity, weights[::-1]), kind="stable")]]
    return [mention for mention in ranked[: _SALIENT + NEAREST].tolist() if mention not in chosen][:_SALIENT]
