"""The base of the components that find Chinese mentions, or take them from the detector before them."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..archive import Archive
from ..encoder.runtime import DEFAULT_ENCODER
from ..errors import BicorefError
from ..mentions.chinese import Discourse, build_discourse
from ..mentions.encoder import Encoder
from ..mentions.pruning import Finding
from ..records.offsets import Offsets
from ..resolvers.model import PRESETS, RankerWeights, bundled_weights
from ..text.known_entities import known_entities
from ..text.pronouns import PRONOUN
from .base import BicorefPipe, Scorer, check_choice
from .reading import Reading
from .storage import read_records

MENTIONS_KEY, PRONOUNS_KEY = "mentions", "pronouns"


class ChinesePipe(BicorefPipe):
    uses_detector = True
    pruning_threshold: float | None = None

    def __init__(
        self,
        nlp: Language,
        name: str,
        scorer: Scorer | None,
        *,
        preset: str = "fast",
        weights: str | None = None,
        encoder: str | None = None,
        entities: Sequence[Mapping[str, Any]] = (),
    ) -> None:
        super().__init__(nlp, name, scorer)
        check_choice("preset", preset, PRESETS)
        if encoder and preset != "accurate":
            raise BicorefError('Only the accurate preset has an encoder. Set "preset" to "accurate" as well.')
        known_entities(entities)
        self.preset, self.weights, self.entities = preset, weights, list(entities)
        self.encoder = Encoder(encoder or DEFAULT_ENCODER) if preset == "accurate" else None

    @cached_property
    def learned(self) -> RankerWeights:
        """Loaded on first use, since a saved pipeline brings its own copy of the file that `weights` names."""
        if self.weights is None:
            return bundled_weights(self.preset)
        if not Path(self.weights).is_file():
            raise BicorefError(
                f'The weights "{self.weights}" are not a file. Give the file that `bicoref train` wrote.'
            )
        return self._checked(Archive.load(Path(self.weights)))

    def _checked(self, archive: Archive) -> RankerWeights:
        model = RankerWeights.from_archive(archive)
        if model.preset != self.preset:
            raise BicorefError(f'These weights are for the {model.preset} preset. Set "preset" to "{model.preset}".')
        return model

    def to_archive(self) -> Archive:
        return self.learned.to_archive()

    def from_archive(self, archive: Archive) -> None:
        self.learned = self._checked(archive)

    def discourses(self, docs: Sequence[Doc]) -> list[tuple[Reading, Discourse]]:
        readings = self.readings(docs)
        if self.encoder:
            waiting = [reading for reading in readings if not reading.encoding]
            for reading, encoding in zip(waiting, self.encoder([r.parse.text for r in waiting]), strict=True):
                reading.encoding, reading.discourse = encoding, reading.discourse if reading.written else None
        return [(reading, self._discourse(doc, reading)) for doc, reading in zip(docs, readings, strict=True)]

    def _discourse(self, doc: Doc, reading: Reading) -> Discourse:
        known = known_entities([*self.entities, *_as_list(doc._.known_entities)])
        # The attributes tell the detector's group of mentions from a user's own of the same name.
        detected = self.uses_detector and MENTIONS_KEY in doc.spans and bool(read_records(doc, "mention"))
        spans = [(span.start_char, span.end_char) for span in doc.spans[MENTIONS_KEY]] if detected else []
        if reading.discourse and self.uses_detector and spans == reading.written and not self.entities:
            return reading.discourse
        states = reading.encoding.states if self.encoder and reading.encoding else None
        findings = self.learned.mentions(reading.parse, states, self.pruning_threshold)
        if detected:
            findings = _limited_to(findings, [reading.cleaned.from_original(*span) for span in spans], reading)
        reading.discourse, reading.side = build_discourse(reading.parse, findings, reading.speakers, known), None
        return reading.discourse


def _as_list(entities: Any) -> list[Any]:
    return list(entities) if isinstance(entities, list | tuple) else [] if entities is None else [entities]


def _limited_to(findings: Sequence[Finding], spans: Sequence[Offsets], reading: Reading) -> list[Finding]:
    """The detector's spans as the user left them, with the model's estimates for those it knows."""
    by_span, text = {(finding.start, finding.end): finding for finding in findings}, reading.parse.text
    return [
        by_span.get((start, end)) or Finding(start, end, "pronoun" if _is_pronoun(text, start, end) else "phrase", 0.5)
        for start, end in set(spans)
        if text[start:end].strip() == text[start:end] != ""
    ]


def _is_pronoun(text: str, start: int, end: int) -> bool:
    return bool(PRONOUN.fullmatch(text, start, end))
