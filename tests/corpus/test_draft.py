import json
import random
from pathlib import Path

import pytest

from spacy_bicoref import BicorefWarning, FormatError
from spacy_bicoref.cli.formats import formatted, frame
from spacy_bicoref.corpus.document import Document, LabelledOmission, LabelledQuotation
from spacy_bicoref.corpus.formats import read_corpus, write_corpus
from spacy_bicoref.corpus.pronouns import pronouns_of
from spacy_bicoref.documents.record import Record, Result
from spacy_bicoref.records.offsets import Segment

GUIDE = Path(__file__).parents[2] / "assets" / "corpus" / "GUIDE.md"
DEMO = "".join(line[4:] for line in GUIDE.read_text("utf-8").splitlines(keepends=True) if line.startswith("    "))


@pytest.fixture
def read(tmp_path):
    def read(content, name="a.draft"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_corpus(tmp_path / name)

    return read


def words(document, spans):
    return " ".join(document.text[slice(*span)] for span in spans)


def test_the_guides_example(read):
    (demo,) = read(DEMO)
    assert (demo.id, demo.genre, demo.partial) == ("demo", "fiction", False)
    assert [words(demo, chain) for chain in demo.clusters] == ["老王 他", "他的女儿 她"]
    assert [words(demo, spans) for spans in (demo.pronouns, demo.split, *demo.split_parts)] == [
        "他 她 他们",
        "他们",
        "老王 他的女儿",
    ]
    assert demo.omissions == [(6, "subject", (0, 2)), (demo.text.index("眼睛"), "owner", (8, 12))]
    assert [words(demo, quotation) for quotation in demo.quotations] == ["“吃了吗？” 老王", "“还没。” 他的女儿"]


def test_what_has_no_label_is_unknown_in_a_partial_document(read):
    whole, partial = read(
        "".join(f"=== doc a{end}\n{{1:李明}}说{{1:他}}认识她和其他人。\n" for end in ("", " partial"))
    )
    assert (words(whole, whole.pronouns), words(partial, partial.pronouns)) == ("他 她", "他")
    assert (partial.partial, partial.genre, whole.omissions, whole.quotations) == (True, "", None, None)


@pytest.mark.parametrize(
    "saved",
    [
        DEMO.replace("\n", "\r\n").encode("utf-8-sig"),
        DEMO.replace("\n", "\r").encode("gbk"),
        DEMO.encode("utf-16"),
        "\n" + DEMO.replace("fiction\n", "fiction \n\n") + " \n\n",
        DEMO.translate(str.maketrans("{}:+12=", "｛｝：＋１２＝")),
    ],
    ids=["notepad", "gbk", "utf-16", "empty lines", "input method"],
)
def test_as_editors_save_it(read, saved):
    assert read(saved, "a.draft.txt") == read(DEMO)


@pytest.mark.parametrize(
    ("slip", "cause"),
    [
        ("{1:他来了。\n{1:他}", "1:他来了。 is never closed"),
        ("他}来了。", "closes nothing"),
        ("{1他}来了。", "1他}来了。 begins no label"),
        ("{1:}来了。", "holds no words"),
        ("{7}来了。", "entity 7 has no mention"),
        ("{1+7:他们}来了。", "entity 7 has no mention"),
        ("{1+2}来了。", "names several entities"),
        ("{1:{2:他}}来了。", "in entities 1 and 2"),
        ("“{1说}来了。”", "right before the opening mark"),
        ("== dok b", "a heading is"),
        ("=== bicoref draft 2", "version 2, not 1"),
    ],
)
def test_a_slip_gets_its_line_and_cause(read, slip, cause):
    with pytest.raises(FormatError, match=f"line 4.*{cause}"):
        read(f"=== doc a\n\n{{1:李明}}来了。\n{slip}\n")


def test_only_a_lone_text_may_lack_a_heading(read):
    assert read("{1:李明}说{1:他}来。")[0].clusters == [[(0, 2), (3, 4)]]
    with pytest.raises(FormatError, match=r"line 1.*in no document"):
        read("标题\n" + DEMO)


def random_document(chance):
    noise = ["{", "}", "｛", "\\", "{1:", "{2}", "\n", "\n=== doc x\n", "\n  ==", " ", "😀", "：", "的", "\u2028", "她"]
    names = ["a", "a b.txt", 'x"\\\n', "partial", "=", ""]
    text, chains, gaps, said, split = "甲乙", [[(0, 1)], [(1, 2)], []], [], [], []

    def add(piece):
        nonlocal text
        text += piece
        return len(text) - len(piece), len(text)

    for _ in range(chance.randrange(12)):
        add("".join(chance.choices(noise, k=chance.randrange(3))))
        step, lone = chance.randrange(5), chance.choice(chains[:2])[0]
        if step == 0:
            gaps.append(LabelledOmission(add("走")[0], chance.choice(["subject", "owner", "object"]), lone))
        elif step == 1:
            said.append(LabelledQuotation(add(chance.choice(["“好。”", "「好{」"])), lone))
        elif step == 2:
            split.append(add("他们"))
        else:
            start, end = add(chance.choice(["他的书", "它\\}", "他\n=="]))
            chance.choice(chains[:2]).append((start, start + 1))
            chains[2].append((start, end))
    add("。")
    document = Document(chance.choice(names), text, chance.choice(names), partial=chance.random() < 0.3)
    document.clusters = [chain for chain in chains if len(chain) > 1]
    document.split, document.split_parts = split, [[(0, 1), (1, 2)]] * len(split)
    document.omissions, document.quotations, document.pronouns = gaps or None, said or None, pronouns_of(document)
    return document


def test_round_trip(tmp_path):
    documents = [random_document(random.Random(seed)) for seed in range(300)]
    write_corpus(tmp_path / "a.draft", documents)
    assert (tmp_path / "a.draft").read_text("utf-8").startswith("=== bicoref draft 1\n")
    assert read_corpus(tmp_path / "a.draft") == documents


def test_crossing_mentions_are_counted(tmp_path):
    with pytest.warns(BicorefWarning, match="1 mention.* cross"):
        write_corpus(tmp_path / "a.draft", [Document("a", "甲乙丙丁", clusters=[[(0, 2), (1, 3), (3, 4)]])])
    assert read_corpus(tmp_path / "a.draft")[0].clusters == [[(0, 2), (3, 4)]]


def test_what_resolve_writes_is_read_back(read, labelled):
    inline = "{1:李明}看见{2:{1:他}的女儿}，{1}写下\\{x\\}。\n{2说}“好。”{2:她}说。"
    text, resolution = labelled(inline)
    draft, line = (formatted(Record(7, text), Result(resolution), kind, None, False) for kind in ("draft", "jsonl"))
    assert draft.decode() == f"=== doc 7\n{inline}\n\n"
    assert read(frame("draft").opening + draft) == read(line, "a.jsonl")


def test_resolved_lines_that_were_edited_or_have_only_links(read):
    line = {"text": "李明和张三说他来。", "links": [{"pronoun": [6, 7], "antecedent": [0, 2], "referent": [3, 5]}]}
    line["speakers"] = [Segment(0, 9, "甲")]
    (old,) = read(json.dumps(line), "a.jsonl")
    (edited,) = read(json.dumps(line | {"coref": {"entities": [{"mentions": [[0, 2], [6, 7]]}]}}), "a.jsonl")
    assert old.clusters == edited.clusters == [[(3, 5), (6, 7)]]
    assert (old.partial, edited.partial, old.speakers) == (True, False, ["甲"])
    with pytest.raises(FormatError, match=r'line 1.*"pronoun" is missing'):
        read(json.dumps(line | {"links": [{}]}), "a.jsonl")
