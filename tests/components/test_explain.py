import pytest

from spacy_bicoref import BicorefError, explain


def test_the_best_candidate_is_the_link(each_model):
    doc = each_model("李明见到了王芳。她告诉他，会议取消了。")
    before = doc.to_bytes()
    explanation = explain(each_model, doc.spans["pronouns"][0])
    best, *others = explanation.candidates
    assert best.span == doc._.pronoun_antecedents[0].referent and best.span.text == "王芳"
    assert best.probability > 0.5 > sum(other.probability for other in others) + explanation.no_antecedent
    assert str(explanation).splitlines()[1].split()[1] == "王芳"
    assert doc.to_bytes() == before


def test_the_network_weighs_both_men_and_has_no_topics(blank):
    doc = blank("老张碰见了老李。他很高兴。")
    candidates = explain(blank, doc.spans["pronouns"][0]).candidates
    assert {candidate.span.text for candidate in candidates} == {"老张", "老李"}
    assert [(c.chinese, c.english, c.mixed, c.evidence) for c in candidates] == [(None, None, None, [])] * 2


def test_the_ranker_has_evidence_by_topic(ranker):
    doc = ranker("李明见到了王芳。她告诉他，会议取消了。")
    best, second = explain(ranker, doc.spans["pronouns"][0]).candidates[:2]
    assert (best.span.text, second.span.text) == ("王芳", "李明")
    assert all(0 < p < 1 for p in (best.chinese, best.english, best.mixed))
    assert dict(best.evidence)["gender, number and animacy"] > 0


def test_a_pronoun_with_no_candidate(each_model):
    explanation = explain(each_model, each_model("他")[0])
    assert (explanation.candidates, explanation.no_antecedent) == ([], 1.0)


def test_only_pronouns_are_explained(fast):
    with pytest.raises(BicorefError, match="not a pronoun"):
        explain(fast, fast("李明来了。")[0])
