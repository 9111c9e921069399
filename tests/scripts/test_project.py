import json
import shlex
import shutil
import tomllib
from pathlib import Path

import pytest
import spacy
from packaging.requirements import Requirement
from typer.main import get_command
from typer.testing import CliRunner
from weasel.util import load_project_config

from scripts.__main__ import app
from scripts.package import assemble
from scripts.reports import benchmark, pronouns
from spacy_bicoref.archive import BUNDLED
from spacy_bicoref.cli import app as bicoref
from spacy_bicoref.corpus.document import Document
from spacy_bicoref.corpus.formats import write_corpus

ROOT = Path(__file__).parents[2]


@pytest.fixture
def project(tmp_path):
    shutil.copy(ROOT / "project.yml", tmp_path)
    return load_project_config(tmp_path)


def test_every_line_is_a_command_with_options_that_it_takes(project):
    programs = {"scripts": get_command(app), "spacy_bicoref": get_command(bicoref)}
    for line in (line for command in project["commands"] for line in command["script"]):
        _, _, program, *arguments = shlex.split(line)
        command = programs[program]
        while hasattr(command, "commands"):
            command = command.commands[arguments.pop(0)]
        assert command.help, line
        assert [word for word in arguments if word.startswith(("assets/corpus", "configs/", "spacy_bicoref/"))] == [
            word for word in arguments if "/" in word and (ROOT / word).is_file() and not word.startswith("training/")
        ]
        command.make_context(program, arguments)


def test_the_documented_commands_are_there(project):
    names = {*project["workflows"], *(command["name"] for command in project["commands"])}
    trains = {"train", "train-accurate", "train-ranker", "train-ranker-accurate", "train-sieves"}
    assert names >= trains | {"fetch", "evaluate", "ablate", "benchmark", "package", "tables", "teach"}


@pytest.mark.parametrize(
    "command",
    [
        *(f"build {table} --output out" for table in ("dictionary", "english-gender", "aligner", "words")),
        "fit-english --output out",
        "fit-ranker fast.cfg --output out",
        "teach weights.npz --labels out --traits out",
        "report ablation fast.cfg weights.npz dev.jsonl",
    ],
)
def test_no_changed_file_is_learnt_from(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "configs/fast.cfg", tmp_path)
    for name in ("cc-cedict/cedict_ts.u8", "ngender/ngender/charfreq.csv", "gap/gap-test.tsv", "drcd/DRCD_dev.json"):
        Path("assets/upstream", name).parent.mkdir(parents=True)
        Path("assets/upstream", name).write_text("changed")
    result = CliRunner().invoke(app, command.split())
    assert (result.exit_code, "wrong checksum" in result.output, Path("out").exists()) == (2, True, False)


@pytest.mark.parametrize("weights", ["network-fast.npz", "fast.npz"])
def test_evaluate_has_both_models_whichever_weights_it_gets(weights, zh, en, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(spacy, "load", lambda name, **_: zh if name.startswith("zh") else en)
    for name, value in {"require_upstream": None, "read_gap": [], "gap_scores": {}}.items():  # GAP is not at hand
        monkeypatch.setattr(pronouns, name, lambda *_, value=value: value)
    english = {"human": ["Wang Fang came, and she was glad."]}
    labels = {"clusters": [[(0, 2), (5, 6)]], "sentences": [(0, 10)], "translations": english}
    write_corpus(tmp_path / "dev.jsonl", [Document("a", "王芳来了，她很高兴。", **labels)])
    pronouns.main(BUNDLED / weights, [tmp_path / "dev.jsonl"], cache=tmp_path)
    printed = capsys.readouterr().out
    for method in ("network", "ranker"):
        assert printed.count(f"| `{method}` (ours) | 100.0 | 100.0 | 100.0 |") == 2
        assert f"| `{method}` | 100.0 / 100.0" in printed


@pytest.mark.parametrize(("weights", "row"), [("network-fast.npz", "fast"), ("accurate.npz", "ranker-accurate")])
def test_the_benchmark_measures_given_weights_in_their_own_row(weights, row):
    components = benchmark.with_weights(str(BUNDLED / weights))
    assert [name for name, component in components.items() if "weights" in component.config] == [row]
    assert (benchmark.BLANK in components[row].pipelines) == (row == "fast")


@pytest.mark.parametrize("weights", ["network-fast.npz", "fast.npz"])
def test_a_packaged_pipeline_bears_the_terms_of_its_weights(weights, tmp_path):
    assemble(BUNDLED / weights, tmp_path, "zh_core_web_sm")
    meta = json.loads((tmp_path / "meta.json").read_text(encoding="utf-8"))
    assert (meta["license"], meta["author"], meta["email"]) == ("CC BY-SA 4.0", "spacy_bicoref", "")
    assert {"name": "zh_core_web_sm", "author": "Explosion", "license": "MIT"} in meta["sources"]
    assert "ExplosionAI" in (tmp_path / "LICENSES_SOURCES").read_text(encoding="utf-8")
    assert spacy.load(tmp_path)("王芳来了，她很高兴。")._.pronoun_resolved_text == "王芳来了，王芳很高兴。"


@pytest.mark.parametrize(
    ("name", "version"),
    [
        ("torch", "2.5.1"),  # transformers refuses to load a .bin model with it
        ("transformers", "4.55.4"),  # CTranslate2's converter passes `dtype`
        ("openai", "1.55.2"),  # fails with httpx 0.28
        ("typer", "0.15.4"),  # fails with the click 8.2 that spaCy needs
        ("ray", "3.0"),
    ],
)
def test_a_version_that_cannot_work_is_not_allowed(name, version):
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    groups = [declared["dependencies"], *declared["optional-dependencies"].values()]
    requirements = [Requirement(line) for group in groups for line in group]
    assert {version in own.specifier for own in requirements if own.name == name} == {False}
