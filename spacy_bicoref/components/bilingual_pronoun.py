"""`bilingual_pronoun`"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from ..alignment.english_side import EnglishSide
from ..mentions.attributes import is_possessive_qi
from ..mentions.chinese import Discourse
from ..mentions.link import MentionLink
from ..resolvers.features.bilingual import BilingualPairs
from ..resolvers.features.candidates import find_candidates
from ..resolvers.features.mention_table import MentionTable
from ..resolvers.methods import PAIR_METHODS
from ..sieves.chinese import sieve_links
from ..sieves.parameters import bundled_parameters
from .base import Scorer, check_choice, check_probability
from .chinese_pipe import PRONOUNS_KEY, ChinesePipe
from .links import LinkOffsets, covering_span, store_links
from .reading import Reading
from .storage import write_records
from .tokens import split_tokens
from .translating import Translating, write_english

METHODS = ("ranker", "sieve", *PAIR_METHODS)


class Prediction(NamedTuple):
    reading: Reading
    discourse: Discourse
    side: EnglishSide
    links: list[MentionLink]


def pairs_of(discourse: Discourse, side: EnglishSide) -> BilingualPairs:
    layout = MentionTable(discourse)
    return BilingualPairs(layout, find_candidates(layout), side)


class BilingualPronoun(ChinesePipe):
    def __init__(
        self,
        nlp: Language,
        name: str,
        scorer: Scorer | None,
        *,
        method: str,
        threshold: float | None,
        split_tokens: bool,
        translating: Translating,
        **shared: Any,
    ) -> None:
        check_choice("method", method, METHODS)
        check_probability("threshold", threshold)
        super().__init__(nlp, name, scorer, **shared)
        self.method, self.threshold, self.split_tokens, self.translating = method, threshold, split_tokens, translating

    def predict(self, docs: Sequence[Doc]) -> list[Prediction]:
        predictions = []
        for doc, (reading, discourse) in zip(docs, self.discourses(docs), strict=True):
            side = reading.side or self.translating(doc, reading, discourse)
            predictions.append(Prediction(reading, discourse, side, self._resolve(reading, discourse, side)))
        return predictions

    def _resolve(self, reading: Reading, discourse: Discourse, side: EnglishSide) -> list[MentionLink]:
        if not discourse.pronouns:
            return []
        if self.method == "sieve":
            return sieve_links(discourse, bundled_parameters("zh"))
        encoding = reading.encoding if self.encoder else None
        return self.learned.resolve(pairs_of(discourse, side), encoding, self.method, self.threshold)

    def set_annotations(self, docs: Sequence[Doc], predictions: Sequence[Prediction]) -> None:
        for doc, (reading, discourse, side, links) in zip(docs, predictions, strict=True):
            offsets = [reading.offsets(mention) for mention in discourse.mentions]
            if self.split_tokens:
                linked = {i for link in links for i in (link.antecedent, *link.referents)}
                split_tokens(doc, [offsets[i] for i in linked.union(discourse.pronouns)])
            doc.spans[PRONOUNS_KEY] = [covering_span(doc, offsets[i]) for i in discourse.pronouns]
            stored = [
                LinkOffsets(
                    offsets[pronoun],
                    offsets[antecedent],
                    tuple(offsets[i] for i in referents),
                    score,
                    is_possessive_qi(discourse.parse, discourse.mentions[pronoun]),
                )
                for pronoun, antecedent, referents, score in links
            ]
            store_links(doc, stored)
            write_records(doc, "resolved", [(0, ())])  # tells sieve_coref that an unlinked pronoun is meant to be
            if side is not reading.side:
                write_english(doc, reading, discourse, side)
            self.hand_on(doc, reading)
