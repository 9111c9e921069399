import csv
import json
from pathlib import Path

import pytest

from spacy_bicoref.documents.record import Result

CHAPTERS = ["{1=李明}见到{2=王芳}。{2:她}说：{2说}“走吧。”", "=1+1{2=小王芳}笑了。"]


@pytest.fixture
def book(run, labelled, monkeypatch):
    """Two chapters, resolved as they are labelled. `book.options` are those of the last run."""

    def resolve_record(nlp, record, options, *_, **__):
        run.options = options
        return Result(dict(map(labelled, [*CHAPTERS, "\n\n".join(CHAPTERS), "天黑了。"]))[record.text])

    for module in ("cast", "workers"):
        monkeypatch.setattr(f"spacy_bicoref.cli.{module}.resolve_record", resolve_record)
        monkeypatch.setattr(f"spacy_bicoref.cli.{module}.load_pipeline", lambda *_: None)
    Path("book").mkdir()
    for i, chapter in enumerate(CHAPTERS):
        Path(f"book/{i}.txt").write_text(labelled(chapter)[0], "utf-8")
    return run


def rows(name):
    assert Path(name).read_bytes().startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(Path(name).read_text("utf-8-sig").splitlines()))


def test_the_chapters_have_one_cast(book):
    head, first, second = (line.split() for line in book("cast", "book").stdout.splitlines())
    assert head == ["Name", "Aliases", "Gender", "Mentions", "Quotations", "Offset", "First", "appearance"]
    assert first[:6] == ["王芳", "小王芳", "female", "3", "1", "4"] and "[王芳]" in first[6] and second[0] == "李明"
    book("cast", "book", "-o", "cast.csv")
    assert [(row["name"], row["mentions"]) for row in rows("cast.csv")] == [("王芳", "3"), ("李明", "1")]


@pytest.mark.parametrize("name", ["cast.json", "cast.jsonl"])
def test_a_written_cast_is_read_back(book, name):
    assert book("cast", "book", "-o", name).exit_code == 0
    assert book("resolve", "book", "--entities", name).exit_code == 0
    assert book.options.entities[0] == {"name": "王芳", "aliases": ["小王芳"], "gender": "female", "number": "singular"}
    assert "also an input" in book("cast", "book", "--entities", name, "-o", name).stderr


def test_no_older_cast_is_lost(book):
    Path("cast.json").write_text("mine")
    assert "No character" in book("cast", "-o", "cast.json", input="天黑了。").stderr
    assert json.loads(book("cast", "-f", "json", input="天黑了。").stdout) == []
    Path("bad.jsonl").write_text('{"text": 1}')
    refused = book("cast", "book", "bad.jsonl", "-o", "cast.json")
    assert refused.exit_code == 2 and "bad.jsonl" in refused.stderr and Path("cast.json").read_text() == "mine"
    assert "cannot be written as .docx" in book("cast", "book", "-o", "cast.docx").stderr


def test_the_script_as_text_and_as_a_sheet(book):
    assert "[王芳, female] “走吧。”\n" in book("resolve", "book", "-f", "script").stdout
    book("resolve", "book", "-f", "script", "-o", "script.csv")
    assert [(row["kind"], row["speaker"], row["gender"], row["text"]) for row in rows("script.csv")] == [
        ("narration", "", "", "李明见到王芳。她说："),
        ("speech", "王芳", "female", "“走吧。”"),
        ("narration", "", "", "'=1+1小王芳笑了。"),
    ]
