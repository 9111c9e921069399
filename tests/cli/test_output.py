"""What is written where, and what becomes of an older output."""

import csv
import json
import os
from pathlib import Path

import pytest

from spacy_bicoref.cli import workers

TEXT = "李明见到了王芳。她告诉他，会议取消了。"
RESOLVED = "李明见到了王芳。王芳告诉李明，会议取消了。"
THREE = [{"id": i, "text": TEXT.replace("王芳", name)} for i, name in enumerate(["王芳", "张丽", "刘娟"])]


@pytest.fixture
def seen(monkeypatch):
    """The ids of the records that are resolved. The first time that 1 comes, the run is interrupted."""
    resolve, ids = workers.resolve_record, []

    def interrupted_once(nlp, record, *rest):
        ids.append(record.id)
        if record.id == 1 and ids.count(1) == 1:
            raise KeyboardInterrupt
        return resolve(nlp, record, *rest)

    monkeypatch.setattr(workers, "resolve_record", interrupted_once)
    return ids


@pytest.mark.parametrize("format", ["jsonl", "text", "json"])
def test_an_interrupted_run_resumes(run, jsonl, seen, format):
    command = ["resolve", jsonl("in.jsonl", THREE[0], *THREE), "-f", format]
    stopped = run(*command, "-o", "out")
    part = Path("out").read_text("utf-8")
    assert stopped.exit_code == 130 and "--resume" in stopped.stderr
    assert "王芳" in part and "张丽" not in part and part.endswith("\n")
    Path("out").write_text(part.replace("王芳", "小王芳", 1) if format == "text" else part + part[:20], "utf-8")
    assert run(*command, "-o", "out", "--resume").exit_code == 0 and seen == [0, 1, 1, 2]
    assert Path("out").read_bytes() == run(*command).stdout_bytes and sorted(os.listdir()) == ["in.jsonl", "out"]


def test_an_older_output_stays_until_the_new_one_is_whole(run, jsonl, seen):
    Path("out.jsonl").write_text("older")
    command = ["resolve", jsonl("in.jsonl", *THREE), "-o", "out.jsonl"]
    assert run(*command).exit_code == 130 and Path("out.jsonl").read_text() == "older"
    assert run(*command, "--resume").exit_code == 0 and len(Path("out.jsonl").read_bytes().splitlines()) == 3


@pytest.mark.parametrize(("content", "status"), [("", 2), ('{"text": ""}', 2), ('{"oops', 1)])
def test_an_older_output_outlives_a_run_that_resolves_nothing(run, content, status):
    Path("out.txt").write_text("older")
    assert run("resolve", "-o", "out.txt", input=content).exit_code == status
    assert Path("out.txt").read_text() == "older" and os.listdir() == ["out.txt"]


@pytest.mark.parametrize(
    ("first", "second", "options"),
    [
        ("speakers-old.jsonl", "speakers-new.jsonl", []),
        ("links.jsonl", "links.jsonl", ["--threshold", "1"]),
        ("no-ids.jsonl", "no-ids.jsonl", []),
    ],
)
@pytest.mark.parametrize("ending", [b"", b"{bad\n"])
def test_a_resumed_run_gives_what_a_fresh_run_gives(run, cases, first, second, options, ending):
    Path("in.jsonl").write_bytes(Path(cases(first)).read_bytes() + ending)
    run("resolve", "in.jsonl", "-o", "out.jsonl")
    before = Path("out.jsonl").read_bytes()
    Path("in.jsonl").write_bytes(Path(cases(second)).read_bytes().removeprefix(b"{bad\n"))
    assert run("resolve", "in.jsonl", "-o", "out.jsonl", "--resume", *options).exit_code == 0
    assert before != Path("out.jsonl").read_bytes() == run("resolve", "in.jsonl", "-f", "jsonl", *options).stdout_bytes


@pytest.mark.parametrize(
    ("format", "content"),
    [
        ("text", "my notes"),
        ("jsonl", "my notes"),
        ("jsonl", '{"id": 1, "text": "他"}\n'),
        ("jsonl", '{"id": 1, "text": "另一批。", "links": []}\n'),
    ],
)
def test_resume_refuses_to_lose_what_it_would_not_write(run, format, content):
    Path("out").write_text(content, "utf-8")
    for _ in range(2):
        assert run("resolve", "-f", format, "-o", "out", "--resume", input=TEXT).exit_code == 2
    assert Path("out").read_text("utf-8") == content


def test_a_damaged_journal(run):
    Path("out.txt.progress").write_text("damaged " * 40)
    result = run("resolve", "-o", "out.txt", "--resume", input=TEXT)
    assert result.exit_code == 2 and "out.txt.progress: it is damaged" in result.stderr


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="no device that is always full")
def test_a_full_disk_names_the_file(run):
    result = run("resolve", "-o", "/dev/full", input=TEXT)
    assert result.exit_code == 2 and "/dev/full: cannot be written (No space" in result.stderr


@pytest.mark.parametrize(("suffix", "separator"), [("csv", ","), ("tsv", "\t")])
def test_a_sheet_of_links_opens_in_excel_as_text(run, cases, suffix, separator):
    run("resolve", cases("formula.jsonl"), "-o", f"out.{suffix}")
    header, row = csv.reader(Path(f"out.{suffix}").read_text("utf-8").splitlines(), delimiter=separator)
    assert header[:4] == ["\ufeffid", "pronoun", "pronoun_start", "pronoun_end"]
    assert row[:10] == ["'=1+1", "他", "3", "4", "李明", "0", "2", "李明", "0", "2"] and row[11] == "李明说[他]会来。"


def test_the_suffix_chooses_the_format(run, jsonl):
    for name in ("out.json", "out.ndjson", "out.htm"):
        assert run("resolve", jsonl("in.jsonl", *THREE[:2]), "-o", name).exit_code == 0
    assert json.loads(Path("out.json").read_bytes()) == list(
        map(json.loads, Path("out.ndjson").read_bytes().splitlines())
    )
    assert Path("out.htm").read_text("utf-8").startswith("<!doctype html>")
    assert "No .docx file can be made" in run("resolve", "in.jsonl", "-o", "out.docx").stderr


@pytest.mark.parametrize("name", ["page.html", "rows.csv", "strs.json"])
def test_an_output_with_the_inputs_suffix_is_the_same_file_with_its_prose_changed(run, cases, name):
    assert run("resolve", cases(name), "-o", f"out-{name}").exit_code == 0
    written = Path(f"out-{name}").read_text("utf-8")
    assert written.partition(RESOLVED)[:2] == (Path(name).read_text("utf-8").partition(TEXT)[0], RESOLVED)
    assert "他昨天辞职了" in written or '<a href="/z">张伟</a>买了一本书。张伟' in written
    run("resolve", name, "-o", "out.txt")
    assert Path("out.txt").read_text("utf-8").startswith(RESOLVED + "\n")


def test_a_row_that_fails_is_written_back_as_it_was(run):
    Path("in.csv").write_text(f"id,text\n1,他,多了\n2,{TEXT}\n", "utf-8")
    result = run("resolve", "in.csv", "-o", "out.csv")
    assert result.exit_code == 1 and Path("out.csv").read_text("utf-8") == f"id,text\n1,他,多了\n2,{RESOLVED}\n"


def test_markdown_files_in_one_output_keep_their_marks_and_stay_apart(run):
    Path("a.md").write_text(f"*{TEXT}*", "utf-8")
    assert run("resolve", "a.md", "a.md", "-f", "text").stdout == f"*{RESOLVED}*\n" * 2


def test_a_folder_is_written_back_file_by_file(run):
    files = {"a.md": "# 会议\n\n{}\n", "sub/b.jsonl": '{{"n": 1.10, "text": "{}"}}\n', "c.txt": "{}\n"}
    for folder in ("in/sub", "out"):
        Path(folder).mkdir(parents=True)
    for name, form in files.items():
        Path("in", name).write_text(form.format(TEXT), "utf-8")
    assert run("resolve", "in", "-o", "out").exit_code == 0 and sorted(os.listdir()) == ["in", "out"]
    assert all(Path("out", name).read_text("utf-8") == form.format(RESOLVED) for name, form in files.items())


def test_a_slash_names_a_new_folder(run):
    Path("a.md").write_text(TEXT, "utf-8")
    assert run("resolve", "a.md", "-o", "new.v2/").exit_code == 0 and sorted(os.listdir()) == ["a.md", "new.v2"]
    assert Path("new.v2/a.md").read_text("utf-8") == RESOLVED


@pytest.mark.parametrize(
    "command",
    [
        "resolve a.md -f standalone -o out.docx",
        "resolve a.docx -f jsonl -o out.docx",
        "resolve a.docx b.docx -f text -o out.docx",
        "resolve a.md -f jsonl -o out.jsonl.gz",
        "cast a.md -f csv -o out.xlsx",
        "check a.md -o out.csv",
        "check a.md -o out.htm",
        "chunk a.md -o out.csv",
        "rewrite a.txt -o out.docx",
    ],
)
def test_no_file_gets_a_suffix_that_belies_it(run, command):
    result = run(*command.split())
    assert result.exit_code == 2 and Path(command).suffix in result.stderr and not os.listdir()


def test_a_word_file_is_written_as_one(run):
    document = (docx := pytest.importorskip("docx")).Document()
    document.add_paragraph(TEXT)
    document.save("a.docx")
    assert run("resolve", "a.docx", "-o", "b.docx").exit_code == 0
    run("resolve", "--input-format", "docx", "-f", "text", "-o", "c.docx", input=Path("a.docx").read_bytes())
    assert [docx.Document(name).paragraphs[0].text for name in ("b.docx", "c.docx")] == [RESOLVED] * 2


def test_a_bad_file_costs_a_folder_no_other(run):
    Path("in").mkdir()
    Path("in/bad.json").write_text("[")
    Path("in/code.md").write_text("    pass\n")
    assert run("resolve", "in", "-o", "out/").exit_code == 1 and os.listdir("out") == ["code.md"]
    assert Path("out/code.md").read_text() == "    pass\n"
