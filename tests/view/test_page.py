import shutil

import pytest
import spacy

from spacy_bicoref import BicorefError
from spacy_bicoref.records.entities import regrouped
from spacy_bicoref.records.offsets import Segment
from spacy_bicoref.records.resolution import Link, Mention, Resolution
from spacy_bicoref.view import render
from spacy_bicoref.view.colours import group_entities
from spacy_bicoref.view.page import article, head

TEXT = "李明见到了王芳。她告诉他，会议取消了。"
MARKUP = '<script>window.ran=1</script><b title="x">&amp; &'


@pytest.fixture(scope="module")
def nlp():
    nlp = spacy.load("zh_core_web_sm")
    nlp.add_pipe("bilingual_pronoun")
    return nlp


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


def test_colours_ties_and_scores(nlp, show):
    doc = nlp(TEXT)
    page = show(render(doc))
    li, wang, she, he = (page.locator(f'[data-at="{at}"]') for at in ("0-2", "5-7", "8-9", "11-12"))
    colours = [style(mention, "backgroundColor") for mention in (li, he, wang, she)]
    assert colours[0] == colours[1] != colours[2] == colours[3]
    assert (style(she, "content", "::after"), style(she, "content", "::before")) == ('"王芳"', "none")
    she.hover()
    assert style(she, "content", "::before") == f'"她 → 王芳  score {doc._.pronoun_antecedents[0].score:.2f}"'
    assert page.locator(".bicoref-target").all_text_contents() == ["王芳"]
    tie, referent = page.locator(".bicoref-ties path").bounding_box(), wang.bounding_box()
    assert referent["x"] < tie["x"] + tie["width"] < referent["x"] + referent["width"]
    he.focus()
    assert page.locator(".bicoref-target").all_text_contents() == ["李明"]


def test_english_stands_beside_its_sentence_and_a_gloss_is_labelled(nlp, show):
    assert "Dictionary gloss" in show(render(nlp(TEXT))).inner_text(".bicoref-columns")
    doc = nlp.make_doc(TEXT)
    doc._.translation = "Li Ming met Wang Fang. She told him that the meeting was cancelled."
    page = show(render(nlp(doc)))
    chinese, english = page.locator(".bicoref-zh").last, page.locator(".bicoref-en").last
    assert (chinese.text_content(), english.text_content()) == (TEXT[8:], doc._.translation[23:])
    left, right = chinese.bounding_box(), english.bounding_box()
    assert left["x"] + left["width"] < right["x"] and left["y"] <= right["y"] < left["y"] + left["height"]
    assert "gloss" not in page.inner_text("article")


def test_text_stays_text(show):
    text, end = MARKUP + "来了，他很好。\n\n  完。", len(MARKUP)
    links = [Link((end + 3, end + 4), (3, end + 1), ((0, end),), 0.5)]  # the two spans cross
    page = show(
        head(MARKUP)
        + article(MARKUP, text, regrouped(Resolution(links=tuple(links)), []), [Segment(0, end + 7, MARKUP)], ())
    )
    assert "".join(page.locator(".bicoref-zh").all_text_contents()) == text
    assert page.title() == page.text_content("h2") == page.locator(".bicoref-en").first.text_content() == MARKUP
    assert MARKUP in page.get_attribute(".bicoref-pronoun", "data-tip")
    assert page.evaluate("window.ran") is None and page.locator("b").count() == 0


def test_two_pages_inline_in_a_notebook(nlp, show):
    cells = [render(nlp(text))._repr_html_() for text in (TEXT, TEXT.replace("王芳", "张丽"))]
    page = show("<h2>Notes</h2>" + "".join(f"<div>{cell}</div>" for cell in cells))
    page.locator('[data-at="8-9"]').last.hover()
    assert page.locator(".bicoref-target").all_text_contents() == ["张丽"]
    assert style(page.locator("h2"), "fontSize") == "24px"


def test_a_plural_pronoun_has_its_own_colour_and_chains_add_mentions():
    text = "张三见到李四，他们笑了。张三说他很好，这人真逗。"
    links = [Link((7, 9), (4, 6), ((0, 2), (4, 6)), 1), Link((15, 16), (12, 14), ((12, 14),), 1)]
    chains = [[(0, 2), (12, 14), (15, 16), (19, 21)]]
    resolution = regrouped(Resolution((Mention((7, 9), "pronoun"),), links=tuple(links)), chains)
    assert group_entities(text, resolution) == [
        ("张三", [(0, 2), (12, 14), (15, 16), (19, 21)]),
        ("李四", [(4, 6)]),
        ("张三 + 李四", [(7, 9)]),
    ]


def test_an_empty_doc_and_an_unresolved_one(nlp):
    assert "0 of 0 pronouns" in render(nlp(""))
    with pytest.raises(BicorefError, match="bilingual_pronoun"):
        render(nlp.make_doc(TEXT))
