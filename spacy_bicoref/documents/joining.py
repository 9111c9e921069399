"""Joining the Resolutions of a long text's pieces into one."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from ..records.entities import entity_of, numbered, with_best_names
from ..records.offsets import Offsets
from ..records.resolution import Entity, Link, Mention, Omission, Quotation, Resolution
from .name_groups import group_names
from .wordings import role_among

Key = str | int  # of an entity of the book: its chief name, or else the number of its first sighting
_ALSO_CALLED = re.compile("，?(?:(?:原来|本来|原先)名?叫做?|的?(?:[原本又大小学乳]名|外号|绰号)(?:叫做?|是|为)?)“?")
_ROLE_REACH = 30_000  # characters; further apart, two 掌柜 are seldom one person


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


class _Sighting(NamedTuple):
    """An entity as one piece saw it."""

    piece: int
    entity: Entity  # less its mentions beyond the piece
    names: dict[Offsets, str]  # those by which it joins others; a known entity's are all its main one
    role: str | None


class Book:
    """Names join first, once all pieces are in. A shared pronoun or noun never joins two entities that have names."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._mentions: list[Mention] = []  # the pronouns, and the persons' names that are in no entity
        self._links: dict[Offsets, Link] = {}
        self._omissions: list[Omission] = []
        self._quotations: list[Quotation] = []
        self._sightings: list[_Sighting] = []
        self._known: set[str] = set()
        self._stated: list[tuple[str, str]] = []
        self._pronouns_end = 0

    def add(self, seen: Resolution, overlap: int, piece: Offsets, main_names: Mapping[str, str]) -> list[Link]:
        """Take what lies in the piece from all that its window showed, and return the links among that.

        The window reads on from `overlap`. `main_names` has the main name for each name of a known entity.
        """
        start, end = piece
        own = max(start, self._pronouns_end), end
        grouped = {span for entity in seen.entities for span in entity.mentions}
        lone = [m for m in seen.mentions if m.kind == "name" and m.span not in grouped]
        pronouns = [m for m in seen.mentions if m.kind == "pronoun" and own[0] <= m.span[0] < end]
        persons = [m for m in lone if m.animacy == "animate" and start <= m.span[0] < end]
        self._mentions += sorted(pronouns + persons, key=lambda mention: mention.span[0])
        self._pronouns_end = pronouns[-1].span[1] if pronouns else self._pronouns_end
        links = carry_referents(seen.links, self._links, overlap, own)
        gaps = [gap for gap in seen.omissions if start <= gap.at < end]
        said = max(start, self._quotations[-1].span[1] if self._quotations else 0)
        quotes = [quote for quote in seen.quotations if said <= quote.span[0] < end]
        pointed_at = {*(s for k in links for s in k.referents), *(g.referent for g in gaps), *(q[1] for q in quotes)}

        shown = {
            i: entity._replace(mentions=tuple(s for s in entity.mentions if s[0] < end or s in pointed_at))
            for i, entity in enumerate([*seen.entities, *(entity_of([m]) for m in lone)])
            if any(start <= span[0] < end or span in pointed_at for span in entity.mentions)
        }
        numbers: dict[int | None, int] = {i: len(self._sightings) + n for n, i in enumerate(shown)}
        self._sight(list(shown.values()), start, main_names)
        self._links |= {link.pronoun: link._replace(entity=numbers.get(link.entity)) for link in links}
        self._omissions += [gap._replace(entity=numbers[gap.entity]) for gap in gaps if gap.entity in numbers]
        self._quotations += [quote._replace(entity=numbers.get(quote.entity)) for quote in quotes]
        return links

    def _sight(self, entities: Sequence[Entity], piece: int, main_names: Mapping[str, str]) -> None:
        """Where a piece gives one name to several entities, it counts for the one that has it most."""
        wordings = {s: main_names.get(name := self._text[slice(*s)], name) for e in entities for s in e.names}
        uses = Counter((wordings[span], i) for i, entity in enumerate(entities) for span in entity.names)
        bearers = {name: i for (name, i), _ in reversed(uses.most_common())}
        for i, entity in enumerate(entities):
            names = {span: wordings[span] for span in entity.names if bearers[wordings[span]] == i}
            is_role = entity.is_person and entity.number != "plural" and not entity.names
            role = role_among(self._text[slice(*span)] for span in entity.mentions) if is_role else None
            self._sightings.append(_Sighting(piece, entity, names, role))
        self._known.update(main_names.values())
        for first, second in pairwise(sorted(wordings)):
            is_whole = not self._text[second[1] : second[1] + 1].isalnum()  # not 本来叫小芹去
            if is_whole and _ALSO_CALLED.fullmatch(self._text, first[1], second[0]):
                self._stated.append((wordings[first], wordings[second]))

    def finished(self, name_links: bool) -> Resolution:
        """With `name_links`, a link too takes a name that its own piece did not show."""
        owners, keys = self._owners()
        members: dict[Key, list[Offsets]] = {}
        for span in sorted(owners):
            members.setdefault(owners[span], []).append(span)
        views: dict[Key, list[Entity]] = {}
        for sighting in self._sightings:
            for key in dict.fromkeys(owners[span] for span in sighting.entity.mentions):
                views.setdefault(key, []).append(sighting.entity)
        pronouns = {mention.span for mention in self._mentions if mention.kind == "pronoun"}
        entities = {key: self._entity(key, spans, views[key], pronouns) for key, spans in members.items()}

        def keyed(record: Any, span: Offsets | None) -> Any:
            key = None if record.entity is None else keys[record.entity]
            return record._replace(entity=owners.get(span, key) if span else key)

        links = tuple(keyed(link, link.pronoun) for link in self._links.values())
        gaps = tuple(keyed(gap, gap.referent) for gap in self._omissions)
        quotes = tuple(keyed(quote, quote.speaker) for quote in self._quotations)
        joined = Resolution(tuple(self._mentions), (), links, gaps, quotes)
        return with_best_names(numbered(joined, entities), name_links)

    def _owners(self) -> tuple[dict[Offsets, Key], list[Key]]:
        """The entity of each mention, and the one that each sighting mainly is."""
        seen = ((sighting.piece, list(sighting.names.values())) for sighting in self._sightings)
        chiefs, owners, keys = group_names(seen, self._known, self._stated), dict[Offsets, Key](), list[Key]()
        named_later: dict[Key, Key] = {}
        roles: dict[str | None, tuple[Key, _Sighting]] = {}  # the latest bearer of each
        for number, sighting in enumerate(self._sightings):
            entity, names = sighting.entity, {span: chiefs[name] for span, name in sighting.names.items()}
            shared = Counter(named_later.get(owners[s], owners[s]) for s in reversed(entity.mentions) if s in owners)
            key: Key = number
            if names:
                key = names.get(entity.main) or next(iter(names.values()))
                for earlier, _ in shared.most_common(1):
                    named_later |= {earlier: key} if isinstance(earlier, int) else {}
            elif shared:
                key = shared.most_common(1)[0][0]
            elif sighting.role in roles:
                bearer, before = roles[sighting.role]
                gap = entity.mentions[0][0] - before.entity.mentions[-1][0]
                is_clash = {entity.gender, before.entity.gender} == {"male", "female"}
                key = bearer if before.piece < sighting.piece and gap < _ROLE_REACH and not is_clash else key
            if sighting.role:
                roles[sighting.role] = key, sighting
            keys.append(key)
            places = sorted(names) if len(set(names.values())) > 1 else []
            for span in entity.mentions:
                if span in names:
                    owners[span] = names[span]
                else:
                    owners.setdefault(span, names[self._naming(span, places, names)] if places else key)
        return {span: named_later.get(k, k) for span, k in owners.items()}, [named_later.get(k, k) for k in keys]

    def _naming(self, span: Offsets, places: Sequence[Offsets], names: Mapping[Offsets, str]) -> Offsets:
        """Where one piece mixed two characters: a pronoun's referent, or else the last name before the mention."""
        referents = self._links[span].referents if span in self._links else ()
        return referents[0] if referents and referents[0] in names else places[max(bisect_right(places, span) - 1, 0)]

    def _entity(self, key: Key, mentions: list[Offsets], views: Sequence[Entity], pronouns: set[Offsets]) -> Entity:
        """The pieces vote on its main wording and its attributes, each with the mentions that it gave it."""
        own = set(mentions)
        weights = [len(own.intersection(view.mentions)) for view in views]

        def vote(values: Iterable[Any], default: Any) -> Any:
            votes = Counter[Any]()
            for value, weight in zip(values, weights, strict=True):
                votes[value] += weight * (value != default)
            return max(+votes, key=votes.__getitem__, default=default)

        names = sorted({span for view in views for span in view.names if span in own})
        goes_by_name = len(names) > 1 or any(view.main in names for view in views)
        fitting = set(names) if goes_by_name else own - pronouns or own
        mains = {view.main: self._text[slice(*view.main)] for view in views if view.main in fitting}
        wording = (
            key if key in self._known and key in mains.values() else vote((mains.get(v.main) for v in views), None)
        )
        main = next((span for span in mains if mains[span] == wording), min(fitting))
        gender, number = (vote((getattr(view, name) for view in views), "unknown") for name in ("gender", "number"))
        return Entity(tuple(mentions), main, tuple(names), gender, number, vote((v.is_person for v in views), None))
