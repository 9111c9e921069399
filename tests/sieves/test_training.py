from dataclasses import replace
from pathlib import Path

import pytest
from typer.testing import CliRunner

from scripts.__main__ import app as scripts
from scripts.reports.sieves import ablation_rows
from scripts.tables.word_lists import learn_word_lists
from spacy_bicoref.archive import Archive
from spacy_bicoref.cli import app
from spacy_bicoref.corpus.document import Document
from spacy_bicoref.corpus.jsonl import write_jsonl
from spacy_bicoref.errors import BicorefError
from spacy_bicoref.sieves.parameters import SieveParameters, Tuning
from spacy_bicoref.training.samples import prepare
from spacy_bicoref.training.sieves.examples import arabic_examples, total
from spacy_bicoref.training.sieves.fit import fit_arabic
from spacy_bicoref.training.sieves.tune import count_heads, count_pairs, tune


def labelled(words, *chains):
    """Every word is a noun phrase, and chains list positions."""
    spans, at = [], 0
    for word in words.split():
        spans.append((at, at + len(word)))
        at += len(word) + 1
    return Document("d", words, clusters=[[spans[i] for i in chain] for chain in chains], noun_phrases=spans)


# "The president" is Obama, and "thing" is never the same thing twice.
CORPUS = [labelled("أوباما شيء الرئيس شيء مصر مصر", [0, 2], [4, 5]) for _ in range(4)]


def test_pairs_and_heads_are_counted_by_document():
    examples = arabic_examples(CORPUS, SieveParameters("ar"))
    pairs, heads = count_pairs(examples), count_heads(examples)
    assert (pairs["أوباما", "الرئيس"], pairs["شيء", "شيء"]) == (0.9, 0.1)
    assert (heads["<noun>"], heads["مصر"], heads["شيء"]) == (0.75, 0.95, 0.15)
    assert count_pairs(examples[:1]) == {}


def test_tuning_finds_the_thresholds_and_the_ablation_shows_their_worth():
    parameters = fit_arabic(CORPUS, CORPUS)
    examples = arabic_examples(CORPUS, parameters)
    assert total(examples, parameters.tuning()).conll_f == 1
    assert [row[-1] for row in ablation_rows("closed", parameters.tuning(), examples, examples)] == [
        "100.0",
        "100.0",
        "50.0",
        "50.0",
    ]


def test_tuning_keeps_no_change_that_costs_one_of_the_corpora():
    apart, together = labelled("شيء شيء مصر مصر", [2, 3]), labelled("شيء شيء مصر مصر", [0, 1], [2, 3])
    examples = arabic_examples([apart] * 6 + [together], SieveParameters("ar", heads={"شيء": 0.1}))
    assert total(examples[6:], tune(examples)).conll_f < 1
    assert total(examples[6:], tune(examples, corpora=[slice(0, 6), slice(6, 7)])).conll_f == 1


def test_tuning_relaxes_a_condition_that_the_labels_break():
    nested = Document("d", "مصر", clusters=[[(0, 3), (0, 4)]], noun_phrases=[(0, 3), (0, 4)])
    nested.text += " "
    assert tune(arabic_examples([nested] * 2, SieveParameters("ar"))).relaxed == {"exact_string.not_nested"}


def test_a_gain_in_one_document_alone_changes_nothing():
    documents = [labelled("شيء شيء مصر مصر", [2, 3]), *[labelled("مصر مصر", [0, 1])] * 3]
    parameters = SieveParameters("ar", {("شيء", "شيء"): 0.01})
    assert tune(arabic_examples(documents, parameters)) == Tuning()
    assert tune(arabic_examples(documents * 2, parameters)).s_low == 0.02


def test_corpora_that_cannot_teach_are_refused():
    with pytest.raises(BicorefError, match="no chain"):
        fit_arabic(CORPUS, [labelled("مصر مصر")])
    with pytest.raises(BicorefError, match="parse trees"):
        fit_arabic([Document("d", "مصر")], CORPUS)


def test_attributes_spread_from_pronouns_to_heads(zh):
    text = "新娘买了电脑。她喜欢它。医生说他很忙。"
    document = Document("d", text, clusters=[[(0, 2), (7, 8)], [(4, 6), (10, 11)], [(12, 14), (15, 16)]])
    samples = prepare(zh, [document], None)
    lists = learn_word_lists(samples * 6).lists
    assert lists == {
        "animate": {"新娘", "医生"},
        "inanimate": {"电脑"},
        "female": {"新娘"},
        "male": set(),
        "singular": {"新娘", "电脑", "医生"},
        "plural": set(),
    }
    assert not any(learn_word_lists(samples * 2).lists.values())


def test_the_commands_write_parameters_and_word_lists(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_jsonl(Path("ar.jsonl"), [replace(document, id=str(i)) for i, document in enumerate(CORPUS)])
    story = Document(
        "d", "新娘买了电脑。她喜欢它。新娘笑了。", clusters=[[(0, 2), (7, 8), (12, 14)], [(4, 6), (10, 11)]]
    )
    write_jsonl(Path("zh.jsonl"), [replace(story, id=str(i)) for i in range(3)])

    def run(command):
        return CliRunner().invoke(app, ["train-sieves", *command.split()], catch_exceptions=False)

    for command, language in (("arabic", "ar"), ("chinese", "zh")):
        assert run(f"{command} --train {language}.jsonl --dev {language}.jsonl -o out.npz").exit_code == 0
        assert SieveParameters.from_archive(Archive.load(Path("out.npz"))).language == language
    listed = CliRunner().invoke(scripts, ["build", "word-lists", "zh.jsonl", "--output", "words.npz"])
    assert "1 animate, 1 inanimate" in listed.output
    assert run("arabic --train ar.jsonl --dev ar.jsonl -o ar.jsonl").exit_code == 2
