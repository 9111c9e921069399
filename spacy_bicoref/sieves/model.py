"""From a passage, or a Chinese text and its hints, to a Resolution whose entities are the sieves' chains."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..mentions.chinese import Discourse
from ..mentions.detector import Detector, plain_finding
from ..mentions.link import MentionLink
from ..records.entities import regrouped
from ..records.hints import Hints
from ..records.resolution import Link, Merge, Resolution
from .chains import run_rules
from .chinese import chinese_passage, inner_names, with_findings, without_entities
from .parameters import SieveParameters, Tuning
from .passage import SievePassage
from .rules import RULES


def resolve_passage(passage: SievePassage, tuning: Tuning, known: Resolution | None = None) -> Resolution:
    """`known` holds what is known of the passage besides its chains."""
    known = known or Resolution(tuple(m.record(p) for m, p in zip(passage.mentions, passage.likelihoods, strict=True)))
    chains, spans = run_rules(RULES[passage.parameters.language], passage, tuning), [m.span for m in known.mentions]
    merges = tuple(Merge(rule.sieve, rule.name, spans[a], spans[b]) for rule, a, b in chains.merges)
    return regrouped(known._replace(merges=merges), [[spans[i] for i in chain] for chain in chains.clusters()])


@dataclass(frozen=True)
class ChineseSieveModel:
    detector: Detector
    parameters: SieveParameters
    preset: str  # of the mentions and links that it works on
    closed: bool
    newswire: bool

    def resolve(self, text: str, hints: Hints) -> Resolution:
        if self.closed and hints.parse:
            hints = replace(hints, parse=without_entities(hints.parse), found=())
        discourse, links = self.detector(hints), None
        if self.newswire:
            discourse = with_findings(discourse, inner_names(discourse), hints.speakers)
        if hints.links is not None:
            # A resolver with other weights may have linked phrases that are not found here.
            linked = (plain_finding(text, *s) for k in hints.links for s in (k.pronoun, k.antecedent, *k.referents))
            discourse = with_findings(discourse, linked, hints.speakers)
            links = _by_mention(hints.links, discourse)
        tuning = self.parameters.tuning(closed=self.closed, linked=links is not None, preset=self.preset)
        passage = chinese_passage(discourse, self.parameters, links, self.newswire)
        return resolve_passage(passage, tuning, discourse.resolution())


def _by_mention(links: Sequence[Link], discourse: Discourse) -> list[MentionLink]:
    """Without those whose mention has given way to a known entity."""
    at = {mention.span: i for i, mention in enumerate(discourse.records)}
    return [
        MentionLink(at[link.pronoun], at[link.antecedent], tuple(at[span] for span in link.referents), link.score)
        for link in links
        if at.keys() >= {link.pronoun, link.antecedent, *link.referents}
    ]
