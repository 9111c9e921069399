import json
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from spacy_bicoref.text.clean import clean, simplify

CASES = Path(__file__).parent.parent / "cases"


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("⼥⼉⻓⼤了，住在⻄⻔。", "女儿长大了，住在西门。"),
        ("\uf9e1先生", "李先生"),
        ("何勇😀给郑梅 🌹 送花👨\u200d👩\u200d👧。", "何勇给郑梅送花。"),
        ("见到了许静🎉🎉她瘦了❤\ufe0f", "见到了许静，她瘦了"),
        ("🌹🌹：我来了\n😀你好", "🌹🌹：我来了\n你好"),
        (
            "1、李明来了。\n（3）他走了。\n 2. 王芳来了\n三、她走了\n① 好\n- 好\n1.2.好",
            "李明来了。\n他走了。\n王芳来了\n她走了\n好\n好\n好",
        ),
        ("分工如下：(一)李明写稿；2)王芳校对。", "分工如下：李明写稿；王芳校对。"),
        ("1、2019年他来了。", "2019年他来了。"),
    ],
)
def test_what_is_not_the_text_goes(text, meant):
    cleaned = clean(text)
    assert (cleaned.text, cleaned.rewritten) == (meant, True)


@pytest.mark.parametrize(
    "text", ["3.5亿人看了。", "一、二年级放假。", "1、2、3号楼停电。", "-5度很冷。", "答案：（3）。", "（2019）京01号"]
)
def test_numbers_that_are_text_stay(text):
    assert clean(text).text == text


def test_every_kangxi_radical_becomes_its_character():
    radicals = "".join(map(chr, range(0x2F00, 0x2FD6)))
    assert clean(radicals).text == simplify(unicodedata.normalize("NFKC", radicals))


@seed(8)
@settings(max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from([*"他李⼥😀、.（）：。 \n13一-\ufe0f\ud83d", "\r\n"]), max_size=20).map("".join))
def test_each_character_keeps_its_origin(text):
    cleaned = clean(text)
    assert list(cleaned.origins) == sorted(set(cleaned.origins))
    assert [i for i, c in zip(cleaned.origins, cleaned.text, strict=True) if c == "他"] == [
        i for i, c in enumerate(text) if c == "他"
    ]


@pytest.mark.parametrize(
    ("line", "plain"),
    [("三\u3000王老汉", "王老汉"), ("  十二 王老汉 ", "王老汉"), ("三仙姑", "三仙姑"), ("三 个 工人", "三个工人")],
)
def test_a_heading_s_number_does_not_run_into_its_title(line, plain):
    assert clean(f"天黑了。\r\n{line}\r\n他来了。").text == f"天黑了。\n{plain}\n他来了。"


def test_list_numbers_and_radicals_change_no_link(fast):
    def links(text):
        return [
            (unicodedata.normalize("NFKC", k.antecedent.text), round(k.score, 4))
            for k in fast(text)._.pronoun_antecedents
        ]

    for line in (CASES / "prefixes.jsonl").read_text("utf-8").splitlines():
        prefix, text = json.loads(line).values()
        assert links(text) == links(text.removeprefix(prefix)) != []
    text = (CASES / "kangxi.txt").read_text("utf-8")
    assert links(text) == links("李明的女儿很聪明。她考上了大学。那个工人很累，他回家了。") != []
