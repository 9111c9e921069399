"""Reading and writing a corpus in any format, chosen by the file's suffix."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path

from ..errors import BicorefError, BicorefWarning, FormatError
from ..files import files_under, json_objects, write_bytes
from .conll import read_conll, render_conll
from .conllu import read_conllu
from .conllu_writer import render_conllu
from .docbin import read_docbin, write_docbin
from .document import Document
from .draft import VERSION_LINE, read_draft
from .draft_writer import render_draft
from .jsonl import read_jsonl, render_jsonl, write_jsonl
from .jsonlines import read_jsonlines, render_jsonlines
from .misfits import reporting

__all__ = [
    "FORMATS",
    "format_of",
    "read_corpus",
    "render_conll",
    "render_conllu",
    "render_jsonl",
    "render_jsonlines",
    "write_corpus",
]

FORMATS = ("jsonl", "jsonlines", "conll", "conllu", "spacy", "draft")
READERS = {"jsonlines": read_jsonlines, "conll": read_conll, "conllu": read_conllu, "draft": read_draft}
RENDERERS: dict[str, Callable[..., str]] = {
    "jsonlines": render_jsonlines,
    "conll": render_conll,
    "conllu": render_conllu,
    "draft": render_draft,
}
_OUR_LABELS = ("pronouns", "split", "translations", "omissions", "quotations", "partial")
NO_PLACE_FOR = {
    "conll": (*_OUR_LABELS, "heads"),
    "conllu": (*_OUR_LABELS, "entities", "noun_phrases"),
    "jsonlines": (*_OUR_LABELS, "heads", "entities", "noun_phrases", "tags"),
    "draft": ("translations", "speakers", "heads", "entities", "noun_phrases", "tags"),
}


def format_of(path: Path) -> str | None:
    """The format that the suffix stands for. OntoNotes' .v4_gold_conll and the like are "conll"."""
    name = Path(path).name.lower()
    suffix = "draft" if name.endswith(".draft.txt") else Path(name).suffix.removeprefix(".")  # Notepad adds .txt
    return "conll" if suffix.endswith("_conll") else suffix if suffix in FORMATS else None


def read_corpus(
    path: Path, upstream: Path | None = None, *, format: str | None = None, encoding: str | None = None
) -> list[Document]:
    """A file, or every corpus file under a folder in order of name.

    `format` overrides a file's suffix, or picks one kind of file in a folder. `upstream` is for standoff JSONL.
    """
    path = Path(path)
    if not path.is_dir():
        documents = _read_file(path, upstream, _chosen(path, format), encoding)
        if not documents:
            warnings.warn(f"{path} holds no document; see if its export failed.", BicorefWarning, stacklevel=2)
        return documents
    wanted = [_chosen(path, format)] if format else FORMATS
    files = files_under(path, lambda file: format_of(file) in wanted, [f".{suffix}" for suffix in wanted])
    documents = [document for file in files for document in read_corpus(file, upstream, encoding=encoding)]
    if repeated := [name for name, count in Counter(document.id for document in documents).items() if count > 1]:
        message = f'{path}: {len(repeated)} id(s), such as "{repeated[0]}", occur more than once; remove any copies.'
        warnings.warn(message, BicorefWarning, stacklevel=2)
    return documents


def write_corpus(path: Path, documents: Iterable[Document], *, format: str | None = None) -> None:
    """One file. A single warning counts whatever the format cannot hold."""
    format = _chosen(path, format)
    if format == "jsonl":
        return write_jsonl(path, documents)
    if format == "spacy":
        return write_docbin(path, documents)
    with reporting(path) as misfits:
        rendered = [VERSION_LINE] if format == "draft" else []
        for document in documents:
            rendered.append(RENDERERS[format](document, misfits=misfits))
            for field in NO_PLACE_FOR[format]:
                misfits[f"document(s) lose `{field}`, which .jsonl and .spacy keep"] += bool(getattr(document, field))
        write_bytes(path, "".join(rendered).encode("utf-8"))


def _read_file(path: Path, upstream: Path | None, format: str, encoding: str | None) -> list[Document]:
    if format == "spacy":
        return read_docbin(path)
    if format != "jsonl":
        return READERS[format](path, encoding)
    return read_jsonlines(path, encoding) if _holds_words(path, encoding) else read_jsonl(path, upstream, encoding)


def _chosen(path: Path, format: str | None) -> str:
    if format is not None and format not in FORMATS:
        raise BicorefError(f'There is no format "{format}". Use one of: {", ".join(FORMATS)}.')
    if chosen := format or format_of(path):
        return chosen
    raise FormatError(path, None, f"not a folder, nor a file that ends in .{', .'.join(FORMATS)}; name its format")


def _holds_words(path: Path, encoding: str | None) -> bool:
    """The neural systems' files often end in .jsonl too."""
    _, first = next(json_objects(path, encoding), (0, {}))
    return "doc_key" in first and "text" not in first
