import json
from pathlib import Path

import pytest

from scripts.reports.rewriting_scores import restored_score, standalone_score
from scripts.reports.search import bm25
from spacy_bicoref.corpus.formats import read_corpus
from spacy_bicoref.evaluation.chain_scores import Score

CORPUS = Path(__file__).parents[2] / "assets/corpus/modern-dev.jsonl"


def test_the_stand_alone_score_is_the_yardsticks(shared, monkeypatch):
    monkeypatch.syspath_prepend(shared / "tools")
    from score_references import standalone_f

    documents, total, predictions = read_corpus(CORPUS), Score(), {}
    for document in documents:
        text = document.text
        names = [text[slice(*chain[0])] for chain in document.clusters] or ["无"]
        sentences = [names[i % len(names)] + text[a:b] for i, (a, b) in enumerate(document.sentences)]
        total += standalone_score(document, sentences)
        predictions[document.id] = {"sentences": sentences}
    theirs = standalone_f(list(map(json.loads, CORPUS.read_text("utf-8").splitlines())), predictions)
    assert 0 < total.recall < 1
    assert [100 * total.precision, 100 * total.recall] == pytest.approx(
        [theirs["standalone_P"], theirs["standalone_R"]], abs=0.05
    )


def test_the_restored_score_counts_added_characters():
    assert restored_score("作者是谁", "三体的作者是谁？", "三国作者是谁") == Score(1, 2, 1, 2)


def test_bm25_prefers_a_rare_pair():
    assert bm25(["王芳在北京"], ["她在北京", "王芳住上海", "他在北京", "我在北京"]).argmax() == 1
