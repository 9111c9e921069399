"""`bicoref resolve`"""

import sys
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import Annotated

import typer
from tqdm import tqdm

from ..documents.pipeline import PIECE_SIZE, Options
from ..documents.reading import InputOptions, Item
from ..errors import FormatError
from . import common
from .common import say
from .destination import Destination, check_not_inputs, check_outside
from .formats import FORMATS
from .journal import journal_path
from .output import Output, open_output
from .sources import find_files, given_inputs, items_of, read_entities, with_translation
from .workers import in_processes, in_this_process


def resolve(
    inputs: common.Inputs = None,
    format: Annotated[
        str | None,
        typer.Option("--format", "-f", help=f"{', '.join(FORMATS)}. By default, as the output's suffix, or table."),
    ] = None,
    output: Annotated[
        str | None, typer.Option("--output", "-o", metavar="FILE", help="Write here, or into a folder such as out/.")
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with a run that was interrupted.")] = False,
    translation: common.Translation = None,
    entities: common.Entities = None,
    preset: common.Preset = None,
    model: common.Pipeline = None,
    weights: common.Weights = None,
    method: common.Method = None,
    threshold: common.Threshold = None,
    spelling: common.Spelling = None,
    encoding: common.Encoding = None,
    input_format: common.InputFormat = None,
    text_field: common.TextField = None,
    resolved_text: common.ResolvedText = False,
    n_process: Annotated[int, typer.Option(min=1, help="Resolve this many records at once.")] = 1,
    piece_size: common.PieceSize = PIECE_SIZE,
    progress: common.Progress = None,
) -> None:
    """Find what each pronoun stands for."""
    with common.plain_errors():
        reading = InputOptions(encoding, input_format, text_field)
        inputs = given_inputs(inputs)
        files = find_files(inputs, [entities, translation])
        destination = Destination(output, format, inputs, files, input_format)
        if path := destination.path:
            written = [path, journal_path(path), *destination.targets.values()]
            check_not_inputs(written, [*files, translation, entities, weights])
            check_outside(path, inputs)
        cast = read_entities(entities, encoding, files)
        options = Options(model, preset, weights, method, threshold, cast, piece_size, resolved_text, spelling)
        items = with_translation(map(destination.prepared, items_of(files, reading)), translation, encoding)
        size = sum(file.stat().st_size for file in files if file.is_file())
        sink = open_output(path, destination.targets, options, destination.format, resume)
        try:
            with common.stopping_gently(), common.progress_bar(progress, total=size, unit="B", unit_scale=True) as bar:
                resolved, failed = _run(items, options, destination.format, sink, n_process, bar)
        except KeyboardInterrupt:
            say("Interrupted." + (" Add --resume to the same command to go on." if output else ""))
            raise typer.Exit(common.INTERRUPTED) from None
        if failed:
            say(f"{failed} record(s) failed, and {resolved} were resolved.")
            raise typer.Exit(common.SOME_FAILED)


def _run(
    items: Iterable[Item], options: Options, format: str, sink: Output, n_process: int, bar: tqdm
) -> tuple[int, int]:
    resolved, failed, finished = 0, 0, 0.0

    def to_do() -> Iterator[Item]:
        nonlocal resolved, finished
        for item in items:
            if sink.is_done(item):
                resolved, finished = resolved + 1, finished + item.size
            else:
                yield item

    if n_process > 1:
        outcomes = in_processes(to_do(), options, format, n_process)
    else:
        outcomes = in_this_process(to_do(), options, format, lambda item, share: bar.update(int(item.size * share)))
    with sink.writing(), closing(outcomes):  # type: ignore[type-var]
        for item, outcome in outcomes:
            if sink.path is None and sys.stdout.isatty():
                bar.clear()
            if isinstance(outcome, bytes):
                sink.add(item, outcome, failed=False)
                resolved += 1
            else:
                say(FormatError(item.where, item.line, outcome))
                # A table that is written back keeps the row as it was.
                sink.add(item, item.write_back([]) if item.write_back and item.line else b"", failed=True)
                failed += 1
            finished += item.size
            bar.update(max(int(finished) - bar.n, 0))
    return resolved, failed
