"""SRT, WebVTT and ASS. Only the words of the cues are looked at, so that all else can be written back untouched."""

import re
from collections.abc import Iterator

from ...errors import BicorefError
from ...records.offsets import Segment
from .prose import Prose

_TIMES = r"[ \t]*[\d:.,]+[ \t]*-->[^\r\n]*"
_SRT_HEAD = re.compile(rf"(?<![^\r\n])(?:[ \t\ufeff]*\d+[ \t]*[\r\n]+)?{_TIMES}")
_SRT_TAG = re.compile(r"</?[A-Za-z][^<>]*>|\{\\[^{}]*\}|(?P<line>[\r\n]+|\\N)")
_VTT_CUE = re.compile(rf"(?<![^\r\n]){_TIMES}((?:(?:\r\n?|\n)(?!{_TIMES})[^\r\n]+)*)")
_VTT_TAG = re.compile(r"<rt>[^<]*|<v(?:\.\S+)? (?P<voice>[^<>]*)>|<[^<>]*>|(?P<line>[\r\n]+)")
_ASS_LINE = re.compile(r"(?<![^\r\n])[ \t]*(Format|Dialogue):([^\r\n]*)")
_ASS_TAG = re.compile(r"\{[^{}]*\\p[1-9][^{}]*\}[^{]*|\{[^{}]*\}|\\h|(?P<line>\\[Nn])")  # \p1 begins a drawing
_ASS_FIELDS = ["layer", "start", "end", "style", "name", "marginl", "marginr", "marginv", "effect", "text"]


def read_srt(source: str) -> Prose:
    edges = [*(edge for head in _SRT_HEAD.finditer(source) for edge in head.span()), len(source)]
    return _prose(source, [Segment(*cue, "") for cue in zip(edges[1::2], edges[2::2], strict=True)], _SRT_TAG)


def read_vtt(source: str) -> Prose:
    return _prose(source, [Segment(*cue.span(1), "") for cue in _VTT_CUE.finditer(source)], _VTT_TAG)


def read_ass(source: str) -> Prose:
    return _prose(source, list(_ass_cues(source)), _ASS_TAG)


def _ass_cues(source: str) -> Iterator[Segment]:
    names = _ASS_FIELDS
    for line in _ASS_LINE.finditer(source):
        if line[1] == "Dialogue":
            fields = dict(zip(names, line[2].split(",", len(names) - 1), strict=False))
            actor = fields.get("name") or fields.get("actor", "")
            yield Segment(line.end() - len(fields.get("text", "")), line.end(), actor.strip())
        elif "text" in (declared := line[2].lower().replace(" ", "").split(",")):
            names = declared


def _prose(source: str, cues: list[Segment], tags: re.Pattern[str]) -> Prose:
    """A cue is where its words are, and its speaker."""
    if not cues and source.strip():
        raise BicorefError("it holds no subtitle cue of this kind; name its kind with --input-format")
    prose = Prose(source)
    add = prose.add_with_entities if tags is _VTT_TAG else prose.add
    for start, end, speaker in cues:
        for tag in [*tags.finditer(source, start, end), None]:
            before = len(prose)
            add(start, tag.start() if tag else end)
            if speaker and len(prose) > before:
                prose.spoken_by(speaker, before)
            if tag is None or tag.lastgroup:
                prose.end_line()
            if tag:
                start, speaker = tag.end(), tag["voice"].strip() if tag.lastgroup == "voice" else speaker
    return prose
