"""The package works once installed away from the checkout. Its dependencies are borrowed from this environment."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
FIRST_EXAMPLE = """
import spacy

nlp = spacy.blank("zh")
nlp.add_pipe("bilingual_pronoun")
doc = nlp("李明见到了王芳。她告诉他，会议取消了。")
for link in doc._.pronoun_antecedents:
    assert 0 <= link.score <= 1
    print(link.pronoun.text, link.antecedent.text, link.referent.text)

import spacy_bicoref

print(spacy_bicoref.__file__)
"""


def run(*command, cwd):
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "PYTHONPATH"))}
    result = subprocess.run(
        command, cwd=cwd, env=environment | {"PYTHONUTF8": "1"}, capture_output=True, encoding="utf-8"
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a repository of its own, without what git ignores."""
    folder = tmp_path_factory.mktemp("repository")
    shutil.copytree(ROOT / "spacy_bicoref", folder / "spacy_bicoref")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    for arguments in (["init"], ["add", "."], [*identity, "commit", "-m", "Copy the package"]):
        run("git", *arguments, cwd=folder)
    return folder


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_first_example_runs_outside_the_checkout(repository, tmp_path, source):
    pip = [sys.executable, "-m", "pip"]
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir"]
    requirement = f"git+{repository.as_uri()}"
    if source == "wheel":
        run(*pip, "wheel", *offline, "--wheel-dir", tmp_path, repository, cwd=tmp_path)
        (requirement,) = tmp_path.glob("*.whl")
    site = tmp_path / "site"
    run(*pip, "install", *offline, "--target", site, requirement, cwd=tmp_path)

    # -S keeps the checkout's editable install from loading, so a file missing from the package cannot be found there.
    paths = [str(site), *(path for path in sys.path if path.endswith("-packages"))]
    script = f"import sys; sys.path += {paths!r}\n{FIRST_EXAMPLE}"
    *links, location = run(sys.executable, "-S", "-c", script, cwd=tmp_path).splitlines()
    assert links == ["她 王芳 王芳", "他 李明 李明"]
    assert Path(location).is_relative_to(site)
    assert (site / "bin" / "bicoref").is_file()
