"""Each query's candidates, and the evidence about a pair that does not depend on any other link."""

from typing import NamedTuple

import numpy as np

from .queries import Kind, Queries

# By kind of query: how many of the nearest earlier mentions, and how many salient ones from further back.
_NEAREST, _SALIENT = np.array([8, 20, 14, 14, 14]), np.array([8, 12, 8, 8, 12])
_AFTER_A_QUOTATION, _INSIDE_A_QUOTATION = 7, 4
_MEMORY = 500  # characters over which a mention's salience falls to 1/e


class Pairs(NamedTuple):
    """[pairs] each, grouped by query."""

    query: np.ndarray
    candidate: np.ndarray
    slot: np.ndarray  # the candidate's place among those of its query


def find_pairs(queries: Queries, likelihoods: np.ndarray, asked: np.ndarray) -> Pairs:
    """Candidates for the queries that are `asked`; `likelihoods` are those of the mentions."""
    count, kind = queries.mention_count, queries.kind
    starts, ends = queries.start[:count], queries.end[:count]
    earlier = np.searchsorted(ends, queries.start[:, None], side="right")
    back = earlier - np.arange(count)
    chosen = (back > 0) & (back <= _NEAREST[kind][:, None])
    salience = np.where(chosen, -np.inf, _salience(queries, likelihoods, earlier))
    ranks = np.argsort(np.argsort(-salience, axis=1, kind="stable"), axis=1)
    chosen |= (ranks < _SALIENT[kind][:, None]) & np.isfinite(salience)
    quotation = (kind == Kind.QUOTATION)[:, None]
    after = quotation & (starts >= queries.end[:, None])
    inside = quotation & (back <= 0) & ~after & (queries.has_form("我") | (kind == Kind.NOUN))[:count]
    chosen |= after & (after.cumsum(1) <= _AFTER_A_QUOTATION) | inside & (inside.cumsum(1) <= _INSIDE_A_QUOTATION)
    query, candidate = np.nonzero(chosen & asked[:, None])
    return Pairs(query, candidate, np.arange(len(query)) - np.searchsorted(query, query))


def _salience(queries: Queries, likelihoods: np.ndarray, earlier: np.ndarray) -> np.ndarray:
    """[queries, mentions]. Of the mentions that are worded alike, only the last before the query counts."""
    count = queries.mention_count
    ends, noun = queries.end[:count], queries.kind == Kind.NOUN
    voices = np.where(queries.has_form("我", "我们", "你", "你们"), queries.voice + 1, 0)
    wordings = np.where(noun, -1 - queries.text_ids(), voices * 100 + queries.form)
    weight, following, last = np.where(noun[:count], likelihoods, 0.3), np.full(count, count), dict[int, int]()
    for i, wording in enumerate(wordings[:count].tolist()):
        if (before := last.get(wording)) is not None:
            following[before] = i
            weight[i] += weight[before] * np.exp((ends[before] - ends[i]) / (4 * _MEMORY)) * noun[i]
        last[wording] = i
    opens = np.diff(queries.sentence[:count], prepend=-1) > 0
    gap = np.maximum(queries.start[:, None] - ends, 0)
    salience = np.log(weight + 1e-3) + (opens & noun[:count]) - 2 * np.log1p(gap / _MEMORY)
    salience += 4 * np.maximum(queries.overlap, queries.overlap.T)[:, :count]
    salience += 5 * ((wordings[:, None] == wordings[:count]) & (queries.kind <= Kind.PRONOUN)[:, None])
    salience += 3 * (queries.has_form("你")[:, None] & (wordings[:count] == (queries.listener[:, None] + 1) * 100 + 1))
    salience += 2 * (queries.has_form("我") & (queries.voice == 0))[:count]
    return np.where((np.arange(count) < earlier) & (following >= earlier), salience, -np.inf)


def pair_evidence(queries: Queries, pairs: Pairs) -> np.ndarray:
    """[pairs, features], from 0 to 1. Weights depend on their order."""
    i, j, outline = pairs.query, pairs.candidate, queries.outline
    after = queries.start[j] >= queries.end[i]
    inside = ~after & (queries.end[j] > queries.start[i])
    origin = np.where(after, queries.end[i] - 1, queries.start[i])
    gap = np.where(after, queries.start[j] - queries.end[i], np.abs(queries.start[i] - queries.end[j]))
    between = np.abs(np.searchsorted(queries.end[: queries.mention_count], origin, side="right") - j - 0.5)
    closings = outline.speech_ends if outline.speeches else outline.turn_ends
    utterances = np.abs(
        np.searchsorted(closings, origin, "right") - np.searchsorted(closings, queries.start[j], "right")
    )
    distances = [
        (gap, (1, 2, 4, 8, 16, 32, 64, 128, 256, 600)),
        (between, (1, 2, 3, 5, 9, 17)),
        (np.abs(outline.clause[origin] - queries.clause[j]), (1, 2, 3, 5)),
        (np.abs(outline.sentence[origin] - queries.sentence[j]), (1, 2, 3, 6)),
        (np.abs(outline.line[origin] - queries.line[j]), (1, 2, 3, 5)),
        (utterances, (1, 2, 3, 4)),
    ]
    parts = (slice(None), slice(-1, None), slice(-2, None), slice(-3, None), slice(1), slice(2))
    forward, backward = queries.overlap[i, j], queries.overlap[j, i]
    columns = [
        after,
        inside,
        *(distance >= step for distance, steps in distances for step in steps),
        np.minimum(np.log1p(gap) / 7, 1),
        *(ids[i] == ids[j] for ids in map(queries.text_ids, parts)),
        *(forward, backward, forward > 0.99, backward > 0.99),
        *_agreement(queries, i, j),
        *_voices(queries, i, j),
    ]
    return np.stack(columns, axis=1, dtype=np.float32)


def _agreement(queries: Queries, i: np.ndarray, j: np.ndarray) -> list[np.ndarray]:
    third, plural = ("他", "她", "它", "他们", "她们", "它们"), ("我们", "你们", "他们", "她们", "它们", "双方")
    first, second, third_person, many = (
        queries.has_form(*forms) for forms in (("我", "我们"), ("你", "你们"), third, plural)
    )
    alike, personal = queries.form[i] == queries.form[j], first | second | third_person
    return [
        alike & (queries.form[i] > 0),
        ~alike & third_person[i] & third_person[j],
        personal[i] & personal[j] & (many[i] != many[j]),
        first[i] & second[j] | second[i] & first[j],
    ]


def _voices(queries: Queries, i: np.ndarray, j: np.ndarray) -> list[np.ndarray]:
    outline, voice, listener = queries.outline, queries.voice, queries.listener
    named = np.array([outline.voices.get(text, -1) for text in queries.texts], int)[j]
    same, spoken = voice[i] == voice[j], (voice[i] > 0) & (voice[j] > 0)
    turns = spoken & ~queries.quoted[i] & ~queries.quoted[j]
    return [
        *(same, same & spoken, ~same & spoken, same & turns, ~same & turns),
        *(spoken & (listener[i] == voice[j]), spoken & (listener[j] == voice[i]), same & (listener[i] == listener[j])),
        *(named == voice[i], named == listener[i], named > 0),
    ]
