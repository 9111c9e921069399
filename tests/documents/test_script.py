import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_bicoref.documents.script import script_lines, script_text
from spacy_bicoref.documents.story import Story, unwrapped
from spacy_bicoref.records.offsets import Segment

PEOPLE = "{1=李明}见到{2=王芳}，{1:他}朝{2:她}挥手。\n"


@pytest.fixture
def lines(labelled):
    return lambda inline: [(x.speaker or x.kind, x.text) for x in script_lines(Story(*labelled(PEOPLE + inline)))][1:]


def test_each_line_has_its_speaker_and_gender(labelled):
    assert script_text(Story(*labelled(PEOPLE + "{2:她}问：{2说}「走嗎」。\n“谁？”"))).split("\n") == [
        *("[Narrator] 李明见到王芳，他朝她挥手。", ""),
        *("[Narrator] 她问：", "[王芳, female] 「走嗎」。", ""),
        *("[Unknown] “谁？”", "", ""),
    ]


def test_an_interrupted_speech_has_one_speaker(lines):
    assert lines("“走吧，”{2:她}说，{2说}“天黑了。”{1:他}说：{1说}“好。”") == [
        *(("王芳", "“走吧，”"), ("narration", "她说，"), ("王芳", "“天黑了。”")),
        *(("narration", "他说："), ("李明", "“好。”")),
    ]


@pytest.mark.parametrize("mark", ["“", ""])
def test_a_speech_goes_on_over_paragraphs(lines, mark):
    said = ["“我来晚了。", f"{mark}路上堵车。", f"{mark}对不起。”"]
    assert lines("{1说}" + "\n".join(said) + "\n天黑了。") == [*(("李明", s) for s in said), ("narration", "天黑了。")]


@pytest.mark.parametrize("inner", ["‘快走！’", "{2说}“快走！”"])
def test_a_nested_quotation_is_read_by_the_outer_speaker(lines, inner):
    said = f"“她喊：{inner}我就跑了。”"
    assert lines("{1说}" + said + "天黑了。") == [("李明", said.replace("{2说}", "")), ("narration", "天黑了。")]


def test_turns_keep_their_own_speakers(lines):
    assert lines("{1说}“走吗？”\n{2说}“走。”\n{1说}“好。”") == [
        ("李明", "“走吗？”"),
        ("王芳", "“走。”"),
        ("李明", "“好。”"),
    ]


def test_quoted_words_stay_in_the_narration(lines):
    assert lines("大家都说是“你的”，没人认。") == [("narration", "大家都说是“你的”，没人认。")]


def test_a_hard_wrap_ends_no_line(lines):
    paragraph = "那年冬天特别冷，大雪下了三天三夜，道路都被封住了，村里的人都出不了门，只好在家里烤火。"
    assert lines("\r\n".join(paragraph[i : i + 15] for i in range(0, 45, 15))) == [("narration", paragraph)]


def test_a_given_speaker_reads_the_whole_turn(labelled):
    text, resolution = labelled(PEOPLE + "{1:他}说：{1说}“好。”")
    last = list(script_lines(Story(text, resolution, [Segment(len(text) - 7, len(text), "王芳")])))[-1]
    assert last[:5] == (2, "speech", "王芳", "female", "他说：“好。”")


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(st.sampled_from(["“", "{1说}“", "”", "\n", "\r\n\u3000", "，", "。", "走", "{2:她}", "😀"]), max_size=14)
)
def test_all_of_the_text_is_read_once(labelled, parts):
    text, resolution = labelled(PEOPLE + "".join(parts))
    lines = list(script_lines(Story(text, resolution)))
    assert "".join("".join(line.text for line in lines).split()) == "".join(text.split())
    assert all(line.text and line.text == unwrapped(text[line.start : line.end]).strip() for line in lines)
