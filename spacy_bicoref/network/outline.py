"""What punctuation alone says of a text: its clauses, quotations and turns, and whose voice each character is in."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..records.offsets import Offsets, Segment
from ..text.sentences import find_quotations, split_sentences

NARRATOR = 0
FILLER = "\u200b"  # TA is read as this and 他, which keeps the offsets; cleaning leaves no other
_UNSPELT = re.compile(r"(?:(?<=[^\x00-\x7f])|(?<![^\n]))(?:TA|Ta|ta)(?=[^\x00-\x7f]|$)", re.M)
# Writers of the 1920s spell the possessive 的 as 底, which the encoder takes for "bottom".
_WRITES_OLD_DE = re.compile("[我你他她它们]底(?![下细子层片稿气薪线牌裤座部盘色蕴])")
_OLD_DE = re.compile("(?<![到彻澈年月海水心眼脚鞋谜根])底(?![下细子层片稿])")
_CLAUSE = re.compile(r"[\w《〈](?:[^，。；！？：…\n,;!?:]|(?<=\d)[,:](?=\d)){0,200}")
_SPEECH = re.compile("[，。！？…!?—我你您咱]")
_LABEL = re.compile(
    r"(?:^(?:[\[【][^\n\]】]{1,20}[\]】])?|(?<=[。！？])(?=\w{1,4}：))"
    r"(?P<name>\w[\w· .]{0,14})(?:[（(][^（()）\n]{1,20}[）)])?[：:](?![“\d/\n])",
    re.M,
)
_NO_LABEL = re.compile("[说道问答称想的了是着下]$|[我你他她]")


class Utterance(NamedTuple):
    """A turn or a spoken quotation."""

    span: Offsets
    voice: int  # the turns of one speaker share it; each quotation has its own
    label: Offsets | None = None  # the 名字 of 名字：
    quoted: bool = False


class Outline:
    """Each array has an entry for every character."""

    def __init__(self, text: str, speakers: Sequence[Segment] = (), loose: bool = False) -> None:
        self.text = text = respelt(text)
        # Where a pronoun's spelling does not tell its sex.
        self.blurred = np.zeros(len(text), bool)
        self.blurred[[m.start() for m in re.finditer("[他她它]" if loose else f"(?<={FILLER})他", text)]] = True
        self.clauses = [match.span() for match in _CLAUSE.finditer(text)]
        self.paragraphs_of = _quotation_runs(text)
        self.quotations = list(self.paragraphs_of)
        self.clause = self._number([start for start, _ in self.clauses])
        self.sentence = self._number([start for start, _ in split_sentences(text, [s.start for s in speakers])])
        self.line = self._number([match.end() for match in re.finditer("\n", text)])
        self.voices: dict[str, int] = {}  # by the speaker's name
        turns = [((s.start, s.end), s.text, None) for s in sorted(speakers)] or _labelled_turns(text)
        self.turns = [
            Utterance(span, self.voices.setdefault(name, len(self.voices) + 1), label) for span, name, label in turns
        ]
        spoken = [(a, b) for a, b in self.quotations if _SPEECH.search(text, a, b) or text[a - 1 : a] in ("：", "\n")]
        self.speeches = [Utterance(span, len(self.voices) + 1 + i, quoted=True) for i, span in enumerate(spoken)]
        self.turn_ends, self.speech_ends = (
            np.array([u.span[1] for u in us], int) for us in (self.turns, self.speeches)
        )
        self.voice, self.listener = np.full((2, len(text)), NARRATOR)
        self.quoted = np.zeros(len(text), bool)
        for utterances in (self.turns, self.speeches):
            for utterance, listener in zip(utterances, _listeners(utterances), strict=True):
                inside = slice(*utterance.span)
                self.voice[inside], self.listener[inside] = utterance.voice, listener
                self.quoted[inside] = utterance.quoted

    def _number(self, starts: Sequence[int]) -> np.ndarray:
        return np.searchsorted(starts, np.arange(len(self.text)), side="right") - 1


def respelt(text: str) -> str:
    """As the network reads it, with the same offsets."""
    text = _UNSPELT.sub(FILLER + "他", text)
    return _OLD_DE.sub("的", text) if _WRITES_OLD_DE.search(text) else text


def _quotation_runs(text: str) -> dict[Offsets, list[Offsets]]:
    """Each quotation with its paragraphs: one that is left open at a line's end goes on in the next line."""
    runs: list[list[Offsets]] = []
    for start, end in find_quotations(text):
        if runs and start == runs[-1][-1][1] + 1 and text[start - 2 : start] != "”\n" and text[start - 1] == "\n":
            runs[-1].append((start, end))
        else:
            runs.append([(start, end)])
    return {(run[0][0], run[-1][1]): run for run in runs}


def _labelled_turns(text: str) -> list[tuple[Offsets, str, Offsets | None]]:
    labels = [match for match in _LABEL.finditer(text) if not _NO_LABEL.search(match["name"])]
    is_transcript = 2 * len(labels) > text.count("\n")
    turns: list[tuple[Offsets, str, Offsets | None]] = []
    for label, following in zip(labels, [*(label.start() for label in labels[1:]), len(text)], strict=False):
        line_end = text.find("\n", label.end(), following)
        end = following if is_transcript or line_end < 0 else line_end
        turns.append(((label.end(), end), label["name"], label.span("name")))
    return turns


def _listeners(utterances: Sequence[Utterance]) -> list[int]:
    """The last other voice before each utterance; for those that open the text, the first one after."""
    voices = [utterance.voice for utterance in utterances]
    listeners = [next((voice for voice in voices if voice != voices[0]), NARRATOR)] if voices else []
    for before, voice in pairwise(voices):
        listeners.append(listeners[-1] if voice == before else before)
    return listeners
