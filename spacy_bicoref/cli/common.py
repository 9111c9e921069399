"""The options that several commands share, and how errors reach the user."""

import os
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from tqdm import tqdm

from ..errors import BicorefError

SOME_FAILED, REFUSED, INTERRUPTED, PIPE_CLOSED = 1, 2, 130, 141

Model = Annotated[str, typer.Option(help="A Chinese spaCy pipeline: its name or its folder.")]
Preset = Annotated[str | None, typer.Option(help="fast (the default) or accurate.")]
Weights = Annotated[str | None, typer.Option(metavar="FILE", help="Weights that `bicoref train` wrote.")]
Method = Annotated[str | None, typer.Option(help="ranker (the default), or a method of the paper such as weighted.")]
Threshold = Annotated[float | None, typer.Option(help="Leave out links that score lower, from 0 to 1.")]
Entities = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Known entities as JSON or JSONL, with name, aliases, gender and number."),
]
Encoding = Annotated[str | None, typer.Option(help="Of the input, such as gb18030. By default, detected.")]
CorpusFormat = Annotated[
    str | None, typer.Option(help="jsonl, jsonlines, conll, conllu or spacy. By default, as the suffix.")
]
Upstream = Annotated[Path | None, typer.Option(metavar="FOLDER", help="The source files of a standoff corpus.")]
PieceSize = Annotated[int, typer.Option(help="A longer text is read in pieces of this many characters.")]


def say(message: object) -> None:
    """On standard error, above any progress bar."""
    tqdm.write(str(message), file=sys.stderr)


@contextmanager
def plain_errors() -> Iterator[None]:
    """Errors and warnings as one line each, with no traceback."""
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: say(f"Warning: {message}")
        try:
            yield
        except BrokenPipeError:  # as after `| head`; Python would complain again when it flushes at exit
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise typer.Exit(PIPE_CLOSED) from None
        except (BicorefError, OSError) as error:
            say(f"Error: {error}")
            raise typer.Exit(REFUSED) from None


def check_output(output: Path, inputs: Sequence[str | Path | None]) -> None:
    """Refuse an output that is an input under any name."""
    if output.is_dir():
        raise BicorefError(f"The output {output} is a folder. Name a file.")
    for path in (Path(name) for name in inputs if name):
        if output.exists() and path.exists() and output.samefile(path):
            raise BicorefError(f"The output {output} is also an input, and would be lost. Name another file.")
    check_outside(output, inputs)


def check_outside(output: Path, inputs: Sequence[str | Path | None]) -> None:
    """A later run would read the output as input."""
    for path in (Path(name) for name in inputs if name):
        if path.is_dir() and output.resolve().is_relative_to(path.resolve()):
            raise BicorefError(f"The output {output} is inside the input folder {path}. Put it elsewhere.")
