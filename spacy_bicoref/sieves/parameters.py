"""What the sieves of one language have learned."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

import numpy as np

from ..archive import BUNDLED, Archive
from ..errors import BicorefError
from ..lexicon.dictionary import pack_lines, unpack_lines
from ..mentions.word_lists import WordLists

LANGUAGES = ("zh", "en", "ar")
SIEVES_VERSION = 1
NEVER = 2.0  # a threshold that no probability reaches


@dataclass(frozen=True)
class Tuning:
    """The defaults are the untuned system: every condition holds, and no probability is used."""

    pruning: float = 0.0
    s_low: float = -1.0
    s_high: float = NEVER
    floor: float = 0.0  # the least geometric mean of two mentions' likelihoods
    floors: Mapping[str, float] = field(default_factory=dict)  # for the rules that have their own
    relaxed: frozenset[str] = frozenset()  # each is "rule.condition"

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"floors": dict(self.floors), "relaxed": sorted(self.relaxed)}

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> "Tuning":
        return cls(**{**values, "relaxed": frozenset(values["relaxed"])})


@dataclass
class SieveParameters:
    language: str
    pairs: dict[tuple[str, str], float] = field(default_factory=dict)  # that an earlier and a later string corefer
    heads: dict[str, float] = field(default_factory=dict)  # that a head is in a chain, where no detector says so
    word_lists: WordLists = field(default_factory=WordLists)
    tunings: dict[str, Tuning] = field(default_factory=lambda: {"open": Tuning()})

    def tuning(self, *, closed: bool = False, linked: bool = False, preset: str = "fast") -> Tuning:
        """The tuning made for that setting, or else the nearest one."""
        track = "linked" if linked else "closed" if closed else "open"
        return next(self.tunings[name] for name in (f"{track}-{preset}", track, "open") if name in self.tunings)

    def head_likelihood(self, head: str, kind: str) -> float:
        """A head that training did not meet gets the figure of its kind of mention."""
        return self.heads.get(head, self.heads.get(f"<{kind}>", 1.0))

    @cached_property
    def partners(self) -> dict[str, list[str]]:
        """For a string, the earlier strings that it more often than not coreferred with."""
        partners: dict[str, list[str]] = {}
        for (earlier, later), probability in self.pairs.items():
            if probability > 0.5:
                partners.setdefault(later, []).append(earlier)
        return partners

    def to_archive(self) -> Archive:
        archive = Archive.of({"word_lists": self.word_lists.to_archive()})
        archive.arrays |= {
            "pairs": pack_lines(text for pair in self.pairs for text in pair),
            "pair_thousandths": np.rint(1000 * np.array(list(self.pairs.values()))).astype(np.int16),
        }
        archive.values |= {
            "sieves": SIEVES_VERSION,
            "language": self.language,
            "heads": self.heads,
            "tunings": {name: tuning.to_json() for name, tuning in self.tunings.items()},
        }
        return archive

    @classmethod
    def from_archive(cls, archive: Archive) -> "SieveParameters":
        values = archive.values
        if "sieves" not in values:
            raise BicorefError("These are not the sieves' parameters. Give the file that `bicoref train-sieves` wrote.")
        if values["sieves"] > SIEVES_VERSION:
            raise BicorefError("These sieve parameters were made by a later release. Upgrade spacy_bicoref.")
        texts, probabilities = unpack_lines(archive.arrays["pairs"]), archive.arrays["pair_thousandths"] / 1000
        return cls(
            values["language"],
            dict(zip(zip(texts[::2], texts[1::2], strict=False), probabilities.tolist(), strict=True)),
            values["heads"],
            WordLists.from_archive(archive.part("word_lists")),
            {name: Tuning.from_json(tuning) for name, tuning in values["tunings"].items()},
        )


@cache
def bundled_parameters(language: str) -> SieveParameters:
    """Arabic has none that were learned, which leaves it the exact string sieve."""
    if language not in LANGUAGES:
        raise BicorefError(f'There are no sieves for the language "{language}". Use one of: {", ".join(LANGUAGES)}.')
    if language == "ar":
        return SieveParameters(language)
    return SieveParameters.from_archive(Archive.load(BUNDLED / f"sieves-{language}.npz"))
