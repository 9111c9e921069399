"""What the dictionary and the English word lists say a Chinese word is."""

from functools import lru_cache
from typing import NamedTuple

from ..lexicon.dictionary import bundled_dictionary
from ..lexicon.english_gender import denotes_person


class WordKind(NamedTuple):
    noun: str  # "person", "thing", "unclear", or "" if the word is no common noun
    name: str  # the type of name that it can be
    uses: str  # which of noun, verb and other senses it has


@lru_cache(maxsize=1 << 17)
def word_kind(word: str) -> WordKind:
    entry = bundled_dictionary().entry(word)
    noun = ""
    if entry.noun:
        noun = {True: "person", False: "thing", None: "unclear"}[denotes_person(entry.noun.split()[-1].lower())]
    uses = "".join(letter for letter, sense in zip("nvo", entry, strict=False) if sense)
    return WordKind(noun, entry.name_type, uses)
