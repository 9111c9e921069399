"""Pair a whole-text translation with the Chinese sentences, by words and by length (after Ma's Champollion, 2006)."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from math import ceil

import numpy as np
from scipy import sparse

from ..errors import BicorefError
from ..records.offsets import Segment
from ..text.parse import Parse
from .beads import WORDS_PER_CHARACTER, Bead, Bitext, best_beads
from .lexical import TranslationTable
from .names import plain, readings
from .words import bundled_word_aligner

_WORD = re.compile(r"[^\W\d_]+|\d+")
_LATIN = re.compile(r"[a-z]+|\d+")
_HAN = re.compile(r"[\u3400-\u9fff\U00020000-\U000323af]")
_SENTENCE_GAP = re.compile(
    r"""(?<![.!?…])[.!?…。！？]+["'”’)\]]*(?P<after_stop>\s+|(?<=[a-z]{2}[.!?])(?=[A-Z][a-z]))|\n\s*"""
)
_ABBREVIATION = re.compile(
    r"(?:\b(?:Mr|Mrs|Ms|Dr|Prof|St|Mt|Sen|Rep|Gov|Gen|Lt|Col|Capt|Sgt|Rev|vs|[A-Z])|[a-z]\.[a-z])\.$"
)
_LONGEST_SENTENCE = 100  # in words; text with no punctuation is cut, so that what follows stays linear

_LENGTH_FACTOR = 4
_LENGTH_SLACK = 12  # words
_ENOUGH_WORDS = 8
_ENOUGH_CONTENT_WORDS = 20
_CONTENT_FREQUENCY = 1e-3
_LEAST_SHARE_FOUND = 0.12
_CURE = "Set doc._.translation to the English translation of this text, or leave it unset to have the text translated."


def _even_pieces(start: int, end: int) -> Iterator[range]:
    count = 1 if end - start <= _LONGEST_SENTENCE else ceil(3 * (end - start) / _LONGEST_SENTENCE)
    cuts = [start + (end - start) * i // count for i in range(count + 1)]
    return (range(*piece) for piece in pairwise(cuts) if piece[0] < piece[1])


def _ends_sentence(english: str, gap: re.Match[str]) -> bool:
    if gap[0].count("\n") > 1:
        return True
    if english[gap.end() : gap.end() + 1].islower():
        return False
    stop = gap.start("after_stop")
    return stop < 0 or "\n" in gap[0] or not _ABBREVIATION.search(english, max(0, stop - 6), stop)


def _english_sentences(english: str) -> list[str]:
    """A cut too many does little harm, because beads join sentences again."""
    cuts = [gap.end() for gap in _SENTENCE_GAP.finditer(english) if _ends_sentence(english, gap)]
    sentences = [english[start:end].split() for start, end in pairwise([0, *cuts, len(english)])]
    return [" ".join(words[piece.start : piece.stop]) for words in sentences for piece in _even_pieces(0, len(words))]


def _chinese_sentences(parse: Parse) -> list[range]:
    runs = (list(tokens) for _, tokens in groupby(range(len(parse)), parse.sentence_ids.__getitem__))
    return [piece for run in runs for piece in _even_pieces(run[0], run[-1] + 1)]


def _length(text: str) -> float:
    """In Chinese characters, or their worth in words of other scripts."""
    return len(_HAN.findall(text)) + len(_WORD.findall(_HAN.sub(" ", text))) / WORDS_PER_CHARACTER


def _spellings(words: Sequence[str]) -> set[str]:
    """The Latin strings of a sentence, and the pinyin of every one, two or three characters."""
    text = "".join(words)
    syllables = [(readings(character) or (" ",))[0] for character in text]
    pinyin = {"".join(syllables[start : start + size]) for start in range(len(text)) for size in (1, 2, 3)}
    return pinyin | set(_LATIN.findall(plain(" ".join(words))))


def _bitext(chinese: list[list[str]], english: list[list[str]], table: TranslationTable) -> Bitext:
    tokens = [word for sentence in english for word in sentence]
    keys = [known if known >= 0 else plain(word) for word, known in zip(tokens, table.ids(tokens), strict=True)]
    columns = {key: column for column, key in enumerate(dict.fromkeys(keys))}
    frequencies = table.frequencies(tokens)
    spelt = {
        plain(word): columns[key]
        for word, key, frequency in zip(tokens, keys, frequencies, strict=True)
        if frequency < _CONTENT_FREQUENCY and (not word.islower() or isinstance(key, str))
    }
    vocabulary = {word: i for i, word in enumerate(dict.fromkeys(word for words in chinese for word in words))}
    translations = [
        {columns[key]: share for key, share in table.translations(word)[0].items() if key in columns}
        for word in vocabulary
    ]
    counts = _matrix([Counter(vocabulary[word] for word in words) for words in chinese], len(vocabulary))
    names = _matrix(
        [{spelt[name]: 0.05 for name in _spellings(words) & spelt.keys()} for words in chinese], len(columns)
    )
    return Bitext(
        expected=counts @ _matrix(translations, len(columns)) + names,
        words=np.cumsum([0, *map(len, chinese)]),
        characters=np.cumsum([0, *(_length(" ".join(words)) for words in chinese)]),
        english=np.array([columns[key] for key in keys], int),
        frequencies=frequencies,
        bounds=np.cumsum([0, *map(len, english)]),
    )


def _matrix(rows: Sequence[dict[int, float] | Counter[int]], width: int) -> sparse.csr_matrix:
    values = np.fromiter((value for row in rows for value in row.values()), float)
    columns = np.fromiter((column for row in rows for column in row), int)
    return sparse.csr_matrix((values, columns, np.cumsum([0, *map(len, rows)])), (len(rows), width))


def _check_language(words: list[str], source: str, table: TranslationTable) -> None:
    """Words carried over from the source, and capitalised ones, may be in any language."""
    carried = set(_LATIN.findall(plain(source)))
    letters = "".join(word for word in words if word.isalpha())
    ordinary = [word for word in words if word.islower() and plain(word) not in carried]
    foreign_script = 2 * sum(plain(letter).isascii() for letter in letters) < len(letters)
    if foreign_script or (len(ordinary) >= _ENOUGH_WORDS and np.mean(np.array(table.ids(ordinary)) >= 0) < 0.4):
        raise BicorefError(f"The translation is not in English: it begins {' '.join(words[:6])[:40]!r}. {_CURE}")


def _check_length(words: int, source: str) -> None:
    expected = round(_length(source) * WORDS_PER_CHARACTER)
    if max(words, expected) > _LENGTH_FACTOR * min(words, expected) + _LENGTH_SLACK:
        raise BicorefError(
            f"The translation is far too {'short' if words < expected else 'long'}: it has {words} words where the "
            f"text calls for about {expected}. {_CURE} To translate only a part, give (start, end, english) segments."
        )


def _words_found(bitext: Bitext, beads: list[Bead]) -> tuple[int, int]:
    """How many English content words translate a word of their own bead, and how many there are."""
    content = bitext.frequencies < _CONTENT_FREQUENCY
    found = 0
    for chinese, english in beads:
        if chinese and english:
            tokens = slice(bitext.bounds[english.start], bitext.bounds[english.stop])
            expectation = np.sum([bitext.expectation(sentence, tokens) for sentence in chinese], axis=0)
            found += int(np.count_nonzero(content[tokens] & (bitext.evidence(expectation, chinese, tokens) > 1)))
    return found, int(content.sum())


def align_sentences(parse: Parse, english: str) -> list[Segment]:
    """Stretches of `parse.text` with their English, in order. What either side omits is in none of them.

    Raises `BicorefError` if the translation does not fit the text. A short one gets the benefit of the doubt.
    """
    table = bundled_word_aligner().table
    chinese, sentences = _chinese_sentences(parse), _english_sentences(english.removeprefix("\ufeff"))
    if not sentences and _HAN.search(parse.text):
        raise BicorefError(f"The translation is empty. {_CURE}")
    words = [_WORD.findall(sentence) for sentence in sentences]
    _check_language([word for sentence in words for word in sentence], parse.text, table)
    _check_length(sum(map(len, words)), parse.text)
    if not chinese or not any(words):
        return []
    bitext = _bitext([parse.words[tokens.start : tokens.stop] for tokens in chinese], words, table)
    beads = best_beads(bitext)
    found, content = _words_found(bitext, beads)
    if content >= _ENOUGH_CONTENT_WORDS and found < _LEAST_SHARE_FOUND * content:
        raise BicorefError(
            f"The translation seems to belong to another text: only {found} of its {content} content words "
            f"translate a word of this one. {_CURE} If it is a very free one, give (start, end, english) segments."
        )
    return [
        Segment(
            parse.starts[chinese[ours.start].start],
            parse.end(chinese[ours[-1]][-1]),
            " ".join(sentences[theirs.start : theirs.stop]),
        )
        for ours, theirs in beads
        if ours and theirs
    ]
