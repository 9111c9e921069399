"""A line of `bicoref resolve`'s JSONL, as the fields of a labelled document."""

from typing import Any

from ..errors import BicorefError
from ..records.fields import segments_in, text_in
from ..records.offsets import Offsets
from .document import speakers_of


def is_resolved(record: dict[str, Any]) -> bool:
    """A corpus that went through `resolve` still has its own labels, and they win."""
    return "clusters" not in record and ("links" in record or "coref" in record)


def labelled_fields(record: dict[str, Any], default_id: str) -> dict[str, Any]:
    """Without `coref`, only the chains of pronouns are known, so the document is partial."""
    text = text_in(record)
    turns = segments_in(record, text, "speakers", "name")
    english = [] if isinstance(record.get("translation"), str) else segments_in(record, text, "translation", "english")
    sentences = [segment[:2] for segment in english or turns]
    try:
        labels = _labels(record.get("links") or [], record.get("coref") or {})
    except (LookupError, TypeError, AttributeError) as error:
        cause = f'"{error.args[0]}" is missing' if isinstance(error, KeyError) else "a value is of the wrong kind"
        raise BicorefError(f'"links" and "coref" are not as `bicoref resolve` writes them: {cause}') from None
    return labels | {
        "id": default_id if record.get("id") is None else str(record["id"]),
        "text": text,
        "sentences": sentences,
        "speakers": speakers_of(sentences, turns),
        "translations": {"given": [segment.text for segment in english]} if english else {},
        **{name: record[name] for name in ("genre", "translation") if isinstance(record.get(name), str)},
        **({"partial": True} if record.get("partial") is True or "coref" not in record else {}),
    }


def _labels(links: list[Any], coref: dict[str, Any]) -> dict[str, Any]:
    """A link moves its pronoun to its referent's entity, so that either field can be corrected."""
    keys: dict[Offsets, Any] = {
        tuple(span): i for i, entity in enumerate(coref.get("entities", ())) for span in entity["mentions"]
    }
    split = {}
    for link in links:
        pronoun = tuple(link["pronoun"])
        if len(link.get("referents") or ()) > 1:
            split[pronoun] = link["referents"]
        elif link.get("referent") or pronoun not in keys:
            target = tuple(link.get("referent") or link["antecedent"])
            keys[pronoun] = keys.setdefault(target, target)
    chains: dict[Any, list[Offsets]] = {}
    for span in sorted(keys):
        chains.setdefault(keys[span], []).append(span)
    zeros = [{"at": gap["at"], "role": gap["role"], "antecedent": gap["referent"]} for gap in coref.get("omitted", ())]
    quotes = [{"span": own["span"], "speaker": own["speaker"]} for own in coref.get("quotes", ()) if own["speaker"]]
    return {
        "clusters": [chain for chain in chains.values() if len(chain) > 1],
        "split": list(split),
        "split_parts": list(split.values()),
        **{name: own for name, own in (("zeros", zeros), ("quotes", quotes)) if own},
    }
