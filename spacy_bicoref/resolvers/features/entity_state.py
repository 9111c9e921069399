"""The entities built so far, as evidence for the next pronoun."""

import numpy as np

from ...mentions.feed_forward import FeatureBlock
from ...mentions.hashing import Templates, bucket
from ...text.pronouns import BASES
from .mention_table import HE, NOT_A_PRONOUN, SHE, I, MentionTable

ENTITY = Templates(
    *("count", "count base", "recency base", "recency last_role", "last_role role recency", "last_base base"),
    *("same_form base", "sex base", "is_latest is_pronoun", "rank base", "subject_rank base", "subject_rank role"),
    *(
        "last_choice base",
        "last_choice last_choice_gap",
        "voice base source",
        "in_clause base role",
        "named is_pronoun base",
    ),
    *("is_topic base", "confidence is_pronoun", "in_turn base"),
)
DENSE_WIDTH = 7
_HALF_LIFE = 6.0  # clauses


class EntityState:
    """Arrays with one entry for each entity, which is known by the index of its first mention."""

    def __init__(self, layout: MentionTable) -> None:
        size = len(layout.entities)
        self.layout, self.entities = layout, layout.entities.copy()
        self.confidence = np.ones(size)  # of each pronoun's link
        self._seen = 0
        self._count, self._salience, self._subjecthood = np.zeros((3, size))
        self._latest = np.arange(size)
        self._last_base = np.full(size, NOT_A_PRONOUN)
        self._forms = np.zeros((size, len(BASES)), np.float32)
        self._voice = np.where(layout.names_speaker > 0, layout.names_speaker, -2)  # the speaker whose 我 it is
        self._last_choices: dict[int, int] = {}  # the latest pronoun of each form

    def advance(self, pronoun: int) -> None:
        """Take in the names and noun phrases before a pronoun."""
        for mention in range(self._seen, pronoun):
            if not self.layout.is_pronoun[mention]:
                self._add(mention, min(1.0, 0.2 + 2 * self.layout.likelihood[mention]))
        self._seen = max(self._seen, pronoun)

    def record(self, pronoun: int, entity: int, confidence: float) -> None:
        layout, base = self.layout, self.layout.bases[pronoun]
        self.entities[pronoun], self.confidence[pronoun] = entity, confidence
        self._add(pronoun, confidence)
        self._forms[entity, base] += confidence
        self._last_base[entity] = base
        self._last_choices[base] = pronoun
        if base == I:
            self._voice[entity] = layout.speakers[pronoun]

    def _add(self, mention: int, weight: float) -> None:
        entity, layout = self.entities[mention], self.layout
        fading = 0.5 ** (abs(layout.clauses[mention] - layout.clauses[self._latest[entity]]) / _HALF_LIFE)
        self._count[entity] += weight
        self._salience[entity] = self._salience[entity] * fading + weight
        self._subjecthood[entity] = self._subjecthood[entity] * fading + weight * layout.is_subject[mention]
        self._latest[entity] = mention

    def block(self, pronoun: int, candidates: np.ndarray, fit: np.ndarray) -> FeatureBlock:
        layout, entities, base = self.layout, self.entities[candidates], self.layout.bases[pronoun]
        latest, forms, count = self._latest[entities], self._forms[entities], self._count[entities]
        gap = np.abs(layout.clauses[pronoun] - layout.clauses[latest])
        fading = 0.5 ** (gap / _HALF_LIFE)
        salience, subjecthood = self._salience[entities] * fading, self._subjecthood[entities] * fading
        weighed = np.array([salience, subjecthood, count]) * fit
        shares = weighed / (weighed.max(axis=1, keepdims=True) + 1e-3)
        last_choice = self._last_choices.get(base, pronoun)
        voice, speaker = self._voice[entities], layout.speaker_mentions[pronoun]
        is_speaker = entities == (self.entities[speaker] if speaker >= 0 else -1)
        same_form, all_forms = forms[:, base], forms.sum(axis=1)
        ones = np.ones(len(candidates), int)
        columns = {
            "base": ones * base,
            "role": ones * layout.roles[pronoun],
            "source": ones * (layout.is_stated[pronoun] + (layout.speakers[pronoun] > 0)),
            "is_pronoun": layout.is_pronoun[candidates],
            "count": bucket(count, (0.1, 0.7, 1.5, 2.5, 4, 8)),
            "recency": bucket(gap, (1, 2, 3, 4, 6, 9, 14)),
            "last_role": layout.roles[latest],
            "last_base": self._last_base[entities],
            "same_form": bucket(same_form, (0.1, 0.7, 1.5)) + 4 * (all_forms - same_form > 0.7),
            "sex": (forms[:, HE] > 0.6) + 2 * (forms[:, SHE] > 0.6),
            "is_latest": latest == candidates,
            "rank": bucket(shares[0], (0.2, 0.5, 0.9)),
            "subject_rank": bucket(shares[1], (0.05, 0.2, 0.5, 0.9)),
            "last_choice": (entities == self.entities[last_choice]) + 2 * (last_choice == pronoun),
            "last_choice_gap": ones * min(abs(layout.sentences[pronoun] - layout.sentences[last_choice]), 3),
            "voice": (voice == layout.speakers[pronoun])
            + 2 * (voice == layout.previous_speakers[pronoun])
            + 4 * (voice == layout.next_speakers[pronoun])
            + 8 * (voice >= 0)
            + 16 * is_speaker,
            "in_clause": np.where(gap == 0, layout.roles[latest], 9),
            "in_turn": np.where(layout.turns[latest] == layout.turns[pronoun], layout.persons[latest], 9),
            "named": ~layout.is_pronoun[entities],
            "is_topic": (layout.sentences[entities] == 0) * (1 + layout.is_subject[entities]),
            "confidence": bucket(self.confidence[candidates], (0.5, 0.8)),
        }
        amounts = np.log1p(np.array([salience, subjecthood, np.minimum(count, 12), np.minimum(same_form, 6)]))
        return FeatureBlock(ENTITY(columns), np.vstack([shares, amounts]).T.astype(np.float16))
