from types import SimpleNamespace

import numpy as np
import pytest

from spacy_bicoref.resolvers.features.candidates import Candidates
from spacy_bicoref.resolvers.methods import MethodTuning, resolve_by_method

NA = np.nan
# Mention 3 is the pronoun. Rows are mentions 2, 1 and 0; columns are PR^C, PR^E and PR^M.
TABLE = [[0.55, 0.1, 0.2], [0.45, 0.4, 0.9], [0.8, 0.7, 0.3]]


def antecedent(method, table=TABLE, alignment=1.0, **tuning):
    pairs = SimpleNamespace(
        candidates=Candidates(np.array([3]), np.array([0, 3]), np.zeros(3, int), np.array([2, 1, 0])),
        layout=SimpleNamespace(is_pronoun=[False, False, False, True]),
        alignment_probability=np.full(3, alignment),
    )
    links = resolve_by_method(method, pairs, np.array(table), MethodTuning(**tuning), None)
    return links[0].antecedent if links else None


@pytest.mark.parametrize(
    ("method", "aligned", "unaligned"),
    [
        ("closest_first", 2, 2),
        ("best_first", 0, 0),
        ("projection", 0, None),
        ("english_first", 0, 2),
        ("mixed_first", 1, 2),
        ("average", 1, 2),
        ("weighted", 1, 2),
    ],
)
def test_each_method_with_and_without_alignment(method, aligned, unaligned):
    assert antecedent(method) == aligned
    assert antecedent(method, [[chinese, NA, NA] for chinese, _, _ in TABLE]) == unaligned


def test_method_4_trusts_a_confident_resolver_and_doubts_a_weak_alignment():
    assert antecedent("weighted", t_c=0.5) == 2
    assert antecedent("weighted", w_m=0.0) == 0
    assert antecedent("weighted", alignment=0.1, w_ae=2.0, w_am=2.0) == 2
