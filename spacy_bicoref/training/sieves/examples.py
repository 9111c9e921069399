"""Labelled documents as the sieves see them, and their scores under a tuning."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from spacy.language import Language

from ...alignment.by_dictionary import dictionary_side
from ...corpus.document import Document, by_sentence
from ...evaluation.chain_scores import ChainTally, chain_tally
from ...evaluation.gold_entities import GoldEntities
from ...evaluation.mention_matching import Matching, match_mentions
from ...evaluation.sieve_cases import tree_mentions
from ...mentions.chinese import build_discourse
from ...records.offsets import Offsets
from ...resolvers.features.bilingual import BilingualPairs
from ...resolvers.model import RankerWeights
from ...sieves.arabic import arabic_passage
from ...sieves.chains import run_rules
from ...sieves.chinese import chinese_passage, inner_names, with_findings, without_entities
from ...sieves.english import english_passage
from ...sieves.parameters import SieveParameters, Tuning
from ...sieves.passage import SievePassage
from ...sieves.rules import RULES
from ...text.parse import Parse
from ..cache import cached_parses
from ..samples import Sample

NEWSWIRE = "nw"  # the genre in which OntoNotes links nested mentions of one head


@dataclass
class SieveExample:
    document: Document
    passage: SievePassage
    matching: Matching
    _tallies: dict[tuple, ChainTally] = field(default_factory=dict)  # most trials leave most documents as they were

    def __post_init__(self) -> None:
        # The sieves make no singletons, and the CoNLL-2012 task scores none.
        self.document = replace(self.document, clusters=[c for c in self.document.clusters if len(c) > 1])

    @cached_property
    def spans(self) -> list[Offsets]:
        return [(mention.start, mention.end) for mention in self.passage.mentions]

    @cached_property
    def gold(self) -> GoldEntities:
        return GoldEntities(self.document)

    @cached_property
    def chains(self) -> list[int | None]:
        """The labelled chain of each mention."""
        if self.passage.parameters.language == "zh":
            return [self.gold.entity_of(span) for span in self.spans]
        chain_of = {span: number for number, chain in enumerate(self.document.clusters) for span in chain}
        return [chain_of.get(span) for span in self.spans]

    def tally(self, tuning: Tuning) -> ChainTally:
        rules = RULES[self.passage.parameters.language]
        clusters = tuple(map(tuple, run_rules(rules, self.passage, tuning).clusters()))
        if clusters not in self._tallies:
            response = [[self.spans[i] for i in cluster] for cluster in clusters]
            matched = match_mentions(self.document, response, self.matching, gold=self.gold)
            self._tallies[clusters] = chain_tally(self.document.clusters, matched)
        return self._tallies[clusters]


def total(examples: Iterable[SieveExample], tuning: Tuning) -> ChainTally:
    return sum((example.tally(tuning) for example in examples), ChainTally())


def chinese_examples(
    samples: Sequence[Sample],
    weights: RankerWeights,
    parameters: SieveParameters,
    track: str = "open",
    matching: Matching = "yardstick",
) -> list[SieveExample]:
    """`track` is "open", "closed" (no named entities) or "linked" (after the ranker, with the dictionary)."""
    examples = []
    for sample in samples:
        parse = without_entities(sample.parse) if track == "closed" else sample.parse
        discourse = build_discourse(parse, weights.mentions(parse, sample.states), sample.speakers)
        links, newswire = None, sample.document.genre == NEWSWIRE
        if newswire:
            discourse = with_findings(discourse, inner_names(discourse), sample.speakers)
        if track == "linked":
            links = []
            if discourse.pronouns:
                side = dictionary_side(discourse.parse, discourse.mentions)
                links = weights.resolve(BilingualPairs(discourse, side), sample.encoding)
        examples.append(
            SieveExample(sample.document, chinese_passage(discourse, parameters, links, newswire), matching)
        )
    return examples


def english_examples(
    nlp: Language, documents: Sequence[Document], parameters: SieveParameters, cache: Path | None
) -> list[SieveExample]:
    return [
        SieveExample(d, english_passage(Parse.from_doc(doc), parameters, by_sentence(d, d.speakers)), "exact")
        for d, doc in zip(documents, cached_parses(nlp, [d.text for d in documents], cache), strict=True)
    ]


def arabic_examples(documents: Sequence[Document], parameters: SieveParameters) -> list[SieveExample]:
    return [SieveExample(d, arabic_passage(d.text, tree_mentions(d), parameters), "exact") for d in documents]
