import json
import re
from pathlib import Path

import pytest

from spacy_bicoref.alignment import beads
from spacy_bicoref.alignment.sentences import align_sentences
from spacy_bicoref.errors import BicorefError
from spacy_bicoref.text.parse import Parse

CHINESE = [
    "李明昨天在图书馆见到了王芳。",
    "她告诉他，下周的会议已经取消了。",
    "外面下着大雨，街上没有一辆出租车。",
    "他们只好走路回家，衣服全都湿透了。",
    "第二天早上，医生给孩子开了一些感冒药。",
]
ENGLISH = [
    "Li Ming met Wang Fang in the library yesterday.",
    "She told him that next week's meeting had been cancelled.",
    "It was raining hard outside, and there was not one taxi in the street.",
    "They had to walk home, and their clothes got wet through.",
    "The next morning Dr. Wu prescribed some cold medicine for the child.",
]
UNRELATED = (
    "Quarterly profits at the semiconductor manufacturer exceeded forecasts, lifting shares across Asian markets. "
    "Analysts credited strong demand for memory chips, cheaper energy and favourable exchange rates. "
    "Regulators nevertheless opened an investigation into accounting practices at several foreign subsidiaries."
)


@pytest.fixture
def parse(zh):
    def parse(sentences):
        doc = zh.make_doc("\n".join(sentences))
        for token in doc:
            token.is_sent_start = token.i == 0 or "\n" in doc[token.i - 1].text
        return Parse.from_doc(doc)

    return parse


@pytest.fixture
def align(parse):
    def align(sentences, english):
        parsed = parse(sentences)
        return [(parsed.text[start:end], text) for start, end, text in align_sentences(parsed, english)]

    return align


def test_one_to_one(align):
    assert align(CHINESE, " ".join(ENGLISH)) == list(zip(CHINESE, ENGLISH, strict=True))


def test_one_to_many_and_many_to_one(align):
    joined = "Li Ming met Wang Fang in the library yesterday, and she told him that next week's meeting was cancelled."
    split = "It was raining hard outside. There was not one taxi in the street."
    assert align(CHINESE[:4], f"{joined} {split} {ENGLISH[3]}") == [
        ("\n".join(CHINESE[:2]), joined),
        (CHINESE[2], split),
        (CHINESE[3], ENGLISH[3]),
    ]


@pytest.mark.parametrize("omitted", range(5))
def test_either_side_may_omit_a_sentence(align, omitted):
    kept = [pair for i, pair in enumerate(zip(CHINESE, ENGLISH, strict=True)) if i != omitted]
    assert align(CHINESE, " ".join(english for _, english in kept)) == kept
    assert align([chinese for chinese, _ in kept], " ".join(ENGLISH)) == kept


@pytest.mark.parametrize(
    "saved",
    [
        "\r\n".join(ENGLISH) + "\r\n",
        "\ufeff" + "\n\n    ".join(ENGLISH),
        re.sub(r"(.{20,}?) ", "\\1\n", " ".join(ENGLISH)),
        "\u00a0 ".join(ENGLISH),
        "".join(ENGLISH),
    ],
)
def test_white_space_does_not_matter(align, saved):
    assert align(CHINESE, saved) == list(zip(CHINESE, ENGLISH, strict=True))


@pytest.mark.parametrize(
    ("chinese", "english"),
    [
        ("他对牛弹琴。", "He was wasting his breath."),
        ("哪里哪里。", "Oh, you flatter me, I really did nothing special at all."),
        ("塞翁失马，焉知非福。", "Every cloud has a silver lining."),
        ("你吃了吗？", "Hi!"),
        ("他这个人啊，说一千道一万，就是不见棺材不掉泪。", "He never learns."),
        ("Kubernetes 和 etcd 挂了。", "Kubernetes and etcd are down."),
        ("他来了。", "HE CAME"),
        ("Hello there.", "Hello there."),
    ],
)
def test_a_short_free_translation_is_accepted(align, chinese, english):
    assert align([chinese], english) == [(chinese, english)]


@pytest.mark.parametrize(
    ("chinese", "english", "cause"),
    [
        (CHINESE, "".join(CHINESE), "not in English"),
        (CHINESE[:1], "Ли Мин вчера встретил Ван Фан.", "not in English"),
        (CHINESE[1:3], "Sie sagte ihm, dass die Sitzung abgesagt wurde. Es regnete, und kein Taxi kam.", "not in Eng"),
        (CHINESE, "They met.", "far too short"),
        (["他来了。"], " ".join(ENGLISH), "far too long"),
        (CHINESE, " \n", "empty"),
        (CHINESE, UNRELATED, "another text"),
    ],
)
def test_a_translation_that_does_not_fit_is_refused(align, chinese, english, cause):
    with pytest.raises(BicorefError, match=f"{cause}.*Set doc._.translation"):
        align(chinese, english)


def test_empty_text(align):
    assert align([], "") == []
    assert align(["😀"], "😀") == []


def test_text_with_no_punctuation_is_cut(align):
    segments = align([re.sub(r"\W", "", "".join(CHINESE)) * 30], re.sub("[.,]", "", " ".join(ENGLISH * 30)))
    assert max(len(chinese) for chinese, _ in segments) < 400
    assert sum(len(chinese) for chinese, _ in segments) > 2000


def test_a_book_with_a_missing_chapter_is_searched_in_a_band(parse, monkeypatch):
    lines = (Path(__file__).parents[2] / "assets/corpus/written-dev.jsonl").read_text(encoding="utf-8").splitlines()
    pairs = [
        (document["text"][start:end], english)
        for document in map(json.loads, lines)
        for (start, end), english in zip(document["sentences"], document["translations"]["model"], strict=True)
    ]
    kept = pairs[:100] + pairs[220:]
    widths, band = [], beads._band

    def recording_band(bitext):
        low, high = band(bitext)
        widths.append((high - low).mean())
        return low, high

    monkeypatch.setattr(beads, "_band", recording_band)
    parsed = parse([chinese for chinese, _ in pairs])
    segments = align_sentences(parsed, "\n".join(english for _, english in kept))
    found = {(parsed.text[start:end], english) for start, end, english in segments}
    assert sum(pair in found for pair in kept) > 0.95 * len(kept)
    assert max(widths) < 80
