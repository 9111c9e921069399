"""What 0.1.0 stored opens whole. The files in 0.1.0/ were written by that release, and are never to be edited.

The weights are from `bicoref train --from-scratch` with narrow layers, on the first documents of `written-train`.
"""

import json
import shutil
from pathlib import Path

import pytest
import spacy
from spacy.tokens import DocBin
from spacy.vocab import Vocab
from typer.testing import CliRunner

from spacy_bicoref.cli import app
from spacy_bicoref.translation.cache import CachedTranslator

FROZEN = Path(__file__).parent / "0.1.0"
EXPECTED = json.loads((FROZEN / "expected.json").read_text("utf-8"))


def links(doc):
    return [[*link.offsets[:3], link.score] for link in doc._.pronoun_antecedents]


def results(doc):
    return {
        "links": links(doc),
        "resolved": doc._.pronoun_resolved_text,
        "translation": doc._.translation,
        "speakers": doc._.speakers,
        "known": doc._.known_entities,
        "spans": {key: [[s.start_char, s.end_char, s.label_] for s in group] for key, group in doc.spans.items()},
        "mentions": [span._.mention for span in doc.spans.get("mentions", ())],
        "alignments": [
            [[a.chinese.start_char, a.chinese.end_char, a.english, a.probability] for a in level]
            for level in (doc._.sentence_alignments, doc._.word_alignments, doc._.mention_alignments)
        ],
        "chains": [[[s.start_char, s.end_char] for s in chain] for chain in doc._.coref_chains],
        "merges": [[m.sieve, m.rule, m.antecedent.start_char, m.anaphor.start_char] for m in doc._.coref_merges],
    }


def as_frozen(value, tolerance=1e-3):
    """To compare with JSON, which has lists for tuples and rounded numbers."""
    return json.loads(json.dumps(value), parse_float=lambda number: pytest.approx(float(number), abs=tolerance))


# The int8 encoder's sums differ a little from one processor to another.
@pytest.mark.parametrize(("preset", "tolerance"), [("fast", 1e-3), ("accurate", 0.05)])
def test_weights(pipeline, preset, tolerance):
    nlp = pipeline(bilingual_pronoun={"preset": preset, "weights": str(FROZEN / f"{preset}.npz"), "threshold": 0.0})
    assert as_frozen([links(nlp(text)) for text in EXPECTED["texts"]], tolerance) == EXPECTED[preset]


def test_a_pipeline_of_all_four_components(zh, tmp_path):
    folder = shutil.copytree(FROZEN / "pipeline", tmp_path / "pipeline")
    for name in ("zh_mention_detector", "bilingual_pronoun"):  # theirs were byte for byte this file
        (folder / name).mkdir(exist_ok=True)
        shutil.copy(FROZEN / "fast.npz", folder / name / "weights.npz")
    nlp = spacy.load(folder, vocab=zh.vocab)
    nlp.tokenizer = zh.tokenizer
    for name in reversed(zh.pipe_names):
        nlp.add_pipe(name, source=zh, first=True)
    assert as_frozen([results(nlp(text)) for text in EXPECTED["texts"]]) == EXPECTED["pipeline"]


def test_docs_with_every_kind_of_record():
    docs = DocBin().from_disk(FROZEN / "docs.spacy").get_docs(Vocab())
    assert as_frozen([results(doc) for doc in docs]) == EXPECTED["docs"]


def test_those_docs_have_entities_too():
    doc = next(DocBin().from_disk(FROZEN / "docs.spacy").get_docs(Vocab()))
    entities = [(entity.name, [span.text for span in entity.mentions]) for entity in doc._.coref_entities]
    assert entities == [("李明", ["李明", "他", "李明"]), ("王芳", ["王芳", "她"])]
    assert [link.entity.name for link in doc._.pronoun_antecedents] == ["王芳", "李明"]


def test_a_translation_cache(tmp_path):
    cached = CachedTranslator(pytest.fail, shutil.copytree(FROZEN / "translations", tmp_path / "cache"), name="canned")
    assert cached(["李明见到了王芳。", "她告诉他，会议取消了。", "李明很失望。"]) == EXPECTED["english"]


@pytest.mark.parametrize("name", ["output.jsonl", "output.txt"])
def test_an_interrupted_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FROZEN / "interrupted", tmp_path / "run"))
    result = CliRunner().invoke(app, ["resolve", "input.jsonl", "-o", name, "--resume"])
    assert result.exit_code == 0, result.output
    CliRunner().invoke(app, ["resolve", "input.jsonl", "-o", f"fresh-{name}"])
    resumed = Path(name).read_text("utf-8")
    assert resumed == Path(f"fresh-{name}").read_text("utf-8") and len(resumed.splitlines()) == 3
