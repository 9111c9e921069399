"""`bicoref check`"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer
from spacy.language import Language

from ..documents.json_output import json_lines
from ..documents.pipeline import Options, load_pipeline
from ..documents.reading import InputOptions
from ..documents.record import Record, Result
from ..documents.resolver import resolve_record
from ..errors import BicorefError
from ..records.offsets import Segment
from ..text.letters import SuppliedEnglish
from . import common
from .destination import check_output, report_format
from .each import Job, write_each
from .formats import context, table
from .sources import find_files, given_inputs, items_of, read_entities, with_translation

_FORMATS = ("table", "jsonl", "json")
_ENGLISH_CONTEXT = 25  # characters on either side


def check(
    inputs: Annotated[
        list[Path] | None, typer.Argument(help='The Chinese text, or records with a "translation" field.')
    ] = None,
    translation: common.Translation = None,
    format: Annotated[
        str | None,
        typer.Option("--format", "-f", help=f"{', '.join(_FORMATS)}. By default, as the output's suffix, or table."),
    ] = None,
    output: common.Output = None,
    entities: common.Entities = None,
    preset: common.Preset = None,
    model: common.Pipeline = None,
    weights: common.Weights = None,
    method: common.Method = None,
    spelling: common.Spelling = None,
    encoding: common.Encoding = None,
    input_format: common.InputFormat = None,
    text_field: common.TextField = None,
) -> None:
    """List the English pronouns of a translation that contradict the Chinese."""
    with common.plain_errors():
        format = report_format(format, output, _FORMATS)
        inputs, reading = given_inputs(inputs), InputOptions(encoding, input_format, text_field)
        files = find_files(inputs, [entities, translation])
        check_output(output, [*inputs, *files, translation, entities, weights])
        options = Options(
            model, preset, weights, method, entities=read_entities(entities, encoding, files), spelling=spelling
        )
        items = with_translation(items_of(files, reading), translation, encoding)
        report = partial(_report, load_pipeline(options), options, format)
        write_each((Job.of(item, report) for item in items), output, format)


def _report(nlp: Language, options: Options, format: str, record: Record) -> str:
    if not record.translation:
        raise BicorefError('there is no English to check; give --translation, or a "translation" field')
    found = list(_findings(record, resolve_record(nlp, record, options)))
    if format != "table":
        return json_lines({"id": record.id, **finding} for finding in found)
    rows = [("Line", "Found", "Expected", "Entity", "English", "Offset", "Chinese")]
    rows += [
        (
            f"{f['line']}:{f['column']}",
            f["found"],
            f["expected"],
            f["entity"] or "-",
            f["english_context"],
            str(f["chinese"][0]),
            f["chinese_context"],
        )
        for f in found
    ]
    return table([[str(record.id)]]) + (table(rows) if found else "No pronoun contradicts the Chinese.\n") + "\n"


def _findings(record: Record, result: Result) -> Iterator[dict[str, Any]]:
    given = record.translation or []
    supplied = SuppliedEnglish(
        [Segment(0, len(record.text), given)] if isinstance(given, str) else given, result.english
    )
    for sentence, within, chinese, entity, expected in result.mismatches:
        if place := supplied.place(sentence.start, within):
            english, (start, end) = place
            before, after = english[max(start - _ENGLISH_CONTEXT, 0) : start], english[end : end + _ENGLISH_CONTEXT]
            main = None if entity is None else result.resolution.entities[entity].main
            yield {
                "english": (start, end),
                "line": english.count("\n", 0, start) + 1,
                "column": start - english.rfind("\n", 0, start),
                "found": english[start:end],
                "expected": expected,
                "chinese": chinese,
                "entity": main and record.text[slice(*main)],
                "english_context": " ".join(f"{before}[{english[start:end]}]{after}".split()),
                "chinese_context": context(record.text, chinese),
            }
