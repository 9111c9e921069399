"""The options that several commands share, and how errors reach the user."""

import os
import re
import signal
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer
from tqdm import tqdm

from ..documents.pipeline import DEFAULT_PARSER
from ..documents.reading import SUFFIXES
from ..errors import BicorefError

SOME_FAILED, REFUSED, INTERRUPTED, PIPE_CLOSED = 1, 2, 130, 141

Inputs = Annotated[
    list[Path] | None,
    typer.Argument(help="Documents, subtitles, tables, JSONL or folders. None, or -, is standard input."),
]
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


def show_warning(message: object, *_: object, **__: object) -> None:
    say(f"Warning: {message}")


def progress_bar(progress: bool | None, **settings: Any) -> tqdm:
    return tqdm(disable=None if progress is None else not progress, leave=False, **settings)


@contextmanager
def plain_errors() -> Iterator[None]:
    """Errors and warnings as one line each, with no traceback."""
    with warnings.catch_warnings():
        warnings.showwarning = show_warning
        try:
            yield
        except BrokenPipeError:  # as after `| head`; Python would complain again when it flushes at exit
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise typer.Exit(PIPE_CLOSED) from None
        except (BicorefError, OSError) as error:
            say(f"Error: {error}")
            raise typer.Exit(REFUSED) from None


@contextmanager
def stopping_gently() -> Iterator[None]:
    """A job scheduler's SIGTERM is taken as Ctrl-C is."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
