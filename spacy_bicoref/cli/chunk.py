"""`bicoref chunk`"""

from functools import partial
from typing import Annotated

import typer
from spacy.language import Language

from ..documents.json_output import json_lines, kept_fields
from ..documents.pipeline import Options, load_pipeline
from ..documents.reading import InputOptions
from ..documents.record import Record
from ..documents.resolver import resolve_record
from ..rewriting.chunks import Chunk, chunk_of, cut_chunks
from ..rewriting.standalone import Style, checked_style
from . import common
from .destination import check_output, report_format
from .each import Job, write_each
from .sources import find_files, given_inputs, items_of, read_entities


def chunk(
    inputs: common.Inputs = None,
    output: common.Output = None,
    size: Annotated[int, typer.Option(min=1, help="The most characters of the original text in a chunk.")] = 300,
    style: common.Style = "replace",
    entities: common.Entities = None,
    preset: common.Preset = None,
    model: common.Pipeline = None,
    weights: common.Weights = None,
    method: common.Method = None,
    spelling: common.Spelling = None,
    encoding: common.Encoding = None,
    input_format: common.InputFormat = None,
    text_field: common.TextField = None,
    progress: common.Progress = None,
) -> None:
    """Cut texts into chunks that stand alone, as JSONL for a search index."""
    with common.plain_errors():
        chosen, format = checked_style(style), report_format(None, output, ("jsonl", "json"))
        inputs, reading = given_inputs(inputs), InputOptions(encoding, input_format, text_field)
        files = find_files(inputs, [entities])
        check_output(output, [*inputs, *files, entities, weights])
        options = Options(
            model, preset, weights, method, entities=read_entities(entities, encoding, files), spelling=spelling
        )
        lines = partial(_lines, load_pipeline(options), options, size, chosen)
        items = (item for item in items_of(files, reading) if isinstance(item.record, str) or item.record.text.strip())
        shown = common.progress_bar(progress, iterable=items, unit=" records")
        write_each((Job.of(item, lines) for item in shown), output, format)


def _lines(nlp: Language, options: Options, size: int, style: Style, record: Record) -> str:
    source = resolve_record(nlp, record, options).source
    theirs = kept_fields(record.fields, ["chunk", *Chunk._fields])
    theirs.pop("id", None)
    lines = []
    for number, span in enumerate(cut_chunks(source, size)):
        own = chunk_of(source, *span, style)
        edits = [{"start": e.start, "end": e.end, "text": e.text, "score": round(e.score, 4)} for e in own.edits]
        lines.append({"id": record.id, "chunk": number, **own._asdict(), "edits": edits, **theirs})
    return json_lines(lines)
