"""Which of a character's wordings can stand for them anywhere in a book."""

import re
from collections import Counter
from collections.abc import Iterable

from ..lexicon.persons import FEMALE, GROUPS, MALE, ROLES, SURNAMES
from ..text.pronouns import PRONOUN

_PHRASE = re.compile(r"的|^[我你您他她它咱俺这]|.[这那].|..[和跟与及]..|自己|[^\w·•‧・.' -]|[^ -~] | [^ -~]")
_NO_ROLE = re.compile(
    "^(?:[有另每各某该此那]|[一两二三四五六七八九十几些]*[个位名群些])|们$|^(?:人家|[别旁众]人|对方|.)$"
)


def is_bare(wording: str) -> bool:
    """A name or a noun alone: 于小芹, but not 她女儿小芹 or 后庄上的三仙姑."""
    return not _PHRASE.search(wording)


def looks_like_a_name(wording: str) -> bool:
    is_chinese = 2 <= len(wording) <= 4 and (wording[0] in SURNAMES or wording[0] in "老小")
    return is_chinese or "·" in wording or wording[:1].isupper()


def names_a_person(noun: str) -> bool:
    return any(noun[-size:] in words for size in (1, 2) for words in (MALE, FEMALE, ROLES))


def role_among(wordings: Iterable[str]) -> str | None:
    """The bare noun, such as 区长, that a person with no name mostly goes by."""
    counts = Counter(wording for wording in wordings if not PRONOUN.fullmatch(wording))
    for noun, count in counts.most_common(1):
        if 2 * count >= counts.total() and is_bare(noun) and not _NO_ROLE.search(noun) and noun not in GROUPS:
            return noun
    return None
