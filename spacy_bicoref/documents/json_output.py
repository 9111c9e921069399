"""A result as the fields of JSON or Parquet, beside the user's own."""

import json
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from ..records.resolution import Entity, Link, Resolution
from ..rewriting.edits import edited
from ..rewriting.pronouns import resolved_edits
from .record import Record, Result


def coref_fields(text: str, resolution: Resolution) -> dict[str, Any]:
    """An `entity` is a position in `entities`."""

    def described(entity: Entity) -> dict[str, Any]:
        aliases = list(dict.fromkeys(text[start:end] for start, end in entity.names))
        attributes = {"gender": entity.gender, "number": entity.number, "is_person": entity.is_person}
        return {"name": text[slice(*entity.main)], "aliases": aliases, **attributes, "mentions": entity.mentions}

    return {
        "entities": list(map(described, resolution.entities)),
        "omitted": [gap._asdict() | {"score": round(gap.score, 4)} for gap in resolution.omissions],
        "quotes": [quote._asdict() | {"score": round(quote.score, 4)} for quote in resolution.quotations],
    }


def _link_fields(link: Link) -> dict[str, Any]:
    return {
        "pronoun": list(link.pronoun),
        "antecedent": list(link.antecedent),
        "referent": list(link.referents[0]) if len(link.referents) == 1 else None,
        "referents": [list(span) for span in link.referents],
        "score": round(link.score, 4),
    }


def result_fields(record: Record, result: Result, resolved_text: bool) -> dict[str, Any]:
    fields: dict[str, Any] = {"links": [_link_fields(link) for link in result.links]}
    fields["coref"] = coref_fields(record.text, result.resolution)
    return fields | ({"resolved_text": edited(record.text, resolved_edits(result.source))} if resolved_text else {})


def json_record(record: Record, result: Result, resolved_text: bool) -> str:
    """On one line, without its end."""
    found = result_fields(record, result, resolved_text)
    theirs = kept_fields(record.fields, ["text", *found])
    theirs.pop("id", None)
    return json.dumps({"id": record.id, "text": record.text, **theirs, **found}, ensure_ascii=False)


def kept_names(theirs: Collection[str], ours: Collection[str]) -> dict[str, str]:
    """The name that each of the user's fields goes by beside ours: `links` becomes `input_links`."""
    names = {}
    for name in theirs:
        names[name] = name
        while names[name] in ours or (names[name] != name and names[name] in theirs):
            names[name] = f"input_{names[name]}"
    return names


def kept_fields(theirs: Mapping[str, Any], ours: Collection[str]) -> dict[str, Any]:
    return {kept: theirs[name] for name, kept in kept_names(theirs, ours).items()}


def json_lines(values: Iterable[object]) -> str:
    return "".join(json.dumps(value, ensure_ascii=False) + "\n" for value in values)
