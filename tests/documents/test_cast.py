import pytest

from spacy_bicoref.documents.cast import cast_entries, find_characters
from spacy_bicoref.documents.story import Story
from spacy_bicoref.text.known_entities import known_entities


@pytest.fixture
def entries(labelled):
    def of(inline, given=()):
        story = Story(*labelled(inline), known=known_entities(given).entities)
        listed, left_out = cast_entries(story, find_characters(story), given)
        known_entities(listed)
        return [(e["name"], *e["aliases"], e["gender"]) for e in listed], left_out

    return of


def test_characters_are_persons_with_a_name_or_a_role(labelled):
    story = Story(
        *labelled(
            "{1=赵村的周海}来了，{1}坐下。{1=周海}问{2:区长}：{1说}“{3=陈兰}呢？”{2:区长}看着{1:他}。{1=周海生}笑了。"
            "{4:大家}都在，{4:大家}不说话。{5=长江}很长，{5:它}很宽。{6:一个人}来了，{6:他}走了。{7:孩子们}散了，{7:他们}饿了。"
            "{8=县里派人}来了。{10:山里人}胆小，{10}不说话。{11:极轻地}说：{11说}“好。”{9:我}知道，{9:我}不说。"
        )
    )
    found = [(c.name, c.aliases, len(c.entity.mentions), c.omissions, c.quotations) for c in find_characters(story)]
    assert found == [("周海", ("周海生",), 4, 1, 1), ("区长", (), 2, 0, 0), ("陈兰", (), 1, 0, 0)]


def test_slips_are_no_aliases(entries):
    inline = (
        "{1=周海}和{2=陈兰}来了。{1=周海陈兰}坐下，{1=周海陈兰}喝茶。{2=陈兰}叫{1=老汉}，{1=海}没应。\n{2=三\u3000陈兰}"
    )
    assert entries(inline)[0] == [("周海", "unknown"), ("陈兰", "unknown")]


def test_an_entry_holds_only_what_the_text_bears_out(entries):
    inline = (
        "{1=高明}来了，{1:他}坐下。{1=高明}的医术高明，棋艺高明，手段高明。"
        "{2=陈兰}笑了，{2:她}说{2:他}不去。{3:师傅}来了，{3:师傅}走了。{4:师傅}是另一位。{5=周海}说{5:他}去。"
    )
    assert entries(inline) == ([("陈兰", "unknown"), ("周海", "male")], ["高明", "师傅"])


def test_a_short_name_inside_another_is_no_clash(entries):
    inline = "{1=金山}来了。" * 2 + "{2=金山嫂}笑了。" * 3
    assert entries(inline)[0] == [("金山嫂", "unknown"), ("金山", "unknown")]


def test_the_users_entries_stay_and_name_their_characters(entries, labelled):
    given = [
        {"name": name, "aliases": aliases, "gender": "male"} for name, aliases in [("周海", ["老周"]), ("赵六", [])]
    ]
    inline = "{1=老周}见到{2=陳蘭}，{2:她}对{1:他}笑。"
    assert entries(inline, given)[0] == [("周海", "老周", "male"), ("赵六", "male"), ("陳蘭", "female")]
    assert Story(*labelled(inline), known=known_entities(given).entities).names == ["周海", "陳蘭"]
