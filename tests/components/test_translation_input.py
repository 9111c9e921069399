import pytest
import spacy
from spacy.tokens import Doc

from spacy_bicoref import BicorefError, BicorefWarning

TEXT = "特朗普见到了王芳。她告诉他，会议取消了。"
ENGLISH = ["Trump met Wang Fang.", "She told him that the meeting was cancelled."]
SEGMENTS = [(0, 9, ENGLISH[0]), (9, 20, ENGLISH[1])]


def translated(nlp, translation):
    doc = nlp.make_doc(TEXT)
    doc._.translation = translation
    return nlp(doc)


def aligned(doc):
    return {alignment.chinese.text: alignment.english for alignment in doc._.mention_alignments}


@pytest.mark.parametrize("translation", [" ".join(ENGLISH), SEGMENTS])
def test_a_supplied_translation_is_aligned_and_kept(each_model, referents, translation):
    doc = translated(each_model, translation)
    assert doc._.translation == translation
    assert [alignment.english for alignment in doc._.sentence_alignments] == ENGLISH
    assert aligned(doc).items() >= {"特朗普": "Trump", "王芳": "Wang Fang", "她": "She", "他": "him"}.items()
    assert referents(doc) == [("她", "王芳"), ("他", "特朗普")]


def test_a_blank_pipeline_aligns_a_supplied_translation_and_makes_none(blank):
    assert aligned(translated(blank, " ".join(ENGLISH))).items() >= {"王芳": "Wang Fang", "她": "She"}.items()
    assert (blank(TEXT)._.translation, blank(TEXT)._.mention_alignments) == (None, [])


def test_alignments_go_with_their_translation(blank):
    doc = translated(blank, SEGMENTS)
    doc._.translation = None
    assert blank(doc)._.sentence_alignments == doc._.word_alignments == doc._.mention_alignments == []


def test_a_parsed_pipeline_has_the_dictionarys_english(each_model):
    doc = each_model(TEXT)
    assert [(start, end) for start, end, _ in doc._.translation] == [(0, 9), (9, 20)]
    assert aligned(doc)["王芳"] == "Wang Fang" and doc._.word_alignments


def test_whole_translations_of_joined_docs_stay_with_their_texts(each_model):
    joined = each_model(Doc.from_docs([translated(each_model, " ".join(ENGLISH))] * 2))
    assert [alignment.english for alignment in joined._.sentence_alignments] == ENGLISH * 2


def test_the_aligner_works_alone_and_needs_no_english_pipeline(pipeline):
    doc = pipeline(translation_aligner={"english_pipeline": "absent"})(TEXT)
    assert [(start, end) for start, end, _ in doc._.translation] == [(0, 9), (9, 20)]
    assert aligned(doc)["王芳"] == "Wang Fang"


def test_a_missing_english_pipeline_names_its_cure(pipeline):
    with pytest.raises(BicorefError, match="spacy download en_core_web_sm"):
        translated(pipeline(bilingual_pronoun={"english_pipeline": "absent"}), SEGMENTS)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ([(0, 99, "x")], "20 characters"),
        ([(0, 9, "x"), (5, 12, "y")], "overlap"),
        (ENGLISH, "one item"),
        (3, "not int"),
    ],
)
def test_segments_that_do_not_fit(fast, value, message):
    with pytest.raises(BicorefError, match=message):
        fast.make_doc(TEXT)._.translation = value


def test_a_registered_translator_and_its_failure(pipeline, referents, method):
    answers = [ENGLISH, ["too few"]]
    spacy.registry.misc.register("tests.Canned.v1", func=lambda: lambda sentences: answers.pop(0))
    nlp = pipeline(bilingual_pronoun={"method": method, "translator": {"@misc": "tests.Canned.v1"}})
    assert nlp(TEXT)._.translation == SEGMENTS
    with pytest.warns(BicorefWarning, match="dictionary translator"):
        assert referents(nlp(TEXT)) == [("她", "王芳"), ("他", "特朗普")]
