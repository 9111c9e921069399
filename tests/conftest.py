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
