"""Joining the Resolutions of a long text's pieces into one."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import chain

from ..records.entities import entity_of, numbered, with_best_names
from ..records.offsets import Offsets
from ..records.resolution import Entity, Link, Mention, Omission, Quotation, Resolution


def carry_referents(links: Iterable[Link], settled: Mapping[Offsets, Link], overlap: int, piece: Offsets) -> list[Link]:
    """The piece's own links. A chain that leads back to an earlier piece's pronoun takes that pronoun's referents.

    The earlier piece saw what came before its pronoun, so it is trusted over a guess from the recalled sentences.
    """
    own, carried = [], dict[Offsets, tuple[Offsets, ...]]()
    for link in links:
        if not piece[0] <= link.pronoun[0] < piece[1]:
            continue
        earlier = settled[link.antecedent].referents if link.antecedent in settled else carried.get(link.antecedent)
        if earlier and all(start < overlap for start, _ in link.referents):
            link = link._replace(referents=earlier)
            carried[link.pronoun] = earlier
        own.append(link)
    return own


@dataclass
class _Growing:
    first: Entity  # as the first piece that had a name for it saw it, or else the first piece
    mentions: list[Offsets] = field(default_factory=list)
    names: list[Offsets] = field(default_factory=list)

    def learn(self, entity: Entity) -> None:
        kept, other = (entity, self.first) if entity.names and not self.first.names else (self.first, entity)
        gender = other.gender if kept.gender == "unknown" else kept.gender
        number = other.number if kept.number == "unknown" else kept.number
        self.first = kept._replace(gender=gender, number=number, is_person=kept.is_person or other.is_person)

    def finished(self) -> Entity:
        mentions, names = tuple(sorted(self.mentions)), tuple(sorted(self.names))
        main = self.first.main if self.first.main in (names or mentions) else (*names, *mentions)[0]
        return self.first._replace(mentions=mentions, main=main, names=names)


class Book:
    """Names join first. A shared pronoun or noun joins two entities only if one of them has no name."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._pronouns: list[Mention] = []
        self._links: dict[Offsets, Link] = {}
        self._omissions: list[Omission] = []
        self._quotations: list[Quotation] = []
        self._entities: list[_Growing] = []
        self._by_mention: dict[Offsets, int] = {}
        self._by_name: dict[str, int] = {}

    def add(self, seen: Resolution, overlap: int, piece: Offsets, main_names: Mapping[str, str]) -> list[Link]:
        """Take what lies in the piece from all that its window showed, and return the links among that.

        The window reads on from `overlap`. `main_names` has the main name for each name of a known entity.
        """
        start, end = piece
        own = max(start, self._pronouns[-1].span[1] if self._pronouns else 0), end
        self._pronouns += [m for m in seen.mentions if m.kind == "pronoun" and own[0] <= m.span[0] < end]
        links = carry_referents(seen.links, self._links, overlap, own)
        gaps = [gap for gap in seen.omissions if start <= gap.at < end]
        said = max(start, self._quotations[-1].span[1] if self._quotations else 0)
        quotes = [quote for quote in seen.quotations if said <= quote.span[0] < end]
        pointed_at = {
            *(s for k in links for s in k.referents),
            *(g.referent for g in gaps),
            *(q.speaker for q in quotes),
        }

        # A name that stands alone here may be another piece's entity.
        grouped = {span for entity in seen.entities for span in entity.mentions}
        lone = [entity_of([m]) for m in seen.mentions if m.kind == "name" and m.span not in grouped]
        numbers: dict[int | None, int] = {}
        named: dict[str, int] = {}
        for i, entity in enumerate([*seen.entities, *lone]):
            if any(start <= span[0] < end or span in pointed_at for span in entity.mentions):
                names = {span: main_names.get(name := self._text[slice(*span)], name) for span in entity.names}
                numbers[i] = self._join(entity, names, [s for s in entity.mentions if s[0] < end or s in pointed_at])
                named = dict.fromkeys(names.values(), numbers[i]) | named
        self._by_name |= {name: number for name, number in named.items() if name not in self._by_name}

        for link in links:
            self._links[link.pronoun] = link._replace(
                entity=self._by_mention.get(link.pronoun, numbers.get(link.entity))
            )
        self._omissions += [gap._replace(entity=numbers[gap.entity]) for gap in gaps if gap.entity in numbers]
        self._quotations += [quote._replace(entity=numbers.get(quote.entity)) for quote in quotes]
        return links

    def _join(self, entity: Entity, names: Mapping[Offsets, str], mentions: list[Offsets]) -> int:
        """With one earlier entity only: joining all that it touches would let every mistake spread through the book."""
        by_name = [self._by_name[name] for name in (names.get(entity.main), *names.values()) if name in self._by_name]
        shared = [self._by_mention[span] for span in reversed(entity.mentions) if span in self._by_mention]
        fitting = (n for n in shared if not (names and self._entities[n].names))
        number = next(chain(by_name, fitting), len(self._entities))
        if number == len(self._entities):
            self._entities.append(_Growing(entity))
        self._entities[number].learn(entity)
        for span in mentions:
            if span not in self._by_mention:
                owner = self._by_mention[span] = self._by_name.get(names.get(span, ""), number)
                self._entities[owner].mentions.append(span)
                self._entities[owner].names += [span] if span in names else []
        return number

    def finished(self, name_links: bool) -> Resolution:
        """With `name_links`, a link too takes a name that its own piece did not show."""
        entities = {number: entity.finished() for number, entity in enumerate(self._entities) if entity.mentions}
        parts = tuple(self._links.values()), tuple(self._omissions), tuple(self._quotations)
        return with_best_names(numbered(Resolution(tuple(self._pronouns), (), *parts), entities), name_links)
