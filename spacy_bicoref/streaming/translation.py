"""Sharing out a long translation among sentences, before the text is cut into pieces."""

import sys
from bisect import bisect_right
from collections.abc import Iterable

from spacy.language import Language

from ..alignment.sentences import align_sentences
from ..text.parse import Parse, Segment
from ..text.sentences import split_sentences
from .pieces import cut_pieces
from .pipeline import PIECE_SIZE


def short_segments(nlp: Language, text: str, segments: Iterable[Segment], longest: int) -> list[Segment]:
    """The same English, with every segment longer than `longest` aligned sentence by sentence."""
    short = []
    for segment in segments:
        if segment.end - segment.start <= longest:
            short.append(segment)
        else:
            aligned = align_sentences(_words(nlp, text[segment.start : segment.end]), segment.text)
            short += [Segment(segment.start + start, segment.start + end, english) for start, end, english in aligned]
    return short


def _words(nlp: Language, text: str) -> Parse:
    """Words and sentences alone, which is all that the alignment reads."""
    parse = Parse(text, [], [], [], [], [], [], [], [], split_sentences(text))
    openings = [start for start, _ in parse.sentences]
    for start, end in cut_pieces(text, PIECE_SIZE):
        for token in nlp.make_doc(text[start:end]):
            if not token.is_space:
                parse.words.append(sys.intern(token.text))
                parse.starts.append(start + token.idx)
                parse.sentence_ids.append(bisect_right(openings, start + token.idx) - 1)
    return parse
