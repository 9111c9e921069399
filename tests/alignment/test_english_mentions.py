import pytest

from spacy_bicoref.alignment.english_mentions import english_mention, find_english_mentions
from spacy_bicoref.text.parse import Parse


@pytest.fixture
def found(en):
    return lambda text: {mention.text: mention for mention in find_english_mentions(Parse.from_doc(en(text)))}


def attributes(mention):
    return mention.kind, mention.gender, mention.number, mention.animacy


def test_names_nouns_and_pronouns(found):
    mentions = found("Mary Smith gave her brother the books. He thanked the teacher and sold them.")
    assert {text: attributes(mention) for text, mention in mentions.items()} == {
        "Mary Smith": ("name", "female", "singular", "animate"),
        "her brother": ("noun", "male", "singular", "animate"),
        "her": ("pronoun", "female", "singular", "animate"),
        "the books": ("noun", "neuter", "plural", "inanimate"),
        "He": ("pronoun", "male", "singular", "animate"),
        "the teacher": ("noun", "unknown", "singular", "animate"),
        "them": ("pronoun", "unknown", "plural", "unknown"),
    }
    assert list(mentions)[1:3] == ["her brother", "her"]
    assert (mentions["Mary Smith"].entity_type, mentions["He"].person, mentions["He"].sentence) == ("PERSON", 3, 1)


def test_a_coordination_and_its_conjuncts(found):
    mentions = found("John and Mary left.")
    assert list(mentions) == ["John and Mary", "John", "Mary"]
    assert attributes(mentions["John and Mary"]) == ("coordination", "unknown", "plural", "animate")


def test_only_a_standalone_demonstrative_is_a_pronoun(found):
    assert list(found("This is the dog that bit that man.")) == ["This", "the dog that bit that man", "that man"]


def test_a_surname_in_s_is_one_person_and_a_country_is_no_pronoun(found):
    mentions = found("Maxine Waters said that the US is large.")
    assert attributes(mentions["Maxine Waters"]) == ("name", "female", "singular", "animate")
    assert attributes(mentions["the US"]) == ("name", "neuter", "singular", "inanimate")


@pytest.mark.parametrize("marks", ['""', "“”"])
def test_each_quotation_has_its_own_speaker(found, marks):
    mentions = found("{0}I am tired,{1} she said. {0}You should rest,{1} he said.".format(*marks))
    assert [(m.speaker, m.quoted) for m in mentions.values()] == [("#1", True), ("", False), ("#2", True), ("", False)]


def test_any_span_can_be_described(en):
    mention = english_mention(Parse.from_doc(en("We met two old women today.")), 3, 4, 4)
    assert (mention.text, mention.head_word) == ("old women", "women")
    assert attributes(mention) == ("noun", "female", "plural", "animate")


def test_empty_text(found):
    assert found("") == found(" \n") == {}
