"""The rules, on parses and mentions that are written out, so that no model's mistake hides theirs."""

import re
from dataclasses import replace

import pytest

from spacy_bicoref.archive import Archive
from spacy_bicoref.errors import BicorefError
from spacy_bicoref.mentions.chinese import build_discourse
from spacy_bicoref.mentions.link import MentionLink
from spacy_bicoref.mentions.pruning import Finding
from spacy_bicoref.mentions.word_lists import WordLists, bundled_word_lists
from spacy_bicoref.sieves.arabic import arabic_passage
from spacy_bicoref.sieves.chains import run_rules
from spacy_bicoref.sieves.chinese import chinese_passage, sieve_links
from spacy_bicoref.sieves.parameters import SieveParameters, Tuning, bundled_parameters
from spacy_bicoref.sieves.rules import RULES
from spacy_bicoref.text.parse import Parse
from spacy_bicoref.text.pronouns import PRONOUN
from spacy_bicoref.text.sentences import split_sentences

UNTUNED = Tuning()


def discourse(marked, likelihood=1.0):
    """Spaces cut words and brackets mark mentions. A word may end in /TAG, or in /PERSON or /GPE for a name."""
    text, words, starts, tags, entities, opened, findings = "", [], [], [], [], [], []
    for piece in re.findall(r"[\[\]]|[^ \[\]]+", marked):
        if piece == "[":
            opened.append(len(text))
        elif piece == "]":
            start = opened.pop()
            kind = (
                "pronoun" if PRONOUN.fullmatch(text[start:]) else "coordination" if "和" in text[start:] else "phrase"
            )
            findings.append(Finding(start, len(text), kind, 1.0 if kind == "pronoun" else likelihood))
        else:
            word, _, tag = piece.partition("/")
            words.append(word)
            starts.append(len(text))
            entities.append(tag if len(tag) > 2 else "")
            tags.append("NR" if len(tag) > 2 else tag or "NN")
            text += word
    sentences, count = split_sentences(text), len(words)
    ids = [sum(start >= end for _, end in sentences) for start in starts]
    parse = Parse(
        text, words, starts, tags, ["dep"] * count, list(range(count)), entities, [False] * count, ids, sentences
    )
    return build_discourse(parse, findings)


def merges(marked, tuning=UNTUNED, pairs=None, likelihood=1.0, **options):
    passage = chinese_passage(discourse(marked, likelihood), SieveParameters("zh", pairs or {}), **options)
    found = run_rules(RULES["zh"], passage, tuning).merges
    return [(rule.name, passage.mentions[a].text, passage.mentions[b].text) for rule, a, b in found]


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("[会议] 开始 。 [会议] 结束 。", ("exact_string", "会议", "会议")),
        ("[萨达姆·侯赛因/PERSON] 来 。 [萨达姆/PERSON] 走 。", ("foreign_name", "萨达姆·侯赛因", "萨达姆")),
        ("[陈水扁/PERSON 总统] 来 。 [陈/PERSON 总统] 走 。", ("surname_and_title", "陈水扁总统", "陈总统")),
        ("[多米尼加/GPE] 同意 。 [多国] 签字 。", ("country_name", "多米尼加", "多国")),
        ("[北京/GPE 大学/ORG] 开学 。 [北大/ORG] 很 大 。", ("acronym", "北京大学", "北大")),
        ("[马铃薯] ， 又称 [土豆] 。", ("apposition", "马铃薯", "土豆")),
        ("[首都] 是 [古城] 。", ("predicate_nominative", "首都", "古城")),
        ("[红色 汽车] 来 。 [汽车] 停 。", ("strict_head_a", "红色汽车", "汽车")),
        ("[李明/PERSON] 来 。 [记者 李明/PERSON] 走 。", ("proper_head", "李明", "记者李明")),
        ("[美国联邦调查局] 来 。 [联邦 调查局] 走 。", ("same_ending", "美国联邦调查局", "联邦调查局")),
        ("[华光/ORG 公司/ORG] 来 。 [华光/ORG] 走 。", ("same_beginning", "华光公司", "华光")),
        ("[东川区/GPE] 很 热 。 [该区] 很 大 。", ("demonstrative_head", "东川区", "该区")),
        ("[李明/PERSON] 说 ： “ [我] 来 了 。 ”", ("speaker", "李明", "我")),
        ("[我] 来 了 。 [我] 走 了 。", ("same_speaker_i", "我", "我")),
        ("[妈妈] 相信 [自己] 。", ("reflexive", "妈妈", "自己")),
        ("[妈妈] 看见 [爸爸] 。 [她] 笑 了 。", ("pronoun", "妈妈", "她")),
        ("[妈妈] 看见 [爸爸] 。 [他] 笑 了 。", ("pronoun", "爸爸", "他")),
    ],
)
def test_each_rule_links_its_own_case(marked, expected):
    assert merges(marked) == [expected]


@pytest.mark.parametrize(
    "marked",
    [
        "[红色 汽车] 来 。 [蓝色 汽车] 停 。",
        "[一个 学生] 来 。 [一个 学生] 走 。",
        "[中山/GPE] 很 大 。 [中国/GPE] 更 大 。",
        "[爸爸] 来 了 。 [她] 笑 了 。",
        "[爸爸] 来 。 好 。 好 。 好 。 好 。 [他] 笑 。",
    ],
)
def test_what_must_stay_apart(marked):
    assert merges(marked) == []


def test_a_speaker_is_not_the_he_of_his_own_speech():
    assert merges("[爸爸] 说 ： “ [他] 来 了 。 ”") == []


def test_two_speakers_have_two_mothers():
    found = merges("[李明/PERSON] 说 ： “ [[我] 的 母亲] 来 了 。 ” [王芳/PERSON] 说 ： “ [[我] 的 母亲] 走 了 。 ”")
    assert found == [("speaker", "李明", "我"), ("speaker", "王芳", "我")]


def test_you_is_the_other_speaker():
    found = merges("[李明/PERSON] 说 ： “ 走 吧 。 ” [王芳/PERSON] 说 ： “ [你] 先 走 。 ”")
    assert found == [("addressee", "李明", "你")]


def test_head_match_is_for_newswire_and_not_for_coordinations():
    titled = "[国家 主席 [江泽民/PERSON]] 讲话 。"
    assert merges(titled) == []
    assert merges(titled, newswire=True) == [("embedded_head", "国家主席江泽民", "江泽民")]
    assert merges("[查尔斯/PERSON 和 [戴安娜/PERSON]] 来 了 。", newswire=True) == []


def test_a_switch_removes_its_condition_alone():
    marked = "[爸爸] 来 了 。 [她] 笑 了 。"
    assert merges(marked, Tuning(relaxed=frozenset({"pronoun.gender"}))) == [("pronoun", "爸爸", "她")]
    assert merges(marked, Tuning(relaxed=frozenset({"pronoun.number"}))) == []


def test_lexical_pairs_link_above_s_high_and_forbid_below_s_low():
    pairs = {("大陆", "中国"): 0.8, ("别人", "别人"): 0.05}
    marked = "[大陆] 好 。 [中国] 好 。 [别人] 来 。 [别人] 走 。"
    assert merges(marked, Tuning(s_low=0.05, s_high=0.8), pairs) == [("lexical_pair", "大陆", "中国")]
    assert merges(marked, Tuning(s_low=0.04, s_high=0.9), pairs) == [("exact_string", "别人", "别人")]


def test_s_low_does_not_overrule_a_speaker():
    found = merges("[李明/PERSON] 说 ： “ [我] 来 了 。 ”", Tuning(s_low=0.1), {("李明", "我"): 0.01})
    assert found == [("speaker", "李明", "我")]


def test_unlikely_mentions_are_pruned():
    marked = "[问题] 很 多 。 [问题] 很 难 。"
    assert len(merges(marked, Tuning(pruning=0.1), likelihood=0.15)) == 1
    assert merges(marked, Tuning(pruning=0.2), likelihood=0.15) == []
    assert merges(marked, Tuning(floor=0.2), likelihood=0.15) == []
    assert len(merges(marked, Tuning(floor=0.2, floors={"exact_string": 0.1}), likelihood=0.15)) == 1


def test_links_take_the_pronoun_sieves_place():
    marked = "[爸爸] 看见 [哥哥] 。 [他] 笑 了 。"
    assert merges(marked, links=[MentionLink(2, 1, (1,), 0.9)]) == [("link_antecedent", "哥哥", "他")]
    assert merges(marked, links=[]) == []
    assert merges("[爸爸] 看见 [哥哥] 。 [他们] 笑 了 。", links=[MentionLink(2, 1, (0, 1), 0.9)]) == []


def test_baseline_2_links_to_the_closest_mention_of_the_chain():
    links = sieve_links(discourse("[妈妈] 来 了 。 [她] 笑 了 。 [她] 走 了 。"), SieveParameters("zh"))
    assert links == [MentionLink(1, 0, (0,), 1.0), MentionLink(2, 1, (0,), 1.0)]


def test_word_lists_fill_only_what_is_unknown():
    lists = WordLists({"animate": frozenset({"掌门"}), "female": frozenset({"掌门", "爸爸"})})
    passage = chinese_passage(discourse("[掌门] 看见 [爸爸] 。"), SieveParameters("zh", word_lists=lists))
    assert [mention.gender for mention in passage.mentions] == ["female", "male"]
    bundled = bundled_word_lists()
    assert (bundled.gender("母亲"), bundled.animacy("手机"), bundled.number("孩子们")) == (
        "female",
        "inanimate",
        "plural",
    )
    assert bundled.gender("医生") == "unknown"


def test_arabic_has_exact_strings_and_lexical_pairs():
    text = "الرئيس هو الرَئيس هو أوباما"
    spans = [match.span() for match in re.finditer(r"\S+", text)]
    parameters = SieveParameters("ar", {("الرئيس", "أوباما"): 0.9})
    passage = arabic_passage(text, spans, parameters)
    assert run_rules(RULES["ar"], passage, UNTUNED).clusters() == [[0, 2]]
    assert run_rules(RULES["ar"], passage, Tuning(s_high=0.9)).clusters() == [[0, 2, 4]]


def test_candidates_grow_in_step_with_the_text():
    marked = "[李明/PERSON] 说 ： “ [我] 有 [[他] 的 书] 。 ” [该 书] 好 。 "

    def candidates(copies):
        passage = chinese_passage(discourse(marked * copies), bundled_parameters("zh"))
        return sum(len(own) for rule in RULES["zh"] for _, own in rule.proposals(passage))

    assert candidates(300) - candidates(200) == candidates(200) - candidates(100)


@pytest.mark.parametrize("language", ["zh", "en"])
def test_bundled_tunings_name_only_rules_and_switches_that_exist(language):
    for tuning in bundled_parameters(language).tunings.values():
        assert tuning.relaxed <= {switch for rule in RULES[language] for switch in rule.switches}
        assert set(tuning.floors) <= {rule.name for rule in RULES[language]}


@pytest.mark.parametrize("language", ["zh", "en", "ar"])
def test_parameters_survive_saving(language):
    parameters = bundled_parameters(language)
    assert SieveParameters.from_archive(Archive.from_bytes(parameters.to_archive().to_bytes())) == parameters


def test_other_archives_are_refused():
    archive = SieveParameters("zh").to_archive()
    with pytest.raises(BicorefError, match="later release"):
        SieveParameters.from_archive(replace(archive, values=archive.values | {"sieves": 99}))
    with pytest.raises(BicorefError, match="not the sieves"):
        SieveParameters.from_archive(Archive())
