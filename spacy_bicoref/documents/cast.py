"""A story's characters, and the list of them that `--entities` reads."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ..records.entities import entity_of
from ..records.hints import Cast, KnownEntity
from ..records.offsets import Offsets
from ..records.resolution import Entity, Gender
from ..text.pronouns import PRONOUN
from .story import Story
from .wordings import is_bare, looks_like_a_name, names_a_person

_SPELLINGS = {"他": "male", "她": "female"}
# Of all the places where a wording stands, the share that must be the character's already.
_NAME_SHARE, _ROLE_SHARE = 0.5, 0.8
_GENDER_SHARE = 0.8


class Character(NamedTuple):
    name: str
    aliases: tuple[str, ...]
    entity: Entity
    number: int | None  # among the resolution's entities; None for a name that occurs once
    omissions: int
    quotations: int


def find_characters(story: Story) -> list[Character]:
    """The single persons who have a name or a role, and the known entities. The most mentioned come first."""
    resolution = story.resolution
    omissions, quotations = (Counter(r.entity for r in part) for part in (resolution.omissions, resolution.quotations))
    grouped = {span for entity in resolution.entities for span in entity.mentions}
    lone = [(None, entity_of([m])) for m in resolution.mentions if m.kind == "name" and m.span not in grouped]
    found: dict[str, Character] = {}
    for number, entity in sorted([*enumerate(resolution.entities), *lone], key=lambda pair: -len(pair[1].mentions)):
        if _is_character(story, entity, quotations[number] if number is not None else 0):
            counts, name = (0, 0) if number is None else (omissions[number], quotations[number]), story.name(entity)
            found.setdefault(name, Character(name, (), entity, number, *counts))
    named = Cast(KnownEntity((name,)) for name, character in found.items() if len(character.entity.names) > 1)
    return [character._replace(aliases=tuple(_aliases(story, character, named))) for character in found.values()]


def _is_character(story: Story, entity: Entity, quotations: int) -> bool:
    if story.known(entity):
        return True
    if not entity.is_person or entity.number == "plural" or not is_bare(story.name(entity)):
        return False
    wordings = Counter(map(story.wording, entity.mentions))
    is_borne_out = quotations > 0 or not wordings.keys().isdisjoint(_SPELLINGS)
    if entity.names:
        return len(entity.names) > 1 or is_borne_out or looks_like_a_name(story.wording(entity.main))
    role = story.wording(span) if (span := story.role(entity)) else ""
    return wordings[role] > 1 or (is_borne_out and names_a_person(role))


def _aliases(story: Story, character: Character, named: Cast) -> Iterator[str]:
    """A wording that occurs once, or that holds another's name, is more often a slip than an alias."""
    entity, name = character.entity, character.name
    given = {story.words(span) for span in entity.names if story.wording(span) in story.known_names}
    for alias, count in Counter(map(story.words, entity.names)).most_common():
        is_part = (len(alias) > 1 and alias in name) or name in (alias[1:], alias[:-1])
        is_variant = is_part or (looks_like_a_name(alias) and not set(alias).isdisjoint(name))
        is_own = all(other in name or name in other for (other,), *_ in named.find(alias).values())
        if alias != name and (alias in given or (is_bare(alias) and is_own and (count > 1 or is_variant))):
            yield alias


def cast_entries(
    story: Story, characters: Sequence[Character], given: Sequence[Mapping[str, Any]] = ()
) -> tuple[list[Mapping[str, Any]], list[str]]:
    """The user's own entries as they are, then the other characters; and the names of those who are left out.

    A model obeys an entry everywhere, so one holds only the wordings and the gender that the text bears out.
    """
    characters = [character for character in characters if not story.known(character.entity)]
    owners = _safe_wordings(story, characters)
    entries, left_out = list(given), []
    for character in characters:
        if names := [name for name in (character.name, *character.aliases) if owners.get(name) is character]:
            gender = _spelt_gender(story, character.entity)
            entries.append({"name": names[0], "aliases": names[1:], "gender": gender, "number": "singular"})
        else:
            left_out.append(character.name)
    return entries, left_out


def _safe_wordings(story: Story, characters: Sequence[Character]) -> dict[str, Character]:
    """Leaving out a long wording lays bare the short ones in it, so this goes on until none fails."""
    claims: dict[str, tuple[str, Character]] = {}
    edges: dict[str, tuple[set[int], set[int]]] = {}  # where the character's mentions start, and where they end
    for character in characters:
        spans: dict[str, Offsets] = {story.words(span): span for span in character.entity.mentions}
        own = [story.cleaned.from_original(*span) for span in character.entity.mentions]
        own_edges = {start for start, _ in own}, {end for _, end in own}
        for name in (character.name, *character.aliases):
            wording = story.wording(spans[name])
            if wording not in claims and wording not in story.known_names and not PRONOUN.fullmatch(wording):
                claims[wording], edges[wording] = (name, character), own_edges
    while True:
        search = Cast(KnownEntity((wording,)) for wording in (*claims, *story.known_names))
        places, agreed = Counter[str](), Counter[str]()
        for (start, end), ((wording,), *_) in search.find(story.cleaned.text).items():
            places[wording] += 1
            agreed[wording] += wording in claims and (start in edges[wording][0] or end in edges[wording][1])
        least = {w: _NAME_SHARE if character.entity.names else _ROLE_SHARE for w, (_, character) in claims.items()}
        if not (failed := [w for w in claims if not agreed[w] or agreed[w] < least[w] * places[w]]):
            return dict(claims.values())
        claims = {wording: claims[wording] for wording in claims.keys() - failed}


def _spelt_gender(story: Story, entity: Entity) -> Gender:
    spelt = [_SPELLINGS[wording] for wording in map(story.wording, entity.mentions) if wording in _SPELLINGS]
    return entity.gender if spelt and spelt.count(entity.gender) >= _GENDER_SHARE * len(spelt) else "unknown"
