import hashlib
import json
from pathlib import Path

import pytest

from spacy_bicoref.corpus.document import Document
from spacy_bicoref.corpus.formats import read_corpus, write_corpus
from spacy_bicoref.corpus.jsonl import read_jsonl, write_jsonl
from spacy_bicoref.errors import FormatError

CORPUS = Path(__file__).parents[2] / "assets" / "corpus"
PLAIN = {"text": "李明说他来。", "clusters": [[[0, 2], [3, 4]]]}


def saved(folder, *records):
    path = folder / "mine.jsonl"
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


def test_text_and_clusters_are_enough(tmp_path):
    assert read_jsonl(saved(tmp_path, PLAIN)) == [Document("mine-1", "李明说他来。", clusters=[[(0, 2), (3, 4)]])]


def test_half_a_surrogate_pair_in_another_field_is_written_back(tmp_path):
    documents = read_jsonl(saved(tmp_path, PLAIN | {"note": "cut \ud83d"}))
    write_jsonl(tmp_path / "again.jsonl", documents)
    assert read_jsonl(tmp_path / "again.jsonl") == documents


@pytest.mark.parametrize("translation", [[[0, 4, "Come."], [5, 8, "Fine."]], ["Come.", "Fine."]])
def test_a_resolved_line_keeps_a_translation_in_segments(tmp_path, translation):
    line = {"text": "你来吧。\n好的。", "links": [], "translation": translation, "speakers": [[5, 8, "乙"]]}
    (document,) = read_jsonl(saved(tmp_path, line))
    assert (document.sentences, document.speakers) == ([(0, 4), (5, 8)], ["", "乙"])
    assert document.translations == {"given": ["Come.", "Fine."]}


def test_whole_numbers_may_have_a_point(tmp_path):
    (document,) = read_jsonl(saved(tmp_path, PLAIN | {"pronouns": [[3.0, 4.0]]}))
    assert document.text[slice(*document.pronouns[0])] == "他"


def test_a_windows_file_with_blank_lines_and_a_line_separator_in_its_text(tmp_path):
    line = json.dumps({"id": 7, "text": "甲\u2028乙", "clusters": [], "speakers": None}, ensure_ascii=False)
    (tmp_path / "a.jsonl").write_bytes(f"{line}\r\n\r\n".encode("utf-8-sig"))
    assert read_jsonl(tmp_path / "a.jsonl") == [Document("7", "甲\u2028乙")]


@pytest.mark.parametrize("suffix", ["jsonl", "spacy"])
def test_omissions_and_quotations_are_labelled_empty_or_unlabelled(tmp_path, suffix):
    zero, quote = {"at": 4, "role": "owner", "antecedent": [0, 2]}, {"span": [3, 6], "speaker": [0, 2]}
    labels = [{"zeros": [zero], "quotes": [quote], "partial": True}, {"zeros": [], "quotes": []}, {"quotes": ["mine"]}]
    documents = read_jsonl(saved(tmp_path, *(PLAIN | fields for fields in labels)))
    assert [(d.omissions, d.quotations, d.partial, d.extra) for d in documents] == [
        ([(4, "owner", (0, 2))], [((3, 6), (0, 2))], True, {}),
        ([], [], False, {}),
        (None, None, False, {"quotes": ["mine"]}),
    ]
    write_corpus(tmp_path / f"copy.{suffix}", documents)
    assert read_corpus(tmp_path / f"copy.{suffix}") == documents


def test_the_written_corpus_survives_writing(tmp_path):
    documents = read_jsonl(CORPUS / "written-dev.jsonl")
    documents[0].extra["note"] = {"checked": True}
    write_jsonl(tmp_path / "copy.jsonl", documents)
    assert read_jsonl(tmp_path / "copy.jsonl") == documents
    assert documents[0].text[slice(*documents[0].clusters[0][0])] == "乔以宁"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"text": None}, '"text" is missing'),
        ({"text": ["李明"]}, '"text" must be a string'),
        ({"text": "李明说他\ud83d"}, "half a surrogate pair"),
        ({"clusters": [[0, 2]]}, r"holds 0 where a \[start, end\]"),
        ({"clusters": [[[0, 7]]]}, "text of 6 characters"),
        ({"pronouns": [[3, 3]]}, "end excluded"),
        ({"sentences": [[0, 4], [3, 6]]}, "in order and apart"),
        ({"speakers": ["甲"]}, '"speakers" has 1 entries and "sentences" 0'),
        ({"translations": "Li said so."}, "must be an object"),
        ({"sentences": [[0, 6]], "translations": {"human": []}}, "give one for each"),
        ({"id": "mine-1"}, "also on line 1"),
        ({"zeros": [{"at": 9, "role": "subject", "antecedent": [0, 2]}]}, "an offset in the text"),
        ({"zeros": [{"at": 4, "role": "subject"}]}, '"zeros.antecedent" holds null'),
        ({"quotes": [{"span": [3, 6], "speaker": "李明"}]}, '"quotes.speaker" holds "李明"'),
        ({"format_version": 2}, "upgrade"),
    ],
)
def test_a_bad_line_gets_its_file_line_and_cause(tmp_path, change, cause):
    with pytest.raises(FormatError, match=rf"mine\.jsonl, line 2: .*{cause}"):
        read_jsonl(saved(tmp_path, PLAIN, PLAIN | change))


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b'{"text": ', "not JSON"), (b"[1]", "not a JSON object"), (b"[" * 2000, "Nested too deeply")],
)
def test_a_file_that_is_no_jsonl(tmp_path, content, cause):
    (tmp_path / "a.jsonl").write_bytes(content)
    with pytest.raises(FormatError, match=f"line 1: .*{cause}"):
        read_jsonl(tmp_path / "a.jsonl")


def test_standoff_lines(tmp_path):
    source = {
        "name": "news",
        "file": "zh.txt",
        "pieces": [[4, 6], "说", [8, 11]],
        "sha256": hashlib.sha256(PLAIN["text"].encode()).hexdigest(),
        "translations": {"human": {"file": "en.txt", "lines": [1, 2]}},
    }
    path = saved(tmp_path, {"source": source, "sentences": [[0, 6]], "clusters": PLAIN["clusters"]})
    with pytest.raises(FormatError, match=r"line 1: .*zh\.txt.*spacy project run fetch"):
        read_jsonl(path, tmp_path)

    (tmp_path / "news").mkdir()
    (tmp_path / "news" / "zh.txt").write_bytes("标题\r\n李明\r\n他来。".encode("utf-8-sig"))
    (tmp_path / "news" / "en.txt").write_bytes(b"Title\r\nLi Ming said he would come.\r\n")
    (document,) = read_jsonl(path, tmp_path)
    assert (document.text, document.translations) == (PLAIN["text"], {"human": ["Li Ming said he would come."]})

    (tmp_path / "news" / "zh.txt").write_bytes("标题\r\n王芳\r\n她来。".encode())
    with pytest.raises(FormatError, match="fails its sha256"):
        read_jsonl(path, tmp_path)


def test_the_open_corpus_fills_in_to_the_text_that_was_labelled(shared):
    filled = {document.id: document for document in read_jsonl(shared / "eval" / "real-dev.jsonl")}
    documents = read_jsonl(CORPUS / "open-dev.standoff.jsonl", shared / "upstream")
    assert len(documents) == 61
    assert all((d.text, d.translations) == (filled[d.id].text, filled[d.id].translations) for d in documents)
