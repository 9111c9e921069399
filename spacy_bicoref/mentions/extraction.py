"""Steps 1 and 2 of mention detection: every place where a mention could end or begin, less the hopeless ones.

A Chinese phrase ends in its head, so a mention is found by its end. The segmenter and tagger are often wrong about
names, so ends inside a token or after a supposed verb are proposed too, and left to learned pruning.
"""

import re
from typing import NamedTuple

import numpy as np

from ..lexicon.dictionary import bundled_dictionary
from ..records.offsets import Offsets
from ..text.parse import Parse
from ..text.pronouns import LOOKALIKE, PRONOUN

LONGEST_PHRASE = 36  # characters
CONJUNCTIONS = frozenset({"和", "与", "及", "以及", "跟", "同", "、", "或", "或者", "还有"})
_FUNCTION_TAGS = frozenset({"P", "CC", "CS", "AS", "DEG", "DEC", "DEV", "DER", "SP", "BA", "SB", "LB", "VC", "VE"})
_FUNCTION_WORDS = frozenset("的了着过地得在把被从对向给和与及或而但是有吗呢吧啊就也都又还才很不没")
_PHRASE_BREAK = re.compile("[，。；：！？\n…]")
_CAN_END = re.compile(r"[^\W_a-zA-Z0-9]|[a-zA-Z0-9](?![a-zA-Z0-9])|》|(?<=[a-zA-Z+])\+(?!\+)")
_CAN_BEGIN = re.compile(r"[^\W_a-zA-Z0-9]|(?<![a-zA-Z0-9])[a-zA-Z0-9]|《")
_NAME_VERBS = frozenset("说道问答称想见叫看喊笑")
_GIVING = re.compile("[给送借递还卖交教赠寄问]")
_COUNTED = re.compile("[一两二三四五六七八九十几半这那\\d]")
_COUNTED_MEASURE = re.compile("(?<=[一两三几这那])[个位名本只条辆件台份封篇]")
_BRACKETS = ("《》", "“”", "（）", "()")


class Spans(NamedTuple):
    """Proposed beginnings for a list of ends."""

    owners: np.ndarray  # positions in the list of ends, rising
    starts: np.ndarray
    ends: np.ndarray
    coordinated: np.ndarray


def character_tokens(parse: Parse) -> np.ndarray:
    return np.maximum(np.searchsorted(parse.starts, np.arange(len(parse.text)), side="right") - 1, 0)


def running_total(flags: np.ndarray) -> np.ndarray:
    """`total[end] - total[start]` counts the flags in a span."""
    return np.concatenate([[0], np.cumsum(flags)])


def matched(pattern: re.Pattern[str], text: str) -> np.ndarray:
    flags = np.zeros(len(text), bool)
    flags[[i for match in pattern.finditer(text) for i in range(*match.span())]] = True
    return flags


def pronoun_spans(parse: Parse, tokens: np.ndarray) -> list[Offsets]:
    """Pronoun forms, apart from those inside another word or an idiom."""
    text, dictionary = parse.text, bundled_dictionary()
    masked = matched(LOOKALIKE, text)

    def in_longer_word(start: int, end: int) -> bool:
        if text[end - 1] == "们":
            return False
        word = parse.words[tokens[start]]
        if len(word) > max(2, end - start) and dictionary.name_type(word):
            return True
        return any(text[i : i + 4] in dictionary for i in range(max(0, end - 4), min(start, len(text) - 4) + 1))

    found = (match.span() for match in PRONOUN.finditer(text))
    return [(start, end) for start, end in found if not masked[start] and not in_longer_word(start, end)]


def possible_last_characters(parse: Parse, tokens: np.ndarray, pronouns: list[Offsets]) -> np.ndarray:
    possible = matched(_CAN_END, parse.text)
    function_words = [
        tag in _FUNCTION_TAGS and word in _FUNCTION_WORDS for word, tag in zip(parse.words, parse.tags, strict=True)
    ]
    possible &= ~np.array(function_words)[tokens]
    possible[_verbs_after_names(parse)] = False
    possible[[i for span in pronouns for i in range(*span)]] = False
    return np.flatnonzero(possible)


def _verbs_after_names(parse: Parse) -> list[int]:
    """The tagger often takes the 说 of 李明说 for part of the name."""
    dictionary, places = bundled_dictionary(), []
    for token, word in enumerate(parse.words):
        if word[-1] not in _NAME_VERBS:
            continue
        follows_name = (
            len(word) == 1 and token > 0 and parse.tags[token - 1] == "NR" and len(parse.words[token - 1]) > 1
        )
        if follows_name or (word[-1] == "说" and parse.tags[token] == "NR" and word not in dictionary):
            places.append(parse.end(token) - 1)
    return places


def possible_spans(parse: Parse, tokens: np.ndarray, ends: np.ndarray) -> Spans:
    """For each end, the beginnings that keep the phrase within its clause and its brackets balanced."""
    text = parse.text
    owners = np.repeat(np.arange(len(ends)), LONGEST_PHRASE)
    lengths = np.tile(np.arange(1, LONGEST_PHRASE + 1), len(ends))
    inside = ends[owners] >= lengths
    owners, lengths = owners[inside], lengths[inside]
    stops = ends[owners]
    starts = stops - lengths
    begins_token = np.array(parse.starts)[tokens] == np.arange(len(text))
    keep = matched(_CAN_BEGIN, text)[starts] & (begins_token[starts] | (lengths <= 4))
    keep &= ~matched(_COUNTED_MEASURE, text)[starts]
    breaks = matched(_PHRASE_BREAK, text)
    total = running_total(breaks)
    keep &= total[stops] == total[starts]
    sentence_ids = np.array(parse.sentence_ids)[tokens]
    keep &= sentence_ids[starts] == sentence_ids[stops - 1]
    characters = np.frombuffer(text.encode("utf-32-le"), np.uint32)
    for opener, closer in ((ord(pair[0]), ord(pair[1])) for pair in _BRACKETS):
        depth = running_total((characters == opener).astype(int) - (characters == closer))
        keep &= depth[stops] == depth[starts]
    second_objects = running_total(_second_objects(parse)[tokens] & begins_token)
    keep &= second_objects[stops] == second_objects[starts + 1]
    owners, starts, stops = owners[keep], starts[keep], stops[keep]
    in_title = np.cumsum((characters == ord("《")).astype(int) - (characters == ord("》"))) > 0
    joins = running_total(np.array([word in CONJUNCTIONS for word in parse.words])[tokens] & ~in_title)
    return Spans(owners, starts, stops, joins[stops - 1] > joins[np.minimum(starts + 1, stops - 1)])


def _second_objects(parse: Parse) -> np.ndarray:
    """The tokens that begin the thing given in 给了约翰 | 一个苹果, which no phrase runs into."""
    return np.array(
        [
            token > 1
            and tag in ("CD", "DT")
            and parse.tags[token - 1] in ("NN", "NR", "PN")
            and bool(_COUNTED.match(parse.words[token]))
            and bool(_GIVING.search("".join(parse.words[max(token - 4, 0) : token - 1])))
            for token, tag in enumerate(parse.tags)
        ]
    )
