"""The OntoNotes workflow, on a few made-up documents in the CoNLL-2012 layout."""

import re
import shutil

import pytest
import spacy
from typer.testing import CliRunner

from scripts.__main__ import app
from scripts.ontonotes import data, experiments
from spacy_bicoref.archive import Archive
from spacy_bicoref.errors import BicorefError, FormatError
from spacy_bicoref.resolvers.model import RankerWeights
from spacy_bicoref.sieves.parameters import SieveParameters

MEN = [("李明", "John"), ("张伟", "David"), ("刘强", "Peter")]
WOMEN = [("王芳", "Mary"), ("李娜", "Susan"), ("陈丽", "Linda"), ("赵敏", "Alice")]
STORIES = {  # a word, and after a slash its chain
    "chinese": ["{0}/0 见到 了 {1}/1 。", "他/0 买 了 苹果/2 。", "她/1 喜欢 它/2 。", "{0}/0 感谢 她/1 。"],
    "english": ["{0}/0 met {1}/1 .", "He/0 bought bread/2 .", "She/1 likes it/2 .", "{0}/0 thanked her/1 ."],
    "arabic": ["وصل الرئيس/0 .", "غادر الرئيس/0 ."],
}
NUMBERS = {"train": range(6), "development": range(6, 8), "test": range(8, 10)}
CONFIG = """
[training]
pruning_thresholds = [0.02]
[training.ends]
epochs = 30
least_count = 2
[training.starts]
epochs = 30
least_count = 2
[training.ranker]
members = 1
epochs = 1

[translator]
@misc = "tests.story_translator"
"""


def sentences(language, number):
    names = [pair[language == "english"] for pair in (MEN[number % 3], WOMEN[number % 4])]
    return [[word.partition("/")[::2] for word in line.format(*names).split()] for line in STORIES[language]]


def conll(language, number):
    name, lines = f"nw/own/00/{language}_{number:04}", []
    for part in range(1 + (number == 0)):
        lines.append(f"#begin document ({name}); part {part:03}")
        for sentence in sentences(language, number):
            for i, (word, chain) in enumerate(sentence):
                tree = "(TOP" * (i == 0) + ("(NP*)" if chain else "*") + ")" * (i == len(sentence) - 1)
                cell = f"({chain})" if chain else "-"
                lines.append(f"{name} {part} {i} {word} NN {tree} - - - - * {cell}")
            lines.append("")
        lines.append("#end document")
    return "\n".join(lines) + "\n"


@spacy.registry.misc("tests.story_translator")
def story_translator():
    pairs = (pair for n in range(10) for pair in zip(sentences("chinese", n), sentences("english", n), strict=True))
    english = {"".join(w for w, _ in zh): " ".join(w for w, _ in en) for zh, en in pairs}
    return lambda texts: [english[text] for text in texts]


@pytest.fixture
def root(tmp_path):
    for language in STORIES:
        for split, numbers in NUMBERS.items():
            folder = tmp_path / f"conll-2012/v4/data/{split}/data/{language}/annotations/nw/own/00"
            folder.mkdir(parents=True)
            for number in numbers:
                text = conll(language, number)
                (folder / f"{language}_{number:04}.v4_gold_conll").write_text(text, encoding="utf-8")
                unlabelled = re.sub(r"\(\d\)$", "-", text, flags=re.M)
                (folder / f"{language}_{number:04}.v4_auto_conll").write_text(unlabelled, encoding="utf-8")
    lines = [f"nw/own/00/chinese_{number:04}\tnw/own/00/english_{number:04}\n" for number in (0, 1, 2, 8, 9)]
    (tmp_path / "parallel.tsv").write_text("".join(lines), encoding="utf-8")
    return tmp_path / "conll-2012"


def both(root):
    return [data.read_splits(root, language) for language in ("chinese", "english")]


def test_the_whole_workflow(root, tmp_path):
    output = tmp_path / "results"
    (tmp_path / "run.cfg").write_text(CONFIG)
    options = ["--output", output, "--config", tmp_path / "run.cfg", "--parallel", tmp_path / "parallel.tsv"]
    result = CliRunner().invoke(app, ["ontonotes", str(root), *map(str, options)], catch_exceptions=False)
    report = (output / "report.md").read_text(encoding="utf-8")
    assert report.strip() in result.stdout
    assert "do not compare" in report
    assert "## Table 2, with machine translation" in report
    assert "## Table 3, five folds of 5 documents" in report
    in_table_2, _, in_table_3 = re.findall(r"\| `weighted`.*", report)
    assert re.findall(r"\(([\d.]+)\)", in_table_2) == ["71.1", "71.5", "71.3", "70.4", "70.8"]
    assert re.findall(r"\(([\d.]+)\)", in_table_3) == ["63.8", "65.3", "64.5", "64.5", "67.0", "65.7"]
    for row in ("English", "Chinese closed", "Chinese open", "Arabic", r"`sieve` \(Baseline 2\)"):
        assert float(re.search(rf"\| {row} \| ([\d.]+)", report)[1]) > 70
    assert RankerWeights.from_archive(Archive.load(output / "model.npz")).preset == "fast"
    for language in ("zh", "en", "ar"):
        assert SieveParameters.from_archive(Archive.load(output / f"sieves-{language}.npz")).language == language


def test_each_document_is_read_once_from_its_gold_file(root):
    splits = data.read_splits(root, "chinese")
    assert [len(part) for part in splits] == [7, 2, 2]
    assert all(len(document.clusters) == 3 for document in splits.documents)


def test_folds_test_each_document_once_and_keep_its_parts_together(root):
    documents = data.read_splits(root, "chinese").documents
    folds = list(experiments.five_folds(documents))
    assert sorted(d.id for fold in folds for d in fold.test) == sorted(d.id for d in documents)
    assert all(sum(len(data.by_name(part)) for part in fold) == 10 for fold in folds)
    with pytest.raises(BicorefError, match="at least 5"):
        list(experiments.five_folds(documents[:4]))


def test_a_human_translation_is_aligned_across_parts(root, tmp_path):
    pairs = data.read_parallel(tmp_path / "parallel.tsv", *both(root))
    first, second, *_ = data.with_human_translation(pairs, *both(root))
    english = ["John met Mary.", "He bought bread.", "She likes it.", "John thanked her."]
    assert first.translations == second.translations == {"human": english}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("nw/own/00/chinese_0001\n", "line 1: give a Chinese and an English"),
        ("\nnw/own/00/english_0001 nw/own/00/chinese_0001\n", "line 2: no Chinese document"),
        ("", "no documents"),
    ],
)
def test_a_bad_list_of_translations(root, tmp_path, text, message):
    (tmp_path / "bad.tsv").write_text(text)
    with pytest.raises(FormatError, match=message):
        data.read_parallel(tmp_path / "bad.tsv", *both(root))


def test_a_list_of_translations_from_a_spreadsheet(root, tmp_path):
    (tmp_path / "list.csv").write_text('"nw/own/00/chinese_0001","nw/own/00/english_0002",\r\n', encoding="utf-8-sig")
    pairs = data.read_parallel(tmp_path / "list.csv", *both(root))
    assert pairs == {"nw/own/00/chinese_0001": "nw/own/00/english_0002"}


def test_folders_that_are_not_ready(root):
    def refused(message):
        with pytest.raises(BicorefError, match=message):
            data.read_splits(root, "chinese")

    test = root / "v4/data/test"
    for path in list(test.rglob("*gold_conll")):
        path.unlink()
    refused("Add the key")
    for path in list(test.rglob("*_conll")):
        path.rename(path.with_suffix(".v4_auto_skel"))
    refused("skeleton2conll")
    shutil.rmtree(test)
    refused("no .*file for chinese test")
    shutil.rmtree(root)
    refused("not a folder")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("model = 1", "cannot be used"),
        ('[translator]\n@misc = "nobody"', "cannot be used"),
        ('[translator]\nmodel = "x"', "names none"),
        ("[translation]", "use only"),
    ],
)
def test_a_bad_config(tmp_path, text, message):
    (tmp_path / "bad.cfg").write_text(text)
    with pytest.raises(FormatError, match=message):
        experiments.main(tmp_path, tmp_path / "out", config=tmp_path / "bad.cfg")
