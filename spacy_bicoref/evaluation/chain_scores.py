"""The CoNLL metrics for whole chains, as Pradhan et al. (2014) define them for predicted mentions, and LEA."""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, fields, replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..corpus.document import Document
from .mention_matching import Matching, in_offsets_of, match_mentions

Clusters = Iterable[Iterable[Hashable]]
Overlaps = dict[tuple[int, int], int]  # mentions that a key chain and a response chain share


@dataclass(frozen=True)
class Score:
    """Recall and precision as fractions whose parts add up over documents."""

    recalled: float = 0
    in_key: float = 0
    correct: float = 0
    in_response: float = 0

    def __add__(self, other: "Score") -> "Score":
        return Score(
            self.recalled + other.recalled,
            self.in_key + other.in_key,
            self.correct + other.correct,
            self.in_response + other.in_response,
        )

    @property
    def recall(self) -> float:
        return self.recalled / self.in_key if self.in_key else 0.0

    @property
    def precision(self) -> float:
        return self.correct / self.in_response if self.in_response else 0.0

    @property
    def f1(self) -> float:
        total = self.recall + self.precision
        return 2 * self.recall * self.precision / total if total else 0.0


@dataclass(frozen=True)
class Mean:
    recall: float
    precision: float
    f1: float

    @classmethod
    def of(cls, scores: list[Score]) -> "Mean":
        count = len(scores) or 1
        return cls(*(sum(getattr(score, field.name) for score in scores) / count for field in fields(cls)))


@dataclass(frozen=True)
class ChainTally:
    """Every metric has `recall`, `precision` and `f1`. Tallies add up over documents, and `ChainTally()` is zero."""

    mentions: Score = Score()
    muc: Score = Score()
    b_cubed: Score = Score()
    ceaf_e: Score = Score()
    ceaf_m: Score = Score()
    lea: Score = Score()
    coreferent_pairs: Score = Score()
    non_coreferent_pairs: Score = Score()

    def __add__(self, other: "ChainTally") -> "ChainTally":
        return ChainTally(*(getattr(self, field.name) + getattr(other, field.name) for field in fields(self)))

    @property
    def blanc(self) -> Mean:
        """As in the CoNLL scorer, a kind of pair that the key lacks is left out of the mean."""
        return Mean.of([score for score in (self.coreferent_pairs, self.non_coreferent_pairs) if score.in_key])

    @property
    def corefud_blanc(self) -> Mean:
        """The CorefUD scorer leaves a kind of pair out only if the response lacks it too."""
        kinds = (self.coreferent_pairs, self.non_coreferent_pairs)
        return Mean.of([score for score in kinds if score.in_key or score.in_response])

    @property
    def conll(self) -> Mean:
        return Mean.of([self.muc, self.b_cubed, self.ceaf_e])

    @property
    def conll_f(self) -> float:
        return self.conll.f1

    def figures(self) -> dict[str, float]:
        """Flat, with spaCy's suffixes: mentions_p, mentions_r, mentions_f, muc_p, ... conll_f."""
        return {
            f"{metric}_{suffix}": getattr(getattr(self, metric), figure)
            for metric in ("mentions", "muc", "b_cubed", "ceaf_e", "ceaf_m", "blanc", "lea", "conll")
            for suffix, figure in (("p", "precision"), ("r", "recall"), ("f", "f1"))
        }


def document_tally(
    key: Document, response: Document, matching: Matching = "exact", keep_singletons: bool = True
) -> ChainTally:
    """Match the mentions of two labellings of one text, then score them."""
    response = in_offsets_of(key, response)
    if not keep_singletons:
        key, response = _without_singletons(key), _without_singletons(response)
    return chain_tally(key.clusters, match_mentions(key, response.clusters, matching, heads=response.heads))


def chain_tally(key_clusters: Clusters, response_clusters: Clusters) -> ChainTally:
    """Mentions are the same where they are equal. One that is repeated counts once, in its first chain."""
    key_of, response_of = _chain_of(key_clusters), _chain_of(response_clusters)
    key, response = Counter(key_of.values()), Counter(response_of.values())
    overlaps = Counter((chain, response_of[mention]) for mention, chain in key_of.items() if mention in response_of)
    mirrored = {(r, k): count for (k, r), count in overlaps.items()}
    in_key, in_response, shared = len(key_of), len(response_of), sum(overlaps.values())

    links = shared - len(overlaps)
    entities = _best_pairing({(k, r): 2 * count / (key[k] + response[r]) for (k, r), count in overlaps.items()})
    mentions = _best_pairing({pair: float(count) for pair, count in overlaps.items()})
    together, key_pairs, response_pairs = (_pairs(*counts.values()) for counts in (overlaps, key, response))
    apart = _pairs(shared) - _shared_pairs(overlaps) - _shared_pairs(mirrored) + together
    return ChainTally(
        mentions=Score(shared, in_key, shared, in_response),
        muc=Score(links, in_key - len(key), links, in_response - len(response)),
        b_cubed=Score(_b_cubed(overlaps, key), in_key, _b_cubed(mirrored, response), in_response),
        ceaf_e=Score(entities, len(key), entities, len(response)),
        ceaf_m=Score(mentions, in_key, mentions, in_response),
        lea=Score(_lea(overlaps, key, response), in_key, _lea(mirrored, response, key), in_response),
        coreferent_pairs=Score(together, key_pairs, together, response_pairs),
        non_coreferent_pairs=Score(apart, _pairs(in_key) - key_pairs, apart, _pairs(in_response) - response_pairs),
    )


def _without_singletons(document: Document) -> Document:
    return replace(document, clusters=[chain for chain in document.clusters if len(chain) > 1])


def _chain_of(chains: Clusters) -> dict[Hashable, int]:
    chain_of: dict[Hashable, int] = {}
    for number, chain in enumerate(chains):
        for mention in chain:
            chain_of.setdefault(mention, number)
    return chain_of


def _pairs(*sizes: int) -> int:
    return sum(size * (size - 1) for size in sizes) // 2


def _shared_pairs(overlaps: Overlaps) -> int:
    """Pairs of mentions that both sides have and the first side puts in one chain."""
    shared: Counter[int] = Counter()
    for (chain, _), count in overlaps.items():
        shared[chain] += count
    return _pairs(*shared.values())


def _b_cubed(overlaps: Overlaps, sizes: Counter[int]) -> float:
    return sum(count * count / sizes[chain] for (chain, _), count in overlaps.items())


def _lea(overlaps: Overlaps, sizes: Counter[int], other_sizes: Counter[int]) -> float:
    # A singleton has one link, to itself, which only a singleton on the other side resolves.
    return sum(
        count * (count - 1) / (sizes[chain] - 1) if sizes[chain] > 1 else other_sizes[other] == 1
        for (chain, other), count in overlaps.items()
    )


def _best_pairing(similarity: dict[tuple[int, int], float]) -> float:
    """The greatest sum of similarities with each chain used once."""
    key_partners, response_partners = Counter(k for k, _ in similarity), Counter(r for _, r in similarity)
    rows: dict[int, int] = {}
    columns: dict[int, int] = {}
    total, contested = 0.0, []
    for (k, r), value in similarity.items():
        if key_partners[k] == response_partners[r] == 1:  # no rival, so it stays out of the matrix
            total += value
        else:
            contested.append((rows.setdefault(k, len(rows)), columns.setdefault(r, len(columns)), value))
    matrix = np.zeros((len(rows), len(columns)))
    for row, column, value in contested:
        matrix[row, column] = value
    return total + float(matrix[linear_sum_assignment(matrix, maximize=True)].sum())
