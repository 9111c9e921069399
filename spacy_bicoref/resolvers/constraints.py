"""Rules beside the ranker: stated speakers, what the user knows, and agreement."""

import numpy as np

from ..mentions.extraction import running_total
from ..text.pronouns import BASES, pronoun_form
from .features.bilingual import BilingualPairs
from .features.mention_table import HE, SHE, I

BARRED, UNLIKELY, RECALLED, FAVOURED = -50.0, -4.0, 7.5, 9.0
_FAR = 400  # characters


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

    # The paper's NEUTER attribute: 他 and 她 seldom stand for a noun whose English gloss is a thing.
    is_thing = np.array([kind.noun == "thing" for kind in layout.kinds]) & (layout.animate < 0.35)
    unlikely = is_thing[a] & ((base == HE) | (base == SHE) | (base == I))
    return np.select([barred, favoured, unlikely, _only_fit_is_far(pairs)], [BARRED, FAVOURED, UNLIKELY, RECALLED], 0.0)


def _only_fit_is_far(pairs: BilingualPairs) -> np.ndarray:
    """A distant person of the sex of 他 or 她, with nobody nearer who could be.

    Training documents are too short to teach that a character returns after pages.
    """
    layout, candidates = pairs.layout, pairs.candidates
    a, p = candidates.mentions, candidates.anaphors
    base = layout.bases[p]
    sex = np.where(base == SHE, layout.female[a], 1 - layout.female[a])
    is_person = (layout.animate[a] > 0.6) & (layout.plural[a] < 0.5) & ~np.isin(layout.persons[a], (1, 2)) & (a < p)
    total = running_total(is_person & (sex > 0.5))
    is_nearest = total[:-1] == total[candidates.offsets[candidates.groups]]
    is_far = layout.starts[p] - layout.ends[a] > _FAR
    return ((base == HE) | (base == SHE)) & is_person & (sex > 0.7) & (layout.animate[a] > 0.85) & is_nearest & is_far
