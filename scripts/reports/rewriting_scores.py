"""Stand-alone F and restored F."""

import re
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher

from spacy_bicoref.corpus.document import Document
from spacy_bicoref.evaluation.chain_scores import Score

# The measure's own, so that the rewriter's idea of a pointer cannot move its score.
_POINTS = re.compile("[他她它牠祂][们們]?(?:自己|本人|[俩倆])?$|其$|[该該此这這那]|上述|[前后後]者")


def _content(text: str) -> str:
    return re.sub(r"\W|的", "", text)


def _additions(before: str, after: str) -> list[str]:
    steps = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    return list(filter(None, (_content(after[start:end]) for step, _, _, start, end in steps if step != "equal")))


def _pairs(text: str) -> set[str]:
    return {text[i : i + 2] for i in range(len(text) - 1)}


def standalone_score(document: Document, sentences: Sequence[str]) -> Score:
    """Recall is over the entities that a sentence only points at or omits, and precision over what was added.

    An addition names an entity if it shares two characters in a row with one of its nouns.
    """
    text, pronouns, omissions = document.text, set(document.pronouns), document.omissions or ()
    chained = {span for chain in document.clusters for span in chain}
    chains = [*document.clusters, *([span] for span in {gap.antecedent for gap in omissions} - chained)]
    found = wanted = fitting = added = 0
    for (start, end), sentence in zip(document.sentences, sentences, strict=True):
        additions, right = _additions(text[start:end], sentence), set[int]()
        omitted = {gap.antecedent for gap in omissions if start <= gap.at < end}
        for chain in chains:
            here, is_omitted = [span for span in chain if start <= span[0] < end], not omitted.isdisjoint(chain)
            if not here and not is_omitted:
                continue
            nouns = {_content(text[slice(*span)]) for span in chain if span not in pronouns}
            pairs = {pair for noun in nouns for pair in _pairs(noun)}
            naming = {i for i, addition in enumerate(additions) if addition in nouns or _pairs(addition) & pairs}
            right |= naming
            pointers = {span for span in chain if _POINTS.match(text[slice(*span)])}
            plain = set(chain) - pointers - pronouns
            if (
                (is_omitted or pointers.intersection(here))
                and plain.isdisjoint(here)
                and any(a < start for a, _ in plain)
            ):
                found, wanted = found + bool(naming), wanted + 1
        fitting, added = fitting + len(right), added + len(additions)
    return Score(found, wanted, fitting, added)


def restored_score(turn: str, expected: str, rewritten: str) -> Score:
    """Over the characters that are added to the turn."""
    wanted, given = (Counter(_content(text)) - Counter(turn) for text in (expected, rewritten))
    right = (wanted & given).total()
    return Score(right, wanted.total(), right, given.total())
