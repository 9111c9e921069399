"""Telling the line ends that an editor put in at a fixed width from those that the author meant."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from itertools import accumulate

_LINE_CLOSERS = tuple('。！？!?…”」』"：:.')
_NEVER_OPENS = tuple("，。！？；：、”’」』）》")
_NARROWEST_WRAP = 20  # columns; a Chinese character takes two
_INDENT = re.compile(r"\s\s|[^\S ]| ?$")  # an empty line too; one space may just be where the line was cut
_UNBREAKABLE = re.compile(r"[A-Za-z0-9]+|.[，。！？；：、”’」』）》]*")


def hard_wraps(text: str) -> list[int]:
    """The offsets of those line ends."""
    lines = text.split("\n")
    if len(lines) < 2 or max(_columns(line.rstrip()) for line in lines) < _NARROWEST_WRAP:
        return []
    runs_on = [i for i, line in enumerate(lines[1:]) if not _INDENT.match(line)]
    full = max((_full_lines(lines, runs_on, width) for width in (len, _columns)), key=len)
    cut = [i for i in full if not lines[i].rstrip().endswith(_LINE_CLOSERS) or lines[i + 1].startswith(_NEVER_OPENS)]
    # Headlines, verse and subtitles end without a stop too, but wrapped prose has stops inside its lines.
    is_prose = any("。" in line.rstrip("。”」 ") for line in lines) or any(re.search("[，！？]", lines[i]) for i in cut)
    enough = len(cut) >= 2 or (len(cut) == 1 and len(runs_on) <= 2 and _is_one_sentence(*lines[cut[0] : cut[0] + 2]))
    if not is_prose or not enough or len(full) < 0.3 * len(runs_on) or 2 * len(cut) < len(full):
        return []
    ends = list(accumulate(len(line) + 1 for line in lines))
    return [ends[i] - 1 for i in full]


def _columns(line: str) -> int:
    return sum(2 if unicodedata.east_asian_width(character) in "WFA" else 1 for character in line)


def _full_lines(lines: list[str], runs_on: list[int], width: Callable[[str], int]) -> list[int]:
    """Those with no room for the next line's first word. Where punctuation hangs in the margin, there is some slack."""
    margin = _margin([width(line.rstrip()) for line in lines if line.strip()], width)
    too_long = {i for i in runs_on if width(lines[i].strip()) > margin}
    room = {i: margin - width(lines[i]) for i in runs_on if lines[i].strip() and i not in too_long}
    full = {i for i, left in room.items() if left < width(_first_word(lines[i + 1]))}
    near = {i for i, left in room.items() if left <= width("。")}
    hangs = any(not lines[i].rstrip().endswith(_LINE_CLOSERS) for i in near - full)
    return sorted(full | near if hangs else full)


def _margin(widths: list[int], width: Callable[[str], int]) -> int:
    """The widest line, unless a header or an indent that was added later stands out from a straight edge."""
    ((edge, count),) = Counter(widths).most_common(1)
    is_straight = count >= max(4, 0.3 * len(widths)) and edge >= width("。") * _NARROWEST_WRAP // 2
    return max(own for own in widths if not is_straight or own <= edge + width("。"))


def _first_word(line: str) -> str:
    word = _UNBREAKABLE.match(line)
    return word[0] if word else line[:1]


def _is_one_sentence(first: str, second: str) -> bool:
    """Not a headline and its text."""
    return bool(re.search("[，。！？]", first) and re.search("[。！？]", first + second))
