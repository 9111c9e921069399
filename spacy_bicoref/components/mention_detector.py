"""`zh_mention_detector`"""

from spacy.tokens import Doc

from ..records.resolution import Resolution
from ..text.parsed_mention import parsed_kind
from .chinese_pipe import MENTIONS_KEY, PRONOUNS_KEY, ChinesePipe
from .reading import Reading
from .resolution import DETECTOR_MENTIONS, Provenance, store_mentions, store_provenance
from .storage import covering_span


class MentionDetector(ChinesePipe):
    def infer(self, doc: Doc, reading: Reading) -> tuple[Reading, Resolution, Provenance]:
        text, hints = reading.cleaned.text, self.hints(doc, reading)
        found = Resolution(tuple(self.coref_model.find_mentions(text, hints, self.threshold) if text else ()))
        return reading, reading.cleaned.restored(found), self.provenance(reading, hints)

    def annotate(self, doc: Doc, prediction: tuple[Reading, Resolution, Provenance]) -> None:
        reading, found, provenance = prediction
        self.fit_tokens(doc, reading, [mention.span for mention in found.mentions])
        doc.spans[MENTIONS_KEY] = [covering_span(doc, mention.span, parsed_kind(mention)) for mention in found.mentions]
        doc.spans[PRONOUNS_KEY] = [covering_span(doc, span) for span in found.pronouns]
        store_mentions(doc, DETECTOR_MENTIONS, found.mentions)
        store_provenance(doc, "detected", provenance)
