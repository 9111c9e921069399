"""`bicoref ray`"""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from ..documents.local_ray import import_ray, local_ray
from ..documents.pipeline import PIECE_SIZE, Options, load_pipeline
from ..documents.reading import KINDS, InputOptions
from ..errors import BicorefError
from . import common
from .destination import check_outside
from .sources import find_files, read_entities


def resolve_on_ray(
    inputs: Annotated[list[Path], typer.Argument(help="Files that resolve reads, or Parquet files, or folders.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FOLDER", help="A new or empty folder.")],
    address: Annotated[
        str | None, typer.Option(help="A running cluster, such as auto. By default, Ray starts on this machine alone.")
    ] = None,
    workers: Annotated[int | None, typer.Option(min=1, help="By default, one for every CPU but one.")] = None,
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
    piece_size: common.PieceSize = PIECE_SIZE,
) -> None:
    """Resolve a corpus on Ray Data, on one machine or on many."""
    with common.plain_errors():
        from ..ray_data import check_files, resolve_files

        files = find_files(inputs, [entities], [*KINDS, ".parquet"])
        check_files(files, output)
        InputOptions(encoding, input_format, text_field)  # refuses a bad one before Ray starts
        check_outside(output, inputs)
        cast = read_entities(entities, encoding, files)
        options = Options(model, preset, weights, method, threshold, cast, piece_size, resolved_text, spelling)
        load_pipeline(options)  # a bad setting is one line here, and a traceback from every worker there
        options = replace(options, model=_absolute(model), weights=_absolute(weights))
        with _cluster(address) if address else local_ray(workers or max((os.cpu_count() or 1) - 1, 1)):
            _quieten()
            try:
                report = resolve_files(
                    files,
                    output,
                    options,
                    workers=workers,
                    encoding=encoding,
                    input_format=input_format,
                    text_field=text_field,
                )
            except BicorefError:
                raise
            except Exception as error:
                cause = str(error).strip().splitlines()[-1:]
                raise BicorefError(f"The run on Ray stopped ({type(error).__name__}). {''.join(cause)}") from error
        for failure in report.failures:
            common.say(failure)
        common.say(f"{len(report.failures)} record(s) failed, and {report.resolved} were resolved.")
        if report.failures:
            raise typer.Exit(common.SOME_FAILED)


def _quieten() -> None:
    """Ray Data's progress bars stay on a terminal, and its running commentary goes."""
    logging.getLogger("ray.data").setLevel(logging.WARNING)
    import_ray().data.DataContext.get_current().enable_progress_bars = sys.stderr.isatty()


def _absolute(name: str | None) -> str | None:
    """Workers do not start in our folder."""
    return str(Path(name).absolute()) if name and Path(name).exists() else name


@contextmanager
def _cluster(address: str) -> Iterator[None]:
    ray = import_ray()
    ray.init(address, logging_level="warning")
    try:
        yield
    finally:
        ray.shutdown()
