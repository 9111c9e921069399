"""`bicoref rewrite`"""

import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from ..components import followups
from ..documents.json_output import json_lines, kept_fields
from ..documents.pipeline import Options, load_pipeline
from ..documents.reading import KINDS
from ..errors import BicorefError, FormatError
from ..files import json_line, json_value, lines_of
from ..rewriting.standalone import checked_style
from . import common
from .destination import check_output, report_format
from .each import Job, write_each
from .sources import find_files, given_inputs, name_of, read_entities, text_of

Rewriting = Callable[[Any], str]
_FORMATS = ("text", "jsonl", "json")
_SUFFIXES = [suffix for suffix, kind in KINDS.items() if kind in _FORMATS]
_JSON = re.compile(r'\s*(?:\{\s*"|\[\s*["{\[])')
_INDENTED = re.compile(r"\s*[\[{][ \t]*[\r\n]")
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
        format, files = report_format(None, output, _FORMATS), find_files(inputs, [entities], _SUFFIXES)
        check_output(output, [*inputs, *files, entities, weights])
        cast = read_entities(entities, encoding, files)
        nlp = load_pipeline(Options(model, preset, weights, method))
        rewriting = partial(followups.rewrite, nlp, style=chosen, entities=cast)
        write_each((job for path in files for job in _jobs(path, encoding, rewriting, format)), output, format)


def _jobs(path: Path, encoding: str | None, rewriting: Rewriting, format: str) -> Iterator[Job]:
    where = name_of(path)
    try:
        text = text_of(path, encoding)
        chats = _whole_file(text, where) if _JSON.match(text) else None
    except FormatError as error:
        yield Job(where, error.line, error.cause)
        return
    if not text.strip():
        yield Job(where, None, "it holds no chat")
    elif chats is not None:
        yield from (Job(where, None, partial(_as_json, rewriting, chat)) for chat in chats)
    elif _JSON.match(text):
        yield from (Job(where, n, partial(_json_line, rewriting, line)) for n, line in lines_of(text) if line.strip())
    else:
        written = _as_line if format == "text" else _as_json
        for chat in _PLAIN_CHAT.finditer(text):
            yield Job(where, None, partial(written, rewriting, chat[0].splitlines()))


def _whole_file(text: str, where: str) -> list[Any] | None:
    """The chats of a file that is one JSON value: a chat, or a list of them. None for JSONL."""
    try:
        value, end = json_value(text, len(text) - len(text.lstrip()))
    except json.JSONDecodeError as error:
        if _INDENTED.match(text):
            raise FormatError(where, error.lineno, f"not JSON ({error.msg}, column {error.colno})") from None
        return None
    if text[end:].strip():
        return None
    is_many = isinstance(value, list) and not any(
        isinstance(v, str) or (isinstance(v, dict) and "role" in v) for v in value
    )
    return value if is_many else [value]


def _as_line(rewriting: Rewriting, turns: list[str]) -> str:
    return rewriting(turns) + "\n"


def _json_line(rewriting: Rewriting, line: str) -> str:
    return _as_json(rewriting, json_line(line))


def _as_json(rewriting: Rewriting, chat: Any) -> str:
    fields = chat if isinstance(chat, dict) else {"turns": chat}
    if not fields.keys() & {"turns", "messages"}:
        raise BicorefError(f'"turns" or "messages" is missing (the fields are {list(fields)!r:.80})')
    rewritten = rewriting(fields.get("turns", fields.get("messages")))
    return json_lines([kept_fields(fields, ["rewritten"]) | {"rewritten": rewritten}])
