import random
from itertools import accumulate

import pytest

from spacy_bicoref.alignment.by_dictionary import dictionary_side
from spacy_bicoref.text.parse import Parse
from spacy_bicoref.text.parsed_mention import ParsedMention
from spacy_bicoref.translation.dictionary import translate
from spacy_bicoref.translation.glosses import PERSON, gloss_word


def sentence(rows):
    """One sentence from "word/tag/dep/head" items."""
    words, tags, deps, heads = (list(column) for column in zip(*(row.split("/") for row in rows.split()), strict=True))
    text, size = "".join(words), len(words)
    starts = list(accumulate(map(len, words), initial=0))[:-1]
    heads = [int(head) for head in heads]
    return Parse(text, words, starts, tags, deps, heads, [""] * size, [False] * size, [0] * size, [(0, len(text))])


def mention(parse, first, last, kind, **attributes):
    start, end = parse.starts[first], parse.end(last)
    return ParsedMention(start, end, first, last, last, 0, parse.text[start:end], parse.words[last], kind, **attributes)


def arcs(parse):
    return {
        word: (dep, parse.words[head]) for word, dep, head in zip(parse.words, parse.deps, parse.heads, strict=True)
    }


@pytest.mark.parametrize(
    ("rows", "english"),
    [
        ("她/PN/nsubj/1 看见/VV/ROOT/1 了/AS/aux:asp/1 他/PN/dobj/1 。/PU/punct/1", "She saw him."),
        ("他/PN/nmod:assmod/2 的/DEG/case/0 书/NN/ROOT/2", "His book"),
        ("他们/PN/nsubj/4 在/P/case/2 学校/NN/nmod:prep/4 里/LC/case/2 工作/VV/ROOT/4", "They work in the school"),
        ("我/PN/nsubj/1 买/VV/acl/3 的/DEC/mark/1 书/NN/nsubj/4 掉/VV/ROOT/4", "The book that I buy fall"),
        ("三/CD/nummod/2 个/M/mark:clf/0 孩子/NN/ROOT/2", "Three children"),
        ("一/CD/nummod/2 个/M/mark:clf/0 孩子/NN/ROOT/2", "A child"),
        ("这些/DT/det/1 公司/NN/ROOT/1", "These companies"),
        ("老师们/NN/nsubj/1 来/VV/ROOT/1", "The teachers come"),
        ("我/PN/nsubj/3 把/BA/aux:ba/3 它/PN/dep/3 卖/VV/ROOT/3 了/AS/aux:asp/3", "I sold it"),
        ("狗/NN/nsubj/3 被/LB/auxpass/3 他/PN/nsubj/3 卖/VV/ROOT/3", "The dog sold by him"),
        ("她/PN/nsubj/1 喜欢/VV/ROOT/1 自己/PN/dobj/1", "She like herself"),
        ("她/PN/nsubj/1 爱/VV/ROOT/1 其/PN/nmod:poss/3 父亲/NN/dobj/1", "She love her father"),
        ("其/PN/nmod:poss/1 产品/NN/ROOT/1", "Its product"),
        ("公司/NN/nmod:assmod/2 的/DEG/case/0 产品/NN/nsubj/3 好/VA/ROOT/3", "The product of the company is good"),
    ],
)
def test_order_number_and_case(rows, english):
    assert translate(sentence(rows)).parse.text == english


def test_the_copula_the_preposition_and_the_first_conjunct_are_heads():
    rows = "在/P/case/1 北京/NR/nmod:prep/7 ，/PU/punct/7 约翰/NR/conj/5 和/CC/cc/5"
    rows += " 玛丽/NR/nsubj/7 是/VC/cop/7 学生/NN/ROOT/7"
    english = translate(sentence(rows)).parse
    assert english.text == "In Beijing, John and Mary is the student"
    found = arcs(english)
    assert [found[word] for word in ("In", "Beijing", "John", "Mary", "is", "student")] == [
        ("prep", "is"),
        ("pobj", "In"),
        ("nsubj", "is"),
        ("conj", "John"),
        ("ROOT", "is"),
        ("attr", "is"),
    ]


@pytest.mark.parametrize(
    ("word", "tag", "english"),
    [
        ("王芳", PERSON, "Wang Fang"),
        ("曾小雨", PERSON, "Zeng Xiaoyu"),
        ("欧阳娜", PERSON, "Ouyang Na"),
        ("李先生", PERSON, "Mr. Li"),
        ("约翰·史密斯", PERSON, "John Smith"),
        ("青川集团", "NR", "Qingchuan Group"),
        ("该国", "NR", "the country"),
        ("足球记者", "NN", "soccer reporter"),
        ("墙上", "NN", "wall"),
        ("ＩＢＭ", "NR", "IBM"),
    ],
)
def test_names_and_unknown_words(word, tag, english):
    assert " ".join(gloss_word(word, tag).words) == english


def test_counterparts_carry_what_english_cannot_know():
    parse = sentence("王芳/NR/nsubj/1 爱/VV/ROOT/1 其/PN/nmod:poss/3 公司/NN/dobj/1")
    mentions = [
        mention(
            parse, 0, 0, "name", entity_type="PERSON", gender="female", animacy="animate", speaker="李", quoted=True
        ),
        mention(parse, 2, 3, "noun"),
        mention(parse, 2, 2, "pronoun", person=3),
    ]
    side = dictionary_side(parse, mentions)
    name, company, pronoun = (side.mentions[counterpart.mention] for counterpart in side.counterparts)
    assert (name.text, name.gender, name.speaker, name.quoted) == ("Wang Fang", "female", "李", True)
    assert (company.text, company.gender, company.number) == ("her company", "neuter", "unknown")
    assert (pronoun.text, pronoun.kind, pronoun.gender) == ("her", "pronoun", "unknown")
    assert [link[:2] for link in side.words] == [(0, 0), (0, 1), (1, 2), (2, 3), (3, 4)]
    assert side.segments == [(0, 6, "Wang Fang love her company")]


@pytest.mark.parametrize(
    ("rows", "english"),
    [
        ("创始人/NN/compound:nn/1 纪南/NN/ROOT/1", "Founder Ji Nan"),
        ("高/JJ/amod/1 翔/NN/ROOT/1", "Gao Xiang"),
        ("老张/NN/ROOT/0", "Lao Zhang"),
        ("白/JJ/amod/1 人/NN/ROOT/1", "White person"),
    ],
)
def test_a_name_that_ends_a_persons_mention_is_romanised(rows, english):
    parse = sentence(rows)
    assert translate(parse, [mention(parse, 0, len(parse) - 1, "noun", animacy="animate")]).parse.text == english


def assert_well_formed(side):
    english = side.parse
    assert all(english.text[start:].startswith(word) for start, word in zip(english.starts, english.words, strict=True))
    reached = [token for token, head in enumerate(english.heads) if token == head]
    for token in reached:
        reached += english.children[token]
    assert len(reached) == len(english)
    assert all(english.sentence_ids[head] == english.sentence_ids[token] for token, head in enumerate(english.heads))
    assert side.mentions == sorted(side.mentions, key=lambda mention: mention.order)
    assert english.text == "\n".join(segment.text for segment in side.segments)


def test_any_tree_gives_a_tree():
    tokens = "在/P 里/LC 的/DEC 的/DEG 是/VC 把/BA 被/LB 被/SB 了/AS 个/M 三/CD"
    tokens += " 他/PN 其/PN 书/NN 王/NR 看/VV 好/VA ，/PU 😀/NN"
    deps = ["nsubj", "dobj", "conj", "cop", "case", "nmod:prep", "acl", "dep", "mark:clf", "cc", "punct"]
    chance = random.Random(0)
    for _ in range(3000):
        order = chance.sample(range(8), 8)
        heads = {token: chance.choice(order[: i + 1][:3]) for i, token in enumerate(order)}
        parse = sentence(
            " ".join(f"{chance.choice(tokens.split())}/{chance.choice(deps)}/{heads[i]}" for i in range(8))
        )
        assert_well_formed(dictionary_side(parse, [mention(parse, i, i, "noun") for i in range(8)]))


def test_a_very_deep_tree_does_not_overflow():
    size = 20_000
    parse = sentence(" ".join(f"书/NN/compound:nn/{min(i + 1, size - 1)}" for i in range(size)))
    assert translate(parse).parse.words == ["Book"] + ["book"] * (size - 1)


@pytest.mark.parametrize("text", ["", " ", "Hello, world!", "😀……", "李明见到了王芳。\n\n她告诉他，会议取消了。"])
def test_real_parses(zh, text):
    parse = Parse.from_doc(zh(text))
    side = dictionary_side(parse, [])
    assert_well_formed(side)
    assert [segment[:2] for segment in side.segments] == parse.sentences
