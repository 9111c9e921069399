"""A labelled document as the network reads it, and the right answer to each of its queries."""

import random
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...corpus.document import Document
from ...network.history import TRAITS
from ...network.outline import FILLER, Outline
from ...network.pairs import Pairs
from ...network.queries import Kind, Queries
from ...network.spans import is_conjunct
from ...records.offsets import Offsets, Segment
from ...text.clean import clean
from ...text.pronouns import PRONOUN

NO_ENTITY, UNKNOWN = -1, -2
_TRAITS_OF_KINDS = {
    "person-name": {"person": 1, "neuter": 0},
    "person": {"person": 1, "neuter": 0},
    "other-name": {"person": 0, "male": 0, "female": 0, "neuter": 1},
    "other": {"person": 0, "male": 0, "female": 0, "neuter": 1},
}
# Later lines prevail.
_TRAITS_OF_PRONOUNS = {
    "[他她它我你咱俺][们俩]|双方": {"plural": 1},
    "[他她它我你俺您](?![们俩])": {"plural": 0},
    "[我你俺您](?![们俩])": {"person": 1, "neuter": 0},
    "它|[这那][里儿]?$": _TRAITS_OF_KINDS["other"],
    "他(?![们俩])": {"person": 1, "male": 1, "female": 0, "neuter": 0},
    "她": {"person": 1, "male": 0, "female": 1, "neuter": 0},
}


class Gold:
    """A document's labels, in the offsets of its cleaned text."""

    def __init__(self, document: Document, blur: bool = False) -> None:
        turns = [Segment(*span, name) for span, name in zip(document.sentences, document.speakers, strict=False)]
        cleaned = clean(document.text, [turn.end for turn in turns])
        self.document, self.spelt = document, cleaned.text
        speakers = [turn for turn in cleaned.segments(turns) if turn.start < turn.end]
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


def _blur(text: str) -> str:
    """As speech recognition writes: 他 for all, or in a third of texts for some."""
    chance = random.Random(text)
    share = chance.choice([1, 1, 0.5])
    return re.sub("[她它]", lambda pronoun: "他" if chance.random() < share else pronoun[0], text)


class Targets(NamedTuple):
    right: np.ndarray  # [pairs, 3]: as the antecedent, as the referent, as one of the parts
    asked: np.ndarray  # [queries, 3]: whether each of those is known
    traits: np.ndarray  # [queries, TRAITS], NaN where unknown
    places: np.ndarray  # [omissions, 4]: the column of the logits, the clause's start and end, and the right character


@dataclass
class Labeller:
    kinds: Mapping[str, str]  # of some phrases: a key of _TRAITS_OF_KINDS

    def __call__(self, gold: Gold, queries: Queries, pairs: Pairs) -> Targets:
        traits = np.full((len(queries), len(TRAITS)), np.nan, np.float32)
        entities, places = _entities(gold, queries, traits)
        self._mention_traits(gold, queries, entities, traits)
        count, kind, (i, j, _) = queries.mention_count, queries.kind, pairs
        noun = kind == Kind.NOUN
        linked = (entities[i] == entities[j]) & (entities[i] >= 0)
        parts = [gold.split.get(span, []) if k == Kind.PRONOUN else None for k, span in queries.keys]
        is_part = np.array([entities[b] in (parts[a] or ()) for a, b in zip(i.tolist(), j.tolist(), strict=True)], bool)
        right = np.column_stack([linked, linked & noun[j], is_part])
        # A query whose right answers are all out of reach teaches nothing.
        possible = (entities[:, None] == entities[:count]) & (entities[:, None] >= 0)
        possible &= (queries.end[:count] <= queries.start[:, None]) | (kind == Kind.QUOTATION)[:, None]
        found = [np.bincount(i, column, len(queries)) > 0 for column in right.T]
        known = entities != UNKNOWN
        plural = queries.has_form("他们", "她们", "它们", "我们", "你们", "双方")
        asked = [
            known & (found[0] | ~possible.any(1) & (not gold.document.partial)),
            known & (found[1] | ~(possible & noun[:count]).any(1) & (not gold.document.partial)) & ~noun,
            known & plural & ~found[0] & np.array([part is not None for part in parts], bool),
        ]
        return Targets(right, np.column_stack(asked), traits, np.array(places, int).reshape(-1, 4))

    def _mention_traits(self, gold: Gold, queries: Queries, entities: np.ndarray, traits: np.ndarray) -> None:
        """What one mention says of an entity holds for all of its mentions."""
        words: dict[int, set[str]] = {}
        for (start, end), entity in gold.entities.items():
            words.setdefault(entity, set()).add(gold.spelt[start:end])
        said = {entity: self._traits_of(texts) for entity, texts in words.items()}
        for i, text in enumerate(queries.texts):
            known = dict(said.get(entities[i]) or self._traits_of({gold.spelt[slice(*queries.span(i))]}))
            if text in self.kinds or queries.form[i]:
                known["name"] = self.kinds.get(text, "").endswith("name")
            if text == "其" and queries.start[i] in gold.possessive:
                known["possessive"] = gold.possessive[queries.start[i]]
            traits[i, [TRAITS.index(trait) for trait in known]] = list(known.values())

    def _traits_of(self, texts: set[str]) -> dict[str, int]:
        traits: dict[str, int] = {}
        for text in sorted(texts & self.kinds.keys()):
            traits |= _TRAITS_OF_KINDS[self.kinds[text]]
        pronouns = [text for text in texts if PRONOUN.fullmatch(text) or text in ("这", "那")]
        for pattern, implied in _TRAITS_OF_PRONOUNS.items():
            traits |= implied if any(re.match(pattern, pronoun) for pronoun in pronouns) else {}
        return traits


def _entities(gold: Gold, queries: Queries, traits: np.ndarray) -> tuple[np.ndarray, list[tuple[int, int, int, int]]]:
    """Each query's entity, and the places of the omissions."""
    document, outline = gold.document, gold.outline
    omitted = {
        (
            role == "object",
            outline.clause[min(at, len(outline.text)) - (role == "object" or at == len(outline.text))],
        ): (at, role, entity)
        for at, role, entity in gold.omissions
    }
    otherwise = {
        Kind.SUBJECT: document.omissions is not None,
        Kind.OBJECT: True,
        Kind.QUOTATION: document.quotations is not None,
    }
    entities, places = np.empty(len(queries), int), []
    for i, (kind, span) in enumerate(queries.keys):
        entities[i] = NO_ENTITY if otherwise.get(kind, True) and not document.partial else UNKNOWN
        if kind <= Kind.PRONOUN:
            match = gold.match(span) if kind == Kind.NOUN else span
            entities[i] = gold.entities.get(match or span, entities[i])
        elif kind == Kind.QUOTATION:
            spoken = (entity for (start, _), entity in gold.speakers.items() if span[0] <= start < span[1])
            entities[i] = next(spoken, entities[i])
        elif found := omitted.get((kind == Kind.OBJECT, queries.clause[i])):
            at, role, entities[i] = found
            traits[i, TRAITS.index("owner")] = role == "owner"
            if span[0] <= (at := at - (kind == Kind.OBJECT)) < span[1]:
                places.append((int(kind == Kind.OBJECT), *span, at))
    return entities, places
