import json
import os
import signal
import sys
from pathlib import Path

import pytest

STORY = "王芳是一位建筑师。她设计了很多房子。"
TURNS = ["王芳来了吗？", "来了。", "她带了什么？"]


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_standalone_keeps_a_files_markup(run):
    Path("a.md").write_text("王芳是一位建筑师。\n\n**她**说，她很忙。\n", "utf-8")
    assert run("resolve", "a.md", "--format", "standalone").stdout == "王芳是一位建筑师。\n\n**王芳**说，她很忙。\n"


def test_chunks_carry_the_records_fields(run, jsonl):
    name = jsonl("a.jsonl", {"id": 7, "text": STORY, "url": "u", "start": "May"}, "{", {"text": ""})
    result = run("chunk", name, "--size", "10")
    first, second = lines(result)
    assert result.exit_code == 1 and "a.jsonl, line 2" in result.stderr
    assert first["standalone_text"] == first["text"] == STORY[:9]
    assert [(edit["start"], edit["text"]) for edit in second.pop("edits")] == [(9, "王芳")]
    assert second == {
        "id": 7,
        "chunk": 1,
        "start": 9,
        "end": 18,
        "text": STORY[9:],
        "standalone_text": "王芳" + STORY[10:],
        "entities": ["王芳"],
        "url": "u",
        "input_start": "May",
    }


def test_rewrite_reads_lines_or_json(run, jsonl):
    assert run("rewrite", input="\r\n".join([*TURNS, "", "你好"])).stdout == "王芳带了什么？\n你好\n"
    messages = [
        {"role": role, "content": turn} for role, turn in zip(["user", "assistant", "user"], TURNS, strict=True)
    ]
    result = run("rewrite", jsonl("a.jsonl", {"id": 1, "turns": TURNS}, {"text": "好"}, {"messages": messages}, TURNS))
    assert [line["rewritten"] for line in lines(result)] == ["王芳带了什么？"] * 3 and lines(result)[0]["id"] == 1
    assert result.exit_code == 1 and 'line 2: "turns" or "messages" is missing' in result.stderr
    assert lines(run("rewrite", input=json.dumps(messages, indent=2)))[0]["rewritten"] == "王芳带了什么？"


def test_check_gives_both_places(run):
    english = "Wang Fang is an architect.\r\n  He designed many houses.\r\n"
    Path("a.txt").write_bytes(STORY.encode("utf-8"))
    Path("a.en.txt").write_bytes(english.encode())
    (found,) = lines(run("check", "a.txt", "--translation", "a.en.txt", "--format", "jsonl"))
    assert (english[slice(*found["english"])], found["line"], found["column"]) == ("He", 2, 3)
    assert (found["expected"], found["chinese"], found["entity"]) == ("She", [9, 10], "王芳")
    assert "[He] designed" in run("check", "a.txt", "--translation", "a.en.txt").stdout
    assert 'data-expected="She"' in run("resolve", "a.txt", "--translation", "a.en.txt", "-f", "html").stdout
    assert "--translation" in run("check", "a.txt").stderr


def test_every_piece_of_a_long_text_is_checked(run):
    Path("a.txt").write_text(f"{STORY}\n" * 12, "utf-8")
    Path("a.en.txt").write_text("Wang Fang is an architect. He designed many houses.\n" * 12)
    page = run("resolve", "a.txt", "--translation", "a.en.txt", "-f", "html", "--piece-size", "100").stdout
    assert page.count("The Chinese has 她, for 王芳: She") == 12


@pytest.mark.parametrize("command", ["chunk", "rewrite", "check"])
def test_no_failure_costs_a_file(run, command):
    Path("old.jsonl").write_text("old")
    Path("empty.txt").write_text("")
    for source in ("missing.txt", "empty.txt", "old.jsonl"):
        assert run(command, source, "-o", "old.jsonl").exit_code in (1, 2)
        assert Path("old.jsonl").read_text() == "old"


def test_a_json_output_is_one_array(run):
    Path("en.txt").write_text("Wang Fang is an architect. He designed many houses.")
    run("chunk", "--size", "10", "-o", "chunks.json", input=STORY)
    run("rewrite", "-o", "chats.json", input="你好\n\n再见")
    run("check", "--translation", "en.txt", "-o", "found.json", input=STORY)
    chunks, chats, found = (json.loads(Path(f"{name}.json").read_bytes()) for name in ("chunks", "chats", "found"))
    assert [chunk["text"] for chunk in chunks] == [STORY[:9], STORY[9:]]
    assert chats == [{"turns": [turn], "rewritten": turn} for turn in ("你好", "再见")]
    assert [finding["expected"] for finding in found] == ["She"]


def test_rewrite_reads_a_folder_and_blames_a_broken_file_once(run):
    Path("in").mkdir()
    Path("in/a.json").write_text(json.dumps([["你好"], ["再见"]], indent=2).replace("],", "]"))
    Path("in/b.txt").write_text("你好", "utf-8")
    result = run("rewrite", "in")
    assert result.stdout == "你好\n" and result.stderr.count("not JSON") == 1 and "a.json, line 5" in result.stderr


@pytest.mark.parametrize("command", ["resolve", "check"])
def test_an_empty_translation_is_named(run, command):
    Path("en.txt").write_text("\n")
    result = run(command, "--translation", "en.txt", input=STORY)
    assert result.exit_code == 2 and "en.txt: it is empty" in result.stderr


def test_sigterm_leaves_no_part_of_an_output(run, monkeypatch):
    def lines_then_stopped(*arguments):
        if os.listdir():
            signal.raise_signal(signal.SIGTERM)
        return "{}\n"

    monkeypatch.setattr(sys.modules["spacy_bicoref.cli.chunk"], "_lines", lines_then_stopped)
    assert run("chunk", "-o", "out.jsonl", input='{"text": "他"}\n' * 2).exit_code == 130 and not os.listdir()
