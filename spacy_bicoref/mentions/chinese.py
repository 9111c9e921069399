"""The mentions of a Chinese text, with their attributes, aliases and speakers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..records.entities import linked_groups, regrouped
from ..records.hints import NO_CAST, Cast, KnownEntity
from ..records.offsets import Segment
from ..records.resolution import Link, Mention, Quotation, Resolution
from ..text.parse import Parse
from ..text.parsed_mention import ParsedMention
from ..text.recut import recut
from .aliases import group_aliases
from .attributes import describe, is_possessive_qi
from .link import MentionLink
from .pruning import Finding
from .speakers import SpokenStretch, find_labels, find_utterances


@dataclass
class Discourse:
    """A text as the resolvers see it. The lists after `parse` have one entry for each mention."""

    parse: Parse  # cut so that every mention is whole tokens
    mentions: list[ParsedMention]
    findings: list[Finding]
    entities: list[int]  # the first mention that is plainly of the same thing
    utterance_ids: list[int]  # -1 in narration
    utterances: list[SpokenStretch]
    known: dict[int, KnownEntity]

    @property
    def pronouns(self) -> list[int]:
        return [i for i, mention in enumerate(self.mentions) if mention.kind == "pronoun"]

    @cached_property
    def records(self) -> tuple[Mention, ...]:
        return tuple(m.record(f.likelihood, f[2:]) for m, f in zip(self.mentions, self.findings, strict=True))

    def resolution(self, links: Sequence[MentionLink] = ()) -> Resolution:
        """Rules find the speakers and give no probability, so a quotation scores 1, or 0 without a speaker."""
        spans = [mention.span for mention in self.records]
        resolved = tuple(
            Link(
                spans[p],
                spans[a],
                tuple(spans[i] for i in named),
                score,
                is_possessive_qi(self.parse, self.mentions[p]),
            )
            for p, a, named, score in links
        )
        quoted = ((u, u.speaker_mention >= 0) for u in self.utterances if u.source not in ("given", "label"))
        quotations = tuple(
            Quotation((u.start, u.end), spans[u.speaker_mention] if told else None, None, float(told))
            for u, told in quoted
        )
        aliases = {m.span: first for m, first in zip(self.records, self.entities, strict=True) if m.kind != "pronoun"}
        return regrouped(Resolution(self.records, (), resolved, (), quotations), linked_groups(resolved, aliases))


def build_discourse(
    parse: Parse, findings: Sequence[Finding], speakers: Sequence[Segment] = (), known: Cast = NO_CAST
) -> Discourse:
    """Describe what a `MentionModel` found, with what the user knows and the turn labels added."""
    labels = [] if speakers else find_labels(parse.text)
    listed = known.find(parse.text)
    findings = _with_certain(findings, {*listed, *(name for name, _ in labels)}, len(parse.text))
    pronouns = {(finding.start, finding.end): "PN" for finding in findings if finding.kind == "pronoun"}
    parse = recut(parse, [(finding.start, finding.end) for finding in findings], pronouns)
    mentions = [describe(parse, finding) for finding in findings]
    known_at = {i: listed[m.start, m.end] for i, m in enumerate(mentions) if (m.start, m.end) in listed}
    for i, entity in known_at.items():
        _impose(entity, mentions[i])
    utterances = find_utterances(parse, mentions, speakers, labels)
    utterance_at = np.full(len(parse.text), -1)
    for number, utterance in enumerate(utterances):
        utterance_at[utterance.start : utterance.end] = number
    utterance_ids = utterance_at[[mention.start for mention in mentions]].tolist()
    for mention, number in zip(mentions, utterance_ids, strict=True):
        if number >= 0:
            mention.speaker = utterances[number].speaker
            mention.quoted = utterances[number].source not in ("given", "label")
    return Discourse(parse, mentions, findings, group_aliases(mentions, known_at), utterance_ids, utterances, known_at)


def _impose(entity: KnownEntity, mention: ParsedMention) -> None:
    mention.kind = "name"
    if entity.gender != "unknown":
        mention.gender, mention.animacy = entity.gender, "inanimate" if entity.gender == "neuter" else "animate"
    if entity.number != "unknown":
        mention.number = entity.number


def _with_certain(findings: Sequence[Finding], certain: set[tuple[int, int]], length: int) -> list[Finding]:
    """Add the spans that are surely mentions, and drop what ends inside one or begins inside a pronoun."""
    phrases = {finding.end: finding for finding in findings if finding.kind == "phrase"}
    ends, inside = {end for _, end in certain}, np.zeros(length + 1, bool)
    for start, end in certain:
        inside[start + 1 : end] = True
    for finding in findings:
        if finding.kind == "pronoun":
            inside[finding.start + 1 : finding.end] = True
    kept = [
        finding
        for finding in findings
        if not (inside[finding.start] or inside[finding.end] or (finding.start, finding.end) in certain)
        and (finding.kind == "coordination" or finding.end not in ends)
    ]
    for start, end in certain:
        kept.append(phrases.get(end, Finding(start, end, "phrase", animate=0.8))._replace(start=start, likelihood=1.0))
    return sorted(kept, key=lambda finding: (finding.start, -finding.end))
