"""`bicoref chunk`"""

import json
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from spacy.language import Language
from tqdm import tqdm

from ..documents.pipeline import Options, load_pipeline
from ..documents.reading import InputOptions
from ..documents.record import Record, kept_names
from ..documents.resolver import resolve_record
from ..rewriting.chunks import Chunk, chunk_of, cut_chunks
from ..rewriting.standalone import Style, checked_style
from . import common
from .each import Job, write_each
from .sources import find_files, given_inputs, items_of, read_entities


def chunk(
    inputs: Annotated[
        list[Path] | None, typer.Argument(help="Documents, tables, JSONL or folders. None, or -, is standard input.")
    ] = None,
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
        chosen = checked_style(style)
        inputs, reading = given_inputs(inputs), InputOptions(encoding, input_format, text_field)
        files = find_files(inputs, [entities])
        if output:
            common.check_output(output, [*inputs, *files, entities, weights])
        options = Options(
            model, preset, weights, method, entities=read_entities(entities, encoding, files), spelling=spelling
        )
        lines = partial(_lines, load_pipeline(options), options, size, chosen)
        items = (
            item
            for file in files
            for item in items_of(file, reading)
            if isinstance(item.record, str) or item.record.text.strip()
        )
        shown = tqdm(items, unit=" records", disable=None if progress is None else not progress, leave=False)
        write_each((Job.of(item, lines) for item in shown), output)


def _lines(nlp: Language, options: Options, size: int, style: Style, record: Record) -> str:
    source = resolve_record(nlp, record, options).source
    names = kept_names(record.fields, ["chunk", *Chunk._fields])
    theirs = {names[name]: value for name, value in record.fields.items() if name != "id"}
    lines = []
    for number, span in enumerate(cut_chunks(source, size)):
        own = chunk_of(source, *span, style)
        edits = [{"start": e.start, "end": e.end, "text": e.text, "score": round(e.score, 4)} for e in own.edits]
        lines.append({"id": record.id, "chunk": number, **own._asdict(), "edits": edits, **theirs})
    return "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)
