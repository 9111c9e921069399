"""Sentences and quotations, found from punctuation, which is more reliable than the parser's boundaries."""

import re
from collections.abc import Iterable
from itertools import pairwise

from ..records.offsets import Offsets

LONGEST_SENTENCE = 400  # characters; unpunctuated text is cut here, so that work on a sentence stays bounded
_SENTENCE_END = re.compile(r"[。！？!?]+[”’）)]*|…+[”’]|\n")
_QUOTATION = re.compile(r"“[^“”\n]*”?|^[^“”\n]+”", re.M)


def split_sentences(text: str, breaks: Iterable[int] = ()) -> list[Offsets]:
    cuts = sorted({0, len(text), *breaks, *(match.end() for match in _SENTENCE_END.finditer(text))})
    sentences = []
    for first, last in pairwise(cuts):
        for start in range(first, last, LONGEST_SENTENCE):
            piece = text[start : min(start + LONGEST_SENTENCE, last)]
            if piece.strip():
                sentences.append((start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip())))
    return sentences


def find_quotations(text: str) -> list[Offsets]:
    """Outer quotations of a cleaned text, marks included. One that is cut off runs to the edge of its line."""
    return [match.span() for match in _QUOTATION.finditer(text)]
