from pathlib import Path

import numpy as np
import pytest

from scripts.english_resolver import fit_english
from scripts.ranker import train_from_config
from scripts.reports.paper_tables import method_tallies, table_2
from scripts.tables.raw_passages import raw_passages
from spacy_bicoref import BicorefError
from spacy_bicoref.corpus.document import Document
from spacy_bicoref.corpus.jsonl import read_jsonl
from spacy_bicoref.evaluation.pronoun_scores import Tally
from spacy_bicoref.resolvers.model import bundled_weights
from spacy_bicoref.training.ranker import fit_mentions, fit_ranker
from spacy_bicoref.training.ranker.fit_pairs import soon_pairs
from spacy_bicoref.training.ranker.settings import RankerSettings
from spacy_bicoref.training.ranker.trainer import RankerTrainer
from spacy_bicoref.training.ranker.tune import hill_climb
from spacy_bicoref.training.sieves.fit import fit_for_rankers

ROOT = Path(__file__).parents[2]
CORPUS = ROOT / "assets" / "corpus"
SMALL = {"batch_items": 300, "epochs": 4, "members": 1}


def short_documents(part):
    return [document for document in read_jsonl(CORPUS / f"written-{part}.jsonl") if document.genre == "short"]


def test_a_small_run_learns_and_its_weights_load(zh, pipeline, tmp_path):
    settings = RankerSettings().updated({"pruning_thresholds": [0.02], "ends": SMALL, "starts": SMALL, "ranker": SMALL})
    trainer = RankerTrainer(zh, None, settings, tmp_path)
    dev = trainer.samples(short_documents("dev"))
    model = trainer.train(
        trainer.samples(short_documents("train")[:250]), dev, bundled_weights().pair_resolvers.english
    )
    tallies = method_tallies(model, trainer.examples(model, dev))
    assert sum(tallies["ranker"], Tally()).link_f > 0.45
    assert "| `weighted` (Method 4) |" in table_2(tallies)
    model.to_archive().save(tmp_path / "mine.npz")
    doc = pipeline(bilingual_pronoun={"weights": str(tmp_path / "mine.npz")})("王芳来了，她很高兴。")
    assert doc._.pronoun_resolved_text == "王芳来了，王芳很高兴。"


@pytest.mark.parametrize("partial", [False, True])
def test_what_a_partial_document_leaves_unlabelled_is_no_negative(zh, partial):
    text = "李明见到了王芳。她告诉他，会议取消了。"
    document = Document("a", text, clusters=[[(5, 7), (8, 9)]], pronouns=[(8, 9)], partial=partial)
    trainer, weights = RankerTrainer(zh, None, RankerSettings()), bundled_weights()
    samples = trainer.samples([document])
    (ends,), _ = fit_mentions._examples(samples)
    for target in (*ends.targets[:2], *fit_ranker._targets(*trainer.examples(weights, samples))[:2]):
        assert target.right[target.groups >= 0].all() == partial
    assert trainer.adapt(weights, samples, []).preset == "fast"


def test_the_sieves_refuse_partial_documents(zh):
    with pytest.raises(BicorefError, match='"a" is partial'):
        fit_for_rankers(zh, [Document("a", "他来了。", partial=True)], [], [bundled_weights()], None)


def test_the_english_resolver_learns_from_english_chains(en):
    documents = []
    for woman, man in [("Mary", "John"), ("Susan", "Peter"), ("Alice", "David")] * 4:
        text = f"{woman} met {man}. She smiled and he left."
        spans = [(text.index(word), text.index(word) + len(word.strip())) for word in (woman, "She", man, "he left")]
        documents.append(Document("", text, clusters=[spans[:2], [spans[2], (spans[3][0], spans[3][0] + 2)]]))
    weights = fit_english(en, documents, None).weights
    assert weights.max() > 0 > weights.min()


def test_soon_instances_stop_at_the_closest_antecedent():
    groups, coreferent = np.array([0, 0, 0, 0, 1, 1]), np.array([0, 0, 1, 1, 0, 0], bool)
    preceding = np.array([0, 1, 1, 1, 1, 1], bool)
    assert soon_pairs(groups, preceding, coreferent).tolist() == [False, True, True, False, False, False]


def test_hill_climbing_returns_to_earlier_parameters():
    choices = dict.fromkeys("xy", range(5))
    assert hill_climb({"x": 0, "y": 0}, choices, lambda v: 3 * v["y"] - (v["x"] - v["y"]) ** 2) == {"x": 4, "y": 4}


def test_training_without_the_assets_says_how_to_get_them(tmp_path):
    with pytest.raises(BicorefError, match="spacy project"):
        train_from_config(ROOT / "configs" / "fast.cfg", tmp_path, tmp_path)


def test_an_unknown_setting_is_named():
    with pytest.raises(BicorefError, match="'epoch'"):
        RankerSettings().updated({"ranker": {"epoch": 3}})


def test_no_training_text_is_held_back(shared):
    upstream = shared / "upstream"
    texts = [passage.text for passage in raw_passages(upstream, CORPUS)]
    texts += [d.text for path in CORPUS.glob("*-train*.jsonl") for d in read_jsonl(path, upstream)]
    everything = "\n".join(texts)
    measured = [document for path in (shared / "eval").glob("*.jsonl") for document in read_jsonl(path)]
    assert [d.id for d in measured if len(d.text) > 60 and d.text[20:60] in everything] == []


def test_a_smaller_corpus_gets_more_passes_unless_a_config_fixes_them():
    assert [RankerSettings().for_adapting(size).ranker.epochs for size in (1, 20, 80, 5000)] == [40, 40, 10, 5]
    fixed = RankerSettings().updated({"ranker": {"epochs": 2}}).for_adapting(20)
    assert (fixed.ranker.epochs, fixed.ends.epochs) == (2, 40)
