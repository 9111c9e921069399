"""Files as people save them give the links of the clean one, in their own offsets."""

import json
import re

import opencc
import pytest

from spacy_bicoref.text.clean import simplify

PARAGRAPHS = [
    "李明在车站见到了王芳。她告诉他，明天的会议取消了，因为经理临时去了上海。",
    "王芳说：“我买了一台‘超薄’电脑，它很轻，我每天都带在身边。”李明看了看她的电脑，他也想买一台。",
    "张伟和刘洋也来了，他们在一家软件公司工作。这家公司上个月发布了其第一款产品。",
]
TEXT = "\n".join(PARAGRAPHS)
TRADITIONAL = opencc.OpenCC("s2tw").convert(TEXT)


def wrapped(width, indent=""):
    paragraphs = [indent + paragraph for paragraph in PARAGRAPHS]
    return "\n".join(p[i : i + width] for p in paragraphs for i in range(0, len(p), width))


FORMS = {
    "mark": (TEXT, "utf-8-sig"),
    "gbk": (TEXT, "gbk"),
    "gb18030": (TEXT, "gb18030"),
    "big5": (TRADITIONAL, "big5"),
    "utf-16": (TEXT, "utf-16"),
    "crlf": (TEXT.replace("\n", "\r\n") + "\r\n", "utf-8"),
    "indents": ("".join(f"　　{p}\n\n" for p in PARAGRAPHS), "utf-8"),
    "wrapped": (wrapped(20), "utf-8"),
    "wrapped through a pronoun": (wrapped(10), "utf-8"),
    "ascii quotes": (TEXT.translate(str.maketrans("“”‘’", "\"\"''")), "utf-8"),
    "corner quotes": (TEXT.translate(str.maketrans("“”‘’", "「」『』")), "utf-8"),
    "spaces": (re.sub("(..)", r"\1 ", TEXT), "utf-8"),
    "all at once": (wrapped(24, "　　").replace("\n", "\r\n"), "gbk"),
}


def resolved(run, content, *options):
    """Each span as its text and its distance from the end, in letters."""
    output = json.loads(run("resolve", "-f", "jsonl", *options, input=content).stdout)
    text = output["text"]

    def letters(part):
        return simplify("".join(filter(str.isalnum, part)))

    def place(span):
        return letters(text[slice(*span)]), len(letters(text[span[1] :]))

    spans = [[link["pronoun"], link["antecedent"], *link["referents"]] for link in output["links"]]
    return text, [(list(map(place, row)), link["score"]) for row, link in zip(spans, output["links"], strict=True)]


@pytest.mark.parametrize(("text", "encoding"), FORMS.values(), ids=FORMS)
def test_same_links(run, text, encoding):
    _, expected = resolved(run, TEXT.encode())
    assert len(expected) >= 7
    assert resolved(run, text.encode(encoding)) == (text, expected)


@pytest.mark.parametrize("title", ["第一章　车站\n作者：佚名\n\n", "王芳的电脑\n"])
def test_a_title_changes_no_referent(run, title):
    """The network reads it as context, so scores may move."""
    plain, titled = ([(row[0], row[2:]) for row, _ in resolved(run, text.encode())[1]] for text in (TEXT, title + TEXT))
    assert [(at, [name for name, _ in names]) for at, names in titled] == [
        (at, [name for name, _ in names]) for at, names in plain
    ]


def test_a_title_counts_where_it_alone_names_the_referent(run):
    assert "\n王芳出生在上海" in run("resolve", "-f", "text", input="王芳\n她出生在上海，是一名医生。").stdout


def test_short_utf8_is_not_taken_for_gb18030(run):
    assert resolved(run, "朱守谦（），安徽\n".encode())[0] == "朱守谦（），安徽\n"


def test_an_encoding_that_is_not_detected_can_be_named(run):
    content = TEXT.encode("utf-16-le")
    result = run("resolve", input=content)
    assert result.exit_code == 1 and "--encoding" in result.stderr
    assert resolved(run, content, "--encoding", "utf-16-le")[0] == TEXT
