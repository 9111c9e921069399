"""Getting a Doc's English side, from its supplied translation or from the translator."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from ..alignment.by_dictionary import dictionary_side
from ..alignment.by_translation import linked_side, translated_side
from ..alignment.english_side import EnglishSide, WordLink
from ..alignment.sentences import align_sentences
from ..alignment.words import WordAligner
from ..errors import BicorefError
from ..records.offsets import Offsets, Segment
from ..records.resolution import Mention
from ..text.parse import Parse
from ..text.parsed_mention import ParsedMention, in_parse
from ..translation.protocol import DictionaryTranslator, ForgivingTranslator, Translator
from .annotations import store_alignments
from .base import check_probability
from .inputs import may_be_translated, store_translation, stored_translation
from .reading import Reading, checksum, parse_from, parse_values
from .storage import Values, records_at, write_records

Aligning = Callable[[tuple[Mention, ...]], EnglishSide]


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

    def __call__(self, doc: Doc, reading: Reading, reuse: bool) -> tuple[Aligning | None, bool]:
        """What aligns mentions with the Doc's English, and whether that is a real translation.

        The dictionary needs a parse. `reuse` takes the word links that `translation_aligner` made, by its settings.
        """
        stored = [(reading.cleaned.segments([segment])[0], source) for segment, source in stored_translation(doc)]
        # What the dictionary wrote in an earlier run is made again, because it is not English to be parsed.
        real = [(part, source) for part, source in stored if source != "dictionary" and part.start < part.end]
        if may_be_translated(doc) and not isinstance(self.translator, DictionaryTranslator):
            text, sentences = reading.cleaned.text, reading.parse().sentences
            english = self._forgiving([text[start:end] for start, end in sentences]) or ()
            real = [(Segment(*span, said), "translator") for span, said in zip(sentences, english, strict=False)]
        kept = records_at(doc, "word_links", 0) if real and reuse else ()
        kept = [values for key, *values in kept if key == _links_key(doc, reading)]

        @cache
        def align(mentions: tuple[Mention, ...]) -> EnglishSide:
            parse, placed = in_parse(reading.parse(), mentions)
            if kept:
                return _kept_side(parse, placed, *kept[0])
            if segments := [part for segment, source in real for part in _sentences(parse, segment, source)]:
                return translated_side(
                    parse, placed, segments, self.english, self.word_aligner, self.alignment_threshold
                )
            return dictionary_side(parse, placed)

        return align if real or doc.has_annotation("DEP") else None, bool(real)


def _sentences(parse: Parse, segment: Segment, source: str) -> list[Segment]:
    return align_sentences(_stretch(parse, segment), segment.text) if source == "whole" else [segment]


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


def write_english(doc: Doc, reading: Reading, mentions: Sequence[Mention], side: EnglishSide) -> None:
    """`mentions` are in the Doc's offsets."""
    original, parse = reading.cleaned.to_original, side.chinese
    segments = [Segment(*original(start, end), text) for start, end, text in side.segments]
    if all(source == "dictionary" for _, source in stored_translation(doc)):
        store_translation(doc, segments, "dictionary" if side.from_dictionary else "translator")
    starts = list(accumulate((len(text) + 1 for _, _, text in segments), initial=0))

    def aligned(chinese: Offsets, start: int, end: int, probability: float) -> tuple[Offsets, str, float, Offsets]:
        origin = starts[bisect_right(starts, start) - 1]
        return chinese, side.parse.text[start:end], float(probability), (start - origin, end - origin)

    words = (
        aligned(original(parse.starts[zh], parse.end(zh)), side.parse.starts[en], side.parse.end(en), p)
        for zh, en, p in side.words
    )
    pairs = ((m, side.counterparts[i] or side.disputed.get(i)) for i, m in enumerate(mentions))
    found = ((m.span, side.mentions[c.mention], c.probability) for m, c in pairs if c)
    store_alignments(doc, "sentence", (((start, end), text, 1.0, ()) for start, end, text in segments))
    store_alignments(doc, "word", words)
    store_alignments(doc, "mention", (aligned(span, own.start, own.end, p) for span, own, p in found))


def keep_word_links(doc: Doc, reading: Reading, side: EnglishSide) -> None:
    """By Chinese character, since a later component may cut the words otherwise."""
    links = [(side.chinese.starts[zh], en, p) for zh, en, p in side.words]
    values = _links_key(doc, reading), parse_values(side.parse), links, [list(segment) for segment in side.segments]
    write_records(doc, "word_links", [] if side.from_dictionary else [(0, values)])


def _links_key(doc: Doc, reading: Reading) -> int:
    return checksum(reading.cleaned.text, stored_translation(doc))


def _kept_side(
    parse: Parse, mentions: list[ParsedMention], english: Values, links: Values, segments: Values
) -> EnglishSide:
    words = [WordLink(bisect_right(parse.starts, at) - 1, en, p) for at, en, p in links]
    return linked_side(parse, mentions, parse_from(english), words, list(map(Segment._make, segments)))
