import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from spacy_bicoref.cli import app, columns, sources
from spacy_bicoref.corpus.formats import read_corpus

TEXT = "李明见到了王芳。她告诉他，会议取消了。"
RESOLVED = "李明见到了王芳。王芳告诉李明，会议取消了。\n"
THREE = [{"id": i, "text": TEXT.replace("王芳", name)} for i, name in enumerate(["王芳", "张丽", "刘娟"])]


def lines(output):
    return [json.loads(line) for line in output.splitlines()]


def test_table_from_standard_input(run):
    result = run("resolve", input=TEXT)
    assert result.exit_code == 0 and result.stderr == ""
    assert [row.split()[:3] for row in result.stdout.splitlines()[2:4]] == [["8", "她", "王芳"], ["11", "他", "李明"]]


def test_resolved_text_keeps_the_users_own_layout(run):
    assert run("resolve", "-f", "text", input=TEXT).stdout == RESOLVED
    saved = "　　李明見到了王芳。\r\n\r\n　　她告訴他，會議取消了。\r\n"
    expected = saved.replace("她", "王芳").replace("他", "李明")
    assert run("resolve", "-f", "text", input=saved.encode()).stdout_bytes.decode() == expected


def test_jsonl_passes_other_fields_through(run, jsonl):
    name = jsonl("in.jsonl", {"meta": {"a": [1]}, "text": TEXT, "id": 0}, "", {"text": ""}, '{"text": "\\ud83d他"}')
    first, empty, odd = lines(run("resolve", name, "-f", "jsonl").stdout)
    assert 0.5 < first["links"][0].pop("score") <= 1
    assert first["links"][0] == {"pronoun": [8, 9], "antecedent": [5, 7], "referent": [5, 7], "referents": [[5, 7]]}
    assert (first["id"], first["text"], first["meta"]) == (0, TEXT, {"a": [1]})
    assert empty.pop("coref") == {"entities": [], "omitted": [], "quotes": []}
    assert empty == {"id": "in.jsonl:3", "text": "", "links": []}
    assert odd["text"] == "\ud83d他"


@pytest.mark.parametrize("speakers", [[[0, 5, "甲"], [6, 12, "乙"], [13, 18, "甲"]], ["甲", "乙", "甲"]])
def test_speakers(run, speakers):
    record = json.dumps({"text": "我要回家。\n我还在加班。\n我先走了。", "speakers": speakers})
    (output,) = lines(run("resolve", "-f", "jsonl", input=record).stdout)
    assert [(link["pronoun"], link["antecedent"]) for link in output["links"]] == [([13, 14], [0, 1])]


def test_folders_in_order_of_name(run):
    Path("in/sub").mkdir(parents=True)
    for name in ("in/b.TXT", "in/sub/c.txt", "in/a.txt", "in/.hidden.txt", "in/cover.png"):
        Path(name).write_text(TEXT, "utf-8")
    Path("in/cast.json").write_text('[{"name": "李明"}]', "utf-8")
    result = run("resolve", "in", "-f", "jsonl", "--entities", "in/cast.json")
    assert [Path(line["id"]).as_posix() for line in lines(result.stdout)] == ["in/a.txt", "in/b.TXT", "in/sub/c.txt"]
    assert result.stderr == "Warning: in: 1 file(s) of other kinds are not read: cover.png.\n"


@pytest.mark.parametrize("format", ["conll", "conllu"])
def test_chains(run, format, method):
    assert run("resolve", "--method", method, "-o", f"out.{format}", input=TEXT).exit_code == 0
    (document,) = read_corpus(Path(f"out.{format}"))
    assert (document.text, document.clusters) == (TEXT, [[(0, 2), (11, 12)], [(5, 7), (8, 9)]])
    assert os.listdir() == [f"out.{format}"]


def test_columns_have_words_and_tags_where_a_pipeline_is_named(run):
    assert "\t王芳\tNR\t" in run("resolve", "-f", "conll", "--model", "zh_core_web_sm", input=TEXT).stdout
    assert "\t王\t" in run("resolve", "-f", "conll", input=TEXT).stdout


@pytest.mark.parametrize("format", ["conll", "conllu"])
def test_a_book_written_in_parts_is_one_document(run, monkeypatch, format):
    text = TEXT + "\n张伟买了2台电脑。王芳说她很忙。\n李明问张伟，他什么时候来。"
    whole = run("resolve", "-f", format, input=text).stdout
    monkeypatch.setattr(columns, "SENTENCES_IN_PART", 2)
    assert run("resolve", "-f", format, input=text).stdout == whole
    assert run("resolve", "-f", format, input=" ").stdout.startswith(whole.partition("\n")[0])


def test_translation(run, jsonl):
    Path("en.txt").write_text("Li Ming met Wang Fang. She told him that the meeting was cancelled.", "utf-16")
    page = run("resolve", "--translation", "en.txt", "-f", "html", input=TEXT).stdout
    assert "She told him that the meeting was cancelled." in page
    assert "exactly one text" in run("resolve", jsonl("in.jsonl", *THREE), "--translation", "en.txt").stderr
    Path("en.txt").write_text(TEXT, "utf-8")
    result = run("resolve", "--translation", "en.txt", input=TEXT)
    assert result.exit_code == 1 and "stdin: The translation is not in English" in result.stderr


def test_entities_and_threshold(run, jsonl):
    cast = jsonl("cast.jsonl", {"name": "李明", "gender": "female"}, {"name": "王芳", "gender": "male"})
    assert "李明告诉王芳" in run("resolve", "-f", "text", "--entities", cast, input=TEXT).stdout
    assert run("resolve", "-f", "text", "--threshold", "1", input=TEXT).stdout == TEXT + "\n"


def test_bad_records_are_reported_and_the_rest_resolved(run, jsonl):
    bad = ["{oops", "[1]", {"txt": "他"}, {"text": 5}, {"text": "他", "speakers": [[0, 9, "甲"]]}]
    path = Path(jsonl("in.jsonl", THREE[0], *bad, THREE[1]))
    path.write_bytes(path.read_bytes() + b'{"text": "\xff"}\n')
    result = run("resolve", "missing.txt", "in.jsonl", "-f", "jsonl")
    assert result.exit_code == 1 and [line["id"] for line in lines(result.stdout)] == [0, 1]
    causes = ["missing.txt: cannot be read", "in.jsonl, line 2: not JSON", "line 3: not a JSON object"]
    causes += ['line 4: "text" is missing', 'line 5: "text" is 5', "no stretch of this text", "line 8: it holds a dam"]
    for cause, message in zip([*causes, "7 record(s) failed, and 2 were"], result.stderr.splitlines(), strict=True):
        assert cause in message


@pytest.mark.parametrize(
    ("arguments", "cure"),
    [
        (["--model", "zh_core_web_xl"], "python -m spacy download zh_core_web_xl"),
        (["--model", "."], "not a spaCy pipeline"),
        (["--model", "blank:zh", "--method", "ranker"], "not a Chinese pipeline with a parser"),
        (["--format", "xml"], "Use one of: table, text"),
        (["--preset", "slow"], "fast, accurate"),
        (["--method", "guess"], "ranker"),
        (["--threshold", "50"], "from 0 to 1"),
        (["--weights", "none.npz"], "bicoref train"),
        (["--encoding", "chinese!!x"], "gb18030"),
        (["--entities", "old.txt"], "old.txt, line 1: not JSON"),
        (["--piece-size", "5"], "100 to 100,000"),
    ],
)
def test_bad_settings_leave_an_older_output_alone(run, arguments, cure):
    Path("old.txt").write_text("kept")
    Path("out.txt").write_text("kept")
    result = run("resolve", "-o", "out.txt", *arguments, input=TEXT)
    assert result.exit_code == 2 and cure in result.stderr and Path("out.txt").read_text() == "kept"


def test_notes_for_an_empty_file_and_for_text_with_no_chinese(run, jsonl):
    assert run("resolve", input="").stderr == "Warning: stdin is empty.\n"
    result = run("resolve", jsonl("in.jsonl", THREE[0], {"text": "He left."}))
    assert (result.exit_code, result.stderr) == (0, "Warning: in.jsonl, line 2: the text has no Chinese in it.\n")


def test_limits(run, monkeypatch):
    monkeypatch.setattr("spacy_bicoref.documents.record.LONGEST_TEXT", 10)
    assert "longer than the limit of 10 characters" in run("resolve", input=TEXT).stderr
    monkeypatch.setattr(sources, "LARGEST_FILE", 10)
    assert "split it into several" in run("resolve", input=TEXT).stderr


def test_output_never_overwrites_input(run):
    Path("in").mkdir()
    Path("in/a.txt").write_text(TEXT, "utf-8")
    os.link("in/a.txt", "linked.txt")
    for arguments in (
        ["in/a.txt", "-o", "in/../in/a.txt"],
        ["in/a.txt", "-o", "in/new/../a.txt"],
        ["in/a.txt", "-o", "in"],
        ["in", "-o", "linked.txt"],
        ["in", "-o", "in/new.jsonl"],
        ["-", "--translation", "in/a.txt", "-o", "in/a.txt"],
    ):
        result = run("resolve", *arguments)
        assert result.exit_code == 2 and "input" in result.stderr
    assert Path("in/a.txt").read_text("utf-8") == TEXT and os.listdir("in") == ["a.txt"]


def test_several_processes_write_the_same_as_one(run, jsonl):
    command = ["resolve", jsonl("in.jsonl", THREE[0], "{oops", *THREE[1:]), "-f", "jsonl"]
    several = subprocess.run(
        [sys.executable, "-m", "spacy_bicoref", *command, "--n-process", "2", "--progress"], capture_output=True
    )
    assert several.returncode == 1 and several.stdout == run(*command).stdout_bytes
    assert b"line 2: not JSON" in several.stderr and b"%|" in several.stderr


def test_workers_end_when_their_parent_is_killed():
    script = """
import multiprocessing, time
from spacy_bicoref.cli.workers import _follow_parent
def work():
    _follow_parent()
    print("working", flush=True)
    time.sleep(60)
    print("outlived", flush=True)
multiprocessing.get_context("fork").Process(target=work).start()
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        assert parent.stdout.readline() == b"working\n"
        parent.kill()
        assert parent.stdout.read() == b""


def test_the_users_own_links_survive(run, cases):
    (line,) = lines(run("resolve", cases("links.jsonl"), "-f", "jsonl", "--resolved-text").stdout)
    assert line["input_links"] == ["https://example.com/a"] and line["resolved_text"] == RESOLVED.strip()
    (again,) = lines(run("resolve", "-f", "jsonl", input=json.dumps(line)).stdout)
    assert (again["input_links"], again["input_input_links"]) == (line["input_links"], line["links"])


@pytest.mark.parametrize("format", ["table", "text", "jsonl", "json", "csv", "html", "script", "conll", "conllu"])
def test_half_a_surrogate_pair_costs_nothing(run, cases, format):
    result = run("resolve", cases("sur.jsonl"), "-f", format)
    assert (result.exit_code, result.stderr) == (0, "") and "会" in result.stdout_bytes.decode()


def test_the_encoding_reaches_the_cast_and_the_translation(run, cases):
    command = ["resolve", cases("cast-story-gbk.txt"), "--entities", cases("cast-gbk.json"), "-f", "text"]
    assert "颦儿没有抬头" in run(*command).stdout
    command[1] = cases("short-gbk.txt")  # it holds no name of the cast, so it says nothing of the cast's encoding
    assert "encoding cannot be told" in run(*command).stderr and run(*command, "--encoding", "gbk").exit_code == 0
    assert "wasn’t" in run("resolve", "--translation", cases("en-cp1252.txt"), "-f", "html", input=TEXT).stdout


def test_damage_is_reported_with_its_line(run, cases):
    result = run("resolve", cases("cut-utf8.txt"), cases("utf8-one-bad-byte.txt"), cases("short-gbk.txt"), "-f", "text")
    assert [line[:4] for line in result.stdout.splitlines()] == ["小李今天", "周强见到", "\ufffd孙丽回", "他来了。"]
    assert "cut-utf8.txt, line 1: a damaged" in result.stderr and "byte.txt, line 2: a damaged" in result.stderr
    result = run("resolve", cases("gbk_bad.jsonl"), "-f", "text")
    assert result.stdout == RESOLVED * 3 and "line 4: it holds a damaged character" in result.stderr


def test_escape_codes_do_not_reach_the_terminal(run, cases):
    assert "\\x1b]0;title\\x07" in run("evaluate", cases("escape-id.jsonl")).stderr
    assert "a\\x1b[2J: cannot be read" in run("resolve", "a\x1b[2J").stderr


def test_a_closed_standard_input(monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", None)
    assert app(["resolve"], standalone_mode=False) == 2 and "Standard input is closed" in capsys.readouterr().err


def test_an_output_that_links_to_itself_is_replaced(run):
    Path("a.txt").write_text(TEXT, "utf-8")
    Path("loop").symlink_to("loop")
    assert run("resolve", "a.txt", "-o", "loop").exit_code == 0
    assert "王芳" in Path("loop").read_text("utf-8")
