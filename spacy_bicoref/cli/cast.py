"""`bicoref cast`"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from ..documents.cast import Character, cast_entries, find_characters
from ..documents.json_output import json_lines
from ..documents.pipeline import PIECE_SIZE, Options, load_pipeline
from ..documents.reading import InputOptions, Item
from ..documents.record import Record, check_length, encoded
from ..documents.resolver import resolve_record
from ..documents.story import Story
from ..errors import FormatError
from ..files import some
from ..records.offsets import Segment
from . import common
from .destination import check_output, report_format
from .formats import context, sheet, table
from .output import StreamOutput
from .sources import find_files, given_inputs, items_of, read_entities

_FORMATS = ("table", "json", "jsonl", "csv", "tsv")
_COLUMNS = ("name", "aliases", "gender", "mentions", "quotations", "offset", "first appearance")


def list_cast(
    inputs: Annotated[
        list[Path] | None, typer.Argument(help="A book, or its chapters in order. None, or -, is standard input.")
    ] = None,
    format: Annotated[
        str | None,
        typer.Option("--format", "-f", help=f"{', '.join(_FORMATS)}. By default, as the output's suffix, or table."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="A .json file is one that --entities reads.")
    ] = None,
    entities: common.Entities = None,
    preset: common.Preset = None,
    model: common.Pipeline = None,
    weights: common.Weights = None,
    method: common.Method = None,
    encoding: common.Encoding = None,
    input_format: common.InputFormat = None,
    text_field: common.TextField = None,
    piece_size: common.PieceSize = PIECE_SIZE,
    progress: common.Progress = None,
) -> None:
    """List a book's characters."""
    with common.plain_errors():
        format, inputs = report_format(format, output, _FORMATS), given_inputs(inputs)
        files, reading = find_files(inputs, [entities]), InputOptions(encoding, input_format, text_field)
        check_output(output, [*inputs, *files, entities, weights])
        options = Options(model, preset, weights, method, None, read_entities(entities, encoding, files), piece_size)
        book = _as_one_record(items_of(files, reading))
        nlp = load_pipeline(options)
        with common.progress_bar(progress, total=len(book.text), unit="char", unit_scale=True) as bar:
            result = resolve_record(nlp, book, options, progress=lambda share: bar.update(int(share * len(book.text))))
        story = Story(book.text, result.resolution, book.speakers, result.known)
        if not (characters := find_characters(story)) and not options.entities:
            common.say("No character was found." + (f" {output} is not written." if output else ""))
            if output or format == "table":
                return
        sink = StreamOutput(output)
        with sink.writing():
            sink.write(encoded(_formatted(story, characters, options.entities, format)))


def _as_one_record(items: Iterable[Item]) -> Record:
    """A cast that lacks a chapter would mislead, so one bad record refuses the book."""
    texts, speakers, at = [], [], 0
    for item in items:
        if isinstance(item.record, str):
            raise FormatError(item.where, item.line, item.record)
        texts.append(item.record.text)
        speakers += [Segment(start + at, end + at, name) for start, end, name in item.record.speakers]
        check_length(at + len(item.record.text))
        at += len(item.record.text) + 2
    return Record("", "\n\n".join(texts), speakers=speakers)


def _formatted(story: Story, characters: Sequence[Character], given: Sequence[Mapping[str, Any]], format: str) -> str:
    if format in ("csv", "tsv"):
        return "\ufeff" + sheet([_COLUMNS, *_rows(story, characters)], format)
    if format == "table":
        return table([list(map(str.capitalize, _COLUMNS)), *(list(map(str, row)) for row in _rows(story, characters))])
    entries, left_out = cast_entries(story, characters, given)
    if left_out:
        common.say(f"Left out, because the text mostly uses these words otherwise: {some(left_out)}.")
    lines = json_lines(entries)
    return lines if format == "jsonl" else "[\n" + lines.rstrip().replace("\n", ",\n") + "\n]\n"


def _rows(story: Story, characters: Iterable[Character]) -> Iterator[Sequence[object]]:
    for name, aliases, entity, _, _, quotations in characters:
        first = entity.mentions[0]
        counts = len(entity.mentions), quotations
        yield name, "、".join(aliases), entity.gender, *counts, first[0], context(story.text, first)
