import json
from pathlib import Path

import pytest
import spacy

from spacy_bicoref.archive import BUNDLED
from spacy_bicoref.corpus.formats import read_corpus, write_corpus

TEXT = "李明见到了王芳。她告诉他，会议取消了。"
RIGHT = {"text": TEXT, "clusters": [[[0, 2], [11, 12]], [[5, 7], [8, 9]]]}
SWAPPED = {"text": TEXT, "clusters": [[[0, 2], [8, 9]], [[5, 7], [11, 12]]]}
ROOT = Path(__file__).parents[2]
WRITTEN = ROOT / "assets/corpus/written-train.jsonl"


@pytest.mark.parametrize("suffix", ["jsonl", "conll", "conllu", "jsonlines", "spacy"])
def test_evaluate(run, jsonl, suffix):
    write_corpus(Path(f"gold.{suffix}"), read_corpus(Path(jsonl("in.jsonl", RIGHT, RIGHT, RIGHT, SWAPPED))))
    figures = json.loads(run("evaluate", f"gold.{suffix}", "--json").stdout)[f"gold.{suffix}"]
    assert (figures["pronouns"], figures["link_f"], figures["referent_f"]) == (8, 0.75, 0.75)


def test_the_network_is_scored_with_no_spacy_pipeline(run, jsonl, monkeypatch):
    monkeypatch.setattr(spacy, "load", pytest.fail)
    english = {"human": ["Li Ming met Wang Fang.", "She told him that the meeting was cancelled."]}
    corpus = jsonl("gold.jsonl", RIGHT | {"sentences": [[0, 8], [8, 19]], "translations": english})
    assert json.loads(run("evaluate", corpus, "--json").stdout)[corpus]["link_f"] == 1


def test_evaluate_prints_a_row_for_each_corpus(run, jsonl):
    rows = run("evaluate", jsonl("a.jsonl", RIGHT), jsonl("b.jsonl", SWAPPED)).stdout.splitlines()
    assert [row.split()[:6] for row in rows[1:]] == [["a.jsonl", "2", *["100.0"] * 4], ["b.jsonl", "2", *["0.0"] * 4]]
    assert rows[1].split()[6] == "-"  # no pronoun is non-anaphoric


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["evaluate", "missing.jsonl"], "cannot be read"),
        (["evaluate", "bare.jsonl"], "holds no labels"),
        (["evaluate", "gold.jsonl", "--translation-kind", "human"], "Use one of: any, none"),
        (["train", "gold.jsonl", "-o", "gold.jsonl"], "also an input"),
        (["train", "gold.jsonl", "-o", "new/../gold.jsonl"], "also an input"),
        (["evaluate", "nested-corpus.jsonl"], "line 1: not JSON (Nested too deeply"),
        (["train", "gold.jsonl", "-o", "w.npz", "--config", "gold.jsonl"], "[training] section"),
        (["train", "nouns.jsonl", "-o", "w.npz", "--method", "ranker"], "No pronoun"),
        (["train", "nouns.jsonl", "-o", "w.npz", "--config", str(ROOT / "configs/fast.cfg")], "No pronoun"),
        (["train", "nouns.jsonl", "-o", "w.npz", "--weights", str(BUNDLED / "fast.npz")], "No pronoun"),
    ],
)
def test_refusals(run, jsonl, cases, arguments, cause):
    cases("nested-corpus.jsonl")
    jsonl("gold.jsonl", RIGHT)
    jsonl("bare.jsonl", {"text": TEXT, "clusters": []})
    jsonl("nouns.jsonl", {"text": "李明来了。李明走了。", "clusters": [[[0, 2], [5, 7]]]})
    result = run(*arguments)
    assert result.exit_code == 2 and cause in result.stderr and not Path("w.npz").exists()


@pytest.mark.parametrize("options", [[], ["--from-scratch"]])
def test_a_trained_ranker_serves_the_command_line_and_the_component(run, jsonl, options):
    documents = [json.loads(line) for line in WRITTEN.read_text("utf-8").splitlines()[::60]]
    corpus = jsonl("train.jsonl", *({**document, "translations": {}} for document in documents))
    result = run("train", corpus, "--dev", corpus, "-o", "models/mine.npz", "--method", "ranker", *options)
    assert result.exit_code == 0 and "are in the training corpus" in result.stderr
    _, before, after = (row.split() for row in result.stdout.splitlines())
    assert before[1:] == run("evaluate", corpus, "--method", "ranker").stdout.splitlines()[1].split()[1:]
    assert after[1:] == run("evaluate", corpus, "--weights", "models/mine.npz").stdout.splitlines()[1].split()[1:]

    nlp = spacy.load("zh_core_web_sm")
    nlp.add_pipe("bilingual_pronoun", config={"weights": "models/mine.npz", "threshold": 0.0})
    nlp.to_disk("pipeline")
    scores = [round(link.score, 4) for link in nlp(TEXT)._.pronoun_antecedents]

    def printed(*arguments):
        output = run("resolve", "-f", "jsonl", "--threshold", "0", *arguments, input=TEXT).stdout
        return [link["score"] for link in json.loads(output)["links"]]

    assert len(scores) == 2 and scores == printed("--weights", "models/mine.npz") != printed("--method", "ranker")
    if not options:
        assert printed("--model", "pipeline") == scores


def test_a_draft_and_resolved_lines_are_corpora(run):
    for name in ("a.draft", "a.jsonl"):
        assert run("resolve", "-o", name, input="李明写下{x}。他笑了。").exit_code == 0
    assert "\\{x\\}" in Path("a.draft").read_text("utf-8")
    figures = json.loads(run("evaluate", "a.draft", "a.jsonl", "--json").stdout)
    assert figures["a.draft"] == figures["a.jsonl"] and figures["a.draft"]["link_f"] == 1
