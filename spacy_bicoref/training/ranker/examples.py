"""A labelled document as the resolvers see it with one kind of translation."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from spacy.language import Language
from tqdm import tqdm

from ...alignment.by_dictionary import dictionary_side
from ...alignment.by_translation import translated_side
from ...alignment.words import bundled_word_aligner
from ...corpus.document import by_sentence
from ...evaluation.pronoun_scores import PredictedLink, Tally, tally
from ...mentions.chinese import build_discourse
from ...mentions.link import MentionLink
from ...mentions.pruning import Finding
from ...resolvers.features.bilingual import BilingualPairs
from ..samples import Sample

DICTIONARY = "dictionary"


@dataclass
class RankerExample:
    sample: Sample
    number: int  # of the sample, which decides its fold
    translation: str
    pairs: BilingualPairs
    chains: np.ndarray  # the gold chain of each mention, or -1

    @property
    def coreferent(self) -> np.ndarray:
        candidates = self.pairs.candidates
        chains = self.chains[candidates.mentions]
        return (chains == self.chains[candidates.anaphors]) & (chains >= 0)

    @property
    def known(self) -> np.ndarray:
        """The pairs whose label is known. In a partial document, an unlabelled candidate may be the antecedent."""
        return (self.chains[self.pairs.candidates.mentions] >= 0) | (not self.sample.document.partial)

    def is_right(self, pronoun: int, mentions: Sequence[int]) -> bool:
        return bool(self.chains[pronoun] >= 0 and (self.chains[list(mentions)] == self.chains[pronoun]).all())

    def predicted(self, link: MentionLink) -> PredictedLink:
        mentions = self.pairs.layout.discourse.mentions
        pronoun, antecedent, *referents = (
            (mentions[i].start, mentions[i].end) for i in (link.pronoun, link.antecedent, *link.referents)
        )
        return PredictedLink(pronoun, antecedent, referents[0] if len(referents) == 1 else None, link.score)

    def tally(self, links: Sequence[MentionLink]) -> Tally:
        return tally(self.sample.document, map(self.predicted, links), self.sample.gold)


def make_examples(
    samples: Sequence[Sample], findings: Sequence[Sequence[Finding]], english: Language | None
) -> list[RankerExample]:
    """An example of each sample by dictionary and, given an English pipeline, one for each of its translations."""
    examples = []
    for number, sample in enumerate(tqdm(samples, desc="Translating and aligning", unit="text", disable=None)):
        discourse = build_discourse(sample.parse, findings[number], sample.speakers)
        parse, mentions = discourse.parse, discourse.mentions
        entities = [sample.gold.entity_of((mention.start, mention.end)) for mention in mentions]
        chains = np.array([-1 if entity is None else entity for entity in entities], int)
        sides = {DICTIONARY: dictionary_side(parse, mentions)}
        for kind, sentences in sample.document.translations.items():
            if english and (segments := by_sentence(sample.document, sentences)):
                sides[kind] = translated_side(parse, mentions, segments, english, bundled_word_aligner())
        examples += [
            RankerExample(sample, number, kind, BilingualPairs(discourse, side), chains) for kind, side in sides.items()
        ]
    return examples
