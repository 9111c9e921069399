"""Each reader gives the prose, and writes edits to it back into the same kind of file. No pipeline runs here."""

import io
import json
import pickle
import re
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_bicoref.documents.readers import zipped
from spacy_bicoref.documents.reading import InputOptions, read_items
from spacy_bicoref.records.offsets import Segment
from spacy_bicoref.rewriting.edits import edited

CASES = Path(__file__).parents[1] / "cases"
FIRST, SECOND = "李明见到了王芳。她告诉他。", "他昨天辞职了。"


def read(name, content, **options):
    return list(read_items(content.encode() if isinstance(content, str) else content, name, InputOptions(**options)))


def texts(name, content, **options):
    return [getattr(item.record, "text", item.record) for item in read(name, content, **options)]


def rewritten(name, content, pattern="他们?", replacement="某人"):
    """Through pickle, as for another process."""
    parts = []
    for item in pickle.loads(pickle.dumps(read(name, content))):
        edits = [Segment(*match.span(), replacement) for match in re.finditer(pattern, item.record.text)]
        parts.append(item.write_back(edits))
    return b"".join(parts)


def test_markdown():
    source = (CASES / "doc.md").read_text("utf-8")
    assert texts("a.md", source)[0].split("\n") == [
        *("李明传", "早年", "李明出生于北京。他的母亲是王芳，她是医生。", "张伟是工程师，他住在上海。"),
        *("刘丽是律师，她住在广州。", "是教师，他教数学。", "赵敏说她会来。", "姓名", "简介", "周杰", "他是歌手"),
        *("孙丽", "她是演员", "马云创办了阿里巴巴。他是杭州人。"),
    ]
    assert rewritten("a.md", source).decode() == re.sub("他(?!来了)", "某人", source)


# 他 is read and rewritten, and 她 and 它 are not.
MARKED_UP = [
    ("a.md", "[他](/它 '它')和![她](它.png)他<http://a.cn/它>", "他和他"),
    ("a.md", "---\ntitle: 她\n---\n**李明：**他见 https://a.cn/它 ，他[^1]\n\n[它]: /它\n", "李明：他见  ，他"),
    ("a.md", "> 李明说，\r\n> 他会来。\r\n> New\r\n> York他  \r\n> 走", "李明说，他会来。\nNew York他\n走"),
    ("a.md", "> [!NOTE]\n> 他来$$\\{它\\}$$\n\n$$\n她 = 1\n$$\n\n他", "他来\n他"),
    ("a.md", "| 他 | `它` a\\|他 |\n|--|--|\n| 他 | 他&amp;\\* |", "他\na|他\n他\n他&*"),
    (
        "a.md",
        "<div title='她'>\n他<!-- 她 -->\n</div>\n\n<code>它</code>他<br>他\n\n    它\n- [x] 他",
        "他\n他\n他\n他",
    ),
    (
        "a.html",
        "<title>她</title><script>a<b;'她'</script><h1>李明</h1><p a='它'>他<b>来</b><code>它</code>",
        "李明\n他来",
    ),
    (
        "a.html",
        "<p>\r\n  AT&T &lt;他&#x6765;\r\n  了 a\n b < 他</p><!-- 她 --><pre>它</pre>他",
        "AT&T <他来了 a b < 他\n他",
    ),
    ("a.html", "<ruby>李<rt>她</ruby>他<br/><table><tr><td>甲<td>他</table>", "李他\n甲\n他"),
    (
        "a.srt",
        "1\r\n00:00:01,000 --> 00:00:03,000\r\n{\\an8}<i>他</i>来\r\n12\r\n\r\n2\r\n0:4,0 --> 0:5,0\r\n他",
        "他来\n12\n他",
    ),
    (
        "a.vtt",
        "WEBVTT 她\n\n它\n00:01.000 --> 00:02.000 line:0\n<c.a>他</c>&amp;\n\nNOTE 她\n\n0:3.0 --> 0:4.0\n他",
        "他&\n他",
    ),
    (
        "a.ass",
        "Title: 她\nComment: 0,0,1,它,,0,0,0,,她\nDialogue: 0,0,1,它,,0,0,0,,{\\b1她}他,来\\N他{\\p1}m 0{\\p0}",
        "他,来\n他",
    ),
]


@pytest.mark.parametrize(("name", "source", "prose"), MARKED_UP)
def test_only_prose_is_read_and_changed(name, source, prose):
    assert texts(name, source) == [prose]
    assert rewritten(name, source, "[他她它]").decode() == source.replace("他", "某人")


@pytest.mark.parametrize(
    ("name", "source", "pattern", "replacement", "expected"),
    [
        ("a.html", "<b>他</b>们来", "他们", "A&B", "<b>A&amp;B</b>来"),
        ("a.html", "<p>来</p><p>走</p>", "(?m)^|$", "·", "<p>·来·</p><p>·走·</p>"),
        ("a.md", "1. **他**们来", "他们", "a*b", "1. **a\\*b**来"),
        ("a.csv", "id,text\r\n1,他来\r\n", "他", '=A,"B', 'id,text\r\n1,"\'=A,""B来"\r\n'),
        (
            "a.json",
            '[ {"a": {"text": "他"}, "text" : "\\u4ed6"} ]',
            "他",
            '"李',
            '[ {"a": {"text": "他"}, "text" : "\\"\\u674e"} ]',
        ),
    ],
)
def test_edits_cross_markup_and_stay_text(name, source, pattern, replacement, expected):
    assert rewritten(name, source, pattern, replacement).decode() == expected


PIECES = [
    "他",
    "来。",
    " ",
    "\n",
    "\r\n",
    "\n\n",
    "\t",
    "*",
    "**",
    "_",
    "`",
    "[",
    "](a)",
    "!",
    "> ",
    "- ",
    "# ",
    "|",
    "\\",
]
PIECES += ["<", ">", "<b>", "</b>", "<!--", "&", "&amp;", "&#", "<![", "\n|-|-|\n", "\u3000", "\r"]


@pytest.mark.filterwarnings("ignore::spacy_bicoref.BicorefWarning")
@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.sampled_from(["a.md", "a.html"]), st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_markup_is_changed_only_where_the_prose_is(name, source):
    (prose,), written = texts(name, source), rewritten(name, source, "他", "她").decode()
    assert written.replace("她", "他") == source and texts(name, written) == [prose.replace("他", "她")]


def test_a_page_in_gbk_is_written_back_so_that_a_browser_reads_it():
    source = f'<meta charset="gbk"><p>{FIRST}'
    assert rewritten("a.html", source.encode("gbk")).decode() == "\ufeff" + source.replace("他", "某人")


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.vtt", "WEBVTT\n\n0:1.0 --> 0:2.0\n<v 甲>我<i>来</i></v>\n\n0:3.0 --> 0:4.0\n旁白<v.a 乙>我走"),
        ("a.ass", "Format: Name, Text\nDialogue: 甲,我{\\i1}来\nDialogue: ,旁白\nDialogue: 乙,我走"),
    ],
)
def test_a_cues_actor_is_its_speaker(name, source):
    (item,) = read(name, source)
    assert (item.record.text, item.record.speakers) == ("我来\n旁白\n我走", [(0, 2, "甲"), (6, 8, "乙")])


def test_word_keeps_its_formatting():
    docx = pytest.importorskip("docx")
    document = docx.Document()
    document.add_heading("李明")
    paragraph = document.add_paragraph("李明说")
    paragraph.add_run("他").bold = True
    paragraph.add_run("们会来。\n好")
    document.add_table(1, 2).cell(0, 1).text = "他是歌手"
    document.add_paragraph("他走了。")
    document.save(saved := io.BytesIO())
    assert texts("a.docx", saved.getvalue()) == ["李明\n李明说他们会来。\n好\n他是歌手\n他走了。"]
    again = docx.Document(io.BytesIO(rewritten("a.docx", saved.getvalue())))
    runs = [(run.text, run.bold) for run in again.paragraphs[1].runs]
    assert runs == [("李明说", None), ("某人", True), ("会来。\n好", None)]
    assert again.tables[0].cell(0, 1).text == "某人是歌手" and again.paragraphs[0].style.name == "Heading 1"


BOOK = {
    "mimetype": "application/epub+zip",
    "META-INF/container.xml": '<container xmlns="urn:a"><rootfile full-path="book/a.opf"/></container>',
    "book/a.opf": """<package xmlns="urn:b">
        <item id="a" href="a%20.xhtml" media-type="application/xhtml+xml"/>
        <item id="b" href="../b.xhtml" media-type="application/xhtml+xml"/>
        <spine><itemref idref="b"/><itemref idref="a"/></spine></package>""",
    "book/a .xhtml": f"<html><head><title/></head><body>{SECOND}</body></html>",
    "b.xhtml": f'<?xml version="1.0" encoding="utf-8"?><html><body><p>{FIRST}</p></body></html>',
}


def zip_of(members):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return content.getvalue()


def test_epub_chapters_come_in_reading_order():
    assert texts("a.epub", zip_of(BOOK)) == [f"{FIRST}\n{SECOND}"]
    again = zipfile.ZipFile(io.BytesIO(rewritten("a.epub", zip_of(BOOK))))
    members = [(name, again.read(name).decode()) for name in again.namelist()]
    assert members == [(name, text.replace("他", "某人")) for name, text in BOOK.items()]


def test_a_limit_on_the_unpacked_size(monkeypatch):
    monkeypatch.setattr(zipped, "LARGEST_UNPACKED", 100)
    assert "unpacks to more than" in texts("a.epub", zip_of(BOOK))[0]


TABLES = {
    "plain": f"id,text\n1,{FIRST}\n2,{SECOND}\n",
    "semicolons": f'sep=;\r\nID;Text\r\n1;"{FIRST}"\r\n;\r\n\r\n2;{SECOND}',
    "title": f"三月导出, 第一批\n\n编号\t内容\t分数\n1\t{FIRST}\t1,5\n2\t{SECOND}\t2,5\n",
    "padded title": f"三月导出,,\n,,\n编号,内容,\n1,{FIRST},\n2,{SECOND},\n,,\n",
    "one column": f"内容\n{FIRST}\n{SECOND}\n",
    "no header": f"1,{FIRST}\n2,{SECOND}\n",
    "quoted and spaced": f'id, text, note\n"001", {FIRST}, "a,""b"""\n 2,"{SECOND}", c\n',
    "joined": f"id|text\n1|{FIRST}\nid|text\n2|{SECOND}\n",
}


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_tables_as_people_save_them(table):
    assert texts("a.csv", table) == texts("a.csv", table.encode("gbk")) == [FIRST, SECOND]
    assert rewritten("a.csv", table).decode() == table.replace("他", "某人")


@pytest.mark.filterwarnings("ignore::spacy_bicoref.BicorefWarning")
@pytest.mark.parametrize(
    "table", ['id,text\n1\n"2\n,",他说"好"\n3,"他\n""来"""', 'id\ttext\tnote\n"1\t"好"他说\t"\n', "text\n他,来\r他"]
)
def test_only_the_cell_of_the_text_is_written_anew(table):
    assert rewritten("a.csv", table).decode() == table.replace("他", "某人")


def test_the_cells_of_a_row():
    first, second = read("a.csv", 'id,text,translation,note,note\n7,"他,\n来",He came,甲,乙\n,她走', text_field="TEXT")
    assert (first.record.id, first.record.text, first.record.translation) == ("7", "他,\n来", "He came")
    assert list(first.record.fields.items())[2:] == [("note", "甲"), ("note 5", "乙")]
    assert (second.record.id, second.line) == ("a.csv:4", 4)
    assert texts("a.tsv", 'id\ttext\n1\t"好"他说\n2\t"他\n') == ['"好"他说', '"他']
    assert texts("a.csv", "text\n他来了,她走了\n") == ["他来了,她走了"]


def test_json_in_its_usual_shapes():
    records = [{"body": FIRST}, {"body": SECOND}]
    for name in ("a.json", "a.jsonl", "stdin"):
        for source in (json.dumps(records), json.dumps(records, indent=2), "\n".join(map(json.dumps, records))):
            assert texts(name, source, text_field="body") == [FIRST, SECOND]
    assert texts("a.json", json.dumps([FIRST, 5]))[1].startswith("item 2 is neither")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", b"%PDF-1.4", "a PDF; .*pdftotext"),
        ("a.txt", b"%PDF-1.4\n%\xe2\xe3", "not text but application/pdf"),
        ("a.DOC", b"\xd0\xcf\x11\xe0", "save it as .docx"),
        ("a.png", b"\x89PNG", "an image; .*OCR"),
        ("a.epub", b"PK\x03\x04", "no EPUB file, or is damaged"),
        ("a.epub", zip_of(BOOK | {"META-INF/encryption.xml": '<a><CipherReference URI="b.xhtml"/></a>'}), "DRM"),
        ("a.srt", FIRST, "no subtitle cue"),
        ("a.csv", f"n,标题,正文\n1,会议,{FIRST}", "--text-field one of: 标题, 正文$"),
        ("a.csv", f'id,text\n1,"{FIRST}\n2,{SECOND}', "quotation mark is out of place"),
        ("a.json", f'["{FIRST}", "他', "not JSON"),
        ("a.json", '{"data": []}', r"the fields are \['data'\].*--text-field"),
    ],
    ids=lambda value: value[:9] if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(name, content, cause):
    (item,) = read(name, content)
    assert re.search(cause, item.record)


def test_an_insertion_comes_before_the_replacement_that_it_touches():
    assert edited("他来", [Segment(0, 1, "甲"), Segment(0, 0, "乙")]) == "乙甲来"
