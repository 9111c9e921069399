"""What a translator is, and how one is called so that its failure loses no document."""

import warnings
from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from ..errors import BicorefError, BicorefWarning


@runtime_checkable  # spaCy checks settings against their annotations
class Translator(Protocol):
    def __call__(self, sentences: Sequence[str], /) -> Sequence[str]:
        """One English string for each of a document's Chinese sentences."""


class DictionaryTranslator:
    """Asks for the bundled dictionary translator, which works from the parse and so is run by the component."""

    def __call__(self, sentences: Sequence[str], /) -> Sequence[str]:
        raise BicorefError("The dictionary translator needs a parse. Give it to a component as its `translator`.")


def translate(translator: Translator, sentences: Sequence[str]) -> list[str]:
    """Call the translator and check that its answer is one string for each sentence."""
    answer = translator(list(sentences))
    if answer is None or isinstance(answer, str | bytes | dict | set):
        raise BicorefError(f"it returned {type(answer).__name__}, not a list with one string for each sentence")
    english = list(answer)
    if len(english) != len(sentences):
        raise BicorefError(f"it returned {len(english)} translations for {len(sentences)} sentences")
    if others := [item for item in english if not isinstance(item, str)]:
        raise BicorefError(f"it returned {type(others[0]).__name__} in place of a string")
    if not any(map(str.strip, english)) and any(character.isalpha() for text in sentences for character in text):
        raise BicorefError("it returned only empty strings")
    return english


def translate_or_warn(translator: Translator, sentences: Sequence[str]) -> list[str] | None:
    """The translations, or a warning and None if the translator fails in any way."""
    if not sentences:
        return []
    try:
        return translate(translator, sentences)
    except Exception as error:  # a user's translator may raise anything
        name = getattr(translator, "__name__", type(translator).__name__)
        cause = str(error) if isinstance(error, BicorefError) else f"{type(error).__name__}: {error}"
        message = (
            f"The translator {name} failed: {cause.rstrip('.')}. This document gets the dictionary translator "
            "instead; run it again once the translator works."
        )
        warnings.warn(message, BicorefWarning, stacklevel=2)
        return None
