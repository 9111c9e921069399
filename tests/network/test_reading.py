"""What the network makes of a text before any weights are involved."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_bicoref.network.encoder import Encoder
from spacy_bicoref.network.gloss import english_shares
from spacy_bicoref.network.history import same_entity
from spacy_bicoref.network.model import bundled_network
from spacy_bicoref.network.names import are_different_people, are_namesakes
from spacy_bicoref.network.outline import Outline
from spacy_bicoref.network.pairs import find_pairs
from spacy_bicoref.network.passages import PASSAGE, cut_passages
from spacy_bicoref.network.queries import Queries
from spacy_bicoref.network.spans import choose_mentions, possible_spans
from spacy_bicoref.network.windows import WINDOW, plan_windows
from spacy_bicoref.records.offsets import Segment

PIECES = st.lists(st.sampled_from(["他来了。", "“好。”", "\n", "Nginx 1.2", "啊" * 300, "，", "\u200b"]), min_size=1)


@pytest.fixture(scope="module")
def tokenizer():
    return Encoder(bundled_network("fast").part("encoder")).tokenizer


@settings(derandomize=True, max_examples=40, deadline=None)
@given(PIECES, st.integers(1, 6))
def test_windows_and_passages_each_own_every_character_once(tokenizer, pieces, times):
    text = "".join(pieces) * times
    windows, passages = plan_windows(text, tokenizer), list(cut_passages(text))
    for spans in ([window.own for window in windows], passages):
        assert (spans[0][0], spans[-1][1]) == (0, len(text))
        assert all(one[1] == other[0] for one, other in pairwise(spans))
    assert all(len(w.ids) <= WINDOW + 2 and w.rows.max() < len(w.ids) for w in windows)
    assert all(w.start < w.own[0] for w in windows[1:])
    assert all(0 < end - start <= PASSAGE for start, end in passages)


def test_a_quotation_runs_over_paragraphs_until_it_is_closed():
    text = "他说：“我走了。\n“你保重。”\n“好。”"
    outline = Outline(text)
    assert outline.paragraphs_of == {(3, 15): [(3, 8), (9, 15)], (16, 20): [(16, 20)]}
    assert outline.voice[text.index("我")] == outline.voice[text.index("你")] != outline.voice[text.index("好")]


@pytest.mark.parametrize(
    ("text", "speakers"),
    [
        ("甲方：我来\n乙方：你走\n甲方：好", []),
        ("我来\n你走\n好", [Segment(0, 2, "A"), Segment(3, 5, "B"), Segment(6, 7, "A")]),
    ],
)
def test_turns_have_a_voice_and_a_listener(text, speakers):
    outline, (first, second, third) = Outline(text, speakers), map(text.index, "我你好")
    assert outline.voice[first] == outline.voice[third] == outline.listener[second] != outline.voice[second]


@pytest.mark.parametrize(
    ("text", "is_pronoun"), [("说TA来了", True), ("ta来了", True), ("看data表", False), ("TA1型", False)]
)
def test_ta_is_a_pronoun_only_on_its_own(text, is_pronoun):
    outline = Outline(text)
    assert len(outline.text) == len(text)
    assert ("他" in outline.text) == outline.blurred.any() == is_pronoun


def test_the_old_possessive_is_read_only_in_texts_that_use_it():
    assert Outline("他底儿子到底是老王底学生").text == "他的儿子到底是老王的学生"
    assert Outline("他底下有个锅底").text == "他底下有个锅底"


def test_spans_cross_no_stop_and_cut_no_word():
    text = "Redis慢，《你好，李焕英》"
    spans = {text[start:end] for start, end in possible_spans(text)}
    assert {"Redis", "《你好，李焕英》"} <= spans
    assert not {"Red", "dis慢", "慢，《你"} & spans


def test_of_rival_cuts_the_likeliest_is_kept_and_conjuncts_stay():
    text = "张三和李四的书"
    spans, likelihoods = np.array([(0, 5), (3, 5), (1, 5), (4, 7), (0, 2)]), np.array([0.9, 0.8, 0.7, 0.6, 0.5])
    assert set(choose_mentions(text, spans, likelihoods)) == {(0, 5), (3, 5), (0, 2)}


def test_candidates_are_bounded_and_a_name_from_far_back_is_among_them():
    text = "赵德海" + "".join(chr(0x4E00 + 300 + k) + "，" for k in range(200)) + "老赵"
    mentions = [(0, 3), *((at, at + 1) for at in range(3, 403, 2)), (403, 405)]
    pairs = find_pairs(Queries(Outline(text), mentions, []), np.full(202, 0.5), np.ones(202, bool))
    assert pairs.slot.max() < 32
    assert (pairs.candidate < pairs.query).all()
    assert 0 in pairs.candidate[pairs.query == 201]


def test_doubt_passes_down_a_chain_without_growing():
    links = np.array([[0, 0, 0, 0], [0, 0, 0, 0], [0.7, 0.3, 0, 0], [0, 0, 1, 0]], np.float32)
    assert same_entity(links)[3] == pytest.approx([0.7, 0.3, 1, 1])


@pytest.mark.parametrize(
    ("one", "other", "differ"),
    [
        ("孙国强", "老孙", False),
        ("孙国强", "国强", False),
        ("马丽", "马主任", False),
        ("陈东", "陈西", True),
        ("萧先生", "李先生", True),
    ],
)
def test_a_short_form_is_no_other_person(one, other, differ):
    assert are_different_people(one, other) == are_different_people(other, one) == differ


@pytest.mark.parametrize(
    ("new", "earlier", "alike"),
    [
        ("老孙", "孙国强", True),
        ("孙老汉", "孙国强", True),
        ("孙国强", "国强", True),
        ("孙国强", "小国强", True),
        ("孙国强", "老孙", False),
        ("孙国强", "李国强", False),
    ],
)
def test_only_a_given_name_may_come_before_the_full_one(new, earlier, alike):
    assert are_namesakes(new, earlier) == alike


def test_english_counts_need_no_parser():
    assert [int(np.argmax(english_shares(phrase))) for phrase in ("他的父亲", "我的妹妹", "一张桌子")] == [0, 1, 2]
