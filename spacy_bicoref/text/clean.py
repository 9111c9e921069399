"""A plain, simplified copy of a text, with the way back to the user's offsets."""

import re
import unicodedata
from array import array
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from typing import Any

from ..records.offsets import Offsets, Segment
from ..records.resolution import Resolution
from .hard_wraps import hard_wraps

_HAN = "\u3400-\u9fff"
_WIDE = _HAN + "\u3001-\u303f\uff01-\uff65“”‘’…—·"
_BLANK = r"[^\S\n]"
_VARIANTS = str.maketrans("妳牠祂「」『』＂•‧・\u2028\u2029\x85", '你它他“”‘’"···\n\n\n')
_UNSEEN = re.compile("[\ufeff\u200b\u2060\xad]|\r(?=\n)")
_SURROGATE = re.compile("[\ud800-\udfff\x00]")
_STRAY_SPACE = re.compile(
    rf"^{_BLANK}+|(?<=[{_WIDE}]){_BLANK}+|(?<!{_BLANK}){_BLANK}+(?:$|(?=[{_WIDE}]))|(?<={_BLANK}){_BLANK}+", re.M
)
_EMPTY_LINE = re.compile(r"\A\n+|(?<=\n)\n+|\n\Z")
# OpenCC leaves Taiwan's 著 alone, though outside these words it is the particle 着.
_PARTICLE_ZHE = re.compile("(?<![显名原土所编巨专论卓合昭译遗拙撰新])著(?![名作称有书述者录])")
_ASCII_PUNCTUATION = re.compile(rf"(?<=[{_HAN}])[,;:?!]")
_FULL_WIDTH = str.maketrans(",;:?!", "，；：？！")
# PDFs give radicals and compatibility forms for the characters that they look like. Unicode maps all but these.
_RADICALS = str.maketrans(
    "⺁⺇⺋⺎⺏⺐⺒⺓⺛⺜⺝⺞⺠⺩⺫⺬⺮⺯⺱⺶⺷⺸⺼⺽⻁⻂⻃⻄⻅⻆⻇⻈⻉⻊⻋⻏⻐⻑⻒⻓⻔⻗⻘⻙⻚⻛⻜⻝⻞⻟⻠⻡⻢⻣⻤⻥⻦⻧⻨⻩⻪⻫⻬⻭⻮⻯⻰⻱⻲",
    "厂几㔾兀尣尢巳幺旡日月歹民王目示竹糸罓羊羊羊肉臼虎衣西西见角角讠贝足车阝钅长长长门雨青韦页风飞食食食饣首马骨鬼鱼鸟卤麦黄黾齐齐齿齿龙龙龟龟",
)
_LOOKALIKE = re.compile("[\u2e80-\u2fd5\uf900-\ufaff\U0002f800-\U0002fa1d]")
_PICTURE = "\u2600-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff"
_EMOJI = f"[{_PICTURE}][{_PICTURE}\ufe0f\u200d\U000e0020-\U000e007f]*+"
_EMOJI_AS_COMMA = re.compile(f"(?<=[{_HAN}]){_EMOJI}(?=[他她它我])")
_EMOJI_RUN = re.compile(
    rf"(?<=[^\n{_PICTURE}]){_EMOJI}|^{_EMOJI}(?![：:])", re.M
)  # but not one that is a speaker's name
_NUMERAL = "[一二三四五六七八九十]"
# Only a space keeps it from the title, and the space goes.
_HEADING_NUMBER = re.compile(rf"^{_BLANK}*{_NUMERAL}{{1,3}}(?={_BLANK}+[{_HAN}]{{2,20}}{_BLANK}*$)", re.M)
_LIST_MARK = re.compile(
    rf"(?:^|(?<=[。；：]))(?:(?:\d{{1,3}}(?:\.\d{{1,2}})*(?:[.．](?!\d)|、(?!\d{{1,2}}\D)|[)）])|{_NUMERAL}{{1,3}}、(?!{_NUMERAL})"
    rf"|[(（](?:\d{{1,3}}|{_NUMERAL}{{1,3}})[)）]、?|[①-⒛㈠-㈩]、?|[-*·](?!\d)){_BLANK}*)+(?=[\w“《])",
    re.M,
)


@dataclass
class CleanText:
    text: str
    origins: Sequence[int]  # for each character, its offset in the user's text
    rewritten: bool  # it differs too much for the parse of the user's text to serve

    def to_original(self, start: int, end: int) -> Offsets:
        return self.origins[start], self.origins[end - 1] + 1

    def from_original(self, start: int, end: int) -> Offsets:
        return bisect_left(self.origins, start), bisect_left(self.origins, end)

    def applied(self, resolution: Resolution) -> Resolution:
        return resolution.moved(lambda span: self.from_original(*span))

    def restored(self, resolution: Resolution) -> Resolution:
        return resolution.moved(lambda span: self.to_original(*span))

    def segments(self, segments: Iterable[Segment]) -> list[Segment]:
        return [Segment(*self.from_original(start, end), text) for start, end, text in segments]


def clean(original: str, breaks: Iterable[int] = ()) -> CleanText:
    """Simplify, unify quotation marks, undo hard wraps, and drop emoji, list numbers and stray white space.

    A line end at one of `breaks`, such as the end of a speaker's turn, is never taken for a hard wrap.
    """
    text, origins = _drop(original, range(len(original)), _spans(_UNSEEN, original))
    text = text.replace("\r", "\n")
    kept = set(breaks)
    wraps = [(i, i + 1) for i in hard_wraps(text) if not kept & {origins[i] - 1, origins[i], origins[i] + 1}]
    text, origins = _drop(text, origins, wraps)
    is_odd = bool(wraps or _LOOKALIKE.search(text) or _EMOJI_RUN.search(text) or _HEADING_NUMBER.search(text))
    text = _curl_quotes(_LOOKALIKE.sub(_ordinary, text).translate(_VARIANTS))
    text = _EMOJI_AS_COMMA.sub(lambda emoji: "，" + emoji[0][0] * (len(emoji[0]) - 1), text)
    text, origins = _drop(text, origins, _spans(_EMOJI_RUN, text))
    text, origins = _drop(text, origins, _spans(_HEADING_NUMBER, text))
    before = len(text)
    text, origins = _drop(text, origins, _spans(_STRAY_SPACE, text))
    spaces = before - len(text)
    for _ in range(2):  # the second pass takes the line end that the first leaves last
        text, origins = _drop(text, origins, _spans(_EMPTY_LINE, text))
    text = _ASCII_PUNCTUATION.sub(lambda mark: mark[0].translate(_FULL_WIDTH), simplify(text))
    marks = _spans(_LIST_MARK, text)
    text, origins = _drop(text, origins, marks)
    changed = sum(original[origin] != character for character, origin in zip(text, origins, strict=True))
    rewritten = is_odd or bool(marks) or changed > 0.03 * len(text) or spaces > 0.12 * len(text)
    return CleanText(text, origins, rewritten)


def simplify(text: str) -> str:
    """The same text in simplified characters, of equal length."""
    text = _SURROGATE.sub("\ufffd", text).translate(_VARIANTS)
    simplified = _converter().convert(text)
    if len(simplified) != len(text):
        simplified = "".join(_converter().convert(character)[:1] or character for character in text)
    return _PARTICLE_ZHE.sub("着", simplified)


@cache
def _converter() -> Any:
    import opencc  # every spaCy pipeline imports this module

    return opencc.OpenCC("t2s")


def _ordinary(lookalike: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", lookalike[0].translate(_RADICALS))


def _spans(pattern: re.Pattern[str], text: str) -> list[Offsets]:
    return [match.span() for match in pattern.finditer(text)]


def _drop(text: str, origins: Sequence[int], spans: list[Offsets]) -> tuple[str, Sequence[int]]:
    if not spans:
        return text, origins
    kept = list(zip([0, *(end for _, end in spans)], [*(start for start, _ in spans), len(text)], strict=True))
    return "".join(text[a:b] for a, b in kept), array("i", chain.from_iterable(origins[a:b] for a, b in kept))


def _curl_quotes(text: str) -> str:
    """Pair ASCII quotation marks within each line; an odd one opens unless it follows a sentence's end."""
    text = re.sub(r'"([^"\n]*)"', r"“\1”", text)
    return re.sub(r'(?<=[。！？…])"', "”", text).replace('"', "“")
