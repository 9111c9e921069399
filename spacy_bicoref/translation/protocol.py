"""What a translator is, and how one is called so that its failure loses no document."""

import warnings
from collections.abc import Iterable, Sequence
from typing import Protocol, runtime_checkable

from ..errors import BicorefError, BicorefWarning

_ENGLISH_PER_CHARACTER = 15  # characters; about four is usual
_SPARE_ENGLISH = 10_000


@runtime_checkable  # spaCy checks settings against their annotations
class Translator(Protocol):
    def __call__(self, sentences: Sequence[str], /) -> Sequence[str]:
        """One English string for each of a document's Chinese sentences."""


class DictionaryTranslator:
    """Asks for the bundled dictionary translator, which works from the parse and so is run by the component."""

    def __call__(self, sentences: Sequence[str], /) -> Sequence[str]:
        raise BicorefError("The dictionary translator needs a parse. Give it to a component as its `translator`.")


def check_english_size(segments: Iterable[tuple[int, str]]) -> None:
    """Refuse English, given with the length of its Chinese, that is no translation and would take gigabytes to read."""
    excess = sum(max(0, len(english) - _ENGLISH_PER_CHARACTER * length) for length, english in segments)
    if excess > _SPARE_ENGLISH:
        raise BicorefError(
            f"The translation is far too long: it is {excess:,} characters over the limit of "
            f"{_ENGLISH_PER_CHARACTER} for each Chinese one. Give each stretch of the text only its own English."
        )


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
    check_english_size(zip(map(len, sentences), english, strict=True))
    return english


class ForgivingTranslator:
    """Turns a translator's failures into warnings, and counts them."""

    def __init__(self, translator: Translator) -> None:
        self.translator, self.documents, self.failures = translator, 0, 0

    def __call__(self, sentences: Sequence[str]) -> list[str] | None:
        """The translations, or None if the translator fails in any way."""
        if not sentences:
            return []
        self.documents += 1
        try:
            return translate(self.translator, sentences)
        except Exception as error:  # a user's translator may raise anything
            self.failures += 1
            name = getattr(self.translator, "__name__", type(self.translator).__name__)
            cause = str(error) if isinstance(error, BicorefError) else f"{type(error).__name__}: {error}"
            # The count also keeps Python from hiding this warning as a repeat.
            message = (
                f"The translator {name} failed: {cause.rstrip('.')}. This document gets the dictionary translator "
                f"instead, as {self.failures} of {self.documents} have so far; run them again once it works."
            )
            warnings.warn(message, BicorefWarning, stacklevel=2)
            return None
