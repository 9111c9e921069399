"""`translation_aligner`"""

from collections.abc import Sequence

from spacy.language import Language
from spacy.tokens import Doc

from ..alignment.english_side import EnglishSide
from ..archive import Archive
from ..mentions.chinese import Discourse
from .base import Scorer
from .chinese_pipe import ChinesePipe
from .reading import Reading
from .translating import Translating, write_english

Prediction = tuple[Reading, Discourse, EnglishSide]


class TranslationAligner(ChinesePipe):
    def __init__(self, nlp: Language, name: str, scorer: Scorer | None, *, translating: Translating) -> None:
        super().__init__(nlp, name, scorer)
        self.translating = translating

    def predict(self, docs: Sequence[Doc]) -> list[Prediction]:
        return [
            (reading, discourse, self.translating(doc, reading, discourse))
            for doc, (reading, discourse) in zip(docs, self.discourses(docs), strict=True)
        ]

    def set_annotations(self, docs: Sequence[Doc], predictions: Sequence[Prediction]) -> None:
        for doc, (reading, discourse, side) in zip(docs, predictions, strict=True):
            write_english(doc, reading, discourse, side)
            reading.side = side
            self.hand_on(doc, reading)

    def to_archive(self) -> Archive:
        """It has no weights of its own: with no detector before it, it finds mentions with the bundled ones."""
        return Archive()

    def from_archive(self, archive: Archive) -> None:
        pass
