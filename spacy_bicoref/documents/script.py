"""A story as lines to be read aloud: the narration, and each quotation with its speaker."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from ..records.offsets import Offsets
from .story import Story


class ScriptLine(NamedTuple):
    paragraph: int  # from 1
    kind: str  # "narration" or "speech"
    speaker: str  # "" for narration, and where none was found
    gender: str
    text: str
    start: int
    end: int
    score: float | None


class _Voice(NamedTuple):
    span: Offsets
    speaker: str
    gender: str
    score: float | None


def script_lines(story: Story) -> Iterator[ScriptLine]:
    """All of the text, in order. No line runs past its paragraph."""
    voices = _voices(story)
    starts, edges = [voice.span[0] for voice in voices], sorted({edge for voice in voices for edge in voice.span})
    for number, (first, last) in enumerate(story.paragraphs(), start=1):
        inner = edges[bisect_right(edges, first) : bisect_right(edges, last - 1)]
        parts: list[tuple[int, int, _Voice | None]] = []
        for start, end in pairwise([first, *inner, last]):
            i = bisect_right(starts, start) - 1
            voice = voices[i] if i >= 0 and start < voices[i].span[1] else None
            if parts and not voice and not _has_words(story.text[start:end]):  # a stop after the closing mark
                start, _, voice = parts.pop()
            elif parts and not parts[-1][2] and not _has_words(story.text[parts[-1][0] : start]):
                start = parts.pop()[0]
            parts.append((start, end, voice))
        for start, end, voice in parts:
            speaker, gender, score = voice[1:] if voice else ("", "", None)
            kind = "speech" if voice else "narration"
            yield ScriptLine(number, kind, speaker, gender, story.words((start, end)), start, end, score)


def script_text(story: Story) -> str:
    """`[name, gender] words`, with an empty line after each paragraph."""

    def label(line: ScriptLine) -> str:
        if line.kind == "narration":
            return "Narrator"
        return (line.speaker or "Unknown") + (f", {line.gender}" if line.gender != "unknown" else "")

    paragraphs = groupby(script_lines(story), key=lambda line: line.paragraph)
    return "".join("".join(f"[{label(line)}] {line.text}\n" for line in lines) + "\n" for _, lines in paragraphs)


def _has_words(text: str) -> bool:
    return any(map(str.isalnum, text))


def _voices(story: Story) -> list[_Voice]:
    """A speaker whom the user names also reads the quotations in that turn."""
    entities, turns = story.resolution.entities, [turn for turn in story.speakers if turn.text.strip()]
    genders = {story.words(span): entity.gender for entity in entities for span in entity.names}
    voices = [_Voice(turn[:2], " ".join(turn.text.split()), genders.get(turn.text, "unknown"), None) for turn in turns]
    for quote in story.resolution.quotations:
        i = bisect_right(turns, quote.span[0], key=lambda turn: turn.end)
        if i < len(turns) and turns[i].start < quote.span[1]:
            continue
        if quote.entity is not None:
            name, gender = story.names[quote.entity], entities[quote.entity].gender
            voices.append(_Voice(quote.span, name, gender, round(quote.score, 4)))
        else:
            voices.append(_Voice(quote.span, "", "unknown", None))
    return sorted(voices, key=lambda voice: voice.span)
