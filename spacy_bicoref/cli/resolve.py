"""`bicoref resolve`"""

import os
import signal
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer
from tqdm import tqdm

from ..documents.pipeline import DEFAULT_MODEL, PIECE_SIZE, Options
from ..documents.reading import check_encoding
from ..documents.record import Record
from ..errors import BicorefError, FormatError
from . import common
from .common import say
from .formats import FORMATS
from .output import Output, record_key
from .sources import STANDARD_INPUT, Item, find_files, read_entities, read_items, read_text
from .workers import in_processes, in_this_process

_FORMAT_OF_SUFFIX = {".jsonl": "jsonl", ".txt": "text", ".html": "html", ".conll": "conll", ".conllu": "conllu"}


def resolve(
    inputs: Annotated[
        list[Path] | None, typer.Argument(help="Text files, JSONL files or folders. None, or -, is standard input.")
    ] = None,
    format: Annotated[
        str | None,
        typer.Option("--format", "-f", help=f"{', '.join(FORMATS)}. By default, as the output's suffix, or table."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write here, not to standard output.")
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Keep the records that the output already holds.")] = False,
    translation: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The English translation of the one text.")
    ] = None,
    entities: common.Entities = None,
    preset: common.Preset = None,
    model: common.Model = DEFAULT_MODEL,
    weights: common.Weights = None,
    method: common.Method = None,
    threshold: common.Threshold = None,
    encoding: common.Encoding = None,
    input_format: Annotated[str | None, typer.Option(help="text or jsonl. By default, detected.")] = None,
    n_process: Annotated[int, typer.Option(min=1, help="Resolve this many records at once.")] = 1,
    piece_size: common.PieceSize = PIECE_SIZE,
    progress: Annotated[bool | None, typer.Option(help="Show a progress bar. By default, on a terminal.")] = None,
) -> None:
    """Find what each pronoun stands for."""
    with common.plain_errors():
        format = format or _FORMAT_OF_SUFFIX.get(output.suffix.lower() if output else "", "table")
        _check_choice("--format", format, FORMATS)
        _check_choice("--input-format", input_format or "text", ("text", "jsonl"))
        check_encoding(encoding)
        if not inputs and sys.stdin.isatty():
            raise BicorefError("There is nothing to read. Name a file or a folder, or pipe a text in.")
        files = find_files(inputs or [STANDARD_INPUT])
        if output:
            common.check_output(output, [*(inputs or ()), *files, translation, entities, weights])
            _check_not_standard_input(output)
        options = Options(model, preset, weights, method, threshold, read_entities(entities), piece_size)
        items: Iterable[Item] = (item for file in files for item in read_items(file, encoding, input_format))
        if translation:
            items = _translated(items, translation)
        size = sum(file.stat().st_size for file in files if file.is_file())
        hidden = None if progress is None else not progress
        sink = Output(output, format, resume)
        try:
            with _stopping_gently(), tqdm(total=size, unit="B", unit_scale=True, disable=hidden, leave=False) as bar:
                written, failed = _run(items, options, sink, n_process, bar)
        except KeyboardInterrupt:
            say("Interrupted." + (" Add --resume to the same command to go on." if output else ""))
            raise typer.Exit(common.INTERRUPTED) from None
        if stale := sink.done.total():
            say(f"Warning: {output} also holds {stale} record(s) that are no longer in the input, or have changed.")
        if failed:
            say(f"{failed} record(s) failed, and {written} were resolved.")
            raise typer.Exit(common.SOME_FAILED)


def _run(items: Iterable[Item], options: Options, sink: Output, n_process: int, bar: tqdm) -> tuple[int, int]:
    written, failed, finished = 0, 0, 0.0

    def to_do() -> Iterator[Item]:
        nonlocal finished
        for item in items:
            if isinstance(item.record, Record) and sink.done[key := record_key(item.record.id, item.record.text)]:
                sink.done[key] -= 1
                finished += item.size
            else:
                yield item

    if n_process > 1:
        outcomes = in_processes(to_do(), options, sink.format, n_process)
    else:
        outcomes = in_this_process(
            to_do(), options, sink.format, lambda item, share: bar.update(int(item.size * share))
        )
    with sink.writing(), closing(outcomes):  # type: ignore[type-var]
        for item, outcome in outcomes:
            if isinstance(outcome, bytes) and isinstance(item.record, Record):
                if sink.path is None and sys.stdout.isatty():
                    bar.clear()
                sink.write(record_key(item.record.id, item.record.text), outcome)
                written += 1
            else:
                say(FormatError(item.where, item.line, str(outcome)))
                failed += 1
            finished += item.size
            bar.update(max(int(finished) - bar.n, 0))
        if not failed:
            sink.finish()
    return written, failed


def _translated(items: Iterable[Item], path: Path) -> list[Item]:
    first = list(islice(items, 2))
    if len(first) != 1:
        raise BicorefError('--translation is for exactly one text. For several, give JSONL with a "translation" field.')
    if isinstance(first[0].record, Record):
        first[0].record.translation = read_text(path)
    return first


def _check_choice(option: str, value: str, choices: Iterable[str]) -> None:
    if value not in choices:
        raise BicorefError(f'{option} is "{value}". Use one of: {", ".join(choices)}.')


def _check_not_standard_input(output: Path) -> None:
    with suppress(OSError):  # either may be no file
        if output.is_file() and os.path.samestat(os.fstat(sys.stdin.fileno()), output.stat()):
            raise BicorefError(f"The output {output} is also the input, and would be lost. Name another file.")


@contextmanager
def _stopping_gently() -> Iterator[None]:
    """A job scheduler's SIGTERM is taken as Ctrl-C is."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
