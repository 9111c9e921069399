from itertools import pairwise

import pytest
import spacy

from spacy_bicoref.documents import translation
from spacy_bicoref.documents.joining import Book, carry_referents
from spacy_bicoref.documents.pieces import Excerpt, cut_pieces
from spacy_bicoref.documents.pipeline import Options, load_pipeline
from spacy_bicoref.documents.record import Record
from spacy_bicoref.documents.resolver import resolve_record
from spacy_bicoref.records.offsets import Segment
from spacy_bicoref.records.resolution import Entity, Link, Omission, Resolution
from spacy_bicoref.text.pronouns import PRONOUN

SMALL = Options(piece_size=120)
WEATHER = "那年冬天特别冷，大雪下了三天三夜，道路都被封住了。\n"


@pytest.fixture(scope="module")
def nlp(method):
    return load_pipeline(Options(method=method), chains=True)


def named(text, result):
    return [(text[slice(*link.pronoun)], *(text[slice(*span)] for span in link.referents)) for link in result.links]


def test_pieces_end_at_the_best_break_in_reach():
    text = "甲甲甲甲甲。甲\n乙乙，乙乙乙。”丙丙丙丙丙丙，丁丁丁丁丁丁丁丁丁丁丁丁"
    pieces = [text[start:end] for start, end in cut_pieces(text, 10)]
    assert pieces == ["甲甲甲甲甲。甲\n", "乙乙，乙乙乙。”", "丙丙丙丙丙丙，", "丁" * 10, "丁丁"]


def test_a_window_maps_both_ways():
    window = Excerpt("0123456789", [(6, 9), (0, 2), (5, 7)])
    assert window.text == "01\n5678" and window.to_whole((4, 6)) == (6, 8)
    segments = [Segment(0, 2, "a"), Segment(3, 7, "b")]
    assert window.segments(segments, clip=False) == [(0, 2, "a")]
    assert window.segments(segments, clip=True) == [(0, 2, "a"), (3, 5, "b")]


def test_referents_follow_links_back_into_an_earlier_piece():
    settled = {(90, 91): Link((90, 91), (0, 2), ((0, 2),), 0.9)}
    links = [
        Link((90, 91), (10, 12), ((10, 12),), 0.9),
        Link((100, 101), (90, 91), (), 0.9),
        Link((110, 111), (100, 101), ((10, 12),), 0.9),
        Link((120, 121), (110, 111), ((115, 117),), 0.9),
    ]
    carried = carry_referents(links, settled, 80, (100, 200))
    assert [link.referents for link in carried] == [((0, 2),), ((0, 2),), ((115, 117),)]


def joined(text, *pieces, main_names=None):
    """Each piece is ten characters, and a list of chains. Capitals are names."""
    book = Book(text)
    for i, chains in enumerate(pieces):
        entities = []
        for chain in chains:
            spans = tuple((at, at + 1) for at in chain)
            names = tuple(span for span in spans if text[span[0]].isupper())
            entities.append(Entity(spans, (*names, *spans)[0], names))
        book.add(Resolution(entities=tuple(entities)), 0, (10 * i, 10 * i + 10), main_names or {})
    return [[start for start, _ in entity.mentions] for entity in book.finished(False).entities]


def test_entities_go_on_by_a_shared_mention_or_name():
    chains = joined("A..p.p..p...p..A..p..p", [[0, 5], [3, 8]], [[8, 12], [15, 18, 21]])
    assert chains == [[0, 5, 15, 18], [3, 8, 12]]


def test_a_pronoun_never_joins_two_named_characters():
    assert joined("A.......p...B..p", [[0, 8]], [[8, 12, 15]]) == [[0, 8], [12, 15]]
    assert joined("p.......p...A..B.p", [[0, 8]], [[0, 12], [8, 15, 17]]) == [[0, 8, 12], [15, 17]]
    assert joined("A.p.B.p.....A..B.p", [[0, 2], [4, 6]], [[12, 15, 17]]) == [[0, 2, 12], [4, 6, 15, 17]]


def test_later_pieces_outvote_the_first():
    text = "ApBp......" * 3
    merged, apart = [[0, 1, 2, 3]], [[0, 1], [2, 3]]
    for first, later in [(merged, apart), (apart, merged)]:
        pieces = [[[at + 10 * i for at in chain] for chain in chains] for i, chains in enumerate([first, later, later])]
        assert joined(text, *pieces) == [[at + 10 * i for i in range(3) for at in chain] for chain in later]


def test_no_third_name_bridges_two_characters():
    text, pieces = "AAA.X.....BBB.X", ([[0, 1, 2, 4]], [[10, 11, 12, 14]])
    assert joined(text, *pieces) == [[0, 1, 2], [4, 14], [10, 11, 12]]
    chains = joined("AXX.......BXX", [[0, 1, 2]], [[10, 11, 12]], main_names={"A": "A", "B": "B"})
    assert not any({0, 10} <= set(chain) for chain in chains)


def in_book(labelled, *pieces):
    """The wordings of each entity, from pieces that share nothing."""
    parts = list(map(labelled, pieces))
    text, start = "".join(own for own, _ in parts), 0
    book = Book(text)
    for own, seen in parts:
        book.add(seen.moved(lambda s, by=start: (s[0] + by, s[1] + by)), start, (start, start + len(own)), {})
        start += len(own)
    return [" ".join(text[slice(*span)] for span in entity.mentions) for entity in book.finished(True).entities]


@pytest.mark.parametrize(
    ("pieces", "entities"),
    [
        (["{1=林黛玉}来了。", "{1=黛玉}走了。"], ["林黛玉 黛玉"]),
        (["{1=林黛玉}和{2=王黛玉}来了。", "{1=黛玉}走了。"], []),
        (["{1=王太太}来了。", "{1=太太}走了。"], []),
        (["{1=老周}原名{2=陈海}。", "{1=陈海}走了。"], ["老周 陈海 陈海"]),
        (["{1=老周}本来叫{2=陈海}去。", "{1=陈海}走了。"], ["陈海 陈海"]),
        (["{1:区长}说{1:他}去。", "{1:区长}说{1:他}累。"], ["区长 他 区长 他"]),
        (["{1:区长}说{1:他}去。", "{1:区长}说{1:她}累。"], ["区长 他", "区长 她"]),
        (["{1:一个人}说{1:他}去。", "{1:一个人}说{1:他}累。"], ["一个人 他", "一个人 他"]),
    ],
)
def test_wordings_that_join_across_pieces(labelled, pieces, entities):
    assert in_book(labelled, *pieces) == entities


def test_the_names_of_a_known_entity_join():
    assert joined("A.p.........B..p", [[0, 2]], [[12, 15]], main_names={"B": "A"}) == [[0, 2, 12, 15]]


def test_a_later_piece_takes_the_name_that_an_earlier_one_found():
    book, name, first, second = Book("A.......p...p..."), (0, 1), (8, 9), (12, 13)
    book.add(Resolution(entities=(Entity((name, first), name, (name,)),)), 0, (0, 10), {})
    link, gap = Link(second, first, (), 0.9, entity=0), Omission(14, "subject", second, 0, 0.8)
    book.add(Resolution((), (Entity((first, second), first),), (link,), (gap,)), 5, (10, 16), {})
    resolution = book.finished(True)
    assert (resolution.links[0].referents, resolution.omissions[0].referent) == ((name,), name)


def test_a_run_of_pronouns_keeps_its_referent_and_its_chain(nlp):
    text = "王芳是一名医生。" + "她每天很早起床，然后去上班。她下班以后喜欢散步。\n" * 20
    result = resolve_record(nlp, Record(1, text), SMALL, chains=True)
    assert named(text, result) == [("她", "王芳")] * 40
    assert {(0, 2), *result.pronouns} <= set(result.chains[0])
    assert "".join(text[start:end] for start, end in result.tokens) == text.replace("\n", "")


def test_a_character_named_many_pieces_earlier_is_found(nlp):
    men = "".join(
        f"{name}先生走进了办公室，他放下了公文包。\n"
        for name in ("张伟", "李强", "刘军", "陈刚", "赵勇", "孙涛", "周杰", "吴磊")
    )
    text = "王芳女士是这里的经理。\n" + WEATHER * 15 + men + WEATHER * 10 + "她终于回来了。"
    assert named(text, resolve_record(nlp, Record(1, text), SMALL))[-1][1].startswith("王芳")


def test_no_punctuation(nlp):
    text = "张伟和刘洋来了他们见到了王芳她告诉他们会议取消了" * 25
    result = resolve_record(nlp, Record(1, text), SMALL, chains=True)
    assert result.pronouns == [match.span() for match in PRONOUN.finditer(text)]
    assert all(first[1] == second[0] for first, second in pairwise(result.tokens))
    assert len(result.links) > 60


def test_a_record_with_a_translation_never_reaches_the_translator(pipeline, method):
    sent = []
    spacy.registry.misc.register(
        "tests.Listening.v1", func=lambda: lambda sentences: sent.append(sentences) or sentences
    )
    nlp = pipeline(bilingual_pronoun={"method": method, "translator": {"@misc": "tests.Listening.v1"}})
    text = "冬天的故事\n王芳来了，她很高兴。\n" + WEATHER * 10
    resolve_record(nlp, Record(1, text, [Segment(6, 16, "Wang Fang came, and she was glad.")]), SMALL)
    assert sent == []
    resolve_record(nlp, Record(1, text[:16]), SMALL)
    assert [sentences[-1] for sentences in sent] == ["王芳来了，她很高兴。"]


def test_a_whole_translation_is_shared_out_among_the_pieces(nlp):
    days = range(1, 16)
    text = "".join(f"第{day}天，王芳买了{day + 40}本书，她很高兴。\n" for day in days)
    english = [f"On day {day}, Wang Fang bought {day + 40} books, and she was very happy." for day in days]
    for given in (" ".join(english), [Segment(0, len(text), " ".join(english))]):
        result = resolve_record(nlp, Record(1, text, given), SMALL)
        assert [(text[a:b], said) for a, b, said in result.english] == list(zip(text.split(), english, strict=True))
        assert named(text, result) == [("她", "王芳")] * 15


def test_a_translation_longer_than_a_block_survives_an_omission(nlp, monkeypatch):
    monkeypatch.setattr(translation, "BLOCK", 400)
    chinese = [f"第{day}天，王芳买了{day + 100}本书。" for day in range(90)]
    english = [f"On day {day}, Wang Fang bought {day + 100} books." for day in range(90)]
    text = "".join(chinese[:40]) + WEATHER * 3 + "".join(chinese[40:])
    segments = translation.short_segments(nlp, text, [Segment(0, len(text), "\n".join(english))], 0)
    assert [(text[start:end], said) for start, end, said in segments] == list(zip(chinese, english, strict=True))
