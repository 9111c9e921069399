import io
import os
import stat
import threading

import numpy as np
import pytest

from spacy_bicoref import BicorefWarning, FormatError
from spacy_bicoref.archive import Archive
from spacy_bicoref.files import ENGLISH_ENCODINGS, decode, files_under, json_objects, read_text, replacing, write_bytes

TEXT = "小李今天迟到了，因为他在路上遇到了严重的堵车。"
TRADITIONAL = "小李今天遲到了，因為他在路上遇到了嚴重的塞車。"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((TEXT, encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "gbk")),
        (TRADITIONAL, "big5"),
        ("他来了。", "gbk"),
        ("朱守谦（），安徽\n", "utf-8"),
        ("<!-- -->\n" * 30_000 + TEXT, "gbk"),
        ("★" * 40 + TEXT, "gbk"),
        (f"{TEXT}<!-- a note -->" * 3, "utf-16"),
        ('{"speaker": "甲", "text": "嗯"}\n' * 9 + TEXT, "gbk"),
        ("Style: Default,微软雅黑,20,&H00FFFFFF\n" * 9 + TEXT, "gbk"),
        ("plain", "ascii"),
        ("", "utf-8"),
    ],
    ids=lambda value: value[:9],
)
def test_encodings(text, encoding):
    assert decode(text.encode(encoding), "a", None) == text


def test_english_from_windows():
    assert decode("It wasn’t on.".encode("cp1252"), "a", None, ENGLISH_ENCODINGS) == "It wasn’t on."


@pytest.mark.parametrize(
    ("content", "expected", "line"),
    [
        (TEXT.encode()[:-1], TEXT[:-1] + "\ufffd", 1),
        (f"{TEXT}\n{TEXT}".encode("gbk")[:-1], f"{TEXT}\n{TEXT[:-1]}\ufffd", 2),
        (f"{TEXT}\r".encode() + b"\xb5" + TEXT.encode(), f"{TEXT}\r\ufffd{TEXT}", 2),
        (f"{TEXT}\n".encode("gbk") * 50 + b"\xff" + TEXT.encode("gbk"), f"{TEXT}\n" * 50 + "\ufffd" + TEXT, 51),
        (f"{TEXT}\n".encode("gbk") * 2 + b"\xff\xff", f"{TEXT}\n" * 2 + "\ufffd\ufffd", 3),
        (TEXT.encode("utf-16")[:-1], TEXT[:-1] + "\ufffd", 1),
        (f"{TEXT * 2}\0".encode(), f"{TEXT * 2}\ufffd", 1),
    ],
    ids=["cut utf-8", "cut gbk", "stray in utf-8", "stray in gbk", "early in gbk", "cut utf-16", "nul"],
)
def test_a_damaged_byte_costs_its_character(tmp_path, content, expected, line):
    (tmp_path / "a.txt").write_bytes(content)
    with pytest.warns(BicorefWarning, match=f"a.txt, line {line}: a damaged character"):
        assert read_text(tmp_path / "a.txt") == expected


@pytest.mark.parametrize(("text", "encoding"), [(TEXT, "utf-8"), (TEXT, "gbk"), (TRADITIONAL, "big5")])
def test_damage_in_the_opening_costs_no_later_line(text, encoding):
    content = f"{text}\n{text[::-1]}\n{text}".encode(encoding)
    for at in range(len(text.encode(encoding))):
        for damaged in (content[at:], content[:at] + content[at + 1 :], content[:at] + b"\xff" + content[at:]):
            assert decode(damaged, "a", None).endswith(f"\n{text}")


def test_a_link_to_a_folder_is_named_as_not_read(tmp_path):
    (tmp_path / "a.txt").touch()
    (tmp_path / "more").symlink_to(tmp_path)
    with pytest.warns(BicorefWarning, match="not read: more"):
        assert files_under(tmp_path, lambda file: file.suffix == ".txt", [".txt"]) == [tmp_path / "a.txt"]


def test_a_damaged_byte_costs_its_json_line(tmp_path):
    line = f'{{"text": "{TEXT}"}}\n'.encode()
    (tmp_path / "a.jsonl").write_bytes(line + line.replace(b"\xe5", b"", 1) + line)
    with pytest.warns(BicorefWarning, match="line 2 is left out"):
        assert [number for number, _ in json_objects(tmp_path / "a.jsonl")] == [1, 3]


@pytest.mark.parametrize(
    ("content", "encoding", "cause"),
    [
        ('[{"name": "颦儿", "gender": "female"}]'.encode("gbk"), None, "cannot be told.*--encoding"),
        (TEXT.encode("gbk") + b"\xff\xff\n", None, "cannot be told.*--encoding"),
        ("耳機".encode("big5"), None, "cannot be told"),
        (TEXT.encode("gbk"), "utf-8", "not text in utf-8"),
        ("He came.".encode("utf-16-le"), "utf-8", "NUL bytes"),
        (b"%PDF-1.7\n", None, "not text but application/pdf"),
    ],
)
def test_what_cannot_be_told_is_refused_and_not_garbled(content, encoding, cause):
    with pytest.raises(FormatError, match=cause):
        decode(content, "a", encoding)


def test_a_failed_write_names_the_file_and_leaves_the_older_one(tmp_path):
    (path := tmp_path / "a").write_text("older")
    with pytest.raises(FormatError, match=r"a: cannot be written \(No space"), replacing(path) as file:
        file.write(b"half")
        raise OSError(28, "No space left on device")
    assert path.read_text() == "older" and os.listdir(tmp_path) == ["a"]


def test_a_link_and_its_files_permissions_stay(tmp_path):
    (tmp_path / "a").touch(0o600)
    (tmp_path / "link").symlink_to("a")
    write_bytes(tmp_path / "link", b"new")
    assert (tmp_path / "a").read_text() == "new" and stat.S_IMODE((tmp_path / "a").stat().st_mode) == 0o600


def test_weights_are_written_into_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    received = []
    reader = threading.Thread(target=lambda: received.append(pipe.read_bytes()), daemon=True)
    reader.start()
    Archive(values={"a": 1}).save(pipe)
    assert pipe.is_fifo()
    reader.join()
    assert Archive.from_bytes(received[0]).values == {"a": 1}


def test_one_array_is_not_weights():
    np.save(saved := io.BytesIO(), np.zeros(3))
    with pytest.raises(FormatError, match="not written by spacy_bicoref"):
        Archive.from_bytes(saved.getvalue())
