"""The English of one Chinese word, whatever its sentence."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from ..lexicon import function_words as grammar
from ..lexicon.dictionary import bundled_dictionary
from ..lexicon.english_inflection import gerund, looks_plural, past, plural
from ..lexicon.persons import SURNAMES

PERSON = "PERSON"  # stands for the tag of a word in a person's name
_HAN = re.compile(r"([\u3400-\u9fff]+)")
_LONGEST_PIECE = 6
_PLACE_ENDINGS = frozenset("省市县区镇乡村州岛山河江湖路街桥寺队党报社厂站馆")
_PUNCTUATION_TAGS = {".": ".", "!": ".", "?": ".", ",": ",", "“": "``", "”": "''", "(": "-LRB-", ")": "-RRB-"}
_CLOSED_CLASSES = {
    "P": (grammar.PREPOSITIONS, "IN"),
    "BA": (grammar.PREPOSITIONS, "IN"),
    "LC": (grammar.LOCALISERS, "IN"),
    "MD": (grammar.MODALS, "MD"),
    "M": (grammar.UNITS, "NN"),
}
_FIXED = {
    "VC": ("is", "VBZ"),
    "SB": ("was", "VBD"),
    "LB": ("by", "IN"),
    "ETC": ("etc.", "FW"),
    "DEC": ("that", "WDT"),
    "DEG": ("of", "IN"),
}
_OPEN_CLASSES = {"VA": "JJ", "JJ": "JJ", "OD": "JJ", "AD": "RB", "CS": "IN", "P": "IN", "LC": "IN", "IJ": "UH"}


class Gloss(NamedTuple):
    """English tokens that all depend on one of them."""

    words: tuple[str, ...]
    tags: tuple[str, ...]
    deps: tuple[str, ...]
    head: int
    romanised: bool = False


@lru_cache(maxsize=1 << 12)
def phrase(text: str, tag: str) -> Gloss:
    """Tag a short English phrase from the tag of its head."""
    words = tuple(text.split())
    if tag.startswith(("VB", "IN")):
        head, other_tag, dep = 0, "RP", "prt"
    elif tag.startswith("NNP"):
        head, other_tag, dep = words.index("of", 1) - 1 if "of" in words[1:] else len(words) - 1, "NNP", "compound"
    else:
        head, other_tag, dep = len(words) - 1, *(("NN", "compound") if tag.startswith("NN") else ("RB", "advmod"))
    return Gloss(words, tuple(tag if i == head else other_tag for i in range(len(words))), (dep,) * len(words), head)


@lru_cache(maxsize=1 << 16)
def gloss_word(word: str, tag: str) -> Gloss:
    """Gloss a word by its Chinese Treebank tag, or by PERSON or MD (a modal verb). Never empty."""
    if tag in _FIXED:
        return phrase(*_FIXED[tag])
    if tag in _CLOSED_CLASSES and word in _CLOSED_CLASSES[tag][0]:
        table, english_tag = _CLOSED_CLASSES[tag]
        return phrase(table[word], english_tag)
    if not _HAN.search(word):
        return _copied(word, tag)
    if tag in ("NR", "NN") and (noun := _after_determiner(word)):
        gloss = gloss_word(noun, "NN")
        words = ("its" if word[0] == "其" else "the", *gloss.words)
        return Gloss(words, ("DT", *gloss.tags), ("det", *gloss.deps), gloss.head + 1)
    if tag in ("NR", PERSON):
        return _name(word, tag == PERSON)
    if tag == "CC":
        return phrase(grammar.CONJUNCTIONS.get(word, "and"), "CC")
    if tag == "PN" and word in grammar.OTHER_PRONOUNS:
        text = grammar.OTHER_PRONOUNS[word]
        return phrase(text, "RB" if text.endswith("here") else "DT") if word[0] in "这那此" else _noun(text)
    if tag == "DT" and (text := grammar.DETERMINERS.get(word) or grammar.DETERMINERS.get(word[0], "")):
        return phrase(text, "DT")
    if tag == "CD":
        return phrase(_numeral(word), "CD")
    if tag in ("VV", "VE", "MD"):
        verb = bundled_dictionary().entry(word).verb
        return phrase(verb or _from_pieces(word, "VV"), "VB")
    if tag in _OPEN_CLASSES:
        return phrase(_from_pieces(word, tag), _OPEN_CLASSES[tag])
    if len(word) > 1 and word.endswith("们"):
        return in_plural(gloss_word(word.rstrip("们") or "人", "NN"))
    if bundled_dictionary().name_type(word):
        return _name(word, False)
    return _noun(_from_pieces(word, "NN"))


@lru_cache(maxsize=1 << 14)
def in_plural(gloss: Gloss) -> Gloss:
    return _inflected(gloss, plural(gloss.words[gloss.head]), "NNS") if gloss.tags[gloss.head] == "NN" else gloss


@lru_cache(maxsize=1 << 14)
def in_past(gloss: Gloss, tag: str = "VBD") -> Gloss:
    return _inflected(gloss, past(gloss.words[0]), tag) if gloss.tags[0] == "VB" else gloss


@lru_cache(maxsize=1 << 14)
def as_predicate(gloss: Gloss) -> Gloss:
    """A Chinese adjective is a verb; an English one needs "is"."""
    return Gloss(("is", *gloss.words), ("VBZ", *gloss.tags), ("acomp",) * (len(gloss.words) + 1), 0)


def _inflected(gloss: Gloss, word: str, tag: str) -> Gloss:
    words, tags = list(gloss.words), list(gloss.tags)
    words[gloss.head], tags[gloss.head] = word, tag
    return gloss._replace(words=tuple(words), tags=tuple(tags))


def _after_determiner(word: str) -> str:
    """The noun in a word like 该国 or 其弟, which the segmenter left whole."""
    dictionary = bundled_dictionary()
    return word[1:] if word[0] in "该此其" and word not in dictionary and dictionary.entry(word[1:]).noun else ""


def _noun(text: str) -> Gloss:
    return phrase(text, "NNS" if looks_plural(text.rpartition(" ")[2]) else "NN")


def _copied(word: str, tag: str) -> Gloss:
    """Punctuation, digits and words in other scripts."""
    text = grammar.PUNCTUATION.get(word) or unicodedata.normalize("NFKC", word).strip() or "-"
    if not any(map(str.isalnum, text)):
        return phrase(text, _PUNCTUATION_TAGS.get(text, ":"))
    return phrase(text, "CD" if text[0].isdigit() else "NNP" if text[0].isupper() or tag in ("NR", PERSON) else "NN")


def _numeral(word: str) -> str:
    if word in grammar.NUMERALS:
        return grammar.NUMERALS[word]
    if len(word) == 2 and word[0] in grammar.NUMERALS and word[1] in "个位名只些":
        return grammar.NUMERALS[word[0]]
    return _from_pieces(word, "CD")


def _pieces(word: str) -> list[str]:
    """The longest known pieces, found from the right so that the head stays whole."""
    dictionary, pieces = bundled_dictionary(), []
    for run in reversed(_HAN.split(word)):
        end = len(run)
        if not _HAN.match(run):
            pieces += [run] if any(map(str.isalnum, run)) else []
            continue
        while end:
            size = next((n for n in range(min(end, _LONGEST_PIECE), 1, -1) if run[end - n : end] in dictionary), 1)
            pieces.append(run[end - size : end])
            end -= size
    return pieces[::-1]


def _from_pieces(word: str, tag: str) -> str:
    dictionary, glosses = bundled_dictionary(), []
    pieces = [word] if word in dictionary else _pieces(word)
    if tag == "NN" and len(pieces) > 1 and pieces[-1] in grammar.LOCALISERS:
        pieces.pop()
    for piece in pieces:
        entry = dictionary.entry(piece)
        if tag == "NN" and entry.verb and not entry.noun:
            glosses.append(gerund(entry.verb.split()[0]))
        elif tag == "NN" and piece is pieces[-1] and len(pieces) > 1 and piece in grammar.AGENT_SUFFIXES:
            glosses.append("person")
        else:
            glosses.append(grammar.NUMERALS.get(piece) or dictionary.gloss(piece, tag) or _romanised(piece))
    return " ".join(glosses)


def _romanised(word: str) -> str:
    dictionary = bundled_dictionary()
    return "".join(dictionary.entry(character).reading or character for character in word)


def _name(word: str, is_person: bool) -> Gloss:
    parts = [_name_part(part, is_person) for part in re.split("[·•・‧.]", word) if part]
    return phrase(" ".join(text for text, _ in parts), "NNP")._replace(romanised=all(made for _, made in parts))


def _name_part(word: str, is_person: bool) -> tuple[str, bool]:
    """The English of a name, and whether it was made by romanising."""
    dictionary = bundled_dictionary()
    entry = dictionary.entry(word)
    if entry.name and (len(word) > 1 or not is_person or entry.name_type == PERSON):
        return entry.name, len(word) == 1
    if entry.noun and not is_person:
        return entry.noun.title(), False
    pieces = _pieces(word)
    ending = pieces[-1] if len(pieces) > 1 else ""
    if ending and (rest := word[: word.rindex(ending)]):
        if ending in grammar.TITLES:
            return f"{grammar.TITLES[ending]} {_personal_name(rest)}", True
        noun = dictionary.entry(ending).noun
        if noun and not is_person and (len(ending) > 1 or ending in _PLACE_ENDINGS):
            return f"{dictionary.entry(rest).name or _romanised(rest).capitalize()} {noun.title()}", False
    return _personal_name(word), True


def _personal_name(word: str) -> str:
    """A short name that opens with a surname is written "Li Ming", any other as one word."""
    dictionary = bundled_dictionary()
    if len(word) == 2 and word[0] in "老小" and word[1] in SURNAMES:
        return f"{_romanised(word[0]).capitalize()} {_personal_name(word[1])}"
    for size in (2, 1):
        surname = dictionary.entry(word[:size])
        if surname.name_type == PERSON and " " not in surname.name and len(word) <= size + 2:
            return f"{surname.name} {_romanised(word[size:]).capitalize()}".strip()
    return _romanised(word).capitalize()
