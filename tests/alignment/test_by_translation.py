import numpy as np
import pytest
import spacy

from spacy_bicoref.alignment.by_translation import translated_side
from spacy_bicoref.alignment.words import bundled_word_aligner
from spacy_bicoref.errors import BicorefError
from spacy_bicoref.records.offsets import Segment
from spacy_bicoref.text.parse import Parse
from spacy_bicoref.text.parsed_mention import ParsedMention


def chinese(spaced):
    words = spaced.split()
    text, size = "".join(words), len(words)
    starts = np.cumsum([0, *map(len, words)]).tolist()[:-1]
    blank = [""] * size
    return Parse(text, words, starts, blank, blank, [0] * size, blank, [False] * size, [0] * size, [(0, len(text))])


def mention(parse, first, last, kind="noun", **attributes):
    start, end = parse.starts[first], parse.end(last)
    return ParsedMention(start, end, first, last, last, 0, parse.text[start:end], parse.words[last], kind, **attributes)


def aligner(table):
    return lambda pairs: [np.array([[table.get((c, e), 0.0) for e in en] for c in zh]) for zh, en in pairs]


def aligned(side):
    return [c and (side.mentions[c.mention].text, c.rule, round(c.probability, 2)) for c in side.counterparts]


def test_head_rule_then_boundary_rule_then_nothing(en):
    parse = chinese("她 喜欢 高 中 老师 东西")
    mentions = [mention(parse, 0, 0, "pronoun"), mention(parse, 2, 3), mention(parse, 5, 5)]
    table = {("她", "She"): 0.9, ("高", "high"): 0.7, ("中", "school"): 0.6, ("东西", "teacher"): 0.1}
    segments = [Segment(0, 9, "She likes the high school teacher.")]
    side = translated_side(parse, mentions, segments, en, aligner(table), 0.2)
    assert aligned(side) == [("She", "head", 0.9), ("high school", "boundary", 0.6), None]
    assert [m.text for m in side.mentions] == ["She", "the high school teacher", "high school"]
    assert len(side.words) == 3


def test_a_coordination_and_its_last_conjunct_part_ways(en):
    parse = chinese("约翰 和 玛丽 走")
    mentions = [mention(parse, 0, 2, "coordination"), mention(parse, 0, 0, "name"), mention(parse, 2, 2, "name")]
    table = {("约翰", "John"): 1.0, ("玛丽", "Mary"): 0.8}
    side = translated_side(parse, mentions, [Segment(0, 6, "John and Mary left.")], en, aligner(table), 0.2)
    assert aligned(side) == [("John and Mary", "head", 0.8), ("John", "head", 1.0), ("Mary", "head", 0.8)]


def test_counterparts_take_the_speaker_and_a_romanised_name_its_gender(en):
    parse = chinese("王芳 说 我 累")
    mentions = [
        mention(parse, 0, 0, "name", gender="female"),
        mention(parse, 2, 2, "pronoun", speaker="王芳", quoted=True),
    ]
    segments = [Segment(0, 5, 'Wang Fang said, "I hurt myself."')]
    side = translated_side(parse, mentions, segments, en, aligner({("王芳", "Wang"): 0.9, ("我", "I"): 0.9}), 0.2)
    assert [(m.text, m.speaker) for m in side.mentions] == [("Wang Fang", ""), ("I", "王芳"), ("myself", "王芳")]
    assert side.mentions[0].gender == "female"


def test_empty_segments_gaps_and_several_sentences(en):
    parse = chinese("你好 。 他 来 了 。 她 走 了 。 再见")
    segments = [Segment(0, 3, ""), Segment(3, 11, "  He came. She left.\n")]
    mentions = [mention(parse, 2, 2, "pronoun"), mention(parse, 6, 6, "pronoun"), mention(parse, 10, 10)]
    side = translated_side(parse, mentions, segments, en, bundled_word_aligner())
    assert [found and found[0] for found in aligned(side)] == ["He", "She", None]
    assert side.parse.text == "\n  He came. She left.\n"
    assert [side.parse.text[start:end] for start, end in side.parse.sentences] == ["He came.", "She left."]
    assert translated_side(parse, mentions, [], en, bundled_word_aligner()).counterparts == [None] * 3


def test_a_long_segment_is_aligned_in_windows(en):
    parse, sizes = chinese(" ".join(f"{i}" for i in range(900))), []

    def same_word(pairs):
        sizes.extend(len(zh) * len(english) for zh, english in pairs)
        return [np.equal.outer(zh, english).astype(float) for zh, english in pairs]

    side = translated_side(parse, [], [Segment(0, len(parse.text), " ".join(parse.words))], en, same_word, 0.5)
    assert [link[:2] for link in side.words] == [(i, i) for i in range(900)]
    assert sum(sizes) < 900 * 300


def test_an_english_pipeline_with_no_parser_is_refused():
    with pytest.raises(BicorefError, match="no parser"):
        translated_side(chinese("他"), [], [Segment(0, 1, "He")], spacy.blank("en"), aligner({}), 0.2)
