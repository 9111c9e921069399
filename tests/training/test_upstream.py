import gzip
import hashlib
import shutil
import subprocess
import sys
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from weasel.util import load_project_config

from spacy_bicoref.errors import BicorefError
from spacy_bicoref.training import upstream
from spacy_bicoref.training.upstream import fetch_upstream, pins, require_upstream

ROOT = Path(__file__).parents[2]
STORY, COUNTS = "他来了。\r\n".encode(), b"ann\t0 9 0 0\n"


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


@pytest.fixture
def server(tmp_path):
    """Serves tmp_path on the loopback interface."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as httpd:
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{httpd.server_port}"
        httpd.shutdown()


@pytest.fixture
def small(tmp_path, monkeypatch):
    """Two small sources in place of the real ones, a mirror of them, and the folder to fill."""
    wheel = tmp_path / "counts-1.0-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("counts/data.txt", COUNTS)
        archive.writestr("counts-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: counts\nVersion: 1.0\n")
        archive.writestr("counts-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\n")
    pin = {"requirement": "counts==1.0", "sha256": sha256(wheel.read_bytes()), "members": {"a.gz": "counts/data.txt"}}
    sources = {
        "tales": {"github": "owner/tales/c0ffee", "files": {"全集/故 乡.md": sha256(STORY)}},
        "counts": {"pip": pin, "files": {"a.gz": sha256(COUNTS)}},
    }
    monkeypatch.setattr(upstream, "pins", lambda: sources)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", tmp_path.as_uri())
    save(tmp_path / "owner/tales/c0ffee/全集/故 乡.md", STORY)
    save(tmp_path / "mirror/tales/全集/故 乡.md", STORY)
    save(tmp_path / "mirror/counts/a.gz", gzip.compress(COUNTS))
    return tmp_path / "upstream"


@pytest.mark.parametrize("origin", ["pinned", "folder", "url"])
def test_fetching(small, tmp_path, server, origin):
    mirror = {"pinned": "", "folder": str(tmp_path / "mirror"), "url": f"{server}/mirror/"}[origin]
    fetch_upstream(small, mirror=mirror, github=server)
    assert (small / "tales/全集/故 乡.md").read_bytes() == STORY
    assert gzip.decompress((small / "counts/a.gz").read_bytes()) == COUNTS
    require_upstream(small)


def test_missing_and_changed_files_are_named_and_repaired(small, tmp_path):
    save(small / "counts/a.gz", gzip.compress(COUNTS)[:-9])
    with pytest.raises(BicorefError, match=r"(?s)tales: 1 missing.*counts: 1 with a wrong checksum.*BICOREF_MIRROR"):
        require_upstream(small)
    fetch_upstream(small, ["counts"], str(tmp_path / "mirror"))
    require_upstream(small, ["counts"])
    with pytest.raises(BicorefError, match=r"no third-party source tale\b"):
        require_upstream(small, ["tale"])


def test_a_wrong_file_is_not_saved_and_the_rest_is_fetched(small, tmp_path):
    save(tmp_path / "mirror/tales/全集/故 乡.md", b"other")
    with pytest.raises(BicorefError, match=r"tales: .*wrong sha256"):
        fetch_upstream(small, mirror=str(tmp_path / "mirror"))
    assert [path.name for path in small.iterdir()] == ["counts"]


def test_unreachable_sources_are_all_named(small, tmp_path, server):
    (tmp_path / "counts-1.0-py3-none-any.whl").unlink()
    with pytest.raises(BicorefError, match=r"(?s)tales: HTTP Error 404.*counts: pip could not.*BICOREF_MIRROR"):
        fetch_upstream(small, github=f"{server}/nothing")


@pytest.mark.parametrize(("variable", "overrides"), [("", {}), ("/a b/镜像", {}), ("/x", {"vars.mirror": "../m"})])
def test_the_project_file_lists_the_pins(monkeypatch, tmp_path, variable, overrides):
    monkeypatch.setenv("BICOREF_MIRROR", variable)
    shutil.copy(ROOT / "project.yml", tmp_path)
    mirror = overrides.get("vars.mirror", variable)
    assets = load_project_config(tmp_path, overrides=overrides)["assets"]
    assert {asset["dest"]: asset["url"] for asset in assets if not asset.get("extra")} == {
        f"assets/upstream/{name}/{file}": (
            f"{mirror}/{name}/{file}" if mirror else f"{upstream.GITHUB}/{source['github']}/{file}"
        )
        for name, source in pins().items()
        for file in source["files"]
        if mirror or "github" in source
    }


def test_spacy_project_assets_takes_the_real_files_from_a_mirror(shared, tmp_path, monkeypatch):
    monkeypatch.setenv("BICOREF_MIRROR", str(shared / "upstream"))
    shutil.copy(ROOT / "project.yml", tmp_path)
    command = [sys.executable, "-m", "spacy", "project", "assets"]
    output = subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, text=True).stdout
    assert "Checksum doesn't match" not in output
    require_upstream(tmp_path / "assets" / "upstream")
