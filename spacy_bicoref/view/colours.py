"""Which mentions share a colour."""

from typing import NamedTuple

from ..records.offsets import Offsets
from ..records.resolution import Resolution


class Colour(NamedTuple):
    name: str  # "" where only pronouns mention it
    mentions: list[Offsets]


def group_entities(text: str, resolution: Resolution) -> list[Colour]:
    """The entities that a link touches, or all of them after the sieves. A plural is named by its parts."""
    links, pronouns = resolution.links, {*resolution.pronouns, *(link.pronoun for link in resolution.links)}
    touched = {span for link in links for span in (link.antecedent, *link.referents)}
    parts = {link.entity: link.referents for link in links if len(link.referents) > 1}
    linked: dict[int | None, list[Offsets]] = {}
    for link in links:
        linked.setdefault(link.entity, []).append(link.pronoun)
    colours = []
    for number, entity in enumerate(resolution.entities):
        if resolution.merges or number in linked or touched.intersection(entity.mentions):
            named = parts.get(number, ()) if entity.main in pronouns else [entity.main]
            name = " + ".join(" ".join(text[start:end].split()) for start, end in named)
            colours.append(Colour(name, sorted({*entity.mentions, *linked.get(number, ())})))
    return colours
