"""Which mentions share a colour."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ..records.offsets import Offsets
from ..records.resolution import Link
from ..text.clean import simplify


class Entity(NamedTuple):
    name: str  # "" where only pronouns mention it
    mentions: list[Offsets]


def group_entities(text: str, links: Sequence[Link], chains: Sequence[Sequence[Offsets]] = ()) -> list[Entity]:
    """In order of first mention. A pronoun goes with its referent, and referents of one wording go together.

    Chains, if any, add the mentions that no link touches.
    """

    def wording(span: Offsets) -> str:
        return simplify("".join(text[span[0] : span[1]].split()))

    keys: dict[Offsets, object] = {span: wording(span) for link in links for span in link.referents}
    names = {key: text[span[0] : span[1]] for span, key in reversed(keys.items())}
    for link in links:
        if link.referents:
            key = keys[link.referents[0]] if len(link.referents) == 1 else tuple(keys[s] for s in link.referents)
            keys[link.pronoun] = key
            names.setdefault(key, " + ".join(text[start:end] for start, end in link.referents))
    for link in links:
        if len(link.referents) < 2:
            key = keys.setdefault(link.pronoun, keys.get(link.antecedent, link.antecedent))
            keys.setdefault(link.antecedent, key)
    for chain in filter(None, chains):
        votes = Counter(keys[span] for span in chain if span in keys)
        key = max(votes, key=votes.__getitem__) if votes else chain[0]
        keys |= {span: key for span in chain if span not in keys}
    mentions: dict[object, list[Offsets]] = {}
    for span in sorted(keys):
        mentions.setdefault(keys[span], []).append(span)
    return [Entity(" ".join(names.get(key, "").split()), spans) for key, spans in mentions.items()]
