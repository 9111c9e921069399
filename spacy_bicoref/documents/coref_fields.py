"""The `coref` of a line of JSONL."""

from typing import Any

from ..records.resolution import Entity, Resolution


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
