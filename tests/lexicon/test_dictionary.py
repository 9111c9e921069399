import pytest

from spacy_bicoref.archive import BUNDLED, Archive
from spacy_bicoref.lexicon.dictionary import Dictionary, Entry, bundled_dictionary


@pytest.mark.parametrize(
    ("word", "tag", "gloss"),
    [
        ("告诉", "VV", "tell"),
        ("东西", "NN", "thing"),
        ("花", "NN", "flower"),
        ("花", "VV", "spend"),
        ("苹果", "NN", "apple"),
        ("苹果", "NR", "Apple"),
        ("王", "NN", "king"),
        ("王", "NR", "Wang"),
        ("牙根", "NN", "tooth root"),
        ("北京", "NR", "Beijing"),
        ("演员", "NN", "performer"),
        ("翔", "NN", "soar"),
        ("不是词的词", "NN", ""),
    ],
)
def test_the_sense_follows_the_part_of_speech(word, tag, gloss):
    assert bundled_dictionary().gloss(word, tag) == gloss


@pytest.mark.parametrize(
    ("word", "kind"),
    [
        ("鲁迅", "PERSON"),
        ("玛丽", "PERSON"),
        ("美国", "GPE"),
        ("上海", "GPE"),
        ("微软", "ORG"),
        ("美国人", ""),
        ("书", ""),
    ],
)
def test_name_types(word, kind):
    assert bundled_dictionary().name_type(word) == kind


def test_a_common_word_is_a_name_only_when_tagged_as_one():
    assert bundled_dictionary().name_type("苹果") == ""
    assert bundled_dictionary().name_type("苹果", "NR") == "ORG"


def test_membership_and_measure_words():
    assert "老师" in bundled_dictionary()
    assert "师老" not in bundled_dictionary()
    assert bundled_dictionary().measure_words("狗") == ("只", "条")
    assert bundled_dictionary().measure_words("师老") == ()


def test_a_dictionary_survives_saving():
    entry = Entry(noun="book", verb="write", measure_words="本")
    saved = Dictionary.of({"书": entry}).to_archive().to_bytes()
    assert Dictionary.from_archive(Archive.from_bytes(saved)).entry("书") == entry


def test_the_tables_stay_small():
    assert (BUNDLED / "dictionary.npz").stat().st_size < 2_200_000
    assert (BUNDLED / "english_gender.npz").stat().st_size < 700_000
