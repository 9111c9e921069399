"""Getting a Doc's English side, from its supplied translation or from the translator."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from ..alignment.by_dictionary import dictionary_side
from ..alignment.by_translation import translated_side
from ..alignment.english_side import EnglishSide
from ..alignment.sentences import align_sentences
from ..alignment.words import WordAligner
from ..errors import BicorefError
from ..mentions.chinese import Discourse
from ..records.offsets import Segment
from ..text.parse import Parse
from ..translation.protocol import DictionaryTranslator, ForgivingTranslator, Translator
from .annotations import store_alignments
from .base import check_probability
from .inputs import store_translation, stored_translation
from .reading import Reading


@dataclass
class Translating:
    translator: Translator
    word_aligner: WordAligner
    alignment_threshold: float
    english_pipeline: str

    def __post_init__(self) -> None:
        check_probability("alignment_threshold", self.alignment_threshold)
        self._forgiving = ForgivingTranslator(self.translator)

    @cached_property
    def english(self) -> Language:
        try:
            return spacy.load(self.english_pipeline, exclude=["lemmatizer"])
        except OSError as error:
            raise BicorefError(
                f'A translation is read with the English pipeline "{self.english_pipeline}", which is not installed. '
                'Run "python -m spacy download en_core_web_sm", or set "english_pipeline" to one that you have.'
            ) from error

    def __call__(self, doc: Doc, reading: Reading, discourse: Discourse) -> EnglishSide:
        parse, mentions = discourse.parse, discourse.mentions
        if segments := self._supplied(doc, reading, parse) or self._translated(parse):
            return translated_side(parse, mentions, segments, self.english, self.word_aligner, self.alignment_threshold)
        return dictionary_side(parse, mentions)

    def _supplied(self, doc: Doc, reading: Reading, parse: Parse) -> list[Segment]:
        """What the dictionary wrote in an earlier run is made again, because it is not English to be parsed."""
        segments = []
        for segment, source in stored_translation(doc):
            (moved,) = reading.cleaned.segments([segment])
            if source == "whole" and moved.start < moved.end:
                segments += align_sentences(_stretch(parse, moved), moved.text)
            elif source != "dictionary" and moved.start < moved.end:
                segments.append(moved)
        return segments

    def _translated(self, parse: Parse) -> list[Segment]:
        if isinstance(self.translator, DictionaryTranslator):
            return []
        english = self._forgiving([parse.text[start:end] for start, end in parse.sentences])
        return [Segment(*span, text) for span, text in zip(parse.sentences, english or (), strict=False)]


def _stretch(parse: Parse, segment: Segment) -> Parse:
    """The words that a whole-text translation covers: all of them, unless Docs were joined."""
    first, last = bisect_left(parse.starts, segment.start), bisect_left(parse.starts, segment.end)
    if (first, last) == (0, len(parse)):
        return parse
    blanked = " " * segment.start + parse.text[segment.start : segment.end]
    sentences = [(a, b) for a, b in parse.sentences if a < segment.end and b > segment.start]
    ids = [number - parse.sentence_ids[first] for number in parse.sentence_ids[first:last]]
    own = slice(first, last)
    layers = {name: getattr(parse, name)[own] for name in ("words", "starts", "tags", "entity_types", "entity_starts")}
    return Parse(
        blanked, deps=parse.deps[own], heads=list(range(last - first)), sentence_ids=ids, sentences=sentences, **layers
    )


def write_english(doc: Doc, reading: Reading, discourse: Discourse, side: EnglishSide) -> None:
    original, parse = reading.cleaned.to_original, discourse.parse
    segments = [Segment(*original(start, end), text) for start, end, text in side.segments]
    if _is_unsupplied(stored_translation(doc)):
        store_translation(doc, segments, "dictionary" if side.from_dictionary else "translator")
    store_alignments(doc, "sentence", (((start, end), text, 1.0) for start, end, text in segments))
    store_alignments(
        doc,
        "word",
        ((original(parse.starts[zh], parse.end(zh)), side.parse.words[en], p) for zh, en, p in side.words),
    )
    store_alignments(
        doc,
        "mention",
        (
            (reading.offsets(mention), side.mentions[counterpart.mention].text, float(counterpart.probability))
            for mention, counterpart in zip(discourse.mentions, side.counterparts, strict=True)
            if counterpart
        ),
    )


def _is_unsupplied(stored: Sequence[tuple[Segment, str]]) -> bool:
    return all(source == "dictionary" for _, source in stored)
