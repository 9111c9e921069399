import json
import shutil
from pathlib import Path

import pytest
import spacy
from typer.testing import CliRunner

from spacy_bicoref.cli import app


@pytest.fixture
def run(zh, tmp_path, monkeypatch):
    """The command line in this process and in an empty folder. The Chinese pipeline is read from disk only once."""
    load = spacy.load

    def shared_load(name, **settings):
        if name != "zh_core_web_sm":
            return load(name, **settings)
        nlp = spacy.blank("zh", vocab=zh.vocab)
        nlp.tokenizer = zh.tokenizer
        for pipe in zh.pipe_names:
            nlp.add_pipe(pipe, source=zh)
        return nlp

    monkeypatch.setattr(spacy, "load", shared_load)
    monkeypatch.chdir(tmp_path)
    return lambda *arguments, input=None: CliRunner().invoke(app, arguments, input=input, catch_exceptions=False)


@pytest.fixture
def cases(tmp_path):
    """Copies a file of tests/cases to where the command runs."""
    return lambda name: Path(shutil.copy(Path(__file__).parents[1] / "cases" / name, tmp_path)).name


@pytest.fixture
def jsonl(tmp_path):
    def write(name, *records):
        lines = [record if isinstance(record, str) else json.dumps(record, ensure_ascii=False) for record in records]
        (tmp_path / name).write_text("\n".join(lines) + "\n", "utf-8")
        return name

    return write
