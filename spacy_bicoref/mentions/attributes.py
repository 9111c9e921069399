"""What a Chinese phrase says of its referent: rules where the words are clear, else the learned model if it is sure."""

import re
from dataclasses import replace

from ..lexicon import persons
from ..lexicon.dictionary import bundled_dictionary
from ..records.resolution import Animacy, Gender, Number
from ..text.parse import Parse
from ..text.parsed_mention import Kind, ParsedMention, chinese_mention
from ..text.pronouns import pronoun_form
from .pruning import Finding
from .word_knowledge import word_knowledge
from .word_lists import WordLists, bundled_word_lists

_COUNTED = re.compile("(?P<count>[这那该每此]一?|[这那]?[一两二三四五六七八九十百千万几多数\\d]+[多余]?)(?P<measure>.)")
_MANY = re.compile("[这那一有某]些|许多|很多|不少|众多|所有|大量|大批|部分|全体|各|[这那一][群批帮伙对双]")
_ONE = re.compile("[这那该每此]?一?")
_SURE = 0.9
_TAKE_QI = frozenset("将把被对向为给与和同由使让令称劝请助求任")


def describe(parse: Parse, finding: Finding) -> ParsedMention:
    mention = chinese_mention(parse, finding.start, finding.end, "pronoun" if finding.kind == "pronoun" else "noun")
    if finding.kind == "pronoun":
        mention.gender, mention.number, mention.animacy = pronoun_form(mention.text)[2:]
        return mention
    mention.kind = _kind(parse, mention, finding)
    mention.animacy = _animacy(mention, finding)
    mention.number = _number(mention, finding)
    mention.gender = _gender(mention, finding)
    return completed(mention, bundled_word_lists())


def completed(mention: ParsedMention, lists: WordLists) -> ParsedMention:
    """With the attributes that are still unknown looked up by its head word."""
    if mention.kind in ("pronoun", "coordination"):
        return mention
    word, gender = mention.head_word, mention.gender
    animacy = lists.animacy(word) if mention.animacy == "unknown" else mention.animacy
    number = lists.number(word) if mention.number == "unknown" else mention.number
    if gender == "unknown" and animacy != "unknown":
        gender = lists.gender(word) if animacy == "animate" else "neuter"
    if (animacy, number, gender) == (mention.animacy, mention.number, mention.gender):
        return mention
    return replace(mention, animacy=animacy, number=number, gender=gender)


def given_name(text: str) -> str:
    """Of a Chinese surname and given name, or of a pet name such as 小红."""
    if 2 <= len(text) <= 3 and (text[0] in persons.SURNAMES or text[0] in "小阿"):
        return text[1:]
    return text[2:] if len(text) in (3, 4) and text[:2] in ("欧阳", "司马", "诸葛", "上官", "慕容") else ""


def _ending(text: str, words: frozenset[str]) -> str:
    return next((text[-size:] for size in (3, 2, 1) if text[-size:] in words), "")


def _kind(parse: Parse, mention: ParsedMention, finding: Finding) -> Kind:
    if finding.kind == "coordination" and "的" not in mention.text[-5:]:
        return "coordination"
    word, dictionary = mention.head_word, bundled_dictionary()
    if dictionary.name_type(word, "NR") == "PERSON" and len(word) > 2:
        return "name"
    if dictionary.entry(word).noun and parse.tags[mention.head] != "NR" and len(word) > 1:
        return "name" if mention.entity_type in ("ORG", "GPE", "FAC", "LOC") or mention.text[0] == "《" else "noun"
    looks_like_one = bool(given_name(mention.text)) and mention.text not in dictionary and finding.animate > 0.5
    is_named = mention.entity_type in ("PERSON", "ORG", "GPE", "FAC", "LOC", "PRODUCT", "WORK_OF_ART", "EVENT")
    return (
        "name" if looks_like_one or is_named or parse.tags[mention.head] == "NR" or mention.text[0] == "《" else "noun"
    )


def _sex_of_noun(text: str) -> Gender:
    if _ending(text, persons.NOT_PERSONS):
        return "unknown"
    male, female = _ending(text, persons.MALE), _ending(text, persons.FEMALE)
    if male or female:
        return "male" if len(male) > len(female) else "female"
    if _ending(text, persons.ROLES) and (marked := re.search("([男女])[^的]{1,3}$", text)):
        return "male" if marked[1] == "男" else "female"
    return "unknown"


def _animacy(mention: ParsedMention, finding: Finding) -> Animacy:
    text, counted = mention.text.removesuffix("们"), _COUNTED.match(mention.text)
    measure = counted["measure"] if counted and "的" not in text else ""
    role = _ending(text, persons.ROLES)
    if mention.text.endswith("们") or measure in persons.PERSON_MEASURES or _ending(text, persons.GROUPS):
        return "animate"
    is_person_word = _sex_of_noun(text) != "unknown" or (role and role not in persons.WEAK_ROLES)
    if (is_person_word or mention.entity_type == "PERSON") and finding.animate > 1 - _SURE:
        return "animate"
    if finding.animate > _SURE:
        return "animate"
    is_thing = measure in persons.THING_MEASURES and finding.animate < 0.5
    return "inanimate" if is_thing or finding.animate < 1 - _SURE else "unknown"


def _number(mention: ParsedMention, finding: Finding) -> Number:
    text = mention.text
    if mention.kind == "coordination" or text.endswith("们") or _ending(text, persons.GROUPS):
        return "plural"
    own = text.rpartition("的")[2]
    for part in (own, text) if mention.kind == "noun" else ():
        if _MANY.match(part):
            return "plural"
        if (counted := _COUNTED.match(part)) and (len(part) > 2 or part[0] in "该此"):
            return "singular" if _ONE.fullmatch(counted["count"]) else "plural"
    if (mention.kind == "name" and mention.animacy == "animate") or finding.plural < (1 - _SURE) / 2:
        return "singular"
    return "plural" if finding.plural > _SURE else "unknown"


def _gender(mention: ParsedMention, finding: Finding) -> Gender:
    if mention.animacy != "animate" or mention.kind == "coordination":
        return "neuter" if mention.animacy == "inanimate" else "unknown"
    if (sex := _sex_of_noun(mention.text.removesuffix("们"))) != "unknown":
        return sex
    if mention.kind != "name":
        return "unknown"
    given = given_name(mention.text) or given_name(mention.head_word)
    is_surname_only = len(given) == 1 and given in persons.SURNAMES and mention.text[0] in "小阿"
    femaleness = 0 if is_surname_only or _ending(given, persons.ROLES) else word_knowledge().name_femaleness(given)
    return "female" if femaleness > 1.5 else "male" if femaleness < -1.5 else "unknown"


def is_possessive_qi(parse: Parse, mention: ParsedMention) -> bool:
    """Whether this is 其 meaning X的 (其产品), and not an object or a subject (将其出售, 其生产的)."""
    after = mention.last + 1
    if mention.text != "其" or after == len(parse):
        return False
    word, tag = parse.words[after], parse.tags[after]
    entry, follows_governor = (
        bundled_dictionary().entry(word),
        parse.text[mention.start - 1 : mention.start] in _TAKE_QI,
    )
    if tag == "VV":  # the tagger takes many nouns for verbs
        is_clause = "的" in parse.words[after + 1 : after + 4] or not entry.noun
        return not follows_governor and not is_clause
    if follows_governor and entry.verb and not entry.noun:
        return False
    return tag in ("NN", "NR", "NT", "JJ", "CD", "OD", "FW") or word in "《“"
