"""A chat as one text, and its last turn made to stand alone."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..errors import BicorefError
from ..records.offsets import Segment
from .edits import edited
from .source import Source
from .standalone import Style, Thresholds, standalone_edits

# Lower than a passage's: a follow-up that is left as it is finds nothing.
CHAT_THRESHOLDS = Thresholds(pronoun=0.35, omission=0.45, object=0.45)
NEW_TOPIC_OMISSION = 0.85  # for a turn that brings a name of its own, and so has likely changed the topic
TURNS_READ, OPENING_READ = 7, 200  # so that a long chat costs no more than a short one
LONGEST_TURN = 20_000  # characters of the last
_SILENT_ROLES = ("system", "developer", "tool", "function")
_SHAPE = 'The turns are a list of strings, or of {"role": ..., "content": ...} messages'


def chat_text(turns: Any) -> tuple[str, list[Segment]]:
    """The latest turns as lines, and who speaks each. The last is whole; of the others, only their openings."""
    if isinstance(turns, str | bytes) or not isinstance(turns, Sequence) or not turns:
        raise BicorefError(f"{_SHAPE}, not {turns!r:.60}.")
    *earlier, last = (_spoken(turn, "AB"[i % 2]) for i, turn in enumerate(turns))
    if len(last[1]) > LONGEST_TURN:
        raise BicorefError(f"The last turn is longer than {LONGEST_TURN:,} characters. Use standalone() for documents.")
    heard = [
        (role, said.strip()[:OPENING_READ]) for role, said in earlier if said.strip() and role not in _SILENT_ROLES
    ]
    lines, speakers, at = [*heard[1 - TURNS_READ :], last], [], 0
    for role, said in lines:
        speakers.append(Segment(at, at + len(said), role))
        at += len(said) + 1
    return "\n".join(said for _, said in lines), speakers


def _spoken(turn: Any, default_role: str) -> tuple[str, str]:
    if isinstance(turn, str):
        return default_role, turn
    if isinstance(turn, Mapping) and isinstance(role := turn.get("role"), str):
        content = turn.get("content")
        if isinstance(content, list):  # parts, of which some may be pictures
            parts = (part.get("text") if isinstance(part, Mapping) else part for part in content)
            return role, "\n".join(part for part in parts if isinstance(part, str))
        if isinstance(content, str) or (content is None and turn.keys() & {"content", "tool_calls"}):
            return role, content or ""
    raise BicorefError(f"{_SHAPE}, but one is {turn!r:.60}.")


def rewritten_turn(
    source: Source, turn: Segment, style: Style = "replace", thresholds: Thresholds = CHAT_THRESHOLDS
) -> str:
    start, _ = source.cleaned.from_original(turn.start, turn.end)
    names = (mention.span for mention in source.resolution.mentions if mention.kind == "name")
    if any(span[0] >= start and source.words(span) not in source.text[:start] for span in names):
        thresholds = thresholds._replace(omission=NEW_TOPIC_OMISSION, object=NEW_TOPIC_OMISSION)
    edits = standalone_edits(source, turn.start, turn.end, style, thresholds)
    return edited(source.original[turn.start : turn.end], edits, turn.start)
