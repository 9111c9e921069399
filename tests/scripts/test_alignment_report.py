import json
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from scripts.__main__ import app
from scripts.reports.alignment import measure, read_labels
from spacy_bicoref.alignment.words import bundled_word_aligner
from spacy_bicoref.corpus.jsonl import read_jsonl
from spacy_bicoref.errors import FormatError

DOCUMENT = {
    "id": "one",
    "text": "下雨了。她认识医生。",
    "sentences": [[0, 4], [4, 10]],
    "clusters": [],
    "pronouns": [],
    "translations": {"human": ["It rained.", "She knows the doctor."]},
}
SHE = {"id": "one", "translation": "human", "mention": [4, 5], "sentence": 1, "heads": [[0, 3]]}
DOCTOR = SHE | {"mention": [7, 9], "heads": [[14, 20]]}


def write(folder, labels):
    (folder / "corpus.jsonl").write_text(json.dumps(DOCUMENT))
    (folder / "sample.jsonl").write_text("\n".join(map(json.dumps, labels)))
    return {"one": read_jsonl(folder / "corpus.jsonl")[0]}


def test_missed_and_wrong_alignments_count_apart(tmp_path, zh, en):
    documents = write(tmp_path, [SHE, DOCTOR])
    aligners = {
        "bundled": bundled_word_aligner(),
        "silent": lambda pairs: [np.zeros((len(a), len(b))) for a, b in pairs],
        "first word": lambda pairs: [np.eye(len(b))[[0] * len(a)] for a, b in pairs],
    }
    counts = measure(documents, read_labels(tmp_path / "sample.jsonl", documents), (zh, en), aligners)
    found = [(counts[name, "human"]["aligned"], counts[name, "human"]["right"]) for name in aligners]
    assert found == [(2, 2), (0, 0), (2, 1)]


def test_the_command_prints_rate_and_precision(tmp_path):
    write(tmp_path, [SHE, DOCTOR | {"heads": []}])
    files = [str(tmp_path / "corpus.jsonl"), "--sample", str(tmp_path / "sample.jsonl")]
    result = CliRunner().invoke(app, ["report", "alignment", *files])
    assert result.stdout.splitlines()[-1].split() == ["statistical", "human", "2", "100.0%", "50.0%"]


@pytest.mark.parametrize("fault", [{"id": "two"}, {"translation": "machine"}, {"sentence": 0}, {"heads": None}])
def test_a_label_that_fits_no_mention_is_named_by_line(tmp_path, fault):
    documents = write(tmp_path, [SHE, SHE | fault])
    with pytest.raises(FormatError, match="line 2"):
        read_labels(tmp_path / "sample.jsonl", documents)


def test_an_empty_sample_is_refused(tmp_path):
    documents = write(tmp_path, [])
    with pytest.raises(FormatError, match="holds no labels"):
        read_labels(tmp_path / "sample.jsonl", documents)


def test_the_sample_is_of_mentions_in_gold_chains(shared):
    documents = {document.id: document for document in read_jsonl(shared / "eval/real-dev.jsonl")}
    labels = read_labels(Path(__file__).parents[2] / "assets/alignment-sample.jsonl", documents)
    assert sorted(label.translation for label in labels) == ["human"] * 100 + ["machine"] * 100
    assert all(any(label.mention in chain for chain in documents[label.id].clusters) for label in labels)
