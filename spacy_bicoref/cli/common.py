"""The options that several commands share, and how errors reach the user."""

import os
import re
import stat
import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from tqdm import tqdm

from ..documents.pipeline import DEFAULT_PARSER
from ..documents.reading import SUFFIXES
from ..errors import BicorefError
from .sources import STANDARD_INPUT

SOME_FAILED, REFUSED, INTERRUPTED, PIPE_CLOSED = 1, 2, 130, 141

Pipeline = Annotated[
    str | None,
    typer.Option(
        help=f"A Chinese spaCy pipeline's name or folder. A method that needs a parser gets {DEFAULT_PARSER}."
    ),
]
Preset = Annotated[str | None, typer.Option(help="fast (the default) or accurate.")]
Weights = Annotated[str | None, typer.Option(metavar="FILE", help="Weights that `bicoref train` wrote.")]
Method = Annotated[
    str | None, typer.Option(help="network (the default), ranker, or a method of the paper such as weighted.")
]
Spelling = Annotated[str | None, typer.Option(help="strict (the default), or loose, where 他 may stand for 她 or 它.")]
Style = Annotated[str, typer.Option(help="replace, or annotate to keep the words and add names in brackets.")]
Translation = Annotated[Path | None, typer.Option(metavar="FILE", help="The English translation of the one text.")]
Output = Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write here.")]
Threshold = Annotated[float | None, typer.Option(help="Leave out links that score lower, from 0 to 1.")]
Entities = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Known entities as JSON or JSONL, with name, aliases, gender and number."),
]
Encoding = Annotated[
    str | None, typer.Option(help="Of every file that is read, such as gb18030. By default, detected.")
]
InputFormat = Annotated[str | None, typer.Option(help=f"{', '.join(SUFFIXES)}. By default, as the suffix.")]
TextField = Annotated[str | None, typer.Option(metavar="NAME", help="The column or JSON field that holds the text.")]
ResolvedText = Annotated[bool, typer.Option("--resolved-text", help="Add the resolved text to each JSON record.")]
CorpusFormat = Annotated[
    str | None, typer.Option(help="jsonl, jsonlines, conll, conllu, spacy or draft. By default, as the suffix.")
]
Upstream = Annotated[Path | None, typer.Option(metavar="FOLDER", help="The source files of a standoff corpus.")]
Progress = Annotated[bool | None, typer.Option(help="Show a progress bar. By default, on a terminal.")]
PieceSize = Annotated[int, typer.Option(help="A longer text is read in pieces of this many characters.")]


def say(message: object) -> None:
    """On standard error, above any progress bar. Ids and file names may hold codes that a terminal would obey."""
    if sys.stderr:
        tqdm.write(
            re.sub("[\0-\x1f\x7f-\x9f\ud800-\udfff]", lambda code: ascii(code[0])[1:-1], str(message)), sys.stderr
        )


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
    if output.resolve().is_dir():
        raise BicorefError(f"The output {output} is a folder. Name a file.")
    check_not_inputs([output], inputs)
    check_outside(output, inputs)


def check_not_inputs(outputs: Iterable[Path], inputs: Sequence[str | Path | None]) -> None:
    """Under any name. `new/../a` names `a` even before there is a folder `new`."""
    taken = {_identity(Path(name)) for name in inputs if name} - {None}
    for output in outputs:
        if _identity(Path(os.path.realpath(output))) in taken:
            raise BicorefError(f"The output {output} is also an input, and would be lost. Name another file.")


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        status = os.fstat(sys.stdin.fileno()) if path == STANDARD_INPUT and sys.stdin else path.stat()
    except OSError:
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def check_outside(output: Path, inputs: Sequence[str | Path | None]) -> None:
    """A later run would read the output as input."""
    for path in (Path(name) for name in inputs if name):
        if path.is_dir() and output.resolve().is_relative_to(path.resolve()):
            raise BicorefError(f"The output {output} is inside the input folder {path}. Put it elsewhere.")
