import gzip
import hashlib
import shlex
import shutil
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from typer.testing import CliRunner
from weasel.util import load_project_config

from scripts.__main__ import app
from scripts.fetch import fetch_upstream
from spacy_bicoref.errors import BicorefError
from spacy_bicoref.training import upstream
from spacy_bicoref.training.upstream import require_upstream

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
    assert [path.name for path in small.rglob("*") if path.is_file()] == ["a.gz"]


def test_unreachable_sources_are_all_named(small, tmp_path, server):
    (tmp_path / "counts-1.0-py3-none-any.whl").unlink()
    with pytest.raises(BicorefError, match=r"(?s)tales: 404.*counts: pip could not.*BICOREF_MIRROR"):
        fetch_upstream(small, github=f"{server}/nothing")


def test_a_wrong_packed_file_is_not_saved(small, tmp_path):
    save(tmp_path / "mirror/counts/a.gz", gzip.compress(b"other"))
    result = CliRunner().invoke(app, ["fetch", "--upstream", str(small), "--mirror", str(tmp_path / "mirror")])
    assert (result.exit_code, (small / "counts/a.gz").exists()) == (2, False)
    assert "a.gz is not the pinned file" in result.output


def test_a_download_that_breaks_off_is_named_and_not_saved(small, tmp_path, server, monkeypatch):
    monkeypatch.setattr(SimpleHTTPRequestHandler, "copyfile", lambda self, source, sink: sink.write(source.read(3)))
    with pytest.raises(BicorefError, match="tales: "):
        fetch_upstream(small, mirror=f"{server}/mirror")
    assert not any(path.is_file() for path in small.rglob("*"))


@pytest.mark.parametrize("posix", [True, False], ids=["posix", "windows"])
@pytest.mark.parametrize("by_variable", [True, False])
def test_the_project_passes_the_mirror_on(small, tmp_path, monkeypatch, posix, by_variable):
    mirror = (tmp_path / "mirror").rename(tmp_path / "a 镜像").as_posix()
    monkeypatch.setenv("BICOREF_MIRROR", mirror if by_variable else "elsewhere")
    shutil.copy(ROOT / "project.yml", tmp_path)
    commands = load_project_config(tmp_path, overrides={} if by_variable else {"vars.mirror": mirror})["commands"]
    [[line]] = [command["script"] for command in commands if command["name"] == "fetch"]
    CliRunner().invoke(app, [*shlex.split(line, posix=posix)[3:], "--upstream", str(small)], catch_exceptions=False)
    require_upstream(small)


def test_the_real_pins_fit_the_real_files(shared):
    assert upstream.unready_files(shared / "upstream") == {}
