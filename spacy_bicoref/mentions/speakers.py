"""Who speaks each stretch of a text: as the user says, by 名字： labels, or by the words around a quotation."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from ..lexicon.persons import SPEECH_VERBS
from ..records.offsets import Offsets, Segment
from ..text.parse import Parse
from ..text.parsed_mention import ParsedMention
from ..text.sentences import find_quotations

_LABEL = re.compile(
    r"(?:^(?:[\[【][^\n\]】]{1,20}[\]】])?(?P<name>\w[\w· .]{0,14})|(?<=[。！？])(?P<inline>\w{1,4}))"
    r"(?:[（(][^（()）\n]{1,20}[）)])?[：:](?![“\d/])",
    re.M,
)
_SPEECH_VERB = re.compile("|".join(sorted(SPEECH_VERBS)))
_INTRODUCTION = re.compile(f"(?:{_SPEECH_VERB.pattern}|[的了是着下])$|[我你他她]")
_SPEECH = re.compile("[，。！？…!?我你您咱]")
_CLAUSE_OPENER = re.compile("[，。！？；：”\n]")
_REACH = 120  # characters of narration searched for a speaker


@dataclass
class SpokenStretch:
    start: int
    end: int
    source: Literal["given", "label", "before", "after", "continued", "guessed"]
    speaker: str = ""  # a name, or "#" and a number
    speaker_mention: int = -1
    turn: int = 0


def find_labels(text: str) -> list[tuple[Offsets, Offsets]]:
    """Each turn label and the speech it introduces."""
    matches = [match for match in _LABEL.finditer(text) if not _INTRODUCTION.search(match["name"] or match["inline"])]
    if len(matches) == 1 and not 0 < len(matches[0]["name"] or "") <= 4:  # alone, only a short name opening a line
        return []
    if not re.search("[我你您咱]", text) and sum(bool(match["name"]) for match in matches) < 2:
        return []
    is_transcript = 2 * len(matches) > text.count("\n")
    labels = []
    for match, following in zip(matches, [*(match.start() for match in matches[1:]), len(text)], strict=False):
        line_end = text.find("\n", match.end() + 1, following)
        end = following if is_transcript or line_end < 0 else line_end
        labels.append((match.span("name" if match["name"] else "inline"), (match.end(), end)))
    return labels


def find_utterances(
    parse: Parse, mentions: Sequence[ParsedMention], given: Sequence[Segment], labels: Sequence[tuple[Offsets, Offsets]]
) -> list[SpokenStretch]:
    """Turns, then quotations, which may lie inside turns."""
    text, position = parse.text, {(mention.start, mention.end): i for i, mention in enumerate(mentions)}
    turns = [SpokenStretch(start, end, "given", name) for start, end, name in sorted(given)]
    turns = turns or [
        SpokenStretch(*said, "label", text[slice(*name)], position.get(name, -1)) for name, said in labels
    ]
    for previous, turn in pairwise(turns):
        turn.turn = previous.turn + (turn.speaker != previous.speaker)
    return turns + _Attribution(parse, mentions).quotations(turns[-1].turn + 2 if turns else 0)


class _Attribution:
    def __init__(self, parse: Parse, mentions: Sequence[ParsedMention]) -> None:
        self.parse, self.mentions = parse, mentions
        self.starts = [mention.start for mention in mentions]

    def quotations(self, turn: int) -> list[SpokenStretch]:
        text = self.parse.text
        spans = [(a, b) for a, b in find_quotations(text) if _SPEECH.search(text, a, b) or text[a - 1 : a] == "："]
        utterances: list[SpokenStretch] = []
        voices: list[SpokenStretch] = []  # the first quotation of each turn
        for i, (start, end) in enumerate(spans):
            floor = max(spans[i - 1][1] if i else 0, start - _REACH)
            ceiling = min(spans[i + 1][0] if i + 1 < len(spans) else len(text), end + _REACH)
            before, after = text[floor:start], text[end:ceiling].partition("\n")[0]
            same_line = bool(i) and floor == spans[i - 1][1] and "\n" not in before and bool(before)
            utterance = self._attribute(start, end, before, after)
            if utterance.source == "guessed" and same_line and utterance.speaker_mention < 0:
                utterance.source, utterance.speaker_mention = "continued", utterances[-1].speaker_mention
            goes_on = same_line and utterance.speaker_mention == utterances[-1].speaker_mention
            if utterance.speaker_mention < 0 and not goes_on and len(voices) > 1 and start - voices[-1].end < _REACH:
                utterance.speaker, utterance.speaker_mention = voices[-2].speaker, voices[-2].speaker_mention
            turn += not goes_on
            utterance.turn = turn
            utterance.speaker = utterances[-1].speaker if goes_on else utterance.speaker or self._name(utterance)
            utterances.append(utterance)
            if not goes_on:
                voices.append(utterance)
        return utterances

    def _name(self, utterance: SpokenStretch) -> str:
        mention = self.mentions[utterance.speaker_mention] if utterance.speaker_mention >= 0 else None
        if mention is None or (mention.kind == "pronoun" and mention.person != 1):
            return f"#{utterance.turn}"
        return mention.text

    def _attribute(self, start: int, end: int, before: str, after: str) -> SpokenStretch:
        lead = before.removesuffix("\n") if before.endswith(("：\n", "，\n")) else before
        lead_line = lead.rpartition("\n")[2]
        lead_start = start - len(before) + len(lead) - len(lead_line)
        earlier = self._subjects(lead_start, lead_start + len(lead_line))
        if earlier and (lead_line.endswith(("：", "，")) or _SPEECH_VERB.search(lead_line[-3:])):
            return SpokenStretch(start, end, "before", speaker_mention=earlier[-1])
        tag = re.split("[。！？]", after)[0]
        later = self._subjects(end, end + len(tag))
        # A clause that ends in a colon introduces the next quotation instead.
        if later and (_SPEECH_VERB.search(tag) or not earlier) and not (tag.endswith("：") and "，" not in tag):
            return SpokenStretch(start, end, "after", speaker_mention=later[0])
        return SpokenStretch(start, end, "guessed", speaker_mention=earlier[-1] if earlier else -1)

    def _subjects(self, start: int, end: int) -> list[int]:
        """In each clause of a stretch, the first person who is not an object or a modifier."""
        parse, subjects, clause_done = self.parse, [], -1
        for i in range(bisect_left(self.starts, start), bisect_left(self.starts, end)):
            mention = self.mentions[i]
            if mention.end > end or mention.animacy == "inanimate" or mention.start < clause_done:
                continue
            if (mention.kind == "pronoun" and not mention.person) or parse.text[mention.end : mention.end + 1] == "的":
                continue
            opens = mention.start == start or _CLAUSE_OPENER.match(parse.text, mention.start - 1)
            is_subject = parse.deps[mention.head] == "nsubj" and mention.animacy == "animate"
            if is_subject or (opens and (mention.animacy == "animate" or mention.kind == "name")):
                subjects.append(i)
                closer = _CLAUSE_OPENER.search(parse.text, mention.end, end)
                clause_done = closer.start() if closer else end
        return subjects
