"""Filling in a standoff line, which points into third-party files in place of holding their text."""

import hashlib
import json
from pathlib import Path, PurePosixPath
from typing import Any

from ..errors import BicorefError
from ..files import read_text
from .upstream import upstream_file


class Sources:
    """The third-party files under one folder, each read once."""

    def __init__(self, upstream: Path | None) -> None:
        self.upstream = upstream
        self._texts: dict[str, str] = {}
        self._trees: dict[str, Any] = {}

    def fill_in(self, source: dict[str, Any]) -> dict[str, Any]:
        """The `text` and `translations` that a line's `source` stands for."""
        try:
            name = f"{source['name']}/{source['file']}"
            text = self.text_of(source)
            if hashlib.sha256(text.encode("utf-8")).hexdigest() != source["sha256"]:
                raise BicorefError(
                    f"the text taken from {name} fails its sha256; `spacy project run fetch` restores the pinned copy"
                )
            translations = {
                kind: self._lines(f"{source['name']}/{place['file']}", place["lines"])
                for kind, place in source.get("translations", {}).items()
            }
        except BicorefError:
            raise
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            raise BicorefError(
                f'"source" cannot be followed ({error!r}); it needs name, file, sha256, and keys or pieces that fit '
                "the copy of the file that `spacy project run fetch` fetches"
            ) from None
        return {"text": text, "translations": translations}

    def text_of(self, source: dict[str, Any]) -> str:
        name = f"{source['name']}/{source['file']}"
        return self._follow(name, source["keys"]) if "keys" in source else self._join(name, source["pieces"])

    def _text(self, name: str) -> str:
        if name not in self._texts:
            if name.startswith("/") or ".." in PurePosixPath(name).parts:
                raise BicorefError(f'"source" names {name}, which is outside the upstream folder')
            self._texts[name] = read_text(upstream_file(self.upstream, name), "utf-8")
        return self._texts[name]

    def _follow(self, name: str, keys: list[str | int]) -> str:
        if name not in self._trees:
            self._trees[name] = json.loads(self._text(name))
        node = self._trees[name]
        for key in keys:
            node = node[key]
        return node

    def _join(self, name: str, pieces: list[Any]) -> str:
        whole = self._text(name)
        return "".join(piece if isinstance(piece, str) else whole[piece[0] : piece[1]] for piece in pieces)

    def _lines(self, name: str, lines: list[int]) -> list[str]:
        start, end = lines
        return [line.strip() for line in self._text(name).split("\n")[start:end]]
