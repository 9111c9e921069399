"""Link F and the accuracies of Chen and Ng (2014), and referent F."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from typing import NamedTuple

from ..corpus.document import Document
from ..corpus.pronouns import pronouns_of
from ..errors import BicorefError
from ..records.offsets import Offsets
from ..records.resolution import Link
from .gold_entities import GoldEntities

THIRD_PERSON_INITIALS = frozenset("他她它牠祂其")
# Forms that name nobody, whether or not the corpus lists them as pronouns.
PRONOUN_FORM = re.compile("([他她它牠祂我你妳咱俺][们們]?|[您其这這那]|自己)(自己)?")


class PredictedLink(NamedTuple):
    pronoun: Offsets
    antecedent: Offsets | None
    referent: Offsets | None = None
    score: float = 1.0

    @classmethod
    def of(cls, link: Link) -> "PredictedLink":
        return cls(link.pronoun, link.antecedent, link.referents[0] if len(link.referents) == 1 else None)


@dataclass(frozen=True)
class Tally:
    """Counts that add up over documents. A figure with nothing to count is 0."""

    pronouns: int = 0
    anaphoric: int = 0
    linked: int = 0
    linked_right: int = 0
    rightly_unlinked: int = 0
    nameable: int = 0  # third-person pronouns with an earlier name or noun phrase in their chain
    named: int = 0
    named_right: int = 0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(*(getattr(self, field.name) + getattr(other, field.name) for field in fields(self)))

    @property
    def recall(self) -> float:
        """Also the paper's accuracy on anaphoric pronouns."""
        return _share(self.linked_right, self.anaphoric)

    @property
    def precision(self) -> float:
        return _share(self.linked_right, self.linked)

    @property
    def link_f(self) -> float:
        return _share(2 * self.linked_right, self.anaphoric + self.linked)

    @property
    def non_anaphoric_accuracy(self) -> float:
        return _share(self.rightly_unlinked, self.pronouns - self.anaphoric)

    @property
    def overall_accuracy(self) -> float:
        return _share(self.linked_right + self.rightly_unlinked, self.pronouns)

    @property
    def referent_f(self) -> float:
        return _share(2 * self.named_right, self.nameable + self.named)


class TTest(NamedTuple):
    statistic: float  # positive where the first system is the better
    p_value: float  # two-sided


def with_pronouns(document: Document) -> Document:
    """A corpus that lists no pronouns has them as a draft would."""
    return document if document.pronouns else replace(document, pronouns=pronouns_of(document))


def tally(document: Document, links: Iterable[PredictedLink], gold: GoldEntities | None = None) -> Tally:
    """Score the document's labelled pronouns, all but the split ones. A tuning loop can pass `gold` to reuse it."""
    counts = [own for _, _, own in judge_pronouns(document, links, gold or GoldEntities(document))]
    return Tally(*map(sum, zip(*counts, strict=True)))


def judge_pronouns(
    document: Document, links: Iterable[PredictedLink], gold: GoldEntities
) -> Iterator[tuple[Offsets, PredictedLink, tuple[bool, ...]]]:
    """Each scored pronoun, its link, and what it adds to each field of a Tally."""
    text, labelled = document.text, set(document.pronouns)
    first_end: dict[int | None, int] = {}
    first_name_end: dict[int | None, int] = {}
    for mention, chain in gold.mentions.items():
        first_end[chain] = min(mention[1], first_end.get(chain, len(text)))
        if mention not in labelled and not PRONOUN_FORM.fullmatch(text, *mention):
            first_name_end[chain] = min(mention[1], first_name_end.get(chain, len(text)))

    links_by_start = {link.pronoun[0]: link for link in links}
    for pronoun in labelled.difference(document.split):
        start, entity = pronoun[0], gold.mentions.get(pronoun)
        link = links_by_start.get(start) or PredictedLink(pronoun, None)
        anaphoric = first_end.get(entity, len(text)) <= start
        linked = linked_right = nameable = named = named_right = False
        # The paper knows only backward links, so a forward one counts as none.
        if link.antecedent and link.antecedent[0] <= start:
            linked = True
            linked_right = anaphoric and link.antecedent[0] < start and gold.entity_of(link.antecedent) == entity
        if text[start] in THIRD_PERSON_INITIALS:
            nameable = first_name_end.get(entity, len(text)) <= start
            if link.referent and not PRONOUN_FORM.fullmatch(text, *link.referent):
                is_right = entity is not None and gold.entity_of(link.referent) == entity
                # A right name that only comes later earns nothing and costs nothing.
                named, named_right = nameable or not is_right, nameable and is_right
        left_alone = not linked and not anaphoric
        yield pronoun, link, (True, anaphoric, linked, linked_right, left_alone, nameable, named, named_right)


def paired_t_test(first: Sequence[Tally], second: Sequence[Tally], measure: str = "link_f") -> TTest:
    """Compare two systems by a figure of Tally, document by document. With no evidence of a difference, p is 1."""
    from scipy.stats import ttest_rel

    if len(first) != len(second):
        raise BicorefError(f"A paired test needs the same documents twice, but got {len(first)} and {len(second)}.")
    pairs = [(getattr(a, measure), getattr(b, measure)) for a, b in zip(first, second, strict=True) if a.pronouns]
    if len(pairs) < 2 or all(a == b for a, b in pairs):
        return TTest(0.0, 1.0)
    result = ttest_rel(*zip(*pairs, strict=True))
    return TTest(float(result.statistic), float(result.pvalue))


def _share(part: int, whole: int) -> float:
    return part / whole if whole else 0.0
