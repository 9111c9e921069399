"""Entities that the user already knows, such as a novel's cast."""

from collections.abc import Iterable, Mapping
from typing import Any

from ..errors import BicorefError
from ..records.hints import Cast, KnownEntity
from .clean import clean
from .pronouns import PRONOUN

_CHOICES = {"gender": ("male", "female", "neuter", "unknown"), "number": ("singular", "plural", "unknown")}
_EXAMPLE = '{"name": "林黛玉", "aliases": ["黛玉"], "gender": "female", "number": "singular"}'


def known_entities(records: Iterable[Mapping[str, Any]]) -> Cast:
    entities, owners = [], dict[str, str]()
    if isinstance(records, str | Mapping):
        raise BicorefError(f"The known entities must be a list, like [{_EXAMPLE}].")
    for record in records:
        if not isinstance(record, Mapping) or "name" not in record or set(record) - {"name", "aliases", *_CHOICES}:
            raise BicorefError(f"The known entity {record!r} must look like {_EXAMPLE}; only the name is required.")
        aliases = record.get("aliases", [])
        if not isinstance(aliases, list | tuple):
            raise BicorefError(f"The aliases of {record['name']!r} must be a list, as in {_EXAMPLE}.")
        for name in (record["name"], *aliases):
            if not isinstance(name, str) or not clean(name).text or PRONOUN.fullmatch(clean(name).text):
                raise BicorefError(f"{name!r} cannot name a known entity. Give a name or a noun phrase.")
            if owners.setdefault(clean(name).text, record["name"]) != record["name"]:
                raise BicorefError(f"{name!r} names two known entities. Leave it to one of them, or to neither.")
        for key, choices in _CHOICES.items():
            if record.get(key, "unknown") not in choices:
                raise BicorefError(f"The {key} of {record['name']!r} is {record[key]!r}. Use one of {choices}.")
        names = tuple(clean(name).text for name in (record["name"], *aliases))
        entities.append(KnownEntity(names, record.get("gender", "unknown"), record.get("number", "unknown")))
    return Cast(entities)
