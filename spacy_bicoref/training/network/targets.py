"""The right answer to each query of a labelled document."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...network.history import TRAITS
from ...network.pairs import Pairs
from ...network.queries import Kind, Queries
from ...text.pronouns import PRONOUN
from .gold import NO_ENTITY, Gold

UNKNOWN = -2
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


class Targets(NamedTuple):
    right: np.ndarray  # [pairs, 3]: as the antecedent, as the referent, as one of the parts
    asked: np.ndarray  # [queries, 3]: whether each of those is known
    traits: np.ndarray  # [queries, TRAITS], NaN where unknown
    places: np.ndarray  # [omissions, 4]: the column of the logits, the clause's start and end, and the right character


def find_targets(gold: Gold, queries: Queries, pairs: Pairs) -> Targets:
    traits = np.full((len(queries), len(TRAITS)), np.nan, np.float32)
    entities, places = _entities(gold, queries, traits)
    _mention_traits(gold, queries, entities, traits)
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
        known & (found[1] | ~(possible & noun[:count]).any(1) & (not gold.document.partial)),
        known & plural & ~found[0] & np.array([part is not None for part in parts], bool),
    ]
    return Targets(right, np.column_stack(asked), traits, np.array(places, int).reshape(-1, 4))


def _mention_traits(gold: Gold, queries: Queries, entities: np.ndarray, traits: np.ndarray) -> None:
    """What one mention says of an entity holds for all of its mentions."""
    words: dict[int, set[str]] = {}
    for (start, end), entity in gold.entities.items():
        words.setdefault(entity, set()).add(gold.spelt[start:end])
    said = {entity: _traits_of(texts) for entity, texts in words.items()}
    for i, text in enumerate(queries.texts):
        known = dict(said.get(entities[i]) or _traits_of({gold.spelt[slice(*queries.span(i))]}))
        if text in _kinds() or queries.form[i]:
            known["name"] = _kinds().get(text, "").endswith("name")
        if text == "其" and queries.start[i] in gold.possessive:
            known["possessive"] = gold.possessive[queries.start[i]]
        traits[i, [TRAITS.index(trait) for trait in known]] = list(known.values())


def _traits_of(texts: set[str]) -> dict[str, int]:
    traits: dict[str, int] = {}
    for text in sorted(texts & _kinds().keys()):
        traits |= _TRAITS_OF_KINDS[_kinds()[text]]
    pronouns = [text for text in texts if PRONOUN.fullmatch(text) or text in ("这", "那")]
    for pattern, implied in _TRAITS_OF_PRONOUNS.items():
        traits |= implied if any(re.match(pattern, pronoun) for pronoun in pronouns) else {}
    return traits


@cache
def _kinds() -> dict[str, str]:
    """Of some phrases: a key of _TRAITS_OF_KINDS."""
    lines = Path(__file__).with_name("mention-kinds.tsv").read_text(encoding="utf-8").splitlines()
    return dict(line.split("\t") for line in lines)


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
