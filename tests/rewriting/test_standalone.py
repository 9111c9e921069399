import pickle

import pytest
import spacy
from spacy.tokens import Doc

from spacy_bicoref import BicorefError, standalone, standalone_edits
from spacy_bicoref.components.resolution import store_resolution
from spacy_bicoref.records.resolution import Resolution

REPORT = "{1NT:华信科技}发布了年报。{1:该公司}成立于1998年，{1的}总部在深圳。{2N:陈岚}领导{1:它}。{2:她}很满意。"


def test_an_entity_is_named_once_in_a_stretch(marked_doc):
    doc = marked_doc(REPORT)
    assert standalone(doc) == doc.text
    assert standalone(doc, 10) == "华信科技成立于1998年，总部在深圳。陈岚领导它。她很满意。"
    assert standalone(doc, 22) == "华信科技的总部在深圳。陈岚领导它。她很满意。"
    assert doc[22:]._.standalone_text == "华信科技的总部在深圳。陈岚领导华信科技。陈岚很满意。"


def test_annotating_keeps_the_words(marked_doc):
    doc = marked_doc(REPORT)
    assert standalone(doc, 10, 22, style="annotate") == "该公司（华信科技）成立于1998年，"
    assert standalone(doc, 22, 28, style="annotate") == "（华信科技的）总部在深圳。"
    assert standalone(doc, 34, style="annotate") == "她（陈岚）很满意。"


def test_edits_are_data(marked_doc):
    doc = marked_doc(REPORT)
    (edit,) = standalone_edits(doc, 34)
    assert edit == (34, 35, "陈岚", 0.99, 1) and doc._.coref_entities[edit.entity].name == "陈岚"
    assert [edit.text for edit in doc._.standalone_edits] == ["华信科技", "华信科技", "陈岚"]


@pytest.mark.parametrize(
    ("marked", "last"),
    [
        ("{1N:陈岚}来了。{1?:她}很满意，{1?}笑了。", "她很满意，笑了。"),
        ("{1N:陈岚}来了。{1?}坐下了，{1:她}很满意。", "坐下了，陈岚很满意。"),
        ("{1N:陈岚}来了。{1}但是没坐下。", "但是陈岚没坐下。"),
        ("{1N:陈岚}来了。{1}并坐下了。", "并坐下了。"),
        ("{1N:陈岚}来了。“{1:我}累了，{1}想睡。”", "“我累了，想睡。”"),
        ("{1N:王建军}来了。“{1N:小王}，坐。”", "“小王，坐。”"),
        ("{1N:美国总统拜登}来了。{1N:拜登}很累。", "拜登很累。"),
        ("{1NT:华信科技}很大。{1:公司}在深圳。", "华信科技在深圳。"),
        ("{1T:知识蒸馏}和{2T:剪枝}都行。{1:前者}更慢。", "知识蒸馏更慢。"),
        ("知识蒸馏和{2T:剪枝}都行。{2:前者}更慢。", "前者更慢。"),
        ("{1N:王建军}来了。{1:这位戴眼镜的老人}很累。", "这位戴眼镜的老人（王建军）很累。"),
        ("来了{1:一名男子}。{1:这名男子}很累。", "这名男子很累。"),
        ("{1N:王\u200b建军}来了。\r\n\u3000\u3000{1}坐下了。", "\r\n\u3000\u3000王建军坐下了。"),
    ],
)
def test_what_is_named_and_what_is_left(marked_doc, marked, last):
    assert marked_doc(marked)._.standalone_text.split("。", 1)[1] == last


def test_any_offsets_may_cut_a_mention(marked_doc):
    doc = marked_doc("{1N:张三}见到{2N:李四}。{1+2:他们}聊起{1的:其}父。\n{2}走了")
    assert standalone(doc, 4, 8) == "李四。他"
    assert standalone(doc, 11, 12) == "张三的"
    for start in range(len(doc.text) + 1):
        for end in range(start, len(doc.text) + 1):
            edits = standalone_edits(doc, start, end)
            edges = [start, *(edge for edit in edits for edge in edit[:2]), end]
            assert edges == sorted(edges)


@pytest.mark.parametrize(
    "arguments", [{"start": -1}, {"start": 3, "end": 2}, {"end": 99}, {"end": "3"}, {"style": "x"}]
)
def test_bad_arguments_are_refused(marked_doc, arguments):
    with pytest.raises(BicorefError, match=r"stretch|style"):
        standalone(marked_doc(REPORT), **arguments)


def test_an_unresolved_doc_is_refused():
    with pytest.raises(BicorefError, match="bilingual_pronoun"):
        standalone(spacy.blank("zh")("他来了。"))


def test_the_texts_follow_the_doc(marked_doc):
    doc = marked_doc(REPORT)
    text = doc._.standalone_text
    assert Doc(doc.vocab).from_bytes(doc.to_bytes())._.standalone_text == text != doc.text
    assert pickle.loads(pickle.dumps(doc))._.standalone_text == text
    assert Doc.from_docs([doc, doc], ensure_whitespace=False)._.standalone_text == text * 2
    store_resolution(doc, Resolution())
    assert doc._.standalone_text == doc._.pronoun_resolved_text == doc.text


def test_the_network_from_end_to_end(network):
    assert network("华信科技发布了年报。该公司成立于1998年。")._.standalone_text.endswith("。华信科技成立于1998年。")
    assert network("妈妈回来了，他很高兴。")._.pronoun_corrected_text == "妈妈回来了，她很高兴。"


def test_an_unknown_spelling_is_refused():
    with pytest.raises(BicorefError, match="strict, loose"):
        spacy.blank("zh").add_pipe("bilingual_pronoun", config={"spelling": "lose"})
