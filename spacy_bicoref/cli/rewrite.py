"""`bicoref rewrite`"""

import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from ..components import followups
from ..documents.pipeline import Options, load_pipeline
from ..documents.record import kept_names
from ..errors import BicorefError, FormatError
from ..files import lines_of
from ..rewriting.standalone import checked_style
from . import common
from .each import Job, write_each
from .sources import given_inputs, name_of, read_entities, text_of

Rewriting = Callable[[Any], str]
_JSON = re.compile(r'\s*(?:\{\s*"|\[\s*["{\[])')
_PLAIN_CHAT = re.compile(r"\S[^\r\n]*(?:(?:\r\n|\r|\n)[^\S\r\n]*\S[^\r\n]*)*")


def rewrite(
    inputs: Annotated[
        list[Path] | None,
        typer.Argument(help='JSONL with "turns" or "messages", or a turn on each line. None, or -, is standard input.'),
    ] = None,
    output: common.Output = None,
    style: common.Style = "replace",
    entities: common.Entities = None,
    preset: common.Preset = None,
    model: common.Pipeline = None,
    weights: common.Weights = None,
    method: common.Method = None,
    encoding: common.Encoding = None,
) -> None:
    """Make the last turn of each chat stand alone."""
    with common.plain_errors():
        inputs, chosen = given_inputs(inputs), checked_style(style)
        if output:
            common.check_output(output, [*inputs, entities, weights])
        cast = read_entities(entities, encoding, inputs)
        nlp = load_pipeline(Options(model, preset, weights, method))
        rewriting = partial(followups.rewrite, nlp, style=chosen, entities=cast)
        write_each((job for path in inputs for job in _jobs(path, encoding, rewriting)), output)


def _jobs(path: Path, encoding: str | None, rewriting: Rewriting) -> Iterator[Job]:
    where = name_of(path)
    try:
        text = text_of(path, encoding)
    except FormatError as error:
        yield Job(where, error.line, error.cause)
        return
    if not text.strip():
        yield Job(where, None, "it holds no chat")
    elif not _JSON.match(text):
        for chat in _PLAIN_CHAT.finditer(text):
            yield Job(where, None, partial(_plain_line, rewriting, chat[0].splitlines()))
    elif (chats := _whole_file(text)) is not None:
        yield from (Job(where, None, partial(_json_line, rewriting, json.dumps(chat))) for chat in chats)
    else:
        yield from (Job(where, n, partial(_json_line, rewriting, line)) for n, line in lines_of(text) if line.strip())


def _whole_file(text: str) -> list[Any] | None:
    """The chats of a file that is one JSON value: a chat, or a list of them."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    is_many = isinstance(value, list) and not any(
        isinstance(v, str) or (isinstance(v, dict) and "role" in v) for v in value
    )
    return value if is_many else [value]


def _plain_line(rewriting: Rewriting, turns: list[str]) -> str:
    return rewriting(turns) + "\n"


def _json_line(rewriting: Rewriting, line: str) -> str:
    try:
        value = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise BicorefError(f"not JSON ({error})") from None
    fields = value if isinstance(value, dict) else {"turns": value}
    if not fields.keys() & {"turns", "messages"}:
        raise BicorefError(f'"turns" or "messages" is missing (the fields are {list(fields)!r:.80})')
    rewritten, names = rewriting(fields.get("turns", fields.get("messages"))), kept_names(fields, ["rewritten"])
    return (
        json.dumps({names[key]: own for key, own in fields.items()} | {"rewritten": rewritten}, ensure_ascii=False)
        + "\n"
    )
