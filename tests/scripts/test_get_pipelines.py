import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

SCRIPT = Path(__file__).parents[2] / "scripts" / "get_pipelines.py"
BOTH = ["zh_core_web_sm", "en_core_web_sm"]


@pytest.mark.parametrize(
    ("installed", "status", "downloads", "from_conda"),
    [([], 0, BOTH, []), ([], 1, BOTH[:1], BOTH), (BOTH[:1], 1, BOTH[1:], BOTH[1:]), (BOTH, 1, [], [])],
)
def test_conda_forge_supplies_what_spacy_download_cannot(monkeypatch, installed, status, downloads, from_conda):
    main = runpy.run_path(str(SCRIPT))["main"]
    asked, fell_back = [], []

    def download(command, **options):
        asked.append(command[-1])
        return SimpleNamespace(returncode=status, stderr="ConnectionError")

    finder = SimpleNamespace(find_spec=lambda name: name if name in installed else None)
    monkeypatch.setitem(main.__globals__, "importlib", SimpleNamespace(util=finder))
    monkeypatch.setitem(main.__globals__, "subprocess", SimpleNamespace(run=download, PIPE=None))
    monkeypatch.setitem(main.__globals__, "from_conda_forge", fell_back.extend)
    monkeypatch.setattr("sys.argv", [str(SCRIPT)])
    main()
    assert (asked, fell_back) == (downloads, from_conda)
