"""The paper's baselines and its four ways to combine the three resolvers."""

from typing import NamedTuple

import numpy as np

from ..mentions.link import MentionLink
from .features.bilingual import BilingualPairs
from .features.candidates import NEAREST

PAPER_THRESHOLD = 0.5


class MethodTuning(NamedTuple):
    """How far back every method looks, then Method 4's seven parameters."""

    # Soon's instances stop at the closest antecedent, so the resolvers overrate distant mentions.
    reach: int = NEAREST
    t_c: float = 1.0
    t_m: float = 1.0
    t_e: float = 1.0
    w_e: float = 1.0
    w_m: float = 1.0
    w_ae: float = 0.0
    w_am: float = 0.0


def resolve_by_method(
    method: str, pairs: BilingualPairs, probabilities: np.ndarray, tuning: MethodTuning, threshold: float | None
) -> list[MentionLink]:
    candidates, layout = pairs.candidates, pairs.layout
    preceding = candidates.within(tuning.reach)
    threshold = PAPER_THRESHOLD if threshold is None else threshold
    chosen: dict[int, tuple[int, float]] = {}
    for scores, confident in _rounds(method, probabilities, pairs.alignment_probability, tuning):
        passing = np.flatnonzero(preceding & ((scores >= threshold) | confident))
        # Candidates are listed nearest first.
        order = passing[np.argsort(-scores[passing], kind="stable")] if method == "best_first" else passing
        groups, firsts = np.unique(candidates.groups[order], return_index=True)
        for pronoun, pair in zip(candidates.pronouns[groups].tolist(), order[firsts].tolist(), strict=True):
            chosen.setdefault(pronoun, (int(candidates.mentions[pair]), float(scores[pair])))
    links: dict[int, MentionLink] = {}
    for pronoun, (antecedent, score) in sorted(chosen.items()):
        inherited = links[antecedent].referents if antecedent in links else ()
        links[pronoun] = MentionLink(
            pronoun, antecedent, inherited if layout.is_pronoun[antecedent] else (antecedent,), score
        )
    return list(links.values())


def _rounds(
    method: str, probabilities: np.ndarray, alignment: np.ndarray, tuning: MethodTuning
) -> list[tuple[np.ndarray, np.ndarray | bool]]:
    """Scores to try in turn, each with the pairs that pass whatever their score. NA never passes."""
    chinese, english, mixed = probabilities[:, 0], probabilities[:, 1], probabilities[:, 2]
    if method == "weighted":
        english, mixed = np.where(np.isnan(english), chinese, english), np.where(np.isnan(mixed), chinese, mixed)
        of_english, of_mixed = tuning.w_e * alignment**tuning.w_ae, tuning.w_m * alignment**tuning.w_am
        normalised = (chinese + english * of_english + mixed * of_mixed) / (1 + of_english + of_mixed)
        return [(normalised, (chinese > tuning.t_c) | (mixed > tuning.t_m) | (english > tuning.t_e))]
    if method == "average":
        return [(np.nanmean(probabilities, axis=1), False)]
    in_turn = {"projection": [english], "english_first": [english, chinese], "mixed_first": [mixed, chinese]}
    return [(scores, False) for scores in in_turn.get(method, [chinese])]
