import shutil
from itertools import combinations
from math import dist

import pytest

from spacy_bicoref import BicorefError
from spacy_bicoref.documents.story import Story
from spacy_bicoref.records.offsets import Segment
from spacy_bicoref.records.resolution import Entity, Link, Quotation, Resolution
from spacy_bicoref.view import render
from spacy_bicoref.view.page import article, head
from spacy_bicoref.view.sidebar import COLOURS

TEXT = "李明见到了王芳。她告诉他，会议取消了。"
STORY = (
    "{1=李明}见到了{2=王芳}。{2:她}告诉{1:他}，会议取消了。\r\n\r\n"
    "  {2=小芳}放下包，{2}笑了：{2说}“走吧。”{1说}“好。”\r\n"
)
MARKUP = '<script>window.ran=1</script><b title="x">&amp; &'


@pytest.fixture(scope="module")
def nlp(fast):
    return fast


@pytest.fixture
def html(labelled):
    return lambda inline: head() + article("", Story(*labelled(inline)))


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not path:
        pytest.skip("no Chromium on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--host-resolver-rules=MAP * ~NOTFOUND"])
        yield browser
        browser.close()


@pytest.fixture
def show(browser):
    """Loads HTML, which must fetch nothing and raise nothing."""
    page, trouble = browser.new_page(), []
    for event in ("request", "pageerror", "console"):
        page.on(event, lambda what: trouble.append(what))
    yield lambda html: page.set_content(html) or page
    page.close()
    assert trouble == []


def style(element, name, part=None):
    return element.evaluate("(e, [name, part]) => getComputedStyle(e, part)[name]", [name, part])


def test_colours_ties_and_scores(html, show):
    page = show(html(STORY))
    li, wang, she, he, alias = (page.locator(f'[data-at="{at}"]') for at in ("0-2", "5-7", "8-9", "11-12", "25-27"))
    colours = [style(mention, "backgroundColor") for mention in (li, he, wang, she, alias)]
    assert colours[0] == colours[1] != colours[2] == colours[3] == colours[4]
    assert style(she, "content", "::after") == '"王芳"'
    she.hover()
    assert page.text_content(".bicoref-tip") == "她 → 王芳  score 0.90"
    assert page.locator(".bicoref-target").all_text_contents() == ["王芳"]
    tie, referent = page.locator(".bicoref-ties path").bounding_box(), wang.bounding_box()
    assert referent["x"] < tie["x"] < referent["x"] + referent["width"]
    he.focus()
    assert page.locator(".bicoref-target").all_text_contents() == ["李明"]


def test_paragraphs_omissions_and_speakers(html, show):
    page = show(html(STORY))
    assert page.locator(".bicoref-zh").all_text_contents() == [TEXT, "小芳放下包，笑了：“走吧。”“好。”"]
    gap = page.locator("[data-omitted]")
    assert (style(gap, "content", "::before"), gap.evaluate("e => e.nextSibling.data")) == ('"王芳"', "笑了：")
    lines = [
        (style(line, "content", "::before")[1:3], line.text_content()) for line in page.locator("[data-speaker]").all()
    ]
    assert lines == [("王芳", "“走吧。”"), ("李明", "“好。”")]
    assert page.locator(".bicoref-cast label").first.inner_text().split() == [
        *("王芳", "小芳", "3", "mentions", "·", "1", "omission", "·", "1", "line")
    ]
    page.get_by_label("Omissions").last.uncheck()
    assert style(gap, "display") == "none"


def test_a_character_is_chosen_and_stepped_through_by_keyboard(html, show):
    page = show(html(STORY))
    page.keyboard.press("Tab")
    page.keyboard.press("Space")
    assert page.locator(".bicoref-lit").all_text_contents() == ["王芳", "她", "小芳", "", "“走吧。”"]
    for key, count, words in [("Enter", 1, "王芳"), ("n", 2, "她"), ("p", 1, "王芳"), ("p", 5, "“走吧。”")]:
        page.keyboard.press(key)
        assert (page.text_content("output"), page.text_content(".bicoref-current")) == (f"{count} of 5", words)
    page.keyboard.press("ArrowDown")
    assert page.locator(".bicoref-lit").all_text_contents() == ["李明", "他", "“好。”"]
    page.keyboard.press("Escape")
    assert page.locator(".bicoref-lit, .bicoref-current, [name=entity]:checked").count() == 0
    page.click('[data-at="8-9"]')
    assert page.text_content("output") == "2 of 5" and page.is_checked("[name=entity] >> nth=0")


def test_a_long_book_on_a_phone(html, show):
    page = show(html(STORY + ("那年冬天特别冷，大雪下了三天三夜。" * 20 + "\n") * 100 + "{1=李明}回来了。"))
    page.set_viewport_size({"width": 360, "height": 640})
    last, is_laid_out = page.locator("[data-at]").last, "e => e.checkVisibility({contentVisibilityAuto: true})"
    assert not last.evaluate(is_laid_out)
    page.get_by_role("radio", name="李明").check()
    page.get_by_label("Previous").click()
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    side, place = page.locator(".bicoref-side").bounding_box(), last.bounding_box()
    assert side["y"] == 0 and side["height"] < place["y"] < 640 and "bicoref-current" in last.get_attribute("class")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_the_main_characters_colours_are_apart(html, show):
    page = show(html("".join(f"{{{i}=王{name}}}来了。" * (20 - i) for i, name in enumerate("甲乙丙丁戊己庚辛壬癸子"))))
    in_oklab = "e => (e.style.color = 'oklab(from var(--tint) l a b)', getComputedStyle(e).color.slice(6, -1))"
    tints = [list(map(float, name.evaluate(in_oklab).split())) for name in page.locator(".bicoref-name").all()]
    assert len(tints) == COLOURS + 1
    assert min(dist(*pair) for pair in combinations(tints, 2)) > 0.06  # 0.02 can just be seen


def test_only_a_real_translation_stands_beside_the_text(nlp, show):
    assert 'class="bicoref-en"' not in render(nlp(TEXT))
    doc = nlp.make_doc(TEXT.replace("。她", "。\n她"))
    doc._.translation = "Li Ming met Wang Fang. She told him that the meeting was cancelled."
    page = show(render(nlp(doc)))
    chinese, english = page.locator(".bicoref-zh").last, page.locator(".bicoref-en").last
    assert (chinese.text_content(), english.text_content()) == (TEXT[8:], doc._.translation[23:])
    left, right = chinese.bounding_box(), english.bounding_box()
    assert left["x"] + left["width"] < right["x"] and left["y"] <= right["y"] < left["y"] + left["height"]


def test_text_stays_text(show):
    text, end = MARKUP + "来了，他很好。\n\n  “完。”", len(MARKUP)
    name, pronoun = (0, end), (end + 3, end + 4)
    links = (Link(pronoun, (3, end + 1), (name,), 0.5, entity=0),)
    entities = (
        Entity((name, pronoun), name, (name,), is_person=True),
        Entity(((3, end + 1),), (3, end + 1)),
    )  # they cross
    resolution = Resolution((), entities, links, (), (Quotation((end + 11, end + 15), name, 0, 0.5),))
    story = Story(text, resolution, [Segment(0, end + 7, MARKUP)])
    page = show(head(MARKUP) + article(MARKUP, story, [Segment(0, end + 7, MARKUP)]))
    assert page.locator(".bicoref-zh").all_text_contents() == text.split("\n\n  ")
    assert page.title() == page.text_content("h2") == page.text_content(".bicoref-en") == MARKUP
    assert page.text_content(".bicoref-name") == page.get_attribute("[data-speaker]", "data-speaker") == MARKUP
    page.focus(".bicoref-pronoun")
    assert MARKUP in page.text_content(".bicoref-tip")
    assert page.evaluate("window.ran") is None and page.locator("b").count() == 0


def test_two_pages_inline_in_a_notebook(nlp, show):
    cells = [render(nlp(text))._repr_html_() for text in (TEXT, TEXT.replace("王芳", "张丽"))]
    page = show("<h2>Notes</h2>" + "".join(f"<div>{cell}</div>" for cell in cells))
    for pronoun in page.locator('[data-at="8-9"]').all():
        pronoun.click()
    assert page.locator(".bicoref-target").all_text_contents() == ["张丽"]
    assert page.locator("[name=entity]:checked").count() == 2
    assert style(page.locator("h2"), "fontSize") == "24px"


def test_an_empty_doc_and_an_unresolved_one(nlp):
    assert "0 of 0 pronouns" in render(nlp(""))
    with pytest.raises(BicorefError, match="bilingual_pronoun"):
        render(nlp.make_doc(TEXT))
