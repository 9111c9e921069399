"""Resolving one record of any length."""

import re
import sys
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from ..components.bilingual_pronoun import Prediction
from ..components.links import LinkOffsets, replacement, stored_links
from ..records.offsets import Offsets, Segment
from ..text.clean import CleanText, clean
from .memory import Cast, Chains, carry_referents
from .pieces import Window, cut_pieces, first_break, title_length
from .pipeline import Options, resolver_of
from .record import Record, Result
from .translation import short_segments

_OVERLAP = 1000  # characters of the piece before that are read again
_LOOK_AHEAD = 100  # and of the piece after, for a pronoun before its noun or a word that the cut went through
_SINGLE_QUOTED = re.compile("(?<![A-Za-z])'([^'\\n]{0,200}[\u3001-\u9fff\uff01-\uff65…])'")
_OPENING = 300  # characters below a title in which a pronoun may need it


class Seen(NamedTuple):
    """What the pipeline made of a window."""

    window: Window
    doc: Doc
    prediction: Prediction

    def in_whole(self, start: int, end: int) -> Offsets:
        """From the offsets of the prediction."""
        return self.window.to_whole(self.prediction.reading.cleaned.to_original(start, end))

    def links(self) -> list[LinkOffsets]:
        return [_moved(link, self.window.to_whole) for link in stored_links(self.doc)]

    def pronouns(self) -> list[Offsets]:
        mentions = self.prediction.discourse.mentions
        return [self.in_whole(mentions[i].start, mentions[i].end) for i in self.prediction.discourse.pronouns]


def resolve_record(
    nlp: Language, record: Record, options: Options, chains: bool = False, progress: Callable | None = None
) -> Result:
    """`progress` is told the share of the text that each piece was.

    The pipeline reads the cleaned text, so that the way a file was saved cannot change its links.
    """
    cleaned = clean(record.text, [end for _, end, _ in record.speakers])
    text = cleaned.text = _SINGLE_QUOTED.sub(r"‘\1’", cleaned.text)
    if not text:
        return Result()
    title = 0 if chains or record.speakers else _idle_title(nlp, text)
    reader = _Reader(nlp, record, cleaned, options, in_parts=bool(title) or len(text) > options.piece_size)
    for piece in cut_pieces(text, options.piece_size, title):
        reader.read(piece, title, chains)
        if progress:
            progress((piece[1] - piece[0]) / len(text))
    return reader.finish()


def _idle_title(nlp: Language, text: str) -> int:
    """How much to skip. A title counts only if a pronoun stands for something that it alone has named so far."""
    if not (title := title_length(text)):
        return 0
    for link in stored_links(nlp(text[: title + _OPENING])):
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
        self.result, self.cast, self.chains = Result(), Cast(), Chains()
        self.links: dict[Offsets, LinkOffsets] = {}
        self.pronouns_end = self.tokens_end = 0

    def read(self, piece: Offsets, title: int, chains: bool) -> None:
        start, end = piece
        overlap = title if start - self.overlap <= title else first_break(self.text, start - self.overlap, start)
        stretch = overlap, min(end + _LOOK_AHEAD, len(self.text))
        seen = self._see(Window(self.text, [*self.cast.sentences(), stretch]))
        own = max(piece[0], self.pronouns_end), end
        links = carry_referents(seen.links(), self.links, overlap, own)
        self.links |= {link.pronoun: link for link in links}
        for pronoun in seen.pronouns():
            if own[0] <= pronoun[0] < end:
                self.result.pronouns.append(self.cleaned.to_original(*pronoun))
                self.pronouns_end = pronoun[1]
        self._keep_english(seen, piece)
        if chains:
            self._keep_chains(seen, piece)
        if end < len(self.text):
            self._remember(seen, links, piece)

    def _see(self, window: Window) -> Seen:
        doc, resolver = self.nlp.make_doc(window.text), resolver_of(self.nlp)
        english = self.translation
        doc._.translation = window.segments(english, clip=False) if isinstance(english, list) else english
        doc._.speakers = window.segments(self.speakers, clip=True)
        doc._.known_entities = list(self.options.entities)
        for _, pipe in self.nlp.pipeline:
            if resolver is not None and pipe is resolver:
                (prediction,) = resolver.predict([doc])
                resolver.set_annotations([doc], [prediction])
            else:
                doc = pipe(doc)
        return Seen(window, doc, prediction)

    def _keep_english(self, seen: Seen, piece: Offsets) -> None:
        for start, end, english in seen.prediction.side.segments:
            span = seen.in_whole(start, end)
            if piece[0] <= span[0] < piece[1]:
                self.result.english.append(Segment(*self.cleaned.to_original(*span), english))
                if seen.prediction.side.from_dictionary:
                    self.result.glossed.add(self.result.english[-1].start)

    def _keep_chains(self, seen: Seen, piece: Offsets) -> None:
        discourse, original = seen.prediction.discourse, self.cleaned.to_original
        parse = discourse.parse
        for i, tag in enumerate(parse.tags):
            start, end = seen.in_whole(parse.starts[i], parse.end(i))
            if end > self.tokens_end and start < piece[1]:
                self.result.tokens.append(original(max(start, self.tokens_end), end))
                self.result.tags.append(sys.intern(tag))
                self.tokens_end = end
        for start, end in (seen.in_whole(*sentence) for sentence in parse.sentences):
            if end > piece[0] and start < piece[1]:
                self.result.sentences.append(original(max(start, piece[0]), min(end, piece[1])))
        names = {seen.in_whole(m.start, m.end): m.text for m in discourse.mentions if m.kind == "name"}
        for key, group in seen.doc.spans.items():
            if key.startswith("coref_clusters_"):
                self.chains.add([seen.window.to_whole((s.start_char, s.end_char)) for s in group], names, piece)

    def _remember(self, seen: Seen, links: list[LinkOffsets], piece: Offsets) -> None:
        discourse = seen.prediction.discourse
        sentences = [seen.in_whole(*sentence) for sentence in discourse.parse.sentences]
        for i, mention in enumerate(discourse.mentions):
            span = seen.in_whole(mention.start, mention.end)
            is_person = mention.animacy == "animate" if mention.kind == "name" else mention.gender in ("male", "female")
            if mention.kind != "pronoun" and (is_person or i in discourse.known) and piece[0] <= span[0] < piece[1]:
                self.cast.note(f"{mention.gender} {mention.kind}", mention.text, span, sentences)
        for link in links:
            form = self.text[link.pronoun[0]]
            for span in link.referents if form in "他她它" else ():
                if any(start <= span[0] < end for start, end in seen.window.stretches):
                    self.cast.note(form, self.text[slice(*span)], span, sentences)

    def finish(self) -> Result:
        original, text = self.cleaned.to_original, self.record.text
        links, replacements = [], []
        for link in self.links.values():
            links.append(_moved(link, lambda span: original(*span)))
            referents = [text[start:end] for start, end in links[-1].referents]
            if change := replacement(link, self.text[slice(*link.pronoun)], referents):
                replacements.append(Segment(*original(link.pronoun[0], link.pronoun[0] + change[0]), change[1]))
        chains = [[original(*mention) for mention in chain] for chain in self.chains.finished()]
        for edge in {edge for chain in chains for mention in chain for edge in mention}:
            self._cut_token(edge)
        return replace(self.result, links=links, replacements=replacements, chains=chains)

    def _cut_token(self, edge: int) -> None:
        """Two pieces may cut the words of their overlap differently."""
        tokens, tags = self.result.tokens, self.result.tags
        i = bisect_left(tokens, (edge, 0)) - 1
        if i >= 0 and edge < tokens[i][1]:
            tokens[i : i + 1] = (tokens[i][0], edge), (edge, tokens[i][1])
            tags.insert(i, tags[i])


def _moved(link: LinkOffsets, move: Callable[[Offsets], Offsets]) -> LinkOffsets:
    referents = tuple(map(move, link.referents))
    return link._replace(pronoun=move(link.pronoun), antecedent=move(link.antecedent), referents=referents)
