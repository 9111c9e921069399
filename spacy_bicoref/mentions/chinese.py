"""The mentions of a Chinese text, with their attributes, aliases and speakers."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..records.hints import NO_CAST, Cast, KnownEntity
from ..records.offsets import Segment
from ..text.parse import Parse
from ..text.parsed_mention import ParsedMention
from .aliases import group_aliases
from .analysis import recut
from .attributes import describe
from .pruning import Finding
from .speakers import Utterance, find_labels, find_utterances


@dataclass
class Discourse:
    """A text as the resolvers see it. The lists after `parse` have one entry for each mention."""

    parse: Parse  # cut so that every mention is whole tokens
    mentions: list[ParsedMention]
    findings: list[Finding]
    entities: list[int]  # the first mention that is plainly of the same thing
    utterance_ids: list[int]  # -1 in narration
    utterances: list[Utterance]
    known: dict[int, KnownEntity]

    @property
    def pronouns(self) -> list[int]:
        return [i for i, mention in enumerate(self.mentions) if mention.kind == "pronoun"]


def build_discourse(
    parse: Parse, findings: Sequence[Finding], speakers: Sequence[Segment] = (), known: Cast = NO_CAST
) -> Discourse:
    """Describe what a `MentionModel` found, with what the user knows and the turn labels added."""
    labels = [] if speakers else find_labels(parse.text)
    listed = known.find(parse.text)
    findings = _with_certain(findings, {*listed, *(name for name, _ in labels)}, len(parse.text))
    pronouns = {(finding.start, finding.end): "PN" for finding in findings if finding.kind == "pronoun"}
    parse = recut(parse, [(finding.start, finding.end) for finding in findings], pronouns)
    mentions = [
        describe(parse, finding, bisect_left(parse.starts, finding.start), bisect_left(parse.starts, finding.end) - 1)
        for finding in findings
    ]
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
