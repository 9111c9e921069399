"""Aligning pronouns that disagree, such as 她 and "He", which no table of translations pairs."""

import re
from collections.abc import Sequence

import numpy as np

from ..lexicon.english_words import PRONOUNS
from .words import SentencePair, WordAligner

SURE_BLIND, SURE_CROSSED = 0.5, 0.85  # the least posterior of such a pair; the second if it undoes a pair that agrees
_THIRD_PERSON = re.compile("[他她它]们?(?:自己|本人|俩)?")
_CONTRADICTED = {"他": ("female", "neuter", "unknown"), "她": ("male", "neuter", "unknown"), "它": ("male", "female")}
_MASCULINE = {
    form: blind
    for blind, forms in {
        "he": "she it they",
        "him": "them",
        "his": "her hers its their theirs",
        "himself": "herself itself themselves",
    }.items()
    for form in forms.split()
}


def is_third_person(word: str) -> bool:
    pronoun = PRONOUNS.get(word.lower())
    return pronoun is not None and pronoun.person == 3 and not word.lower().startswith("one")


def disagree(chinese: str, english: str) -> bool:
    """By their forms alone. 他们 and "it" may both be a company."""
    if not (_THIRD_PERSON.fullmatch(chinese) and is_third_person(english)):
        return False
    gender = PRONOUNS[english.lower()].gender
    return gender in (("male", "female") if chinese[1:2] in ("们", "俩") else _CONTRADICTED[chinese[0]])


def align_with_pronouns(aligner: WordAligner, pairs: Sequence[SentencePair]) -> list[np.ndarray]:
    """Where pronouns could disagree, align again with all of them masculine, so that only place counts."""
    posteriors = aligner(pairs) if pairs else []
    forms = [_forms(chinese) for chinese, _ in pairs]
    doubtful = [
        i
        for i, (_, english) in enumerate(pairs)
        if any(disagree(f, word) for f in set(forms[i].values()) for word in english)
    ]
    blinded = [_blinded(pairs[i], forms[i]) for i in doubtful]
    for i, blind in zip(doubtful, aligner(blinded) if blinded else [], strict=True):
        posteriors[i] = _mended(posteriors[i], blind, forms[i], pairs[i][1])
    return posteriors


def _forms(chinese: Sequence[str]) -> dict[int, str]:
    """The pronouns by position. Without a segmenter, 们 is a token of its own."""
    return {
        i: word + "们" * (len(word) == 1 and list(chinese[i + 1 : i + 2]) in (["们"], ["俩"]))
        for i, word in enumerate(chinese)
        if _THIRD_PERSON.fullmatch(word) and not (i and chinese[i - 1] in ("其", "吉"))
    }


def _blinded(pair: SentencePair, forms: dict[int, str]) -> SentencePair:
    chinese, english = pair
    return ["他" if i in forms else word for i, word in enumerate(chinese)], [
        _MASCULINE.get(w.lower(), w) for w in english
    ]


def _mended(seeing: np.ndarray, blind: np.ndarray, forms: dict[int, str], english: Sequence[str]) -> np.ndarray:
    mended, columns = seeing.copy(), [i for i, word in enumerate(english) if is_third_person(word)]
    agreed = [(r, c) for r in forms for c in columns if seeing[r, c] >= 0.5 and not disagree(forms[r], english[c])]
    for row, form in forms.items():
        column = int(blind[row].argmax())
        word = english[column].lower()
        if not disagree(form, word):
            continue
        if len(form) == 1 and word[0] in "hs":
            least = SURE_CROSSED if any(row == r or column == c for r, c in agreed) else SURE_BLIND
        else:  # "it" and "they" often translate nothing, and 他们 is often not translated
            least = SURE_CROSSED if all(disagree(form, english[c]) for c in columns) else np.inf
        if blind[row, column] >= least:
            mended[row], mended[:, column] = 0, 0
            mended[row, column] = blind[row, column]
    return mended
