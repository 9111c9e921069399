import multiprocessing

import pytest


@pytest.fixture(autouse=True)
def cache_home(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache" / "spacy_bicoref"


@pytest.fixture
def in_forks():
    """Calls each function in a forked process of its own, all at once, as `nlp.pipe` does."""

    def run(*functions):
        context = multiprocessing.get_context("fork")
        results = context.Queue()
        workers = [
            context.Process(target=lambda i=i, function=function: results.put((i, function())), daemon=True)
            for i, function in enumerate(functions)
        ]
        for worker in workers:
            worker.start()
        answers = sorted(results.get(timeout=90) for _ in workers)
        for worker in workers:
            worker.join()
        return [answer for _, answer in answers]

    return run
