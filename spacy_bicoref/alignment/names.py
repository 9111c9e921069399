"""Names that no table holds: the same Latin string, pinyin, or a transliteration recognised by its sound."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from ..archive import Archive

LONGEST_CHUNK = 4
CERTAIN = 1e5
_LONGEST_NAME = 8  # in characters
_BY_CHANCE = 1 / 14  # of guessing one letter of a name
_UNSEEN_CHUNK = 0.003  # likelihood ratio, per letter, of a spelling never seen for a sound
_UNUSUAL_CHARACTER = 0.1  # transliterations draw on a few hundred characters
_BEAM = 1e-3
_LATIN = re.compile(r"[a-z]+|\d+(?:\.\d+)?")
_INITIAL = re.compile(r"[zcs]h|[bpmfdtnlgkhjqxrzcsyw]|")


@lru_cache(maxsize=16384)
def readings(character: str) -> tuple[str, ...]:
    """Its pinyin syllables without tones, the commonest first; none unless it is Chinese."""
    import pypinyin

    found = pypinyin.pinyin(character, style=pypinyin.Style.NORMAL, heteronym=True, errors="ignore")
    return tuple(syllable.replace("v", "u") for syllable in found[0][:3]) if found else ()


def sounds(syllable: str) -> tuple[str, str, str]:
    """The keys under which its spellings are counted: of its initial, of its final here, and of that final anywhere."""
    initial = _INITIAL.findall(syllable)[0]
    return f"{initial}-", syllable, f"-{syllable[len(initial) :]}"


@lru_cache(maxsize=65536)
def plain(word: str) -> str:
    """Lower case and half width, with no accents or apostrophes."""
    letters = unicodedata.normalize("NFKD", word).lower()
    return "".join(letter for letter in letters if not unicodedata.combining(letter) and letter not in "'’,")


def _pinyin_ends(text: str, start: int, name: str) -> Iterator[int]:
    if not name:
        yield start
    elif start < len(text):
        for syllable in readings(text[start]):
            if name.startswith(syllable):
                yield from _pinyin_ends(text, start + 1, name[len(syllable) :])


class NameMatcher:
    """Holds, for each Chinese sound, the probability of each chunk of letters that spells it in foreign names."""

    def __init__(self, archive: Archive) -> None:
        self._characters = frozenset(archive.values["characters"])
        self._spellings: dict[str, dict[str, float]] = {
            sound: {chunk: probability / _BY_CHANCE ** len(chunk) for chunk, probability in chunks.items()}
            for sound, chunks in archive.values["spellings"].items()
        }

    def _advance(self, states: dict[int, float], sound: str, name: str) -> dict[int, float]:
        """From likelihood ratios by the number of letters spelt, those after one more sound."""
        spellings = self._spellings.get(sound, {})
        following: dict[int, float] = {}
        for done, ratio in states.items():
            for end in range(done, min(done + LONGEST_CHUNK, len(name)) + 1):
                extended = ratio * (spellings.get(name[done:end]) or _UNSEEN_CHUNK ** max(end - done, 1))
                if extended > _BEAM:
                    following[end] = following.get(end, 0.0) + extended
        return following

    def _transliteration_ends(self, text: str, start: int, name: str) -> Iterator[tuple[int, float]]:
        states = {0: 1.0}
        for end, character in enumerate(text[start : start + _LONGEST_NAME], start + 1):
            if not states or not readings(character):
                return
            if character not in self._characters:
                states = {done: ratio * _UNUSUAL_CHARACTER for done, ratio in states.items()}
            initial, syllable, final = sounds(readings(character)[0])
            states = self._advance(states, initial, name)
            states = self._advance(states, syllable if syllable in self._spellings else final, name)
            if end - start > 1 and states.get(len(name), 0.0) > 1:
                yield end, states[len(name)]

    def _matches(self, text: str, name: str) -> Iterator[tuple[int, int, float]]:
        """Stretches of the text that sound like the name. They ignore word edges, which segmenters get wrong here."""
        for start in range(len(text)):
            for end in _pinyin_ends(text, start, name):
                yield start, end, CERTAIN
            for end, ratio in self._transliteration_ends(text, start, name):
                yield start, end, ratio

    def affinity(self, chinese: Sequence[str], english: Sequence[str], frequencies: np.ndarray) -> np.ndarray:
        """For each pair of words, how many times likelier their likeness is in a translation than by chance."""
        affinity = np.zeros((len(chinese), len(english)))
        text = "".join(chinese)
        owners = [i for i, word in enumerate(chinese) for _ in word]
        latin: dict[str, list[int]] = {}
        for i, word in enumerate(chinese):
            for string in _LATIN.findall(plain(word)):
                latin.setdefault(string, []).append(i)
        for j, token in enumerate(english):
            name = plain(token)
            # "He" and "You" are pinyin too: the commoner the word, the less its sound says.
            most = 0.03 / frequencies[j]
            if token[:1].isupper() and name.isalpha() and most > 10:
                matches = list(self._matches(text, name))
                best = max((ratio for _, _, ratio in matches), default=0.0)
                for start, end, ratio in matches:
                    for owner in set(owners[start:end]):
                        share = owners[start:end].count(owner) / max(end - start, len(chinese[owner]))
                        weight = min(best * 10, most) * ratio / best * share
                        affinity[owner, j] = max(affinity[owner, j], weight)
            for string in _LATIN.findall(name):
                if string in latin:
                    affinity[latin[string], j] = 0.8 / frequencies[j] * len(string) / len(name)
        return affinity
