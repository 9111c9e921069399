"""Each pronoun and candidate, described in Chinese and, where both are aligned, in English."""

import numpy as np

from ...alignment.english_side import EnglishSide
from ...mentions.chinese import Discourse
from .candidates import find_candidates
from .mention_table import MentionTable
from .pair_features import PairFeatures


class BilingualPairs:
    def __init__(self, discourse: Discourse, side: EnglishSide) -> None:
        layout = MentionTable(discourse)
        candidates = find_candidates(layout)
        self.layout, self.candidates, self.side = layout, candidates, side
        mentions, anaphors = candidates.mentions, candidates.anaphors
        self.paths = layout.pairs.paths(mentions, anaphors)
        self.chinese_codes = layout.pairs(mentions, anaphors, self.paths)

        self.english = PairFeatures(side.parse, side.mentions, english=True)
        self.counterparts = np.array([c.mention if c else -1 for c in side.counterparts], int)
        probabilities = np.array([c.probability if c else 0.0 for c in side.counterparts])
        is_pronoun = np.array([*(mention.kind == "pronoun" for mention in side.mentions), False])
        english_mentions, english_anaphors = self.counterparts[mentions], self.counterparts[anaphors]
        # Where this is false, the English and mixed resolvers answer NA.
        self.aligned = (english_mentions >= 0) & is_pronoun[english_anaphors] & (english_mentions != english_anaphors)
        self.alignment_probability = np.minimum(probabilities[mentions], probabilities[anaphors])
        self.english_codes = self.english(english_mentions[self.aligned], english_anaphors[self.aligned])

    @property
    def mixed_codes(self) -> np.ndarray:
        """Of the aligned pairs. The two languages share template names, so the English codes are shifted."""
        return np.hstack([self.chinese_codes[self.aligned], self.english_codes + np.uint32(1)])
