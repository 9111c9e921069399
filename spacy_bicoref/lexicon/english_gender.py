"""How often an English noun or name is he, she, it or they: statistics derived from Bergsma and Lin (2006)."""

import re
from functools import cache, lru_cache

import numpy as np

from ..archive import BUNDLED, Archive
from .dictionary import unpack_lines
from .english_words import CHINESE_SURNAMES, FEMALE_TITLES, MALE_TITLES, TITLES

Shares = tuple[float, float, float, float]
FIRST_NAME = " !"  # follows a word that is counted as the first of a longer name
PERSON, THING = 1, 2
_SYLLABLE = "(?:[zcs]h|[bpmfdtnlgkhjqxrzcsyw])(?:[iu]?(?:ang|ong|eng|an|ao|ai|ei|en|ou|a|e|o)|ing|in|un|ui|iu|i|u|ü)"
_PINYIN_NAME = re.compile(f"{_SYLLABLE} (?:{_SYLLABLE}){{1,2}}")


@cache
def _table() -> tuple[dict[str, int], np.ndarray, np.ndarray]:
    arrays = Archive.load(BUNDLED / "english_gender.npz").arrays
    keys = unpack_lines(arrays["keys"])
    return dict(zip(keys, range(len(keys)), strict=True)), arrays["shares"], arrays["kinds"]


@lru_cache(maxsize=1 << 16)
def _shares(key: str) -> Shares | None:
    rows, shares, _ = _table()
    if key not in rows:
        return None
    masculine, feminine, neuter, plural = counts = shares[:, rows[key]].tolist()
    total = sum(counts)
    return masculine / total, feminine / total, neuter / total, plural / total


@lru_cache(maxsize=1 << 16)
def gender_shares(mention_text: str, head_word: str) -> Shares | None:
    """Masculine, feminine, neuter and plural shares that sum to 1, or None if the counts say nothing.

    A person's name goes by its title or first name, anything else by its head. A romanised Chinese name has none.
    """
    head = head_word.lower()
    name = _name_ending_in(mention_text, head)
    while len(name) > 1 and name[0] in TITLES:
        title = name.pop(0)
        if title in MALE_TITLES or title in FEMALE_TITLES:
            return (1.0, 0.0, 0.0, 0.0) if title in MALE_TITLES else (0.0, 1.0, 0.0, 0.0)
    by_head = _shares(head) or _shares(head.rpartition("-")[2])
    if _PINYIN_NAME.fullmatch(" ".join(name)) or (len(name) == 1 and head in CHINESE_SURNAMES):
        return None
    # A head that is plainly an institution outweighs a first name, as in George Washington University.
    if len(name) > 1 and not (by_head and by_head[2] > 0.8):
        return _shares(name[0] + FIRST_NAME) or by_head
    return by_head


def denotes_person(noun: str) -> bool | None:
    """Whether a singular common noun is a word for a person; None if that is unclear."""
    rows, _, kinds = _table()
    row = rows.get(noun, rows.get(noun.rpartition("-")[2]))
    return None if row is None or not kinds[row] else bool(kinds[row] == PERSON)


def _name_ending_in(text: str, head: str) -> list[str]:
    """The run of capitalised words that ends in the head, in lower case."""
    run: list[str] = []
    for word in text.split():
        if not word[0].isupper() or word == "The":
            run = []
            continue
        run.append(word.lower().removesuffix("'s").removesuffix("’s").rstrip(".,"))
        if run[-1] == head:
            return run
    return []
