"""Chain F1, omitted F and speaker accuracy of a Resolution. Each counts nothing where its kind is unlabelled."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ..corpus.document import Document
from ..records.offsets import Offsets
from ..records.resolution import Resolution
from .chain_scores import ChainTally, Score, document_tally
from .gold_entities import GoldEntities
from .pronoun_scores import PredictedLink, Tally, tally, with_pronouns

# From a word to the next stop, which a comma or colon within a number is not. The measure's own, so that no model's
# idea of a clause can move its score.
_CLAUSE = re.compile(r"[\w《〈](?:(?<=\d)[,:](?=\d)|[^，。；！？：…,;!?:\n])*")


class Verdict(NamedTuple):
    """What was labelled and what was predicted at one place."""

    place: Offsets
    expected: Offsets | None
    given: Offsets | None
    is_right: bool


@dataclass(frozen=True)
class ResolutionTally:
    """Adds up over documents."""

    pronouns: Tally = field(default_factory=Tally)
    chains: ChainTally = field(default_factory=ChainTally)
    omissions: Score = field(default_factory=Score)
    speakers: Score = field(default_factory=Score)

    def __add__(self, other: "ResolutionTally") -> "ResolutionTally":
        return ResolutionTally(
            self.pronouns + other.pronouns,
            self.chains + other.chains,
            self.omissions + other.omissions,
            self.speakers + other.speakers,
        )

    def figures(self) -> dict[str, float | None]:
        """From 0 to 1, or None for a figure with no cases."""
        own, omissions = self.pronouns, self.omissions
        with_cases = {
            "precision": (own.precision, own.linked),
            "recall": (own.recall, own.anaphoric),
            "link_f": (own.link_f, own.linked + own.anaphoric),
            "referent_f": (own.referent_f, own.named + own.nameable),
            "non_anaphoric_accuracy": (own.non_anaphoric_accuracy, own.pronouns - own.anaphoric),
            "overall_accuracy": (own.overall_accuracy, own.pronouns),
            "chain_f1": (self.chains.conll_f, self.chains.mentions.in_key),
            "omitted_f": (omissions.f1, omissions.in_key + omissions.in_response),
            "speaker_accuracy": (self.speakers.recall, self.speakers.in_key),
        }
        return {name: figure if cases else None for name, (figure, cases) in with_cases.items()}


def resolution_tally(document: Document, resolution: Resolution) -> ResolutionTally:
    document = with_pronouns(document)
    response = replace(document, clusters=[list(entity.mentions) for entity in resolution.entities])
    return ResolutionTally(
        tally(document, map(PredictedLink.of, resolution.links)),
        ChainTally() if document.partial else document_tally(document, response, "yardstick", keep_singletons=False),
        _score(list(judge_omissions(document, resolution))),
        _score(list(judge_speakers(document, resolution))),
    )


def judge_omissions(document: Document, resolution: Resolution) -> Iterator[Verdict]:
    """One verdict for each clause with a labelled or a predicted omission: its last label against its first guess.

    In a partial document, a clause with no label is unknown and has none.
    """
    if document.omissions is None:
        return
    starts, gold = [clause.start() for clause in _CLAUSE.finditer(document.text)], _with_lone_entities(document)
    labels = {bisect_right(starts, label.at): label for label in document.omissions}
    guesses = {bisect_right(starts, guess.at): guess for guess in reversed(resolution.omissions)}
    for clause in sorted(labels if document.partial else labels.keys() | guesses.keys()):
        label, guess = labels.get(clause), guesses.get(clause)
        at = (label or guesses[clause]).at
        yield _verdict(gold, (at, at), label.antecedent if label else None, guess.referent if guess else None)


def judge_speakers(document: Document, resolution: Resolution) -> Iterator[Verdict]:
    """A labelled quotation takes the speaker of the first predicted one that holds its first word."""
    gold = _with_lone_entities(document)
    for label in document.quotations or ():
        if label.speaker:
            holding = (guess for guess in resolution.quotations if guess.span[0] <= label.span[0] + 1 < guess.span[1])
            yield _verdict(gold, label.span, label.speaker, next((guess.speaker for guess in holding), None))


def _with_lone_entities(document: Document) -> GoldEntities:
    """An antecedent or a speaker that is mentioned once is in no chain. A chain overrides the entry made here."""
    lone = [label.antecedent for label in document.omissions or ()]
    lone += [label.speaker for label in document.quotations or () if label.speaker]
    return GoldEntities(replace(document, clusters=[*([span] for span in lone), *document.clusters]))


def _verdict(gold: GoldEntities, place: Offsets, expected: Offsets | None, given: Offsets | None) -> Verdict:
    return Verdict(
        place, expected, given, bool(expected and given and gold.entity_of(given) == gold.entity_of(expected))
    )


def _score(verdicts: list[Verdict]) -> Score:
    right = sum(verdict.is_right for verdict in verdicts)
    return Score(right, sum(bool(v.expected) for v in verdicts), right, sum(bool(v.given) for v in verdicts))
