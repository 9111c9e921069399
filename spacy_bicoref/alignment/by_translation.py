"""The English side of a text that comes with a translation."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np
from spacy.language import Language

from ..errors import BicorefError
from ..records.offsets import Segment
from ..text.parse import Parse
from ..text.parsed_mention import ParsedMention
from ..translation.protocol import check_english_size
from .english_mentions import find_english_mentions
from .english_side import Counterpart, EnglishSide, WordLink
from .mentions import align_mentions
from .pronouns import align_with_pronouns, disagree
from .words import WordAligner

DEFAULT_THRESHOLD = 0.2
_WINDOW = 150  # Chinese tokens aligned at once
_MARGIN = 60  # English tokens on either side of where a window should fall
_LONGEST_TEXT = 20_000  # characters parsed at once


def translated_side(
    parse: Parse,
    mentions: Sequence[ParsedMention],
    segments: Sequence[Segment],
    english_nlp: Language,
    word_aligner: WordAligner,
    threshold: float = DEFAULT_THRESHOLD,
) -> EnglishSide:
    """Parse the English, align words within each segment, drop links under `threshold`, and align mentions."""
    check_english_size((end - start, text) for start, end, text in segments)
    segments = sorted(segments, key=lambda segment: segment[:2])
    english = _parsed([segment.text for segment in segments], english_nlp)
    windows = list(_windows(parse, english, segments))
    pairs = [(parse.words[zh.start : zh.stop], english.words[en.start : en.stop]) for zh, en in windows]
    links = [
        WordLink(zh[row], en[column], min(float(posteriors[row, column]), 1.0))
        for (zh, en), posteriors in zip(windows, align_with_pronouns(word_aligner, pairs), strict=True)
        for row, column in np.argwhere((posteriors >= threshold) & (posteriors > 0)).tolist()
    ]
    return linked_side(parse, mentions, english, links, segments)


def linked_side(
    parse: Parse, mentions: Sequence[ParsedMention], english: Parse, links: list[WordLink], segments: list[Segment]
) -> EnglishSide:
    english_mentions, counterparts = align_mentions(mentions, find_english_mentions(english), english, links)
    _carry_over(mentions, english_mentions, counterparts)
    aligned = ((i, counterpart) for i, counterpart in enumerate(counterparts) if counterpart)
    disputed = {i: c for i, c in aligned if disagree(mentions[i].text, english_mentions[c.mention].text)}
    counterparts = [None if i in disputed else counterpart for i, counterpart in enumerate(counterparts)]
    return EnglishSide(english, english_mentions, counterparts, links, segments, False, parse, disputed)


def _carry_over(
    chinese: Sequence[ParsedMention], english: list[ParsedMention], counterparts: list[Counterpart | None]
) -> None:
    """Give counterparts their Chinese mention's speaker, and pass it on to the rest of their quotation."""
    speakers: dict[str, str] = {}
    aligned = [(mention, english[c.mention]) for mention, c in zip(chinese, counterparts, strict=True) if c]
    for mention, counterpart in aligned:
        if mention.quoted and counterpart.quoted:
            speakers.setdefault(counterpart.speaker, mention.speaker)
    for mention in english:
        if mention.quoted:
            # The two languages number their quotations apart, so their labels must not meet by chance.
            mention.speaker = speakers.get(mention.speaker, f"{mention.speaker}en")
    for mention, counterpart in aligned:
        counterpart.speaker, counterpart.quoted = mention.speaker, mention.quoted
        if counterpart.kind == mention.kind == "name" and counterpart.gender == "unknown":
            counterpart.gender = mention.gender  # a romanised name shows none


def _parsed(texts: list[str], nlp: Language) -> Parse:
    """One parse of the texts joined by line ends, in which no sentence crosses from one text to the next."""
    whole = Parse("\n".join(texts), [], [], [], [], [], [], [], [], [])
    offsets = accumulate((len(text) + 1 for text in texts), initial=0)
    pieces = [
        (piece, offset + start) for text, offset in zip(texts, offsets, strict=False) for start, piece in _cut(text)
    ]
    for doc, offset in nlp.pipe(pieces, as_tuples=True, batch_size=64):
        if not doc.has_annotation("DEP") or not doc.has_annotation("TAG"):
            raise BicorefError("The English pipeline has no parser or no tagger. Use one like en_core_web_sm.")
        part, tokens, sentences = Parse.from_doc(doc), len(whole), len(whole.sentences)
        whole.words += part.words
        whole.starts += [offset + start for start in part.starts]
        whole.tags += part.tags
        whole.deps += part.deps
        whole.heads += [tokens + head for head in part.heads]
        whole.entity_types += part.entity_types
        whole.entity_starts += part.entity_starts
        whole.sentence_ids += [sentences + sentence for sentence in part.sentence_ids]
        whole.sentences += [(offset + start, offset + end) for start, end in part.sentences]
    return whole


def _cut(text: str) -> Iterator[tuple[int, str]]:
    """Pieces short enough for the parser, with their offsets, cut after a full stop where there is one."""
    start = 0
    while start < len(text):
        end = start + _LONGEST_TEXT
        if end < len(text):
            end = text.rfind(". ", start, end) + 1 or text.rfind(" ", start, end) + 1 or end
        piece = text[start:end]
        if piece.strip():
            yield start + len(piece) - len(piece.lstrip()), piece.strip()
        start = end


def _windows(chinese: Parse, english: Parse, segments: Sequence[Segment]) -> Iterator[tuple[range, range]]:
    """The tokens of each segment in both languages. A long one is cut along its diagonal, to stay linear."""
    offset = 0
    for start, end, text in segments:
        first = bisect_left(chinese.starts, start)
        zh = range(first, bisect_left(chinese.starts, end))
        en = range(bisect_left(english.starts, offset), bisect_right(english.starts, offset + len(text)))
        offset += len(text) + 1
        if not zh or not en:
            continue
        parts = -(-len(zh) // _WINDOW)
        for part in range(parts):
            lowest, highest = len(en) * part // parts - _MARGIN, len(en) * (part + 1) // parts + _MARGIN
            yield zh[len(zh) * part // parts : len(zh) * (part + 1) // parts], en[max(lowest, 0) : highest]
