"""What a batch of examples costs."""

import random
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, kl_div

from ...network.history import TRAITS, entity_evidence
from ...network.pairs import Pairs
from ...network.scorers import PairScores, Scorers
from .examples import LEVELS, Example, LinkExample
from .tuning import TunedEncoder, stored_attention

_WEIGHTS = np.array([0.8, 1.3, 0.8, 1.2, 1.5], np.float32)  # by kind of query
_IMPOSSIBLE = -1e4
_WITHOUT_ENGLISH = 0.15  # the share of queries whose counts are hidden, as they are for an unknown word
_TEACHER = 0.5  # its share of a labelled query's loss
_THIRD_ROUND = 0.25  # the share of steps that refine a refined result, as resolving does


def losses(scorers: Scorers, batch: Sequence[Example], encoder: TunedEncoder | None = None) -> dict[str, Tensor]:
    """Each part of the loss, summed over the batch. An `encoder` reads the text anew."""
    lengths = [example.length for example in batch]
    offsets = np.cumsum([0, *lengths[:-1]])
    parts = {}
    if encoder:
        states, attention, parts["encoder"] = encoder.read(batch)
    else:
        states, attention = torch.from_numpy(np.vstack([e.states for e in batch])), stored_attention(batch)
    evidence = np.vstack([example.text.evidence for example in batch], dtype=np.float32)
    characters = scorers.read(states, evidence, lengths)
    spans = np.vstack([example.text.spans + offset for example, offset in zip(batch, offsets, strict=True)])
    is_mention = np.hstack([example.text.is_mention for example in batch])
    parts["spans"] = 0.6 * _binary(scorers.spans(characters, spans), is_mention)
    linked = [(example.links, offset) for example, offset in zip(batch, offsets, strict=True) if example.links]
    return parts | _link_losses(scorers, characters, linked, attention) if linked else parts


def _link_losses(
    scorers: Scorers, characters: Tensor, linked: Sequence[tuple[LinkExample, int]], attention: Tensor
) -> dict[str, Tensor]:
    examples = [example for example, _ in linked]
    firsts = np.cumsum([0, *(len(example.kinds) for example in examples[:-1])])
    shifted = [np.stack(e.pairs) + np.array([[first], [first], [0]]) for e, first in zip(examples, firsts, strict=True)]
    pairs = Pairs(*np.hstack(shifted))
    right, asked, traits = (np.vstack([example.targets[k] for example in examples]) for k in range(3))
    weights = _WEIGHTS[np.hstack([example.kinds for example in examples])][:, None]
    taught = [example.taught for example in examples if example.taught is not None]
    trust = asked * np.float32(1 - _TEACHER if taught else 1)  # in the labels, against the teacher

    def choices(scores: PairScores, column: int) -> Tensor:
        table = _table(scores, pairs, column).log_softmax(1)
        loss = _choice(table, pairs, right[:, column]) @ torch.from_numpy((trust * weights)[:, column])
        if taught:
            departures = _departure(table, pairs, np.vstack(taught)[:, column])
            loss = loss + departures @ torch.from_numpy(((1 - trust) * weights)[:, column])
        return loss

    evidence = np.vstack([example.query_evidence for example in examples])
    if scorers.do.training:  # type: ignore[attr-defined]
        evidence[np.random.random(len(evidence)) < _WITHOUT_ENGLISH, -4:] = 0
    queries = scorers.queries(characters, np.vstack([e.anchors + offset for e, offset in linked]), evidence)
    trait_logits = scorers.traits(queries, len(TRAITS))
    pair_evidence = torch.from_numpy(np.vstack([example.pair_evidence for example in examples])).float().div_(LEVELS)
    first = scorers.pairs(queries, pairs, torch.cat([pair_evidence, attention], dim=1))

    def refine(before: PairScores) -> PairScores:
        with torch.no_grad():
            links = _table(before, pairs, 0).softmax(1).numpy()[pairs.query, pairs.slot + 1]
        return scorers.refine(first, _entity_evidence(examples, links, trait_logits.detach().sigmoid().numpy()))

    before = first
    if random.random() < _THIRD_ROUND:
        with torch.no_grad():
            before = refine(first)
    refined = refine(before)
    places = np.vstack([e.targets.places + offset * np.array([0, 1, 1, 1]) for e, offset in linked])
    return {
        "first": 0.5 * choices(first, 0),
        "links": choices(refined, 0),
        "referents": 0.5 * choices(refined, 1),
        "parts": _parts(refined.logits[:, 2], pairs, right[:, 2], asked[:, 2]),
        "traits": _binary(trait_logits, traits, np.array([0.2, 0.4, 0.2, 0.2, 0.1, 0.2, 1, 0.4], np.float32)),
        "places": 0.3 * _places(scorers.places(characters), places),
    }


def _entity_evidence(examples: Sequence[LinkExample], links: np.ndarray, traits: np.ndarray) -> np.ndarray:
    evidence = []
    for example in examples:
        pairs, count = example.pairs, len(example.kinds)
        table = np.zeros((count, example.neighbours.mention_count), np.float32)
        table[pairs.query, pairs.candidate], links = np.split(links, [len(pairs.query)])
        own, traits = np.split(traits, [count])
        evidence.append(entity_evidence(example.neighbours, pairs, table, own))
    return np.vstack(evidence)


def _table(scores: PairScores, pairs: Pairs, column: int) -> Tensor:
    """[queries, 1 + slots]: the logit of no answer, then the candidates'."""
    table = torch.full((len(scores.none), pairs.slot.max(initial=0) + 1), _IMPOSSIBLE)
    table[pairs.query, pairs.slot] = scores.logits[:, column]
    return torch.cat([scores.none[:, column, None], table], dim=1)


def _choice(table: Tensor, pairs: Pairs, right: np.ndarray) -> Tensor:
    """[queries]: minus the log of the summed probability of the right answers."""
    is_right = np.zeros(table.shape, bool)
    is_right[pairs.query, pairs.slot + 1] = right
    is_right[:, 0] = ~is_right.any(1)
    return -table.masked_fill(torch.from_numpy(~is_right), _IMPOSSIBLE).logsumexp(1)


def _departure(table: Tensor, pairs: Pairs, taught: np.ndarray) -> Tensor:
    """[queries]: the divergence from the teacher's probabilities."""
    wanted = np.zeros(table.shape, np.float32)
    wanted[pairs.query, pairs.slot + 1] = taught
    wanted[:, 0] = np.maximum(1 - wanted.sum(1), 0)
    return kl_div(table, torch.from_numpy(wanted), reduction="none").sum(1)


def _parts(logits: Tensor, pairs: Pairs, right: np.ndarray, asked: np.ndarray) -> Tensor:
    return 0.4 * _binary(logits, np.where(asked[pairs.query], right, np.nan))


def _places(logits: Tensor, places: np.ndarray) -> Tensor:
    column, start, end, right = places.T
    characters = start[:, None] + np.arange((end - start).max(initial=1))
    table = logits[np.minimum(characters, end[:, None] - 1), column[:, None]]
    table = table.masked_fill(torch.from_numpy(characters >= end[:, None]), _IMPOSSIBLE)
    return (table.logsumexp(1) - logits[right, column]).sum()


def _binary(logits: Tensor, labels: np.ndarray, weights: np.ndarray | float = 1.0) -> Tensor:
    """Labels that are NaN do not count."""
    known = torch.from_numpy((~np.isnan(labels) * weights).astype(np.float32))
    targets = torch.from_numpy(np.nan_to_num(labels.astype(np.float32)))
    return binary_cross_entropy_with_logits(logits, targets, known, reduction="sum")
