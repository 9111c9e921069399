"""The loop of the commands that write something for each record in turn."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import typer

from ..documents.reading import Item
from ..documents.record import Record, cause_of, encoded
from ..errors import BicorefError, FormatError
from .common import SOME_FAILED, say, stopping_gently
from .output import StreamOutput


class Job(NamedTuple):
    where: str
    line: int | None
    work: Callable[[], str] | str  # what gives the output, or why there is none

    @classmethod
    def of(cls, item: Item, work: Callable[[Record], str]) -> "Job":
        return cls(item.where, item.line, item.record if isinstance(item.record, str) else partial(work, item.record))


def write_each(jobs: Iterable[Job], output: Path | None, format: str) -> None:
    """A bad record costs only itself. An older output stays if no record was done. Jobs give JSONL for `json`."""
    sink, done, failed = StreamOutput(output, format), 0, 0
    with stopping_gently(), sink.writing():
        for where, line, work in jobs:
            try:
                if isinstance(work, str):
                    raise BicorefError(work)
                content = encoded(work())
            except Exception as error:
                say(FormatError(where, line, cause_of(error)))
                failed += 1
            else:
                for part in content.splitlines() if format == "json" else [content]:
                    sink.append(part)
                done += 1
        if not done and failed:
            raise typer.Exit(SOME_FAILED)
        if not done and output:
            raise BicorefError(f"There was nothing to read, so {output} is not written.")
    if failed:
        say(f"{failed} record(s) failed.")
        raise typer.Exit(SOME_FAILED)
