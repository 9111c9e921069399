"""The base of the Chinese components: their model, and the hints that a Doc holds for it."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from ..archive import Archive
from ..encoder.runtime import DEFAULT_ENCODER, find_encoder
from ..errors import BicorefError
from ..model import PRESETS, Model, ReadsAhead
from ..records.hints import Cast, Hints
from ..records.offsets import Offsets
from ..records.resolution import Mention
from ..text.known_entities import known_entities
from .base import BicorefPipe, Scorer, check_choice, check_probability
from .models import build_model, methods, model_name, read_weights
from .reading import Reading, read_docs
from .resolution import DETECTOR_MENTIONS, Provenance, stored_mentions, stored_provenance
from .storage import covering_span
from .tokens import split_tokens

MENTIONS_KEY, PRONOUNS_KEY = "mentions", "pronouns"


class Settings(NamedTuple):
    """Those that the Chinese components share. The defaults are for one that does not offer the setting."""

    method: str | None = "ranker"
    threshold: float | None = None
    preset: str = "fast"
    weights: str | None = None
    encoder: str | None = None
    entities: Sequence[Mapping[str, Any]] = ()
    split_tokens: bool = False


class ChinesePipe(BicorefPipe):
    def __init__(self, nlp: Language, name: str, scorer: Scorer | None, settings: Settings) -> None:
        super().__init__(nlp, name, scorer)
        method, self.threshold, self.preset, self.weights, self.encoder, entities, self.split_tokens = settings
        check_choice("preset", self.preset, PRESETS)
        check_probability("threshold", self.threshold)
        self.use_method(method)
        self._cast: tuple[Any, Cast] = [], known_entities(entities)  # with the last Doc's own entities
        self.entities = list(entities)
        if self.preset == "accurate":
            find_encoder(self.encoder or DEFAULT_ENCODER)  # a download or a missing extra is not left to the first Doc
        elif self.encoder:
            raise BicorefError('Only the accurate preset takes an "encoder". Set "preset" to "accurate" as well.')

    def use_method(self, method: str | None) -> None:
        if method is not None:
            check_choice("method", method, methods())
        self.method = method
        vars(self).pop("coref_model", None)

    @cached_property
    def archive(self) -> Archive | None:
        """Read on first use, since a saved pipeline brings its own copy of the file that `weights` names."""
        return None if self.weights is None else read_weights(self.weights)

    @cached_property
    def coref_model(self) -> Model:
        """Not named `model`, which spaCy reads in `add_pipe`, before a saved pipeline has given its weights."""
        return build_model(self.method, self.preset, self.encoder, self.archive)

    def to_archive(self) -> Archive:
        return self.archive or self.coref_model.to_archive()

    def from_archive(self, archive: Archive) -> None:
        self.coref_model, self.archive = build_model(self.method, self.preset, self.encoder, archive), archive

    def read(self, docs: Sequence[Doc]) -> Sequence[Reading | None]:
        model = self.coref_model
        readings = read_docs(self.nlp, docs, model.needs_parse)
        ahead = model.read_ahead([one.cleaned.text for one in readings]) if isinstance(model, ReadsAhead) else None
        return [replace(reading, ahead=ahead) for reading in readings]

    def cast(self, doc: Doc) -> Cast:
        """Compiled again only when a Doc's entities differ from those of the one before."""
        own = doc._.known_entities
        own = list(own) if isinstance(own, list | tuple) else [] if own is None else [own]
        last, cast = self._cast
        if own != last:
            cast = known_entities([*self.entities, *own])
            self._cast = deepcopy(own), cast
        return cast

    def hints(self, doc: Doc, reading: Reading) -> Hints:
        """What the user said."""
        parse = reading.parse() if self.coref_model.needs_parse else None
        return Hints(reading.speakers, self.cast(doc), parse=parse, ahead=reading.ahead)

    def hints_after_detector(self, doc: Doc, reading: Reading) -> Hints:
        """With the detector's mentions as the user left them. Its records tell its group from one of the user's."""
        hints, found = self.hints(doc, reading), stored_mentions(doc, DETECTOR_MENTIONS)
        if not found or MENTIONS_KEY not in doc.spans:
            return hints
        exact: dict[Offsets, list[Offsets]] = {}
        for mention in found:
            widened = covering_span(doc, mention.span)
            exact.setdefault((widened.start_char, widened.end_char), []).append(mention.span)
        left = [(span.start_char, span.end_char) for span in doc.spans[MENTIONS_KEY]]
        spans = [span for widened in left for span in exact.get(widened, [widened])]
        return self.following(hints, reading, spans, found, stored_provenance(doc, "detected"))

    def following(
        self, hints: Hints, reading: Reading, spans: Sequence[Offsets], found: Sequence[Mention], run: Provenance | None
    ) -> Hints:
        """With an earlier component's mentions, and its known entities where this one has none of its own."""
        text, move = reading.cleaned.text, reading.cleaned.from_original
        moved = sorted({move(*span) for span in spans}, key=lambda span: (span[0], -span[1]))
        return replace(
            hints,
            mentions=[(start, end) for start, end in moved if text[start:end].strip() == text[start:end] != ""],
            found=[*hints.found, *(mention._replace(span=move(*mention.span)) for mention in found)],
            entities=Cast([*run.known, *hints.entities.find(text).values()])
            if run and not self.entities
            else hints.entities,
        )

    def provenance(self, reading: Reading, hints: Hints) -> Provenance:
        known = list(dict.fromkeys(hints.entities.find(reading.cleaned.text).values()))
        name = model_name(self.method, self.preset, self.archive) if self.coref_model.gives_chains else ""
        return Provenance(self.preset, known, name)

    def fit_tokens(self, doc: Doc, reading: Reading | None, spans: Sequence[Offsets]) -> None:
        if self.split_tokens:
            split_tokens(doc, spans)
        if reading:
            reading.keep_parse(doc)
