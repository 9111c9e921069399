"""Scoring one passage: its mentions, and each query's candidates, with the earlier text as context."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit, softmax

from ..records.hints import KnownEntity
from ..records.offsets import Offsets
from .attention import pair_attention
from .encoder import Encode, EncodedWindow, character_states
from .history import GENDERS, TRAITS, Neighbours, entity_evidence, find_neighbours
from .outline import Outline
from .pairs import Pairs, find_pairs, pair_evidence
from .queries import Key, Kind, Queries, clauses_and_quotations, in_order
from .scorers import PairScores, Scorers, anchors, character_evidence, query_evidence
from .spans import choose_mentions, possible_spans

PASSAGE = 1800  # characters; work within a passage is quadratic
_LEAD_IN, _LEAD_OUT = 96, 14
_ROUNDS = 2
_CUTS = (re.compile("(?<![：，])\n"), re.compile("[。！？!?]+(?![”’])"), re.compile(r"\W"))


class Settled(NamedTuple):
    """A query of an earlier passage."""

    key: Key
    vector: np.ndarray
    likelihood: float
    entity: int | None


class Passage(NamedTuple):
    """What the encoder and the mention detector make of a stretch."""

    span: Offsets
    windows: list[EncodedWindow]
    characters: np.ndarray
    mentions: dict[Offsets, float]  # with their likelihoods

    @property
    def seen(self) -> Offsets:
        return self.windows[0].window.start, self.windows[-1].window.end


class Scores(NamedTuple):
    """A row for each query, the settled ones too; a column for each mention."""

    queries: Queries
    settled: Mapping[int, Settled]
    vectors: np.ndarray
    likelihoods: np.ndarray
    traits: np.ndarray
    links: np.ndarray  # what a row lacks of 1 is the chance of no antecedent
    referents: np.ndarray  # likewise, among nouns
    parts: np.ndarray  # each on its own
    places: dict[int, int]  # where a clause's omission would stand


def cut_passages(text: str) -> Iterator[Offsets]:
    """Of about equal length, and at the end of a line or a sentence where there is one."""
    start = 0
    while (left := len(text) - start) > PASSAGE:
        limit = start + left // -(-left // PASSAGE)
        cuts = (match.end() for cut in _CUTS for match in reversed(list(cut.finditer(text, limit - 300, limit))))
        yield start, (start := next(cuts, limit))
    if text:
        yield start, len(text)


def with_margins(span: Offsets, text: str) -> Offsets:
    """What the encoder sees of the text for a passage."""
    return max(0, span[0] - _LEAD_IN), min(len(text), span[1] + _LEAD_OUT)


def read_passage(
    encode: Encode, scorers: Scorers, outline: Outline, span: Offsets, fixed: Sequence[Offsets]
) -> Passage:
    """`fixed` are the spans that must be among the mentions."""
    (start, end), text = span, outline.text
    first, last = with_margins(span, text)
    windows = encode(text[first:last], first)
    characters = scorers.read(character_states(windows), character_evidence(outline, first, last), [last - first])
    spans = possible_spans(text[start:end])
    likelihoods = expit(scorers.spans(characters, spans + start - first))
    found = choose_mentions(text[start:end], spans, likelihoods, [(a - start, b - start) for a, b in fixed])
    return Passage(span, windows, characters, {(a + start, b + start): p for (a, b), p in found.items()})


def score_passage(
    scorers: Scorers,
    outline: Outline,
    passage: Passage,
    context: Sequence[Settled],
    known: Mapping[Offsets, KnownEntity],
    objects: bool,
) -> Scores:
    likelihood_of = {old.key[1]: old.likelihood for old in context if old.key[0] <= Kind.PRONOUN} | passage.mentions
    others = [old.key for old in context if old.key[0] > Kind.PRONOUN]
    mentions = in_order(list(likelihood_of))
    queries = Queries(outline, mentions, sorted(others + clauses_and_quotations(outline, *passage.span, objects)))
    by_key = {old.key: old for old in context}
    settled = {i: by_key[key] for i, key in enumerate(queries.keys) if key in by_key}
    vectors = scorers.queries(passage.characters, anchors(queries, *passage.seen), query_evidence(queries))
    old_links, last = np.zeros((len(queries), len(mentions)), np.float32), dict[int | None, int]()
    for i, old in settled.items():
        vectors[i] = old.vector
        if old.entity is not None and old.entity in last:
            old_links[i, last[old.entity]] = 1
        if i < len(mentions):
            last[old.entity] = i
    likelihoods = np.array([likelihood_of[span] for span in mentions])
    traits = _traits(scorers.traits(vectors, len(TRAITS)), queries, known)
    pairs = find_pairs(queries, likelihoods, np.array([i not in settled for i in range(len(queries))], bool))
    evidence = np.hstack([pair_evidence(queries, pairs), pair_attention(queries.core, pairs, passage.windows)])
    first = scorers.pairs(vectors, pairs, evidence)
    scores = refined(scorers, first, pairs, find_neighbours(queries), traits, old_links)
    # Not before the scoring, or a role in the cast would pass for the name of whoever still lacks one.
    traits[[i for i, span in enumerate(mentions) if span in known], TRAITS.index("name")] = 1
    parts = np.zeros_like(old_links)
    parts[pairs.query, pairs.candidate] = expit(scores.logits[:, 2])
    links, referents = (old_links + _table(scores, pairs, column, parts.shape) for column in (0, 1))
    places = _places(scorers.places(passage.characters), passage, queries)
    return Scores(queries, settled, vectors, likelihoods, traits, links, referents, parts, places)


def _traits(logits: np.ndarray, queries: Queries, known: Mapping[Offsets, KnownEntity]) -> np.ndarray:
    """A wording is a name everywhere or nowhere, and the user has the last word on gender."""
    traits, wordings, name = expit(logits), queries.text_ids(), TRAITS.index("name")
    traits[:, name] = np.bincount(wordings, traits[:, name])[wordings] / np.bincount(wordings)[wordings]
    for i in range(queries.mention_count) if known else ():
        if (entity := known.get(queries.span(i))) and entity.gender != "unknown":
            traits[i, GENDERS] = np.equal(TRAITS[GENDERS], entity.gender)
            traits[i, TRAITS.index("person")] = entity.gender != "neuter"
    return traits


def refined(
    scorers: Scorers, first: PairScores, pairs: Pairs, neighbours: Neighbours, traits: np.ndarray, old_links: np.ndarray
) -> PairScores:
    """The later rounds. `old_links` [queries, mentions] are those of the settled queries."""
    scores = first
    for _ in range(_ROUNDS):
        links = old_links + _table(scores, pairs, 0, old_links.shape)
        scores = scorers.refine(first, entity_evidence(neighbours, pairs, links, traits))
    return scores


def shares(scores: PairScores, pairs: Pairs, column: int) -> np.ndarray:
    """[pairs]: each candidate's probability."""
    logits = np.full((len(scores.none), pairs.slot.max(initial=0) + 2), -np.inf, np.float32)
    logits[:, 0], logits[pairs.query, pairs.slot + 1] = scores.none[:, column], scores.logits[:, column]
    return softmax(logits, axis=1)[pairs.query, pairs.slot + 1]


def _table(scores: PairScores, pairs: Pairs, column: int, shape: tuple[int, ...]) -> np.ndarray:
    table = np.zeros(shape, np.float32)
    table[pairs.query, pairs.candidate] = shares(scores, pairs, column)
    return table


def _places(logits: np.ndarray, passage: Passage, queries: Queries) -> dict[int, int]:
    first, places = passage.seen[0], {}
    for i, (kind, (start, end)) in enumerate(queries.keys):
        if kind in (Kind.SUBJECT, Kind.OBJECT) and start >= passage.span[0]:
            after = int(kind == Kind.OBJECT)
            places[i] = start + after + int(logits[start - first : end - first, after].argmax())
    return places
