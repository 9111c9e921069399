"""`sieve_coref`"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, SpanGroup

from ..alignment.english_mentions import english_mention
from ..archive import Archive
from ..errors import BicorefError
from ..mentions.chinese import Discourse
from ..mentions.link import MentionLink
from ..mentions.pruning import Finding
from ..records.offsets import Offsets
from ..sieves.arabic import arabic_passage
from ..sieves.chains import run_rules
from ..sieves.chinese import chinese_passage, inner_names, with_findings, without_entities
from ..sieves.english import english_passage
from ..sieves.parameters import LANGUAGES, SieveParameters, Tuning, bundled_parameters
from ..sieves.passage import Passage
from ..sieves.rules import RULES
from ..text.parse import Parse
from ..text.parsed_mention import ParsedMention
from ..text.pronouns import PRONOUN
from .base import BicorefPipe, Scorer
from .chinese_pipe import ChinesePipe
from .links import stored_links
from .reading import Reading, require_parse
from .sieve_storage import MergeOffsets, store_chains
from .storage import read_records
from .tokens import split_tokens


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

    def merges(self, passage: Passage, tuning: Tuning, offsets: Sequence[Offsets]) -> list[MergeOffsets]:
        merges = run_rules(RULES[self.language], passage, tuning).merges
        return [MergeOffsets(rule.sieve, rule.name, offsets[a], offsets[b]) for rule, a, b in merges]


class ChineseSieves(_Sieves, ChinesePipe):
    def __init__(
        self,
        nlp: Language,
        name: str,
        scorer: Scorer | None,
        *,
        parameters: str | None,
        closed: bool,
        newswire: bool,
        split_tokens: bool,
        **shared: Any,
    ) -> None:
        super().__init__(nlp, name, scorer, **shared)
        self.parameters_file, self.closed, self.newswire, self.split_tokens = parameters, closed, newswire, split_tokens

    def readings(self, docs: Sequence[Doc]) -> list[Reading]:
        readings = super().readings(docs)
        if not self.closed:
            return readings
        return [replace(reading, parse=without_entities(reading.parse), discourse=None) for reading in readings]

    def predict(self, docs: Sequence[Doc]) -> list[tuple[Reading, list[MergeOffsets]]]:
        return [
            (reading, self._resolve(doc, reading, discourse))
            for doc, (reading, discourse) in zip(docs, self.discourses(docs), strict=True)
        ]

    def _resolve(self, doc: Doc, reading: Reading, discourse: Discourse) -> list[MergeOffsets]:
        if self.newswire:
            discourse = with_findings(discourse, inner_names(discourse), reading.speakers)
        links = None
        if read_records(doc, "resolved") and not self._resolver_comes_later():
            discourse, links = _with_links(doc, reading, discourse)
        preset = "accurate" if reading.encoding else "fast"
        tuning = self.parameters.tuning(closed=self.closed, linked=links is not None, preset=preset)
        passage = chinese_passage(discourse, self.parameters, links, self.newswire)
        return self.merges(passage, tuning, [reading.offsets(mention) for mention in discourse.mentions])

    def _resolver_comes_later(self) -> bool:
        """Links on the Doc are then left from an earlier run, and must not change this one."""
        factories = [
            "self" if pipe is self else self.nlp.get_pipe_meta(name).factory for name, pipe in self.nlp.pipeline
        ]
        order = [factory for factory in factories if factory in ("self", "bilingual_pronoun")]
        return order[:2] == ["self", "bilingual_pronoun"]

    def set_annotations(self, docs: Sequence[Doc], predictions: Sequence[tuple[Reading, list[MergeOffsets]]]) -> None:
        for doc, (reading, merges) in zip(docs, predictions, strict=True):
            if self.split_tokens:
                split_tokens(doc, [span for merge in merges for span in (merge.antecedent, merge.anaphor)])
            store_chains(doc, merges)
            if not self.closed:  # a later component is not to lose its named entities
                self.hand_on(doc, reading)

    def to_archive(self) -> Archive:
        return Archive.of({"model": self.learned.to_archive(), "sieves": self.parameters.to_archive()})

    def from_archive(self, archive: Archive) -> None:
        super().from_archive(archive.part("model"))
        self.parameters = self._checked_parameters(archive.part("sieves"))


def _with_links(doc: Doc, reading: Reading, discourse: Discourse) -> tuple[Discourse, list[MentionLink]]:
    """The Doc's links by mention. A resolver of another run or preset may have linked phrases not found here."""
    text, stored = reading.parse.text, stored_links(doc)
    linked = [
        [reading.cleaned.from_original(*span) for span in (link.pronoun, link.antecedent, *link.referents)]
        for link in stored
    ]
    findings = [
        Finding(start, end, "pronoun" if PRONOUN.fullmatch(text, start, end) else "phrase")
        for spans in linked
        for start, end in spans
    ]
    discourse = with_findings(discourse, findings, reading.speakers)
    position = {(mention.start, mention.end): i for i, mention in enumerate(discourse.mentions)}
    links = []
    for link, spans in zip(stored, linked, strict=True):
        if all(span in position for span in spans):  # else a known entity has taken a mention's place
            pronoun, antecedent, *referents = (position[span] for span in spans)
            links.append(MentionLink(pronoun, antecedent, tuple(referents), link.score))
    return discourse, links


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

    def predict(self, docs: Sequence[Doc]) -> list[list[MergeOffsets]]:
        return [
            self.merges(passage, self.parameters.tuning(), [(m.start, m.end) for m in passage.mentions])
            for passage in map(self._passage, docs)
        ]

    def _passage(self, doc: Doc) -> Passage:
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

    def set_annotations(self, docs: Sequence[Doc], predictions: Sequence[list[MergeOffsets]]) -> None:
        for doc, merges in zip(docs, predictions, strict=True):
            store_chains(doc, merges)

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
