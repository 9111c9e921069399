from pathlib import Path

import pytest
import spacy

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def zh():
    return spacy.load("zh_core_web_sm")


@pytest.fixture(scope="session")
def en():
    return spacy.load("en_core_web_sm")


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("../shared is absent")
    return folder


@pytest.fixture(scope="session")
def pipeline(zh):
    """Builds a pipeline of zh_core_web_sm's components and the named ones, each with its config."""

    def build(**components):
        nlp = spacy.blank("zh", vocab=zh.vocab)
        nlp.tokenizer = zh.tokenizer
        for name in zh.pipe_names:
            nlp.add_pipe(name, source=zh)
        for name, config in components.items():
            nlp.add_pipe(name, config=config)
        return nlp

    return build


@pytest.fixture(scope="session")
def fast():
    nlp = spacy.load("zh_core_web_sm")
    nlp.add_pipe("bilingual_pronoun")
    return nlp


@pytest.fixture(scope="session")
def referents():
    return lambda doc: [
        (link.pronoun.text, "+".join(s.text for s in link.referents)) for link in doc._.pronoun_antecedents
    ]
