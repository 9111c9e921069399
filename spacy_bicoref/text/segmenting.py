"""Words for a pipeline that makes a token of each character, since alignment reads words."""

import re

from spacy.tokens import Doc

from ..lexicon.dictionary import bundled_dictionary
from ..records.offsets import Offsets

_LONGEST_WORD = 4
_RUN = re.compile(r"(?P<chinese>[\u3400-\u9fff]+)|[A-Za-z]+|[0-9]+(?:[.,][0-9]+)*|\S")


def dictionary_words(text: str) -> list[Offsets]:
    """The longest words of the dictionary, taken from the end of each run of Chinese, which errs less."""
    words, dictionary = [], bundled_dictionary()
    for run in _RUN.finditer(text):
        first, end = run.span()
        while end > first:
            starts = range(max(first, end - _LONGEST_WORD), end)
            start = next((at for at in starts if text[at:end] in dictionary), end - 1) if run["chinese"] else first
            words.append((start, end))
            end = start
    return sorted(words)


def is_in_characters(doc: Doc) -> bool:
    return not doc.has_annotation("TAG") and all(len(token) == 1 or token.is_space for token in doc)
