"""What English knows of a Chinese mention: how often its gloss is he, she, it or they."""

from functools import lru_cache

from ..lexicon.dictionary import bundled_dictionary
from ..lexicon.english_gender import Shares, gender_shares

_LONGEST_WORD = 6


@lru_cache(maxsize=1 << 16)
def english_shares(mention: str) -> Shares:
    """Of the longest word that ends the phrase, or that opens a foreign name. All zero where nothing is known."""
    given_name, dot, _ = mention.partition("·")
    words, dictionary = given_name if dot else mention, bundled_dictionary()
    for ending in _endings(words):
        entry = dictionary.entry(ending)
        if gloss := (entry.name if dot else entry.noun or entry.name):
            return gender_shares(gloss, gloss.split()[-1]) or (0, 0, 0, 0)
    return 0, 0, 0, 0


def head_word(phrase: str) -> str:
    """The longest word of the dictionary that ends a common noun phrase."""
    return next(filter(bundled_dictionary().__contains__, _endings(phrase)), phrase)


def _endings(phrase: str) -> list[str]:
    return [phrase[start:] for start in range(max(0, len(phrase) - _LONGEST_WORD), len(phrase))]
