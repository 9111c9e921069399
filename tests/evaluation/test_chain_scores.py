import json
import re

import pytest

from spacy_bicoref.corpus.document import Document
from spacy_bicoref.corpus.formats import read_corpus
from spacy_bicoref.errors import BicorefError
from spacy_bicoref.evaluation.chain_scores import ChainTally, chain_tally, document_tally

# The worked example of Pradhan et al. (2014), which Moosavi and Strube (2016) also use for LEA.
KEY, RESPONSE = ["abc", "defg"], ["ab", "cd", "fghi"]
# These partial-match cases expect a precision that credits one key mention to several response mentions.
# The CorefUD scorer's README calls that a bug, fixed in its version 1.2, so only their recall is compared.
MANY_TO_ONE = ("OLMC5", "OLMC6", "OLMC7")


@pytest.mark.parametrize(
    ("metric", "recall", "precision"),
    [
        ("mentions", 6 / 7, 6 / 8),
        ("muc", 2 / 5, 2 / 5),
        ("b_cubed", 5 / 12, 1 / 2),
        ("ceaf_m", 4 / 7, 4 / 8),
        ("ceaf_e", 1.3 / 2, 1.3 / 3),
        ("blanc", (2 / 9 + 8 / 12) / 2, (2 / 8 + 8 / 20) / 2),
        ("lea", 5 / 21, 1 / 3),
    ],
)
def test_the_published_example(metric, recall, precision):
    score = getattr(chain_tally(KEY, RESPONSE), metric)
    assert (score.recall, score.precision) == pytest.approx((recall, precision))


def test_tallies_add_up_before_dividing():
    total = ChainTally() + chain_tally(KEY, RESPONSE) + chain_tally(["xy"], ["xy"])
    assert total.muc.f1 == pytest.approx(3 / 6)
    assert total.figures()["conll_f"] == pytest.approx((total.muc.f1 + total.b_cubed.f1 + total.ceaf_e.f1) / 3)
    assert set(ChainTally().figures().values()) == set(chain_tally(KEY, []).figures().values()) == {0}


def labelled(*clusters):
    return Document("d", "美国总统特朗普见了张三和李四。他问候他们。", clusters=list(clusters))


@pytest.mark.parametrize(("matching", "found"), [("exact", 2), ("yardstick", 3), ("head", 4), ("partial", 4)])
def test_matchings(matching, found):
    key = labelled([(0, 7), (15, 16)], [(9, 14), (18, 20)])
    response = labelled([(4, 7), (15, 16)], [(12, 14), (18, 20)])
    assert document_tally(key, response, matching).mentions.recalled == found


@pytest.mark.parametrize("matching", ["yardstick", "head", "partial"])
def test_a_key_mention_is_matched_once(matching):
    result = document_tally(labelled([(0, 7), (15, 16)]), labelled([(2, 7), (4, 7), (15, 16)]), matching)
    assert (result.mentions.recall, result.mentions.precision) == (1, 2 / 3)


def test_singletons_can_be_left_out():
    key, response = labelled([(0, 7), (15, 16)]), labelled([(0, 7), (15, 16)], [(9, 11)])
    assert document_tally(key, response).conll_f < document_tally(key, response, keep_singletons=False).conll_f == 1


def test_bad_requests_name_the_cause():
    with pytest.raises(BicorefError, match="exact, head"):
        document_tally(labelled(), labelled(), "fuzzy")
    with pytest.raises(BicorefError, match="differ in their text"):
        document_tally(labelled(), Document("d", "别的"))


@pytest.mark.parametrize(
    ("scorer", "format", "cases"), [("conll-scorer", "conll", 36), ("corefud-scorer", "conllu", 63)]
)
def test_the_official_scorers_cases(shared, scorer, format, cases):
    folder = shared / "formats" / scorer
    names = {"bcub": "b_cubed", "ceafe": "ceaf_e", "ceafm": "ceaf_m"}
    names["blanc"] = "corefud_blanc" if format == "conllu" else "blanc"
    checked = 0
    for case in json.loads((folder / "expected.json").read_text()):
        paths = [folder / case["key"], folder / case["response"]]
        expected = {names.get(name, name): row for name, row in case["recall_precision_f1"].items()}
        expected.pop("mention_overlap", None)
        zeros_or_gaps = any(re.search(r"^\d+\.\d+\t|\[1/\d\]", path.read_text(), re.MULTILINE) for path in paths)
        if zeros_or_gaps or not expected:
            continue
        matching = case.get("options", {}).get("matching", "exact").removesuffix("-corefud")
        (key,), (response,) = (read_corpus(path, format=format) for path in paths)
        result = document_tally(key, response, matching)
        for metric, row in expected.items():
            score = getattr(result, metric)
            figures = 1 if case["id"] in MANY_TO_ONE and metric in ("muc", "b_cubed") else 3
            found = [score.recall, score.precision, score.f1]
            assert found[:figures] == pytest.approx(row[:figures], abs=1e-4), (case["id"], metric)
        checked += 1
    assert checked == cases
