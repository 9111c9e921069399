import pytest

from spacy_bicoref.lexicon.english_gender import denotes_person, gender_shares
from spacy_bicoref.lexicon.english_inflection import gerund, past, plural, singular

MASCULINE, FEMININE, NEUTER, PLURAL = range(4)


@pytest.mark.parametrize(
    ("text", "head", "largest"),
    [
        ("the mother", "mother", FEMININE),
        ("a company", "company", NEUTER),
        ("teachers", "teachers", PLURAL),
        ("John Smith", "smith", MASCULINE),
        ("Mary Smith", "smith", FEMININE),
        ("Mrs. Smith", "smith", FEMININE),
        ("President Hillary Clinton", "clinton", FEMININE),
        ("Mr. Wang", "wang", MASCULINE),
        ("George Washington University", "university", NEUTER),
    ],
)
def test_the_largest_share(text, head, largest):
    shares = gender_shares(text, head)
    assert shares.index(max(shares)) == largest
    assert sum(shares) == pytest.approx(1)


@pytest.mark.parametrize("text", ["Wang Fang", "Bao Yulan", "Zuo Ming", "Li", "zzqx", ""])
def test_romanised_names_and_unknown_words_have_no_shares(text):
    assert gender_shares(text, text.rpartition(" ")[2].lower()) is None


def test_words_for_people():
    nouns = ["shareholder", "teacher", "tear", "computer", "zzqx"]
    assert [denotes_person(noun) for noun in nouns] == [True, True, False, False, None]


@pytest.mark.parametrize(
    ("one", "many"), [("child", "children"), ("woman", "women"), ("city", "cities"), ("box", "boxes"), ("boy", "boys")]
)
def test_number(one, many):
    assert (plural(one), singular(many), plural(many)) == (many, one, many)


def test_verb_forms():
    assert [past(verb) for verb in ("see", "stop", "carry", "like")] == ["saw", "stopped", "carried", "liked"]
    assert [gerund(verb) for verb in ("see", "stop", "make")] == ["seeing", "stopping", "making"]
