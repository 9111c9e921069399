"""Making entities of grouped mentions, and keeping a Resolution's references to them right."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

from .offsets import Offsets
from .resolution import Entity, Link, Mention, Omission, Quotation, Resolution

_NAMING_ORDER = ("name", "nominal", "pronoun")


def entity_of(mentions: Iterable[Mention]) -> Entity:
    """Named by its first name, or else its first noun phrase. Its mentions vote on its attributes."""
    ordered = sorted(mentions, key=lambda mention: mention.span)

    def vote(attribute: str) -> Any:
        votes = Counter(value for m in ordered if (value := getattr(m, attribute)) != "unknown")
        return max(votes, key=votes.__getitem__, default="unknown")

    main = min(ordered, key=lambda mention: _NAMING_ORDER.index(mention.kind))
    spans, names = tuple(m.span for m in ordered), tuple(m.span for m in ordered if m.kind == "name")
    return Entity(spans, main.span, names, vote("gender"), vote("number"), vote("animacy") == "animate")


def linked_groups(links: Sequence[Link], aliases: Mapping[Offsets, Hashable]) -> list[list[Offsets]]:
    """A pronoun joins its referent, or else its antecedent, so that a wrong link never joins two names.

    `aliases` gives one key to the phrases that are known to name one thing.
    """
    keys = dict(aliases)
    for link in links:
        if parts := tuple(keys.setdefault(span, span) for span in link.referents):
            keys[link.pronoun] = parts if len(parts) > 1 else parts[0]
    for link in links:
        if len(link.referents) < 2:
            keys.setdefault(link.antecedent, keys.setdefault(link.pronoun, keys.get(link.antecedent, link.antecedent)))
    groups: dict[Hashable, list[Offsets]] = {}
    for span, key in keys.items():
        groups.setdefault(key, []).append(span)
    return list(groups.values())


def regrouped(resolution: Resolution, groups: Iterable[Sequence[Offsets]], more: Iterable[Mention] = ()) -> Resolution:
    """With those groups as its entities. `more` describes mentions that the resolution lacks."""
    described = {mention.span: mention for mention in (*more, *resolution.mentions)}
    members = dict[Hashable, Sequence[Offsets]](enumerate(group for group in groups if len(group) > 1))
    keys = {span: key for key, group in members.items() for span in group}

    def key_of(span: Offsets) -> Any:
        members.setdefault(keys.setdefault(span, span), [span])
        return keys[span]

    def anchor(link: Link) -> Offsets:
        is_own = link.pronoun in keys or len(link.referents) > 1
        return link.pronoun if is_own else (*link.referents, link.antecedent)[0]

    for link in resolution.links:
        for part in link.referents:
            key_of(part)
    keyed = resolution._replace(
        links=tuple(link._replace(entity=key_of(anchor(link))) for link in resolution.links),
        omissions=tuple(gap._replace(entity=key_of(gap.referent)) for gap in resolution.omissions),
        quotations=tuple(
            quote._replace(entity=quote.speaker and key_of(quote.speaker)) for quote in resolution.quotations
        ),
    )
    entities = {
        key: entity_of(described.get(s) or Mention(s, "nominal") for s in group) for key, group in members.items()
    }
    return with_best_names(numbered(keyed, entities))


def numbered(keyed: Resolution, entities: Mapping[Any, Entity]) -> Resolution:
    """From a resolution whose `entity` fields are keys of `entities`. Lone mentions that nothing uses go."""
    records: list[Link | Omission | Quotation] = [*keyed.links, *keyed.omissions, *keyed.quotations]
    used = {record.entity for record in records}
    parts = {span for link in keyed.links for span in link.referents}
    kept = [key for key, entity in entities.items() if len(entity.mentions) > 1 or key in used or entity.main in parts]
    numbers = {key: i for i, key in enumerate(sorted(kept, key=lambda key: entities[key].mentions[0]))}
    return keyed._replace(
        entities=tuple(entities[key] for key in numbers),
        links=tuple(link._replace(entity=numbers.get(link.entity)) for link in keyed.links),
        omissions=tuple(gap._replace(entity=numbers[gap.entity]) for gap in keyed.omissions if gap.entity in numbers),
        quotations=tuple(quote._replace(entity=numbers.get(quote.entity)) for quote in keyed.quotations),
    )


def with_best_names(resolution: Resolution, links_too: bool = False) -> Resolution:
    """Speakers and omissions point at the name that their entity goes by, and at a pronoun only for want of more."""
    entities, pronouns = resolution.entities, set(resolution.pronouns)
    names = {span for entity in entities for span in entity.names}

    def best(span: Offsets, number: int | None) -> Offsets:
        if number is None or span in names or (main := entities[number].main) in pronouns:
            return span
        return main if main in names or span in pronouns else span

    def named(link: Link) -> Link:
        if link.entity is None or len(link.referents) > 1 or entities[link.entity].main not in names:
            return link
        return link._replace(referents=(best((*link.referents, link.pronoun)[0], link.entity),))

    return resolution._replace(
        links=tuple(map(named, resolution.links)) if links_too else resolution.links,
        omissions=tuple(gap._replace(referent=best(gap.referent, gap.entity)) for gap in resolution.omissions),
        quotations=tuple(q._replace(speaker=q.speaker and best(q.speaker, q.entity)) for q in resolution.quotations),
    )
