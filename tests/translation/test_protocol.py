import subprocess
import sys

import pytest
from spacy import registry

import spacy_bicoref.components.registered  # noqa: F401
from spacy_bicoref.errors import BicorefError, BicorefWarning, require_extra
from spacy_bicoref.translation.protocol import DictionaryTranslator, translate_or_warn

SENTENCES = ["他来了。", "她走了。"]


def test_a_plain_function_is_a_translator():
    assert translate_or_warn(lambda texts: (str(len(text)) for text in texts), SENTENCES) == ["4", "4"]


def test_an_empty_document_is_not_sent():
    assert translate_or_warn(lambda texts: 1 / 0, []) == []


@pytest.mark.parametrize(
    ("translator", "cause"),
    [
        (lambda texts: 1 / 0, "ZeroDivisionError"),
        (lambda texts: ["He came."], "1 translations for 2 sentences"),
        (lambda texts: "Hi", "returned str"),
        (lambda texts: None, "returned NoneType"),
        (lambda texts: ["He came.", None], "NoneType in place of a string"),
        (lambda texts: ["", " "], "only empty strings"),
        (lambda texts: [texts.pop()], "1 translations for 2 sentences"),
    ],
)
def test_a_failure_becomes_a_warning(translator, cause):
    with pytest.warns(BicorefWarning, match=f"{cause}.*dictionary translator"):
        assert translate_or_warn(translator, SENTENCES) is None
    assert len(SENTENCES) == 2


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
