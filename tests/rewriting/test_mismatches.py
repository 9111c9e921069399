import pytest
import spacy
from spacy.tokens import Doc

from spacy_bicoref.view import render


class LabelledModel:
    needs_parse = needs_english = False
    gives_chains = True

    def __init__(self, resolution):
        self.resolution = resolution

    def resolve(self, text, hints, threshold):
        return self.resolution


@pytest.fixture(scope="module")
def translated(labelled, en):
    """The real alignment, over labels in place of a model's Resolution."""
    nlp = spacy.blank("zh")
    resolver = nlp.add_pipe("bilingual_pronoun")
    resolver.translating.english = en

    def run(marked, translation):
        text, resolution = labelled(marked)
        resolver.coref_model = LabelledModel(resolution)
        doc = nlp.make_doc(text)
        doc._.translation = translation
        return nlp(doc)

    return run


MEETING = "{1NM:李明}见到了{2NF:王芳}。{2:她}告诉{1:他}，会议取消了。"
COMING = "{1NF:王芳}回到了家。{1}打开门，{1}放下了包。"


@pytest.mark.parametrize(
    ("marked", "english", "expected"),
    [
        (MEETING, "Li Ming met Wang Fang. She told him that the meeting was cancelled.", []),
        (MEETING, "Li Ming met Wang Fang. He told him that the meeting was cancelled.", [("He", "She", "她")]),
        (
            MEETING,
            "Li Ming met Wang Fang. He told her that the meeting was cancelled.",
            [("He", "She", "她"), ("her", "him", "他")],
        ),
        (COMING, "Wang Fang came home. She opened the door and put her bag down.", []),
        (
            COMING,
            "Wang Fang came home. He opened the door and put his bag down.",
            [("He", "She", ""), ("his", "her", "")],
        ),
        (COMING, "Wang Fang came home. They opened the door and put the bag down.", [("They", "She", "")]),
        ("{1P:学生们}来了。{1:他们}很高兴。", "The students came. He was very happy.", [("He", "They", "他们")]),
        ("我买了{1T:一本书}。{1:它}很有趣。", "I bought a book. He is very interesting.", [("He", "It", "它")]),
        ("{1NT:华信公司}来了。{1:他们}发布了手机。", "Huaxin came. It released a phone.", []),
        ("{1:学生}来了，{1:他}必须签字。", "When a student comes, he or she must sign.", []),
        ("{1NM:李明}来了。{1:他}说很难找到工作。", "Li Ming came. He said it was hard to find a job.", []),
    ],
)
def test_what_contradicts_the_chinese(translated, marked, english, expected):
    doc = translated(marked, english)
    found = doc._.translation_mismatches
    assert [(english[slice(*m.english)], m.expected, doc.text[slice(*m.chinese)]) for m in found] == expected


def test_offsets_are_those_of_the_supplied_string(translated):
    english = "\n  Li Ming   met\r\nWang Fang.\n\n\tHe told  him that the meeting was <cancelled>.\n"
    doc = translated(MEETING, english)
    (mismatch,) = Doc(doc.vocab).from_bytes(doc.to_bytes())._.translation_mismatches
    at = english.index("He")
    assert (mismatch.english, mismatch.chinese, mismatch.entity.name) == ((at, at + 2), (8, 9), "王芳")
    assert ("她", "He", (at, at + 2)) in [
        (a.chinese.text, a.english, a.english_offsets) for a in doc._.mention_alignments
    ]
    for alignment in (*doc._.sentence_alignments, *doc._.word_alignments, *doc._.mention_alignments):
        _, said, _ = alignment
        assert english[slice(*alignment.english_offsets)].split() == said.split()
    page = render(doc)
    assert 'data-expected="She"' in page and ">He</mark>" in page and "&lt;cancelled&gt;" in page


def test_offsets_in_a_segment(translated):
    doc = translated(MEETING, [(0, 8, "Li Ming met Wang Fang."), (8, 19, " He told him that the meeting was off.")])
    (mismatch,) = doc._.translation_mismatches
    assert (mismatch.english, mismatch.translation[:3], mismatch.found) == ((1, 3), " He", "He")


def test_a_wrong_pronoun_does_not_move_the_ranker(pipeline, referents):
    nlp = pipeline(bilingual_pronoun={"method": "ranker"})
    doc = nlp.make_doc("李明见到了王芳。她告诉他，会议取消了。")
    doc._.translation = "Li Ming met Wang Fang. He told her that the meeting was cancelled."
    assert referents(nlp(doc)) == [("她", "王芳"), ("他", "李明")]
    assert [mismatch.expected for mismatch in doc._.translation_mismatches] == ["She", "him"]
    assert nlp(doc.text)._.translation_mismatches == []
