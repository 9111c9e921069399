import pytest

from spacy_bicoref import BicorefError, explain


def test_the_best_candidate_is_the_link_and_has_evidence(fast):
    doc = fast("李明见到了王芳。她告诉他，会议取消了。")
    before = doc.to_bytes()
    explanation = explain(fast, doc.spans["pronouns"][0])
    best, second = explanation.candidates[:2]
    assert (best.span.text, second.span.text) == ("王芳", "李明")
    assert best.probability > 0.5 > second.probability + explanation.no_antecedent
    assert all(0 < p < 1 for p in (best.chinese, best.english, best.mixed))
    assert dict(best.evidence)["gender, number and animacy"] > 0
    assert str(explanation).splitlines()[1].split()[1] == "王芳"
    assert doc.to_bytes() == before


def test_a_pronoun_with_no_candidate(fast):
    explanation = explain(fast, fast("他")[0])
    assert (explanation.candidates, explanation.no_antecedent) == ([], 1.0)


def test_only_pronouns_are_explained(fast):
    with pytest.raises(BicorefError, match="not a pronoun"):
        explain(fast, fast("李明来了。")[0])
