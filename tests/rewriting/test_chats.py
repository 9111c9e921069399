import pytest
import spacy

from spacy_bicoref import BicorefError, rewrite
from spacy_bicoref.records.resolution import Mention
from spacy_bicoref.rewriting.chats import OPENING_READ, TURNS_READ, chat_text, rewritten_turn
from spacy_bicoref.rewriting.source import Source


@pytest.mark.parametrize(
    ("marked", "rewritten"),
    [
        ("{1T:偏头痛}有哪些症状？\n常见的有单侧头痛和恶心。\n{1}吃什么药比较好？", "偏头痛吃什么药比较好？"),
        ("压缩模型一般用什么办法？\n一般用{1T:知识蒸馏}。\n{1:这种办法}有什么缺点？", "知识蒸馏有什么缺点？"),
        ("{1T:这个充电宝}能带上飞机吗？\n可以的。\n{1:他}支持快充吗？", "这个充电宝支持快充吗？"),
        ("{1T:苦瓜}真难吃\n能降火\n打死我也不吃{1宾}", "打死我也不吃苦瓜"),
        ("{1T:苦瓜}真难吃\n我爱吃{1宾}\n明天下雨吗", "明天下雨吗"),
        ("我头疼\n{2:{1:您}母亲}有这病吗\n{2:她}也有", "我母亲也有"),
    ],
)
def test_wording(labelled, marked, rewritten):
    text, resolution = labelled(marked)
    _, speakers = chat_text(text.split("\n"))
    assert rewritten_turn(Source.of(text, resolution, speakers), speakers[-1]) == rewritten


@pytest.mark.parametrize(("kind", "rewritten"), [("name", "杭州下雨吗"), ("nominal", "星云杭州下雨吗")])
def test_a_turn_with_a_new_name_needs_a_surer_omission(labelled, kind, rewritten):
    text, resolution = labelled("{1NT:星云}多少钱\n{1}杭州下雨吗")
    gaps = (resolution.omissions[0]._replace(score=0.7),)
    source = Source.of(text, resolution._replace(mentions=(Mention((6, 8), kind),), omissions=gaps))
    assert rewritten_turn(source, chat_text(text.split())[1][-1]) == rewritten


def test_messages_give_the_spoken_lines():
    text, speakers = chat_text(
        [
            {"role": "system", "content": "你是客服。"},
            {"role": "user", "content": [{"type": "image_url"}, {"type": "text", "text": "这是什么"}]},
            {"role": "assistant", "content": None, "tool_calls": []},
            {"role": "tool", "content": "{}"},
            {"role": "assistant", "content": "血压计"},
            {"role": "user", "content": " 多少钱 "},
        ]
    )
    assert text == "这是什么\n血压计\n 多少钱 "
    assert speakers == [(0, 4, "user"), (5, 8, "assistant"), (9, 14, "user")]


def test_a_long_chat_is_read_in_part():
    text, speakers = chat_text(["长" * 1000] * 50)
    assert len(speakers) == TURNS_READ and len(text) == (TURNS_READ - 1) * (OPENING_READ + 1) + 1000


@pytest.mark.parametrize("turns", ["他是谁", [], None, [1], [{"content": "好"}], [{"role": "user"}], ["长" * 30_000]])
def test_bad_turns_are_refused(turns):
    with pytest.raises(BicorefError, match="turn"):
        rewrite(spacy.blank("zh"), turns)


def test_a_pipeline_without_the_resolver_is_refused():
    with pytest.raises(BicorefError, match="bilingual_pronoun"):
        rewrite(spacy.blank("zh"), ["你好"])


def test_the_network_from_end_to_end(network):
    assert rewrite(network, ["你知道余华吗", "知道", "他写过什么书"]) == "余华写过什么书"
    for turns in (
        ["他是谁"],
        ["你知道余华吗", ""],
        ["\u200b", "\u200b"],
        ["星云X2多少钱？", "三千元。", "明天杭州下雨吗？"],
    ):
        assert rewrite(network, turns) == turns[-1]


def test_a_model_that_needs_a_parse(pipeline):
    nlp = pipeline(bilingual_pronoun={"method": "ranker"})
    assert rewrite(nlp, ["王芳来了吗？", "来了。", "她带了什么？"]) == "王芳带了什么？"
