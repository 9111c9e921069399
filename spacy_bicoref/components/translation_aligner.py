"""`translation_aligner`"""

from spacy.language import Language
from spacy.tokens import Doc

from ..alignment.english_side import EnglishSide
from ..archive import Archive
from ..records.resolution import Resolution
from .base import Scorer
from .chinese_pipe import ChinesePipe, Settings
from .reading import Reading
from .translating import Translating, keep_word_links, write_english


class TranslationAligner(ChinesePipe):
    def __init__(self, nlp: Language, name: str, scorer: Scorer | None, translating: Translating) -> None:
        super().__init__(nlp, name, scorer, Settings())
        self.translating = translating

    def infer(self, doc: Doc, reading: Reading) -> tuple[Reading, Resolution, EnglishSide | None]:
        mentions = tuple(
            self.coref_model.find_mentions(reading.cleaned.text, self.hints_after_detector(doc, reading), None)
        )
        english, _ = self.translating(doc, reading, reuse=False)
        return reading, reading.cleaned.restored(Resolution(mentions)), english(mentions) if english else None

    def annotate(self, doc: Doc, prediction: tuple[Reading, Resolution, EnglishSide | None]) -> None:
        reading, found, side = prediction
        reading.keep_parse(doc)
        if side:
            write_english(doc, reading, found.mentions, side)
            keep_word_links(doc, reading, side)

    def to_archive(self) -> Archive:
        """It has no weights of its own: with no detector before it, it finds mentions with the bundled ones."""
        return Archive()

    def from_archive(self, archive: Archive) -> None:
        pass
