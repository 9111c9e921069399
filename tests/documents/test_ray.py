"""On a real Ray instance that these tests start on loopback."""

import json
import os
import signal

import pytest
from typer.testing import CliRunner

from spacy_bicoref import BicorefError, BicorefWarning
from spacy_bicoref.cli import app

ray = pytest.importorskip("ray")
parquet = pytest.importorskip("pyarrow.parquet")

import pyarrow  # noqa: E402

from spacy_bicoref import ray_data  # noqa: E402

RECORDS = [{"id": i, "text": f"李明见到了王芳。她告诉他，第{i}次会议取消了。", "source": "test"} for i in range(70)]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """A file with a bad line, and what one process writes for it."""
    path = tmp_path_factory.mktemp("ray") / "in.jsonl"
    path.write_text("\n".join([*map(json.dumps, RECORDS), "{oops"]))
    return path, CliRunner().invoke(app, ["resolve", str(path), "-f", "jsonl"]).stdout.splitlines()


def test_the_command_on_parquet(corpus, tmp_path):
    (tmp_path / "in").mkdir()
    parquet.write_table(pyarrow.Table.from_pylist([*RECORDS[:3], {"id": 99}]), tmp_path / "in" / "00.parquet")
    for i in range(1, 25):  # more files than Ray samples
        row = {"id": 100 + i, "text": "", **({"links": "mine"} if i == 23 else {})}
        parquet.write_table(pyarrow.Table.from_pylist([row]), tmp_path / "in" / f"{i:02}.parquet")
    command = ["ray", str(tmp_path / "in"), "-o", str(tmp_path / "out"), "--workers", "1"]
    result = CliRunner().invoke(app, command)
    assert result.exit_code == 1 and 'id 99: "text" is None' in result.stderr, result.stderr
    rows = sorted(parquet.read_table(tmp_path / "out").to_pylist(), key=lambda row: row["id"])
    assert rows[:3] == [{**json.loads(line), "input_links": None, "error": None} for line in corpus[1][:3]]
    assert rows[3]["links"] is None and rows[-2]["input_links"] == "mine"
    again = CliRunner().invoke(app, command)
    assert again.exit_code == 2 and "already holds something" in again.stderr


def test_jsonl_is_the_same_as_from_one_process_after_a_worker_is_killed(corpus, tmp_path, monkeypatch):
    loads = tmp_path / "loads"

    class KilledOnce(ray_data._LineWorker):
        def __init__(self, *arguments):
            super().__init__(*arguments)
            self.is_first, self.batches = not loads.exists(), 0
            with loads.open("a") as file:
                print(os.getpid(), file=file)

        def __call__(self, batch):
            self.batches += 1
            if self.is_first and self.batches == 2:
                os.kill(os.getpid(), signal.SIGKILL)
            return super().__call__(batch)

    monkeypatch.setattr(ray_data, "_LineWorker", KilledOnce)
    path, expected = corpus
    with ray_data.local_ray(workers=1):
        assert [node["NodeManagerAddress"] for node in ray.nodes()] in (["127.0.0.1"], ["::1"])
        assert "dashboard" not in ray._private.worker._global_node.all_processes  # it would ask for cloud metadata
        with pytest.raises(BicorefError, match="Use 1 to 1 workers"):
            ray_data.resolve_dataset(ray.data.from_items(RECORDS), workers=2)
        (tmp_path / "a.md").write_text("`他` only", "utf-8")
        with pytest.warns(BicorefWarning, match=r"a\.md: the text has no Chinese"):
            report = ray_data.resolve_files([path, tmp_path / "a.md"], tmp_path / "out")
    written = [line for part in (tmp_path / "out").iterdir() for line in part.read_text("utf-8").splitlines()]
    assert sorted(line for line in written if "a.md" not in line) == sorted(expected)
    assert report.resolved == len(written) == 71
    assert [failure.partition(" (")[0] for failure in report.failures] == [f"{path}, line 71: not JSON"]
    assert len(loads.read_text().split()) == len(set(loads.read_text().split())) == 2
