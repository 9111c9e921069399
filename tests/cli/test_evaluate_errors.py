import json

import pytest

from spacy_bicoref.cli.evaluate import score
from spacy_bicoref.documents.record import Result
from spacy_bicoref.records.resolution import Entity, Link, Omission, Quotation, Resolution

TEXT = "李明见到了王芳。她笑了，点点头：“好。”"
LI, WANG, SHE, QUOTATION = (0, 2), (5, 7), (8, 9), (16, 20)
CHAINS = {"id": "a\x1b[2J", "text": TEXT, "clusters": [[WANG, SHE]]}
LABELS = {"zeros": [{"at": 12, "role": "subject", "antecedent": SHE}], "quotes": [{"span": QUOTATION, "speaker": WANG}]}


@pytest.fixture
def fixed_result(monkeypatch):
    """Right but for the speaker, whatever the bundled model would say."""
    resolution = Resolution(
        entities=(Entity((LI,), LI), Entity((WANG, SHE), WANG)),
        links=(Link(SHE, WANG, (WANG,), 0.9),),
        omissions=(Omission(12, "subject", WANG, 1, 0.9),),
        quotations=(Quotation(QUOTATION, LI, 0, 0.9),),
    )
    monkeypatch.setitem(score.__globals__, "resolve_record", lambda *_: Result(resolution))


def test_chains_omissions_and_speakers_are_reported_where_labelled(run, jsonl, fixed_result):
    files = jsonl("all.jsonl", CHAINS | LABELS), jsonl("chains.jsonl", CHAINS)
    heading, *rows = run("evaluate", *files).stdout.splitlines()
    assert heading.endswith("Chain F1  Omitted F  Speakers")
    assert [row.split()[-3:] for row in rows] == [["100.0", "100.0", "0.0"], ["100.0", "-", "-"]]
    assert run("evaluate", jsonl("part.jsonl", CHAINS | {"partial": True})).stdout.split("\n")[0].endswith("Overall")
    everything, chains = json.loads(run("evaluate", *files, "--json").stdout).values()
    assert everything == chains | {"omitted_f": 1, "speaker_accuracy": 0}
    assert (chains["chain_f1"], chains["non_anaphoric_accuracy"]) == (1, 0)


def test_errors_are_listed_with_their_context(run, jsonl, fixed_result):
    corpus = jsonl("all.jsonl", CHAINS | LABELS)
    count, _, row, *_ = run("evaluate", corpus, "--errors").stdout.splitlines()
    assert count == "all.jsonl: 1 mistake(s)"
    assert row.split() == [
        "a[2J",
        "16",
        "speaker",
        "王芳",
        "(5)",
        "李明",
        "(0)",
        "明见到了王芳。她笑了，点点头：[“好。”]",
    ]
    [error] = json.loads(run("evaluate", corpus, "--errors", "--json").stdout)[corpus]["errors"]
    assert (error["span"], error["given"]) == ([16, 20], {"span": [0, 2], "text": "李明"})


def test_a_wrong_link_of_the_bundled_model_is_listed(run, jsonl):
    corpus = jsonl("wrong.jsonl", {"text": TEXT, "clusters": [[LI, SHE]], "partial": True})
    [error] = json.loads(run("evaluate", corpus, "--errors", "--json").stdout)[corpus]["errors"]
    assert (error["kind"], error["expected"]["text"], error["given"]["text"]) == ("link", "李明", "王芳")
