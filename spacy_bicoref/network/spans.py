"""Which stretches of text may be mentions, and which of them to keep once they are scored."""

import re
from collections.abc import Iterable

import numpy as np

from ..lexicon.dictionary import bundled_dictionary
from ..records.offsets import Offsets
from ..text.pronouns import LOOKALIKE, PRONOUN

LONGEST_MENTION = 32  # characters
_LEAST_LIKELIHOOD, _LEAST_FOR_A_LOOKALIKE = 0.012, 0.85
_NOUNS_PER_CHARACTER = 0.14
_STOP = re.compile(r"《[^《》\n]*》|([，。；！？：…\n;!?]|,(?!\d))")
_BARE_CLASSIFIER = re.compile("(?<=[有是了来着过])[个条位](?![人体别性案股子税件例款约文置于]).{2}")  # as in 有个吴先生
_WORD = re.compile("[A-Za-z]+|[0-9]+")
_OPENER, _CLOSER = re.compile(r"[\w《〈“@#.]"), re.compile(r"[\w》〉”）)+#%]")


def possible_spans(text: str) -> np.ndarray:
    """[spans, 2]: those that cross no stop and cut no Latin word or number."""
    stops, opens, closes = np.zeros((3, len(text) + 1), bool)
    stops[[match.end() for match in _STOP.finditer(text) if match[1]]] = True
    opens[[match.start() for match in _OPENER.finditer(text)]] = True
    closes[[match.end() for match in _CLOSER.finditer(text)]] = True
    for word in _WORD.finditer(text):
        opens[word.start() + 1 : word.end()] = closes[word.start() + 1 : word.end()] = False
    starts, stretch = np.flatnonzero(opens)[:, None], stops.cumsum()
    ends = starts + np.arange(1, LONGEST_MENTION + 1)
    inside = np.minimum(ends, len(text))
    rows, widths = np.nonzero((ends == inside) & closes[inside] & (stretch[starts] == stretch[inside]))
    return np.column_stack([starts[rows, 0], ends[rows, widths]])


def find_pronouns(text: str) -> dict[Offsets, bool]:
    """Each match of a pronoun, and whether it may well be part of another word."""
    shadowed = {at for match in LOOKALIKE.finditer(text) for at in range(*match.span())}
    return {m.span(): m.start() in shadowed or _in_word(text, *m.span()) for m in PRONOUN.finditer(text)}


def _in_word(text: str, start: int, end: int) -> bool:
    """Whether a longer word of the dictionary, such as 莫名其妙, holds the span."""
    spans = ((at, at + size) for size in (3, 4) if size > end - start for at in range(max(0, end - size), start + 1))
    return any(b <= len(text) and text[a:b] in bundled_dictionary() for a, b in spans)


def choose_mentions(
    text: str, spans: np.ndarray, likelihoods: np.ndarray, fixed: Iterable[Offsets] = ()
) -> dict[Offsets, float]:
    """The pronouns, the `fixed` spans, and the likeliest phrases that are not just other cuts of one another."""
    likely = np.flatnonzero(likelihoods > _LEAST_LIKELIHOOD)
    likely = likely[np.argsort(-likelihoods[likely], kind="stable")]
    ranked = {
        (start, end): p for (start, end), p in zip(spans[likely].tolist(), likelihoods[likely].tolist(), strict=True)
    }
    chosen = {
        span: ranked.get(span, 0.0)
        for span, doubtful in find_pronouns(text).items()
        if not doubtful or ranked.get(span, 0.0) > _LEAST_FOR_A_LOOKALIKE
    }
    room = len(chosen) + 6 + _NOUNS_PER_CHARACTER * len(text)
    nouns: dict[int, list[Offsets]] = {}  # by each of their characters
    phrases = (((start + bool(_BARE_CLASSIFIER.match(text, start, end)), end), p) for (start, end), p in ranked.items())
    for span, likelihood in [*((span, 1.0) for span in fixed), *phrases]:
        rivals = {rival for at in range(*span) for rival in nouns.get(at, ())}
        if span in chosen or not PRONOUN.sub("", text[slice(*span)]):
            continue
        if likelihood == 1 or (len(chosen) < room and not any(_clash(text, span, rival) for rival in rivals)):
            chosen[span] = likelihood
            for at in range(*span):
                nouns.setdefault(at, []).append(span)
    # A pronoun that the scorer rejects inside a phrase is part of a rare word, such as 氯雷他定.
    return {span: p for span, p in chosen.items() if p or span[0] not in nouns}


def is_conjunct(text: str, start: int) -> bool:
    return text[start - 1] in "和与及、跟或"


def _clash(text: str, one: Offsets, other: Offsets) -> bool:
    """Two phrases may not cross, nor share a head unless one is the other's last conjunct."""
    (first, first_end), (second, second_end) = sorted([one, other])
    if first_end == second_end:
        return not is_conjunct(text, second)
    return first < second < first_end < second_end
