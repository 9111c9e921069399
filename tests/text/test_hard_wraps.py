import pytest

from spacy_bicoref.text.clean import clean


@pytest.mark.parametrize(
    ("saved", "meant"),
    [
        # A line that is nearly full ends its paragraph.
        (
            "李明在车站见到了王芳，她\n告诉他明天的会议取消了，\n因为经理临时去了上海。\n他们只好回家，各做各的事\n情。",
            "李明在车站见到了王芳，她告诉他明天的会议取消了，因为经理临时去了上海。\n他们只好回家，各做各的事情。",
        ),
        # The cut falls before a closing mark.
        ("她说：“明天会议取消了。\n”他听了，只好先回家去了\n。", "她说：“明天会议取消了。”他听了，只好先回家去了。"),
        # A Latin word moves down whole.
        (
            "李明在车站见到了王芳，她\n告诉他，新来的经理\nJonathan去了上海，所以会\n议取消了。",
            "李明在车站见到了王芳，她告诉他，新来的经理Jonathan去了上海，所以会议取消了。",
        ),
        ("车站\n\n　　李明见到了王芳，她告\n诉他会议取消了。\n", "车站\n李明见到了王芳，她告诉他会议取消了。"),
    ],
)
def test_wraps_are_undone(saved, meant):
    assert clean(saved).text == meant


@pytest.mark.parametrize(
    "text",
    [
        "白日依山尽，黄河入海流。\n欲穷千里目，更上一层楼。",
        "你今天为什么没有来上班\n我今天早上去医院看病了\n那你现在感觉好一点了吗",
        "本市今年将新建十二所小学\n市长昨天作了说明。",
    ],
)
def test_lines_that_were_meant_stay(text):
    assert clean(text).text == text


@pytest.mark.parametrize(("header", "indent"), [("", "\u3000\u3000"), ("本书由读者录入，" * 5 + "仅供学习。\n", "")])
def test_a_header_or_a_later_indent_does_not_hide_the_margin(header, indent):
    paragraph = "村里有俩木匠，一个住在桥东，一个住在桥西。桥东的那个手艺好，脾气也大；桥西的那个话少，做活比谁都快。"
    wrapped = indent + "\n".join(paragraph[at : at + 12] for at in range(0, len(paragraph), 12))
    assert clean(header + "\n".join([wrapped] * 3)).text == header + "\n".join([paragraph] * 3)
