"""`zh_mention_detector`"""

from collections.abc import Sequence
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..mentions.chinese import Discourse
from .annotations import MentionAttributes, store_mentions
from .base import Scorer, check_probability
from .chinese_pipe import MENTIONS_KEY, PRONOUNS_KEY, ChinesePipe
from .links import covering_span
from .reading import Reading
from .tokens import split_tokens


class MentionDetector(ChinesePipe):
    uses_detector = False

    def __init__(
        self,
        nlp: Language,
        name: str,
        scorer: Scorer | None,
        *,
        threshold: float | None,
        split_tokens: bool,
        **shared: Any,
    ) -> None:
        check_probability("threshold", threshold)
        super().__init__(nlp, name, scorer, **shared)
        self.pruning_threshold, self.split_tokens = threshold, split_tokens

    def predict(self, docs: Sequence[Doc]) -> list[tuple[Reading, Discourse]]:
        return self.discourses(docs)

    def set_annotations(self, docs: Sequence[Doc], predictions: Sequence[tuple[Reading, Discourse]]) -> None:
        for doc, (reading, discourse) in zip(docs, predictions, strict=True):
            offsets = [reading.offsets(mention) for mention in discourse.mentions]
            if self.split_tokens:
                split_tokens(doc, offsets)
            spans = [covering_span(doc, at, m.kind) for at, m in zip(offsets, discourse.mentions, strict=True)]
            doc.spans[MENTIONS_KEY] = spans
            doc.spans[PRONOUNS_KEY] = [covering_span(doc, offsets[i]) for i in discourse.pronouns]
            reading.written = [(span.start_char, span.end_char) for span in spans]
            attributes = [
                MentionAttributes(m.kind, m.gender, m.number, m.animacy, m.speaker, m.head_word, finding.likelihood)
                for m, finding in zip(discourse.mentions, discourse.findings, strict=True)
            ]
            store_mentions(doc, zip(reading.written, attributes, strict=True))
            self.hand_on(doc, reading)
