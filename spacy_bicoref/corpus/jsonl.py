"""The project's own format: one JSON object a line, in character offsets."""

import json
from collections.abc import Iterable
from dataclasses import fields
from itertools import pairwise
from pathlib import Path
from typing import Any

from ..errors import BicorefError, FormatError
from ..files import json_objects, write_bytes
from ..records.offsets import Offsets, Segment
from .document import OMISSION_ROLES, Document, LabelledOmission, LabelledQuotation
from .pronouns import pronouns_of
from .resolved import is_resolved, labelled_fields
from .standoff import Sources

FORMAT_VERSION = 1  # a line without "format_version" is version 1
FIELDS = [field.name for field in fields(Document) if field.name not in ("extra", "omissions", "quotations", "partial")]


def read_jsonl(path: Path, upstream: Path | None = None, encoding: str | None = None) -> list[Document]:
    """Standoff lines take their text from the folder `upstream`, by default assets/upstream."""
    sources = Sources(upstream)
    documents = []
    lines_by_id: dict[str, int] = {}
    for number, record in json_objects(path, encoding):
        try:
            if "text" not in record and isinstance(record.get("source"), dict):
                source = record.pop("source")
                record = sources.fill_in(source) | record
            document = (from_resolved if is_resolved(record) else from_record)(record, f"{Path(path).stem}-{number}")
        except BicorefError as error:
            raise FormatError(path, number, str(error)) from None
        if lines_by_id.setdefault(document.id, number) != number:
            cause = f'the id "{document.id}" is also on line {lines_by_id[document.id]}; give each document its own'
            raise FormatError(path, number, cause)
        documents.append(document)
    return documents


def write_jsonl(path: Path, documents: Iterable[Document]) -> None:
    """Half a surrogate pair in a field of the user's own goes back to its JSON escape."""
    write_bytes(path, "".join(map(render_jsonl, documents)).encode("utf-8", "backslashreplace"))


def render_jsonl(document: Document) -> str:
    """One line, with its line end."""
    return json.dumps(to_record(document), ensure_ascii=False) + "\n"


def to_record(document: Document) -> dict[str, Any]:
    known = {name: getattr(document, name) for name in FIELDS} | {"heads": list(document.heads.items())}
    record = {name: value for name, value in known.items() if value or name in ("id", "text", "genre", "clusters")}
    for name, labels in (("zeros", document.omissions), ("quotes", document.quotations)):
        if labels is not None:
            record[name] = [label._asdict() for label in labels]
    if document.partial:
        record["partial"] = True
    taken = {*known, *record}
    return record | {name: value for name, value in document.extra.items() if name not in taken}


def from_record(record: dict[str, Any], default_id: str = "") -> Document:
    """A checked Document. Fields that it does not know go to `extra`."""
    record = {name: value for name, value in record.items() if value is not None or name not in FIELDS}
    if record.get("format_version", FORMAT_VERSION) != FORMAT_VERSION:
        raise BicorefError(f"format_version is {record['format_version']!r}, not {FORMAT_VERSION}; upgrade the package")
    for name in ("text", "clusters"):
        if name not in record:
            raise BicorefError(f'"{name}" is missing; a document needs "text" and "clusters" (which may be [])')
    text = _string(record["text"], "text")
    identifier = record.get("id", default_id)

    def spans(name: str) -> list[Offsets]:
        return _spans(record.get(name, []), name, text)

    def groups(name: str) -> list[list[Offsets]]:
        return [_spans(group, f"{name}[{i}]", text) for i, group in enumerate(_list(record.get(name, []), name))]

    zeros, quotes = _take_labels(record, "zeros", "at"), _take_labels(record, "quotes", "span")
    partial = record.get("partial") is True and record.pop("partial")
    translations = record.get("translations", {})
    if not isinstance(translations, dict):
        raise BicorefError('"translations" must be an object, such as {"human": ["One string for each sentence."]}')
    document = Document(
        id=str(identifier) if type(identifier) is int else _string(identifier, "id"),
        text=text,
        genre=_string(record.get("genre", ""), "genre"),
        sentences=spans("sentences"),
        clusters=groups("clusters"),
        pronouns=spans("pronouns"),
        split=spans("split"),
        split_parts=groups("split_parts"),
        translations={kind: _strings(lines, f"translations.{kind}") for kind, lines in translations.items()},
        speakers=_strings(record.get("speakers", []), "speakers"),
        extra={name: value for name, value in record.items() if name not in FIELDS},
        tokens=spans("tokens"),
        tags=_strings(record.get("tags", []), "tags"),
        entities=[_entity(entity, text) for entity in _list(record.get("entities", []), "entities")],
        noun_phrases=spans("noun_phrases"),
        heads=_heads(groups("heads")),
        omissions=None if zeros is None else [_omission(zero, text) for zero in zeros],
        quotations=None if quotes is None else [_quotation(quote, text) for quote in quotes],
        partial=partial,
    )
    _check_agreement(document)
    return document


def from_resolved(record: dict[str, Any], default_id: str = "") -> Document:
    """With what `bicoref resolve` found as its labels."""
    document = from_record(labelled_fields(record, default_id))
    document.pronouns = pronouns_of(document)
    return document


def _check_agreement(document: Document) -> None:
    for name, spans in (("sentences", document.sentences), ("tokens", document.tokens)):
        for before, after in pairwise(spans):
            if after[0] < before[1]:
                raise BicorefError(f'"{name}" must be in order and apart, but {list(after)} follows {list(before)}')
    if document.tags and len(document.tags) != len(document.tokens):
        raise BicorefError(f'"tags" has {len(document.tags)} entries; give one for each of "tokens"')
    per_sentence = {f"translations.{kind}": lines for kind, lines in document.translations.items()}
    for name, values in (per_sentence | ({"speakers": document.speakers} if document.speakers else {})).items():
        if len(values) != len(document.sentences):
            raise BicorefError(
                f'"{name}" has {len(values)} entries and "sentences" {len(document.sentences)}; give one for each'
            )
    if document.split_parts and len(document.split_parts) != len(document.split):
        raise BicorefError('"split_parts" must hold one list of phrases for each pronoun in "split"')


def _list(value: Any, name: str) -> list[Any]:
    if not isinstance(value, list | tuple):
        raise BicorefError(f'"{name}" must be a list, not {_shown(value)}')
    return list(value)


def _string(value: Any, name: str) -> str:
    if not isinstance(value, str):
        raise BicorefError(f'"{name}" must be a string, not {_shown(value)}')
    try:
        value.encode("utf-8")
    except UnicodeEncodeError as error:
        raise BicorefError(f'"{name}" holds half a surrogate pair at character {error.start}; remove it') from None
    return value


def _strings(value: Any, name: str) -> list[str]:
    return [_string(item, f"{name}[{i}]") for i, item in enumerate(_list(value, name))]


def _spans(value: Any, name: str, text: str) -> list[Offsets]:
    spans = []
    for span in _list(value, name):
        if not (isinstance(span, list | tuple) and len(span) == 2 and all(map(_is_whole, span))):
            raise BicorefError(f'"{name}" holds {_shown(span)} where a [start, end] pair of whole numbers belongs')
        if not 0 <= span[0] < span[1] <= len(text):
            raise BicorefError(
                f'"{name}" holds {list(span)}, which is no stretch of a text of {len(text)} characters; '
                "offsets count characters from 0, with the end excluded"
            )
        spans.append((int(span[0]), int(span[1])))
    return spans


def _is_whole(number: Any) -> bool:
    return type(number) is int or (type(number) is float and number.is_integer())  # data frames write 3 as 3.0


def _entity(value: Any, text: str) -> Segment:
    if not isinstance(value, list | tuple) or len(value) != 3:
        raise BicorefError(f'"entities" holds {_shown(value)} where [start, end, type] belongs')
    return Segment(*_spans([value[:2]], "entities", text)[0], _string(value[2], "entities"))


def _take_labels(record: dict[str, Any], name: str, key: str) -> list[Any] | None:
    """A field of this name that holds something else is the user's own, and stays for `extra`."""
    value = record.get(name)
    is_ours = isinstance(value, list) and (not value or any(isinstance(item, dict) and key in item for item in value))
    return record.pop(name) if is_ours else None


def _omission(value: Any, text: str) -> LabelledOmission:
    at, role = (value.get("at"), value.get("role")) if isinstance(value, dict) else (None, None)
    if at is None or not _is_whole(at) or not 0 <= at <= len(text) or role not in OMISSION_ROLES:
        raise BicorefError(
            f'"zeros" holds {_shown(value)}; each needs "at", an offset in the text, "role", which is "subject" or '
            '"owner", and "antecedent"'
        )
    return LabelledOmission(int(at), role, _spans([value.get("antecedent")], "zeros.antecedent", text)[0])


def _quotation(value: Any, text: str) -> LabelledQuotation:
    if not isinstance(value, dict):
        raise BicorefError(f'"quotes" holds {_shown(value)} where an object with "span" and "speaker" belongs')
    speaker = None if value.get("speaker") is None else _spans([value["speaker"]], "quotes.speaker", text)[0]
    return LabelledQuotation(_spans([value.get("span")], "quotes.span", text)[0], speaker)


def _heads(pairs: list[list[Offsets]]) -> dict[Offsets, Offsets]:
    if any(len(pair) != 2 for pair in pairs):
        raise BicorefError('each entry of "heads" must be two spans, a mention and its head word')
    return {pair[0]: pair[1] for pair in pairs}


def _shown(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)[:40]
