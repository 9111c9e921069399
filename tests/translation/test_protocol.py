import subprocess
import sys
import warnings

import pytest
from spacy import registry

import spacy_bicoref.components.registered  # noqa: F401
from spacy_bicoref.errors import BicorefError, BicorefWarning, require_extra
from spacy_bicoref.translation.protocol import DictionaryTranslator, ForgivingTranslator

SENTENCES = ["他来了。", "她走了。"]


def test_a_plain_function_is_a_translator():
    assert ForgivingTranslator(lambda texts: (str(len(text)) for text in texts))(SENTENCES) == ["4", "4"]


def test_an_empty_document_is_not_sent():
    assert ForgivingTranslator(lambda texts: 1 / 0)([]) == []


@pytest.mark.parametrize(
    ("translator", "cause"),
    [
        (lambda texts: 1 / 0, "ZeroDivisionError"),
        (lambda texts: ["He came."], "1 translations for 2 sentences"),
        (lambda texts: "Hi", "returned str"),
        (lambda texts: None, "returned NoneType"),
        (lambda texts: ["He came.", None], "NoneType in place of a string"),
        (lambda texts: ["", " "], "only empty strings"),
        (lambda texts: ["He came. " * 2000, "She left."], "far too long"),
        (lambda texts: [texts.pop()], "1 translations for 2 sentences"),
    ],
)
def test_a_failure_becomes_a_warning(translator, cause):
    with pytest.warns(BicorefWarning, match=f"{cause}.*dictionary translator"):
        assert ForgivingTranslator(translator)(SENTENCES) is None
    assert len(SENTENCES) == 2


def test_every_failure_is_shown_and_counted():
    translator = ForgivingTranslator(lambda texts: ["Yes."])
    with warnings.catch_warnings(record=True) as shown:
        warnings.simplefilter("default")
        for sentences in [["是。"], *[SENTENCES] * 6]:
            translator(sentences)
    assert len(shown) == 6
    assert "6 of 7" in str(shown[-1].message)


def test_a_segment_of_endless_english_is_refused(fast):
    doc = fast.make_doc("李明来了。他笑了。")
    doc._.translation = [(0, 5, "Li Ming came. " * 1000)]
    with pytest.raises(BicorefError, match="far too long"):
        fast(doc)


def test_a_missing_library_names_its_extra():
    with pytest.raises(BicorefError, match=r"needs no_such_library\..*\.\[marian\]"):
        require_extra("marian", "json", "no_such_library")


def test_the_dictionary_translator_is_registered():
    built = registry.resolve({"translator": {"@misc": "spacy_bicoref.DictionaryTranslator.v1"}})
    assert isinstance(built["translator"], DictionaryTranslator)


def test_registering_imports_nothing_heavy():
    code = (
        "import sys, spacy; before = set(sys.modules); import spacy_bicoref.components.registered; "
        "print(*{name.split('.')[0] for name in set(sys.modules) - before})"
    )
    imported = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert set(imported.split()) <= {"spacy_bicoref"}
