"""The things whose entity is asked for: mentions, clauses that may omit one, and quotations."""

from bisect import bisect_left
from collections.abc import Sequence
from enum import IntEnum
from functools import cached_property

import numpy as np

from ..records.offsets import Offsets
from ..text.pronouns import PRONOUN, pronoun_form
from .outline import Outline


class Kind(IntEnum):
    NOUN = 0
    PRONOUN = 1
    SUBJECT = 2  # a clause, asked for its omitted subject or owner
    OBJECT = 3  # a clause, asked for its omitted object
    QUOTATION = 4


Key = tuple[Kind, Offsets]
# Weights depend on this order. The first stands for all that is no pronoun.
FORMS = (
    "",
    "我",
    "我们",
    "你",
    "你们",
    "他",
    "她",
    "它",
    "他们",
    "她们",
    "它们",
    "其",
    "自己",
    "对方",
    "双方",
    "这",
    "这里",
)
_KEY_LENGTH = {Kind.NOUN: 4, Kind.PRONOUN: 2, Kind.SUBJECT: 8, Kind.OBJECT: 8, Kind.QUOTATION: 1}


def in_order(mentions: Sequence[Offsets]) -> list[Offsets]:
    """By their ends, so that every antecedent comes before its anaphor."""
    return sorted(mentions, key=lambda span: (span[1], -span[0]))


class Queries:
    """One row for each query of a passage. The mentions come first, `in_order`, and are also the candidates."""

    def __init__(self, outline: Outline, mentions: Sequence[Offsets], others: Sequence[Key]) -> None:
        self.outline, self.mention_count = outline, len(mentions)
        self.texts = [outline.text[start:end] for start, end in mentions]
        forms = [FORMS.index(pronoun_form(text).base) if PRONOUN.fullmatch(text) else 0 for text in self.texts]
        self.keys = [(Kind(bool(form)), span) for form, span in zip(forms, mentions, strict=True)] + list(others)
        self.kind = np.array([kind for kind, _ in self.keys], int)
        self.start, self.end = np.array([span for _, span in self.keys], int).reshape(-1, 2).T
        self.form = np.array(forms + [0] * len(others), int)
        self.clause, self.sentence, self.line = (
            numbers[self.start] for numbers in (outline.clause, outline.sentence, outline.line)
        )
        self.voice, self.listener = outline.voice[self.start], outline.listener[self.start]
        self.quoted = outline.quoted[self.start]

    def __len__(self) -> int:
        return len(self.keys)

    def span(self, query: int) -> Offsets:
        return self.keys[query][1]

    def has_form(self, *forms: str) -> np.ndarray:
        return np.isin(np.arange(len(FORMS)), [FORMS.index(form) for form in forms])[self.form]

    @cached_property
    def core(self) -> np.ndarray:
        """[2, queries]: the characters that stand for each. A phrase ends in its head; a clause opens with its verb."""
        length = np.array(list(_KEY_LENGTH.values()))[self.kind]
        from_end = (self.kind == Kind.NOUN) | (self.kind == Kind.OBJECT)
        first = np.where(from_end, np.maximum(self.start, self.end - length), self.start)
        return np.stack([first, np.minimum(first + length, self.end)])

    def text_ids(self, part: slice = slice(None)) -> np.ndarray:
        """[queries]: a number shared by the mentions that are alike in that part, and one of its own for the rest."""
        numbers: dict[str, int] = {}
        ids = [numbers.setdefault(text[part], len(numbers)) for text in self.texts]
        return np.array([*ids, *range(len(ids), len(self))], int)

    @cached_property
    def overlap(self) -> np.ndarray:
        """[queries, queries]: the share of the first noun's characters that the second has too."""
        columns: dict[str, int] = {}
        nouns = np.flatnonzero(self.kind == Kind.NOUN).tolist()
        cells = [(i, columns.setdefault(character, len(columns))) for i in nouns for character in self.texts[i]]
        has = np.zeros((len(self), len(columns)), np.float32)
        has[tuple(np.array(cells, int).reshape(-1, 2).T)] = 1
        return has @ has.T / np.maximum(has.sum(1), 1)[:, None]


def clauses_and_quotations(outline: Outline, start: int, end: int, objects: bool) -> list[Key]:
    """The queries other than mentions that begin in a stretch."""
    lists = {Kind.SUBJECT: outline.clauses, Kind.OBJECT: outline.clauses if objects else []}
    return [
        (kind, span)
        for kind, spans in (lists | {Kind.QUOTATION: outline.quotations}).items()
        for span in spans[bisect_left(spans, (start, 0)) : bisect_left(spans, (end, 0))]
    ]
