"""A labelled document as the network reads it."""

import random
import re
import zlib
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from ...corpus.document import Document, by_sentence
from ...network.outline import FILLER, Outline
from ...network.spans import is_conjunct
from ...records.offsets import Offsets, Segment
from ...text.clean import CleanText, clean

Text = TypeVar("Text")
NO_ENTITY = -1


def cleaned_with_speakers(document: Document) -> tuple[CleanText, list[Segment]]:
    turns = by_sentence(document, document.speakers)
    cleaned = clean(document.text, [turn.end for turn in turns])
    return cleaned, [turn for turn in cleaned.segments(turns) if turn.start < turn.end]


class Gold:
    """A document's labels, in the offsets of its cleaned text."""

    def __init__(self, document: Document, blur: bool = False) -> None:
        cleaned, speakers = cleaned_with_speakers(document)
        self.document, self.spelt = document, cleaned.text
        self.outline = Outline(_blur(cleaned.text) if blur else cleaned.text, speakers, loose=blur)

        def place(span: Offsets) -> Offsets:
            start, end = cleaned.from_original(*span)
            return start + (self.outline.text[start:end].startswith(FILLER)), end

        self.entities = {place(span): k for k, chain in enumerate(document.clusters) for span in chain}

        def entity(span: Offsets | None) -> int:
            fresh = len(document.clusters) + len(self.entities)
            return NO_ENTITY if span is None else self.entities.setdefault(place(span), fresh)

        self.omissions = [(place((at, at))[0], role, entity(span)) for at, role, span in document.omissions or ()]
        self.speakers = {place(span): entity(speaker) for span, speaker in document.quotations or ()}
        self.split = {place(span): None for span in document.split} | {
            place(span): [entity(part) for part in parts]
            for span, parts in zip(document.split, document.split_parts, strict=False)
        }
        self.pronouns = set(map(place, document.pronouns))
        self.possessive = {place((at, at))[0]: flag for at, flag in document.extra.get("possessive", ())}
        self.has_objects = bool(document.extra.get("objects"))
        self.entities = {span: k for span, k in self.entities.items() if span[0] < span[1]}

    def __len__(self) -> int:
        return len(self.spelt)

    def match(self, span: Offsets) -> Offsets | None:
        """The labelled mention that a phrase is, or shares its head with."""
        if span in self.entities:
            return span
        text, (start, end) = self.outline.text, span
        others = [(other, end) for other in sorted(range(max(0, start - 20), end), key=lambda at: abs(at - start))]
        return next(
            (
                other
                for other in others
                if other in self.entities
                and other not in self.pronouns
                and (start < other[0] or end - start > 1)
                and not is_conjunct(text, max(start, other[0]))
            ),
            None,
        )


def with_blurred_copies(documents: Sequence[Document]) -> list[Gold]:
    """A quarter of the short texts that have 她 or 它 come a second time, spelt loosely."""
    short = (d for d in documents if len(d.text) < 260 and re.search("[她它]", d.text))
    blurred = [Gold(d, blur=True) for d in short if zlib.crc32(d.text.encode(errors="replace")) % 4 == 0]
    return [gold for gold in (*map(Gold, documents), *blurred) if len(gold)]


def sample_of(texts: Sequence[Text], characters: float, length: Callable[[Any], int] = len) -> list[Text]:
    """The same on every run."""
    shuffled = random.Random(0).sample(texts, len(texts))
    return shuffled[: np.searchsorted(np.cumsum(list(map(length, shuffled))), characters) + 1]


def _blur(text: str) -> str:
    """As speech recognition writes: 他 for all, or in a third of texts for some."""
    chance = random.Random(text)
    share = chance.choice([1, 1, 0.5])
    return re.sub("[她它]", lambda pronoun: "他" if chance.random() < share else pronoun[0], text)
