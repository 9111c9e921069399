"""What the ranker may not get wrong: stated speakers, and the sex and number that the user gave."""

import numpy as np

from ..features.bilingual import BilingualPairs
from ..features.layout import HE, SHE, I
from ..lexicon.pronouns import BASES, pronoun_form

BARRED, FAVOURED = -50.0, 9.0


def score_offsets(pairs: BilingualPairs) -> np.ndarray:
    """What to add to each pair's score."""
    layout, a, p = pairs.layout, pairs.candidates.mentions, pairs.candidates.anaphors
    base, other = layout.bases[p], layout.bases[a]
    barred = ((base == HE) & (other == SHE)) | ((base == SHE) & (other == HE))

    is_stated_i, same_speaker = (base == I) & layout.is_stated[p], layout.speakers[a] == layout.speakers[p]
    other_is_stated_i = (other == I) & layout.is_stated[a]
    is_speaker = (other_is_stated_i & same_speaker) | (layout.names_speaker[a] == layout.speakers[p])
    barred |= is_stated_i & ((other_is_stated_i & ~same_speaker) | (layout.names_speaker[a] > 0) & ~is_speaker)
    barred |= (layout.persons[p] == 2) & layout.is_stated[p] & is_speaker
    favoured = is_stated_i & is_speaker

    for item in np.flatnonzero(np.isin(a, list(layout.discourse.known))).tolist():
        entity, form = layout.discourse.known[a[item]], pronoun_form(BASES[base[item]])
        wrong_sex = "unknown" not in (entity.gender, form.gender) and entity.gender != form.gender
        # A singular entity can still be one of the parts of a plural pronoun, which are scored apart.
        wrong_number = "unknown" not in (entity.number, form.number) and entity.number != form.number
        barred[item] |= bool(form.person) and (wrong_sex or wrong_number)
    return np.where(barred, BARRED, np.where(favoured, FAVOURED, 0.0))
