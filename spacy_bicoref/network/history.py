"""Evidence about a candidate's whole entity, taken from the probabilities of the round before.

The entities are soft: one doubtful link weakens the evidence that passes through it, and does not settle it.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .outline import Utterance
from .pairs import Pairs
from .queries import Kind, Queries

NOTHING = -1  # in place of a query
TRAITS = ("person", "name", "male", "female", "neuter", "plural", "possessive", "owner")
GENDERS = slice(2, 5)  # of TRAITS
_REACHES = (30, 120, 500)  # characters


class Neighbours(NamedTuple):
    """What stays the same from round to round."""

    related: np.ndarray  # [relations, queries]: the query that stands in that relation, or NOTHING
    order: np.ndarray  # the queries as the text has them
    rank: np.ndarray  # [1 + reaches, queries]: how many come before each, and before each reach of it
    classes: np.ndarray  # [queries, classes]: the kinds of occurrence that are counted
    overlap: np.ndarray  # [mentions, mentions]
    is_noun: np.ndarray  # [mentions]

    @property
    def mention_count(self) -> int:
        return len(self.is_noun)


def find_neighbours(queries: Queries) -> Neighbours:
    count, kind = queries.mention_count, queries.kind
    place = np.where(kind <= Kind.PRONOUN, queries.end - 0.5, queries.start + (kind == Kind.OBJECT) * 0.2)
    order = np.argsort(place, kind="stable")
    rank = np.stack([np.searchsorted(place[order], place - reach) for reach in (0, *_REACHES)])
    narrated = queries.voice == 0
    opener = _Search(queries, kind <= Kind.PRONOUN).first(queries.clause, queries.clause) == np.arange(len(queries))
    classes = [
        *(queries.has_form(*forms) for forms in (["他"], ["她"], ["它"], ["他们", "她们", "它们", "我们", "你们"])),
        *(queries.has_form("我") & narrated, queries.has_form("你") & narrated, kind == Kind.QUOTATION),
        (kind == Kind.SUBJECT) | opener & ~queries.quoted,
        kind <= Kind.PRONOUN,
    ]
    related = np.stack([*_speakers(queries), *_nearby(queries), *_persons(queries)])
    overlap = np.maximum(queries.overlap, queries.overlap.T)[:count, :count].astype(np.float16)
    return Neighbours(related, order, rank, np.column_stack(classes), overlap, kind[:count] == Kind.NOUN)


class _Search:
    """Looking among some of the queries, which must be in the order of the text."""

    def __init__(self, queries: Queries, among: np.ndarray) -> None:
        self.rows, self.starts = np.flatnonzero(among).tolist(), queries.start

    def first(self, keys: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        """For each query, the first whose key is the one that it wants."""
        firsts = dict(zip(keys[self.rows[::-1]].tolist(), self.rows[::-1], strict=True))
        return np.array([firsts.get(key, NOTHING) for key in wanted.tolist()], int)

    def nearest(self, keys: np.ndarray, wanted: np.ndarray, forward: bool = False) -> np.ndarray:
        """For each query, the nearest before it, or after it, whose key is the one that it wants."""
        found, latest, among = np.full(len(keys), NOTHING), dict[int, int](), set(self.rows)
        order = np.lexsort((-np.arange(len(keys)), self.starts)).tolist()
        for i in order[::-1] if forward else order:
            found[i] = latest.get(wanted[i], NOTHING)
            if i in among:
                latest[keys[i]] = i
        return found


def _speakers(queries: Queries) -> Iterator[np.ndarray]:
    """Whoever speaks each query's utterance, and those around it. A quotation or a turn's label stands for them."""
    outline = queries.outline
    rows = {
        (kind == Kind.QUOTATION, span): i
        for i, (kind, span) in enumerate(queries.keys)
        if kind in (Kind.NOUN, Kind.QUOTATION)
    }

    steps = (0, -1, -2, -3, 1, 2)

    def around(utterances: list[Utterance], at: int, inside: bool) -> list[int]:
        places = [at + step - (step > 0 and not inside) if inside or step else -1 for step in steps]
        found = [utterances[place] if 0 <= place < len(utterances) else None for place in places]
        return [rows.get((u.quoted, u.label or u.span), NOTHING) if u else NOTHING for u in found]

    starts = np.asarray(queries.start)
    turns, speeches = (np.searchsorted(ends, starts, "right") for ends in (outline.turn_ends, outline.speech_ends))
    columns = [
        around(outline.turns, turn, True) if voice and not quoted else around(outline.speeches, speech, quoted)
        for turn, speech, voice, quoted in zip(turns, speeches, queries.voice, queries.quoted, strict=True)
    ]
    yield from np.array(columns).T


def _nearby(queries: Queries) -> Iterator[np.ndarray]:
    kind, clause, rows = queries.kind, queries.clause, np.arange(len(queries))
    mentions, clauses = _Search(queries, kind <= Kind.PRONOUN), _Search(queries, kind == Kind.SUBJECT)
    narrated = _Search(queries, (kind <= Kind.PRONOUN) & ~queries.quoted)
    closing = queries.outline.clause[queries.end - 1]
    yield rows
    for found in (
        *(clauses.first(clause, clause + step) for step in (0, -1, -2, 1)),
        *(mentions.first(clause, wanted) for wanted in (clause, clause - 1, clause - 2, closing + 1)),
        *(narrated.first(numbers, numbers - back) for numbers in (queries.sentence, queries.line) for back in (0, 1)),
        *(mentions.nearest(clause, clause, forward) for forward in (False, True)),
    ):
        yield np.where(found == rows, NOTHING, found)


def _persons(queries: Queries) -> Iterator[np.ndarray]:
    voice, rows, anywhere = queries.voice, np.arange(len(queries)), np.zeros(len(queries), int)
    pronouns, nouns = _Search(queries, queries.kind == Kind.PRONOUN), _Search(queries, queries.kind == Kind.NOUN)
    yield from (pronouns.nearest(queries.form, queries.form, forward) for forward in (False, True))
    yield _Search(queries, queries.has_form("他", "她", "它", "其")).nearest(anywhere, anywhere)
    for search in (_Search(queries, queries.has_form("我")), _Search(queries, queries.has_form("你")), nouns):
        for wanted in (voice, queries.listener, np.where(queries.quoted, voice + 1, NOTHING)):
            before = search.nearest(voice, wanted)
            found = np.where(before == NOTHING, search.first(voice, wanted), before)
            yield np.where(found == rows, NOTHING, found)


def same_entity(links: np.ndarray) -> np.ndarray:
    """[queries, mentions]: the chance that the two share an entity, if each query takes its link by chance."""
    count = links.shape[1]
    same = np.eye(count, dtype=np.float32)
    for i in range(1, count):
        same[i, :i] = same[:i, i] = links[i, :i] @ same[:i, :i]
    return np.vstack([same, links[count:] @ same])


def entity_evidence(neighbours: Neighbours, pairs: Pairs, links: np.ndarray, traits: np.ndarray) -> np.ndarray:
    """[pairs, features], from links [queries, mentions] and traits [queries, TRAITS]. Weights depend on their order."""
    i, j, count, related = pairs.query, pairs.candidate, neighbours.mention_count, neighbours.related
    same = np.pad(same_entity(links), ((0, 1), (0, 0)))  # the last row is NOTHING's
    own = np.pad(np.vstack([np.eye(count, dtype=np.float32), links[count:]]), ((0, 1), (0, 0)))
    voices, voice_of = np.unique(related[[0, 1]], return_inverse=True)
    (speaker, previous), one_voice = voice_of.reshape(2, -1), own[voices] @ same[voices].T
    mention, is_mention = np.minimum(i, count - 1), i < count
    columns = [
        *same[related[:, i], j],
        *(same[related[step, j], mention] * is_mention for step in (0, 1)),
        *(one_voice[a[i], b[j]] for a, b in ((speaker, speaker), (previous, speaker), (speaker, previous))),
        np.log(links[i, j] + 1e-4) / 9,
        np.log(same[i, j] + 1e-4) / 9,
        np.sqrt(links[i, j]),
        links.sum(1)[i],
        *_counts(neighbours, pairs, same[:-1]),
        *(column * is_mention for column in _names(neighbours, mention, j, same[:count], traits[:count, 1])),
        *(same[:count] @ traits[:count, :6] / same[:count].sum(1, keepdims=True))[j].T,
        *traits[i, :6].T,
        *_nouns(neighbours, pairs, links, same[:count]),
    ]
    return np.stack(columns, axis=1, dtype=np.float32)


def _counts(neighbours: Neighbours, pairs: Pairs, same: np.ndarray) -> Iterator[np.ndarray]:
    """How often the candidate's entity has occurred before the query, in each way and lately."""
    order, now, j = neighbours.order, neighbours.rank[:, pairs.query], pairs.candidate
    classes = neighbours.classes[order]
    for column, members in enumerate(classes.T):
        totals, before = np.pad(same[order[members]].cumsum(0), ((1, 0), (0, 0))), np.append(0, members.cumsum())
        so_far = totals[before[now[0]], j]
        yield np.log1p(so_far) / 2
        if column >= classes.shape[1] - 3:
            for since in (*now[1:], neighbours.rank[0, j] + 1):
                yield np.log1p(np.maximum(so_far - totals[before[since], j], 0)) / 2


def _nouns(neighbours: Neighbours, pairs: Pairs, links: np.ndarray, same: np.ndarray) -> Iterator[np.ndarray]:
    """How the query suits the nouns of the candidate's entity, so that a pronoun does not bridge two that differ."""
    i, j, noun = pairs.query, pairs.candidate, neighbours.is_noun
    weighed = np.zeros(links.shape, np.float32)
    weighed[i, j] = 1
    weighed, direct, members = weighed[:, noun], links[:, noun], same[noun]
    count = (weighed @ members)[i, j]
    yield np.log1p(count) / 2
    yield np.sqrt((direct @ members)[i, j])
    yield ((weighed * np.log(direct + 1e-4)) @ members)[i, j] / (count + 0.3) / 6


def _names(
    neighbours: Neighbours, i: np.ndarray, j: np.ndarray, same: np.ndarray, named: np.ndarray
) -> Iterator[np.ndarray]:
    """How the query's wording compares with all that the entity has been called."""
    overlap = neighbours.overlap.astype(np.float32)
    for likeness in (overlap > 0.99, overlap > 0.4, np.outer(named, named) * (overlap < 0.99), named * (overlap == 0)):
        yield np.minimum((np.tril(likeness, -1).astype(np.float32) @ same)[i, j], 2) / 2
