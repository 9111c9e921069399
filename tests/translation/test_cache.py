import json
import os
import pickle
import sqlite3

import diskcache
import pytest
from spacy import registry

import spacy_bicoref.components.registered  # noqa: F401
from spacy_bicoref.errors import BicorefError, BicorefWarning
from spacy_bicoref.translation.cache import CachedTranslator


class Counting:
    def __init__(self, cache_key="counting"):
        self.cache_key, self.calls = cache_key, 0

    def __call__(self, sentences):
        self.calls += 1
        return [f"{self.cache_key}: {sentence}" for sentence in sentences]


def test_a_document_is_translated_once_and_outlives_the_object(cache_home):
    inner = Counting()
    assert CachedTranslator(inner)(["甲", "乙"]) == CachedTranslator(inner)(["甲", "乙"])
    assert inner.calls == 1
    with sqlite3.connect(cache_home / "translations/v1/cache.db") as database:
        [(stored,)] = database.execute("SELECT value FROM Cache")
    assert json.loads(stored) == ["counting: 甲", "counting: 乙"]


def test_the_key_holds_the_text_its_order_its_cuts_and_the_translator():
    for name in ("first", "second"):
        cached = CachedTranslator(Counting(name))
        for document in (["甲", "乙"], ["乙", "甲"], ["甲乙"]):
            assert cached(document) == [f"{name}: {sentence}" for sentence in document]


def test_a_wrong_answer_is_not_kept():
    answers = iter([[], ["One."]])
    cached = CachedTranslator(lambda sentences: next(answers), name="flaky")
    with pytest.raises(BicorefError, match="0 translations for 1"):
        cached(["一。"])
    assert cached(["一。"]) == ["One."]


def test_a_translator_with_no_name_of_its_own_needs_one():
    with pytest.raises(BicorefError, match="`name`"):
        CachedTranslator(lambda sentences: sentences)


def test_processes_share_one_cache(in_forks):
    inner = Counting()
    cached = CachedTranslator(inner)
    cached(["父"])
    documents = [[str(number)] for number in range(40)]
    answers = in_forks(*[lambda: [cached(document) for document in documents]] * 3)
    copy = pickle.loads(pickle.dumps(cached))
    assert answers == [[copy(document) for document in documents]] * 3
    assert answers[0][7] == ["counting: 7"]
    assert copy.translator.calls == 1


def test_a_pickled_row_is_never_loaded(tmp_path):
    cached = CachedTranslator(Counting(), tmp_path)
    cached(["甲"])
    with sqlite3.connect(tmp_path / "v1/cache.db") as database:
        database.execute("UPDATE Cache SET mode = ?, value = ?", (diskcache.core.MODE_PICKLE, pickle.dumps(["Pickle"])))
    assert cached(["甲"]) == ["counting: 甲"]


def test_a_damaged_cache_costs_a_warning_and_no_translation(tmp_path):
    (tmp_path / "v1").mkdir()
    (tmp_path / "v1/cache.db").write_bytes(b"not a database" * 100)
    with pytest.warns(BicorefWarning, match="cannot be used.*Delete it"):
        assert CachedTranslator(Counting(), tmp_path)(["甲"]) == ["counting: 甲"]


def test_it_wraps_another_registered_translator(tmp_path):
    registry.misc.register("tests.Counting.v1", func=lambda: Counting())
    config = {
        "@misc": "spacy_bicoref.CachedTranslator.v1",
        "translator": {"@misc": "tests.Counting.v1"},
        "path": str(tmp_path),
    }
    assert registry.resolve({"translator": config})["translator"](["甲"]) == ["counting: 甲"]


@pytest.mark.skipif(os.name != "posix", reason="file modes")
def test_only_its_owner_may_read_a_new_or_an_older_cache(tmp_path):
    paths = [tmp_path / "v1", tmp_path / "v1/cache.db"]
    for _ in ("new", "older"):
        CachedTranslator(Counting(), tmp_path)(["甲"])
        assert [path.stat().st_mode & 0o077 for path in paths] == [0, 0]
        for path in paths:
            path.chmod(0o755)
