"""Where a Resolution departs from a document's labels."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..corpus.document import Document
from ..records.offsets import Offsets
from ..records.resolution import Resolution
from .gold_entities import GoldEntities
from .mention_matching import match_mentions
from .pronoun_scores import PredictedLink, Tally, judge_pronouns, with_pronouns
from .reference_scores import judge_omissions, judge_speakers


class Mistake(NamedTuple):
    kind: str  # link, referent, chain, omission or speaker
    place: Offsets
    expected: Offsets | None
    given: Offsets | None


def find_mistakes(document: Document, resolution: Resolution) -> list[Mistake]:
    """In text order."""
    document = with_pronouns(document)
    mistakes = [*_in_links(document, resolution), *(() if document.partial else _in_chains(document, resolution))]
    for kind, judge in (("omission", judge_omissions), ("speaker", judge_speakers)):
        mistakes += [Mistake(kind, v.place, v.expected, v.given) for v in judge(document, resolution) if not v.is_right]
    return sorted(mistakes, key=lambda mistake: mistake.place)


def _in_links(document: Document, resolution: Resolution) -> Iterator[Mistake]:
    """What is expected is the chain's nearest earlier phrase or, if it has none, its nearest earlier pronoun."""
    gold, pronouns = GoldEntities(document), set(document.pronouns)
    for pronoun, link, counts in judge_pronouns(document, map(PredictedLink.of, resolution.links), gold):
        own = Tally(*counts)
        chain = document.clusters[gold.mentions[pronoun]] if pronoun in gold.mentions else []
        earlier = (mention for mention in chain if mention[1] <= pronoun[0])
        if not own.linked_right and not own.rightly_unlinked:
            kind, given = "link", link.antecedent
        elif (own.nameable or own.named) and not own.named_right:
            kind, given = "referent", link.referent
        else:
            continue
        yield Mistake(kind, pronoun, max(earlier, key=lambda m: (m not in pronouns, m), default=None), given)


def _in_chains(document: Document, resolution: Resolution) -> Iterator[Mistake]:
    """Phrases that are outside their chain's counterpart, or in a chain wrongly. Pronouns show as links."""
    key = [chain for chain in document.clusters if len(chain) > 1]
    response = [entity.mentions for entity in resolution.entities if len(entity.mentions) > 1]
    matched = match_mentions(replace(document, clusters=key), response, "yardstick")
    key_of: dict[object, int] = {mention: k for k, chain in enumerate(key) for mention in chain}
    counterparts: dict[int, int] = {}  # the chains that share most are paired first
    shared = Counter((key_of[m], r) for r, chain in enumerate(matched) for m in chain if m in key_of)
    for (k, r), _ in shared.most_common():
        if k not in counterparts and r not in counterparts.values():
            counterparts[k] = r
    pronouns = {*document.pronouns, *(link.pronoun for link in resolution.links)}

    def other(chain: Sequence[Offsets], mention: Offsets) -> Offsets | None:
        return min((m for m in chain if m != mention), key=lambda m: (m in pronouns, m), default=None)

    response_of = {labelled: r for r, chain in enumerate(matched) for labelled in chain}
    for chain, as_labelled in zip(response, matched, strict=True):
        extra = (m for m, labelled in zip(chain, as_labelled, strict=True) if labelled not in key_of)
        yield from (Mistake("chain", m, None, other(chain, m)) for m in extra if m not in pronouns)
    for k, labels in enumerate(key):
        for mention in (m for m in labels if m not in pronouns and response_of.get(m, -1) != counterparts.get(k)):
            own = response_of.get(mention)
            apart = [m for m in labels if response_of.get(m, -1) != own]
            joined = () if own is None else zip(response[own], matched[own], strict=True)
            strangers = [m for m, labelled in joined if key_of.get(labelled) != k]
            yield Mistake("chain", mention, other(apart or labels, mention), other(strangers, mention))
