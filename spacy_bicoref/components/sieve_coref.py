"""`sieve_coref`"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import compress, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, cast

from spacy.language import Language
from spacy.tokens import Doc, SpanGroup

from ..alignment.english_mentions import english_mention
from ..archive import Archive
from ..errors import BicorefError
from ..records.entities import regrouped
from ..records.hints import Cast
from ..records.resolution import Merge, Resolution
from ..sieves.arabic import arabic_passage
from ..sieves.english import english_passage
from ..sieves.model import ChineseSieveModel, resolve_passage
from ..sieves.parameters import LANGUAGES, SieveParameters, bundled_parameters
from ..sieves.passage import SievePassage
from ..text.parse import Parse
from ..text.parsed_mention import ParsedMention
from .base import BicorefPipe, Scorer
from .chains import store_chains, stored_chains
from .chinese_pipe import ChinesePipe, Settings
from .reading import Reading, read_docs, require_parse
from .resolution import Provenance, store_resolution, stored_provenance, stored_resolution

if TYPE_CHECKING:
    from ..resolvers.ranker_model import RankerModel

_LINKS = "doc._.pronoun_antecedents"


class _Sieves(BicorefPipe):
    parameters_file: str | None

    @cached_property
    def parameters(self) -> SieveParameters:
        """Loaded on first use, since a saved pipeline brings its own copy of the file."""
        if self.parameters_file is None:
            return bundled_parameters(self.language)
        if not Path(self.parameters_file).is_file():
            raise BicorefError(
                f'The parameters "{self.parameters_file}" are not a file. Give what `bicoref train-sieves` wrote.'
            )
        return self._checked_parameters(Archive.load(Path(self.parameters_file)))

    @property
    def language(self) -> str:
        return str(self.nlp.lang)

    def _checked_parameters(self, archive: Archive) -> SieveParameters:
        parameters = SieveParameters.from_archive(archive)
        if parameters.language != self.language:
            raise BicorefError(
                f'These parameters are for "{parameters.language}" and the pipeline for "{self.language}". '
                "Use a pipeline of their language."
            )
        return parameters


class ChineseSieves(_Sieves, ChinesePipe):
    def __init__(
        self,
        nlp: Language,
        name: str,
        scorer: Scorer | None,
        settings: Settings,
        parameters: str | None,
        closed: bool,
        newswire: bool,
    ) -> None:
        super().__init__(nlp, name, scorer, settings)
        self.parameters_file, self.closed, self.newswire = parameters, closed, newswire

    def _resolver_run(self, doc: Doc) -> Provenance | None:
        """Links that a resolver after this component left in an earlier run must not change this one."""
        linkers = (p for name, p in self.nlp.pipeline if p is self or _LINKS in self.nlp.get_pipe_meta(name).assigns)
        comes_later = next(linkers, None) is self and next(linkers, None) is not None
        return None if comes_later else stored_provenance(doc, "resolved")

    def _chains_by(self, doc: Doc) -> str:
        """The model whose entities are to be the chains, unless a setting asks for what only the sieves do."""
        run = self._resolver_run(doc)
        return (
            run.chains_by if run and not (self.parameters_file or self.closed or self.newswire or self.entities) else ""
        )

    def read(self, docs: Sequence[Doc]) -> list[Reading | None]:
        sieved = [not self._chains_by(doc) for doc in docs]
        readings = iter(read_docs(self.nlp, list(compress(docs, sieved)), needs_parse=True))
        return [next(readings) if is_sieved else None for is_sieved in sieved]

    def infer(self, doc: Doc, reading: Reading | None) -> tuple[Reading | None, Resolution]:
        run = self._resolver_run(doc)
        earlier = stored_resolution(doc) if run else Resolution()
        if reading is None:
            name, pairs = self._chains_by(doc), (pair for e in earlier.entities for pair in pairwise(e.mentions))
            return None, Resolution(merges=tuple(Merge(name, "entity", *pair) for pair in pairs))
        hints = self.hints_after_detector(doc, reading)
        if run:
            hints = replace(hints, links=reading.cleaned.applied(Resolution(links=earlier.links)).links)
            if hints.mentions is None and earlier.mentions and not self.closed:
                hints = self.following(hints, reading, [m.span for m in earlier.mentions], earlier.mentions, run)
            elif run.known and not self.entities:
                hints = replace(hints, entities=Cast(run.known))
        runs = filter(None, (run, stored_provenance(doc, "detected")))
        preset = "accurate" if "accurate" in (self.preset, *(one.preset for one in runs)) else "fast"
        detector = cast("RankerModel", self.coref_model).detector
        model = ChineseSieveModel(detector, self.parameters, preset, self.closed, self.newswire)
        return reading, reading.cleaned.restored(model.resolve(reading.cleaned.text, hints))

    def annotate(self, doc: Doc, prediction: tuple[Reading | None, Resolution]) -> None:
        reading, resolution = prediction
        self.fit_tokens(doc, reading, [span for merge in resolution.merges for span in merge[2:]])
        store_chains(doc, resolution.merges)
        if reading and stored_provenance(doc, "resolved"):  # the links stay, and the chains become their entities
            store_resolution(doc, regrouped(stored_resolution(doc), stored_chains(doc), resolution.mentions))
        elif reading:
            store_resolution(doc, resolution)

    def to_archive(self) -> Archive:
        return Archive.of({"model": super().to_archive(), "sieves": self.parameters.to_archive()})

    def from_archive(self, archive: Archive) -> None:
        super().from_archive(archive.part("model"))
        self.parameters = self._checked_parameters(archive.part("sieves"))


class OtherSieves(_Sieves):
    """English and Arabic."""

    def __init__(
        self, nlp: Language, name: str, scorer: Scorer | None, *, parameters: str | None, spans_key: str | None
    ) -> None:
        super().__init__(nlp, name, scorer)
        if self.language not in LANGUAGES:
            raise BicorefError(
                f'sieve_coref has no sieves for "{nlp.lang}". Use a Chinese, English or Arabic pipeline.'
            )
        self.parameters_file = parameters
        self.spans_key = spans_key or ("mentions" if self.language == "ar" else None)

    def infer(self, doc: Doc, reading: None) -> Resolution:
        return resolve_passage(self._passage(doc), self.parameters.tuning())

    def _passage(self, doc: Doc) -> SievePassage:
        if self.spans_key and self.spans_key not in doc.spans:
            raise BicorefError(
                f'sieve_coref takes its mentions from doc.spans["{self.spans_key}"], which this Doc lacks. '
                'Set it before the component runs, or name another group with "spans_key".'
            )
        if self.language == "ar":
            spans = [(span.start_char, span.end_char) for span in doc.spans[self.spans_key]]
            return arabic_passage(doc.text, spans, self.parameters)
        if doc.text.strip():
            require_parse(doc, "en_core_web_sm")
        parse = Parse.from_doc(doc)
        mentions = _given_mentions(parse, doc.spans[self.spans_key]) if self.spans_key else None
        return english_passage(parse, self.parameters, doc._.speakers or (), mentions)

    def annotate(self, doc: Doc, prediction: Resolution) -> None:
        store_chains(doc, prediction.merges)
        store_resolution(doc, prediction)

    def to_archive(self) -> Archive:
        return self.parameters.to_archive()

    def from_archive(self, archive: Archive) -> None:
        self.parameters = self._checked_parameters(archive)


def _given_mentions(parse: Parse, group: SpanGroup) -> list[ParsedMention]:
    mentions = {}
    for span in group:
        first, last = bisect_left(parse.starts, span.start_char), bisect_left(parse.starts, span.end_char) - 1
        if len(span) and first <= last:
            head = min(max(bisect_left(parse.starts, span.root.idx), first), last)
            mentions[first, last] = english_mention(parse, first, last, head)
    return sorted(mentions.values(), key=lambda mention: mention.order)
