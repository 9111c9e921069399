"""The candidates of the pronoun sieve, most salient first, and the links that can take its place."""

from math import log
from operator import mul
from typing import NamedTuple

from .passage import Proposals, SievePassage

_WINDOW = 30  # mentions


class Salience(NamedTuple):
    """Points for a candidate, in the manner of Lappin and Leass (1994). They were set on the training corpora."""

    sentence: float  # for each one in between, as is the next
    mention: float
    log_likelihood: float
    subject: float
    pronoun: float
    same_form: float
    nested: float
    same_animacy: float
    same_gender: float
    both_female: float
    same_number: float
    other_speaker: float
    same_clause: float


WEIGHTS = {
    "zh": Salience(-1.0, -0.08, 1.0, 0.5, -0.7, 0.9, -0.6, 0.8, 0.4, 0.8, 1.0, -1.4, -0.7),
    "en": Salience(-0.2, -0.15, 0.9, 1.1, -0.1, 0.9, -0.1, 0.7, 0.9, 0.0, 0.3, -1.9, 1.3),
}


def _evidence(passage: SievePassage, a: int, b: int) -> tuple[float, ...]:
    """What the points of `Salience` multiply."""
    first, second, wording = passage.mentions[a], passage.mentions[b], passage.wordings[a]
    is_pronoun = first.kind == "pronoun"
    return (
        second.sentence - first.sentence,
        b - a,
        log(passage.likelihoods[a] + 0.01),
        wording.subject,
        is_pronoun,
        is_pronoun and (first.person, first.gender, first.number) == (second.person, second.gender, second.number),
        passage.nested[a],
        first.animacy == second.animacy != "unknown",
        first.gender == second.gender != "unknown",
        first.gender == second.gender == "female",
        first.number == second.number != "unknown",
        first.speaker != second.speaker,
        passage.wordings[b].clause == wording.clause,
    )


def salient(passage: SievePassage) -> Proposals:
    if passage.links is not None:
        return []
    weights = WEIGHTS[passage.parameters.language]
    is_demonstrative = [m.kind == "pronoun" and not m.person and m.gender == "neuter" for m in passage.mentions]
    proposals: Proposals = []
    for b in passage.pronouns:
        earlier = (a for a in range(max(0, b - _WINDOW), b) if not is_demonstrative[a])
        scores = {a: sum(map(mul, weights, _evidence(passage, a, b))) for a in earlier}
        proposals.append((b, sorted(scores, key=scores.__getitem__, reverse=True)))
    return proposals


def linked_antecedent(passage: SievePassage) -> Proposals:
    """A pronoun that stands for several separate phrases is in the chain of none of them."""
    return [
        (link.pronoun, [link.antecedent])
        for link in passage.links or ()
        if len(link.referents) < 2 or passage.mentions[link.antecedent].kind == "pronoun"
    ]


def linked_referent(passage: SievePassage) -> Proposals:
    return [(link.pronoun, link.referents) for link in passage.links or () if len(link.referents) == 1]
