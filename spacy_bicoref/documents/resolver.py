"""Resolving one record of any length."""

import re
import sys
from bisect import bisect_left
from collections.abc import Callable, Container
from dataclasses import replace

from spacy.language import Language
from spacy.tokens import Doc

from ..components.annotations import translated_sentences
from ..components.inputs import keep_from_translator
from ..components.mismatches import stored_mismatches
from ..components.reading import read_docs
from ..components.resolution import stored_links, stored_provenance, stored_resolution
from ..records.offsets import Offsets, Segment
from ..records.resolution import Link, Mismatch, Resolution
from ..rewriting.source import Source
from ..text.clean import CleanText, clean
from ..text.parsed_mention import in_parse, parsed_kind
from ..text.sentences import split_sentences
from .joining import Book
from .memory import RecentNames
from .pieces import Excerpt, cut_pieces, first_break, title_length
from .pipeline import Options, resolver_of
from .record import Record, Result
from .translation import short_segments

_OVERLAP = 1000  # characters of the piece before that are read again
_LOOK_AHEAD = 100  # and of the piece after, for a pronoun before its noun or a word that the cut went through
_SINGLE_QUOTED = re.compile("(?<![A-Za-z])'([^'\\n]{0,200}[\u3001-\u9fff\uff01-\uff65…])'")
_OPENING = 300  # characters below a title in which a pronoun may need it


def resolve_record(
    nlp: Language, record: Record, options: Options, chains: bool = False, progress: Callable | None = None
) -> Result:
    """`progress` is told the share of the text that each piece was.

    The pipeline reads the cleaned text, so that the way a file was saved cannot change its links.
    """
    cleaned = clean(record.text, [end for _, end, _ in record.speakers])
    text = cleaned.text = _SINGLE_QUOTED.sub(r"‘\1’", cleaned.text)
    if not text:
        return Result(source=Source.of(record.text, Resolution()))
    resolver = resolver_of(nlp)
    gives_chains = bool(resolver and resolver.coref_model.gives_chains)
    title = 0 if chains or gives_chains or record.speakers else _idle_title(nlp, text)
    reader = _Reader(nlp, record, cleaned, options, in_parts=bool(title) or len(text) > options.piece_size)
    for piece in cut_pieces(text, options.piece_size, title):
        reader.read(piece, title, chains)
        if progress:
            progress((piece[1] - piece[0]) / len(text))
    return reader.finish(gives_chains)


def _idle_title(nlp: Language, text: str) -> int:
    """How much to skip. A title counts only if a pronoun stands for something that it alone has named so far."""
    if not (title := title_length(text)):
        return 0
    opening = nlp.make_doc(text[: title + _OPENING])
    keep_from_translator(opening)
    for link in stored_links(nlp(opening)):
        for start, end in link.referents:
            if end <= title and text[max(start, end - 2) : end] not in text[title : link.pronoun[0]]:
                return 0
    return title


class _Reader:
    """Works in the offsets of the cleaned text, and turns to the user's as it writes the result."""

    def __init__(self, nlp: Language, record: Record, cleaned: CleanText, options: Options, in_parts: bool) -> None:
        self.nlp, self.record, self.cleaned, self.options = nlp, record, cleaned, options
        self.text, self.overlap = cleaned.text, min(_OVERLAP, options.piece_size // 2)
        self.speakers = [segment for segment in cleaned.segments(record.speakers) if segment.start < segment.end]
        self.translation = record.translation
        if isinstance(self.translation, list):
            given = [segment for segment in cleaned.segments(self.translation) if segment.start < segment.end]
            self.translation = short_segments(nlp, self.text, given, self.overlap) if in_parts else given
        elif self.translation is not None and in_parts:
            self.translation = short_segments(nlp, self.text, [Segment(0, len(self.text), self.translation)], 0)
        self.result, self.recent, self.book = Result(), RecentNames(), Book(self.text)
        self.tokens_end = 0
        self.mismatches: list[tuple[Mismatch, Offsets | None]] = []  # each with a mention of its entity

    def read(self, piece: Offsets, title: int, chains: bool) -> None:
        start, end = piece
        overlap = title if start - self.overlap <= title else first_break(self.text, start - self.overlap, start)
        window = Excerpt(self.text, [*self.recent.sentences(), (overlap, min(end + _LOOK_AHEAD, len(self.text)))])
        doc = self.nlp(self._doc(window))
        resolution, run = stored_resolution(doc), stored_provenance(doc, "resolved")
        main_names = {name: entity.names[0] for entity in (run.known if run else ()) for name in entity.names}
        self.result.known.update(run.known if run else ())
        seen = resolution.moved(window.to_whole)
        links = self.book.add(seen, overlap, piece, main_names)
        self._keep_english(doc, window, piece)
        for mismatch in (own.moved(window.to_whole) for own in stored_mismatches(doc, resolution.entities)):
            if start <= mismatch.sentence.start < end:
                self.mismatches.append(
                    (mismatch, None if mismatch.entity is None else seen.entities[mismatch.entity].main)
                )
        if chains:
            self._keep_words(doc, resolution, window, piece)
        if end < len(self.text):
            self._remember(seen, links, window, piece, main_names)

    def _doc(self, window: Excerpt) -> Doc:
        doc, english = self.nlp.make_doc(window.text), self.translation
        doc._.translation = window.segments(english, clip=False) if isinstance(english, list) else english
        doc._.speakers = window.segments(self.speakers, clip=True)
        doc._.known_entities = list(self.options.entities)
        if english is not None:  # also where the translation leaves this window out
            keep_from_translator(doc)
        return doc

    def _keep_english(self, doc: Doc, window: Excerpt, piece: Offsets) -> None:
        for start, end, english in translated_sentences(doc):
            span = window.to_whole((start, end))
            if piece[0] <= span[0] < piece[1]:
                self.result.english.append(Segment(*self.cleaned.to_original(*span), english))

    def _keep_words(self, doc: Doc, resolution: Resolution, window: Excerpt, piece: Offsets) -> None:
        (reading,), original = read_docs(self.nlp, [doc], needs_parse=False), self.cleaned.to_original
        parse, _ = in_parse(reading.parse(), reading.cleaned.applied(resolution).mentions)

        def in_whole(start: int, end: int) -> Offsets:
            return window.to_whole(reading.cleaned.to_original(start, end))

        for i, tag in enumerate(parse.tags):
            start, end = in_whole(parse.starts[i], parse.end(i))
            if end > self.tokens_end and start < piece[1]:
                self.result.tokens.append(original(max(start, self.tokens_end), end))
                self.result.tags.append(sys.intern(tag))
                self.tokens_end = end
        for start, end in (in_whole(*sentence) for sentence in parse.sentences):
            if end > piece[0] and start < piece[1]:
                self.result.sentences.append(original(max(start, piece[0]), min(end, piece[1])))

    def _remember(
        self, seen: Resolution, links: list[Link], window: Excerpt, piece: Offsets, known: Container[str]
    ) -> None:
        turns = [edge for turn in window.segments(self.speakers, clip=True) for edge in turn[:2]]
        sentences = list(map(window.to_whole, split_sentences(window.text, turns)))
        for mention in seen.mentions:
            name, kind = self.text[slice(*mention.span)], parsed_kind(mention)
            is_person = mention.animacy == "animate" if kind == "name" else mention.gender in ("male", "female")
            if kind != "pronoun" and (is_person or name in known) and piece[0] <= mention.span[0] < piece[1]:
                self.recent.note(f"{mention.gender} {kind}", name, mention.span, sentences)
        for link in links:
            form = self.text[link.pronoun[0]]
            for span in link.referents if form in "他她它" else ():
                if any(start <= span[0] < end for start, end in window.stretches):
                    self.recent.note(form, self.text[slice(*span)], span, sentences)

    def finish(self, name_links: bool) -> Result:
        joined = self.book.finished(name_links)
        source = Source(self.record.text, self.cleaned, joined, self.speakers)
        result = replace(self.result, resolution=self.cleaned.restored(joined), source=source)
        for mismatch, mention in self.mismatches:
            moved = mismatch.moved(lambda span: self.cleaned.to_original(*span))
            result.mismatches.append(moved._replace(entity=source.entity_of.get(mention) if mention else None))
        for edge in {edge for chain in result.chains for mention in chain for edge in mention}:
            self._cut_token(edge)
        return result

    def _cut_token(self, edge: int) -> None:
        """Two pieces may cut the words of their overlap differently."""
        tokens, tags = self.result.tokens, self.result.tags
        i = bisect_left(tokens, (edge, 0)) - 1
        if i >= 0 and edge < tokens[i][1]:
            tokens[i : i + 1] = (tokens[i][0], edge), (edge, tokens[i][1])
            tags.insert(i, tags[i])
