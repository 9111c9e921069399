"""Fitting the mention-pair resolvers on instances made as by Soon, Ng and Lim (2001)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from ...errors import BicorefError
from ...mentions.feed_forward import bag
from ...resolvers.pair_resolvers import TABLE_SIZE, PairModel

FOLDS = 3
_LEAST_COUNT = 3
_PENALTY = 0.02


class Instances(NamedTuple):
    codes: np.ndarray
    coreferent: np.ndarray


def soon_pairs(groups: np.ndarray, preceding: np.ndarray, coreferent: np.ndarray) -> np.ndarray:
    """Which pairs are instances: each anaphoric pronoun's closest antecedent and the mentions in between.

    Pairs are grouped by pronoun, the nearest candidate first.
    """
    positives = np.flatnonzero(coreferent & preceding)
    closest = np.full(groups.max(initial=-1) + 1, -1)
    closest[groups[positives[::-1]]] = positives[::-1]
    return preceding & (np.arange(len(groups)) <= closest[groups])


def fit_pair_model(documents: Sequence[Instances], folds: Sequence[int]) -> tuple[PairModel, list[PairModel]]:
    """The model, and for each fold one that never saw it. Those also give the scores for Platt's scaling."""
    slots = np.concatenate([document.codes for document in documents]) % TABLE_SIZE
    labels = np.concatenate([document.coreferent for document in documents])
    fold_of = np.repeat(folds, [len(document.coreferent) for document in documents])
    if any(len(set(labels[fold_of != fold])) < 2 for fold in range(FOLDS)):
        raise BicorefError("There are too few labelled pronouns to train on. Give at least a few dozen documents.")
    used = np.flatnonzero(np.bincount(slots.ravel(), minlength=TABLE_SIZE) >= _LEAST_COUNT)
    matrix = bag(slots.astype(np.int32), TABLE_SIZE)[:, used]
    blind = [_fit_svm(matrix[fold_of != fold], labels[fold_of != fold]) for fold in range(FOLDS)]
    margins = np.zeros(len(labels))
    for fold, svm in enumerate(blind):
        margins[fold_of == fold] = matrix[fold_of == fold] @ svm.coef_[0] + svm.intercept_[0]
    platt = LogisticRegression().fit(margins[:, None], labels)
    slope, offset = float(platt.coef_[0, 0]), float(platt.intercept_[0])

    def calibrated(svm: LinearSVC) -> PairModel:
        weights = np.zeros(TABLE_SIZE, np.float32)
        weights[used] = slope * svm.coef_[0]
        return PairModel(weights, slope * float(svm.intercept_[0]) + offset)

    return calibrated(_fit_svm(matrix, labels)), [calibrated(svm) for svm in blind]


def _fit_svm(matrix: csr_matrix, labels: np.ndarray) -> LinearSVC:
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)
    return LinearSVC(C=_PENALTY, dual=True, tol=0.01, random_state=0).fit(matrix, labels)
