"""`bilingual_pronoun`"""

from dataclasses import replace
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from ..alignment.english_side import EnglishSide
from ..records.hints import SPELLINGS, Hints
from ..records.resolution import Mismatch, Resolution
from ..rewriting.mismatches import find_mismatches
from ..rewriting.source import Source
from .annotations import LEVELS, store_alignments
from .base import Scorer, check_choice
from .chinese_pipe import PRONOUNS_KEY, ChinesePipe, Settings
from .mismatches import store_mismatches
from .reading import Reading
from .resolution import Provenance, store_provenance, store_resolution
from .storage import covering_span
from .translating import Aligning, Translating, write_english


class Prediction(NamedTuple):
    reading: Reading
    resolution: Resolution  # in the Doc's offsets
    side: EnglishSide | None
    provenance: Provenance
    mismatches: list[Mismatch]


class BilingualPronoun(ChinesePipe):
    def __init__(
        self,
        nlp: Language,
        name: str,
        scorer: Scorer | None,
        settings: Settings,
        translating: Translating,
        spelling: Any,
    ) -> None:
        check_choice("spelling", spelling, SPELLINGS)
        super().__init__(nlp, name, scorer, settings)
        self.translating, self.spelling = translating, spelling

    def hints_with_english(self, doc: Doc, reading: Reading) -> tuple[Hints, Aligning | None]:
        """The dictionary's English is the user's to read even where the model has no use for it."""
        hints, (english, is_real) = self.hints_after_detector(doc, reading), self.translating(doc, reading, reuse=True)
        shown = english if is_real or self.coref_model.needs_english else None
        return replace(hints, spelling=self.spelling, english=shown), english

    def infer(self, doc: Doc, reading: Reading) -> Prediction:
        text, (hints, english) = reading.cleaned.text, self.hints_with_english(doc, reading)
        resolution = self.coref_model.resolve(text, hints, self.threshold) if text else Resolution()
        side = english(resolution.mentions) if english else None
        cleaned, mismatches = reading.cleaned, []
        if side and not side.from_dictionary:
            found = find_mismatches(
                Source(doc.text, cleaned, resolution, reading.speakers), side, self.spelling == "loose"
            )
            mismatches = [mismatch.moved(lambda span: cleaned.to_original(*span)) for mismatch in found]
        return Prediction(reading, cleaned.restored(resolution), side, self.provenance(reading, hints), mismatches)

    def annotate(self, doc: Doc, prediction: Prediction) -> None:
        reading, resolution, side, provenance, mismatches = prediction
        linked = [span for link in resolution.links for span in (link.antecedent, *link.referents)]
        members = [span for entity in resolution.entities for span in entity.mentions]
        self.fit_tokens(
            doc, reading, [*resolution.pronouns, *linked, *members, *(q.span for q in resolution.quotations)]
        )
        doc.spans[PRONOUNS_KEY] = [covering_span(doc, span) for span in resolution.pronouns]
        store_resolution(doc, resolution)
        store_provenance(doc, "resolved", provenance)
        store_mismatches(doc, mismatches, resolution.entities)
        if side:
            write_english(doc, reading, resolution.mentions, side)
        else:  # those of a translation that has been taken away since
            for level in LEVELS:
                store_alignments(doc, level, ())
