"""Sharing out a long translation among sentences, before the text is cut into pieces."""

import sys
from bisect import bisect_right
from collections.abc import Iterable, Iterator

from spacy.language import Language

from ..alignment.sentences import align_sentences
from ..records.offsets import Segment
from ..text.parse import Parse
from ..text.segmenting import dictionary_words, is_in_characters
from ..text.sentences import split_sentences
from .pieces import cut_pieces
from .pipeline import PIECE_SIZE

BLOCK = 100_000  # characters of Chinese


def short_segments(nlp: Language, text: str, segments: Iterable[Segment], longest: int) -> list[Segment]:
    """The same English, with every segment longer than `longest` aligned sentence by sentence."""
    short = []
    for segment in segments:
        if segment.end - segment.start <= longest:
            short.append(segment)
        else:
            short += _aligned(nlp, text, segment)
    return short


def _aligned(nlp: Language, text: str, whole: Segment) -> Iterator[Segment]:
    """A block at a time, because the alignment's memory grows with its input.

    The two sides of a block end only roughly together, so its last third is aligned again as part of the next.
    """
    start, english = whole.start, whole.text
    while True:
        left = whole.end - start
        is_last = left <= BLOCK
        end, block = (whole.end, english) if is_last else (start + BLOCK, english[: len(english) * BLOCK // left])
        found = [
            Segment(start + a, start + b, said) for a, b, said in align_sentences(_words(nlp, text[start:end]), block)
        ]
        if is_last:
            yield from found
            return
        ends = _english_ends(block, found)
        sure = sum(
            3 * (s.end - start) <= 2 * BLOCK and 3 * at <= 2 * len(block) for s, at in zip(found, ends, strict=True)
        )
        yield from found[:sure]
        start, used = (found[sure - 1].end, ends[sure - 1]) if sure else (start + BLOCK // 2, len(block) // 2)
        english = english[used:]


def _english_ends(english: str, segments: Iterable[Segment]) -> list[int]:
    """Where each segment's English ends. The alignment keeps its letters, but not its white space."""
    places = [i for i, character in enumerate(english) if not character.isspace()]
    letters, at, ends = "".join(english.split()), 0, []
    for segment in segments:
        said = "".join(segment.text.split())
        at = letters.index(said, at) + len(said)
        ends.append(places[at - 1] + 1)
    return ends


def _words(nlp: Language, text: str) -> Parse:
    """Words and sentences alone, which is all that the alignment reads."""
    parse = Parse(text, [], [], [], [], [], [], [], [], split_sentences(text))
    openings = [start for start, _ in parse.sentences]
    for start, end in cut_pieces(text, PIECE_SIZE):
        doc = nlp.make_doc(text[start:end])
        tokens = [(token.idx, token.idx + len(token)) for token in doc if not token.is_space]
        for first, last in dictionary_words(text[start:end]) if is_in_characters(doc) else tokens:
            parse.words.append(sys.intern(text[start + first : start + last]))
            parse.starts.append(start + first)
            parse.sentence_ids.append(bisect_right(openings, start + first) - 1)
    return parse
