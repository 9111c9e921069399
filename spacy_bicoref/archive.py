"""The one format of weights and tables: an .npz file of arrays, with a versioned JSON header and no pickle."""

import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from .errors import FormatError
from .files import write_bytes

FORMAT_VERSION = 1
BUNDLED = Path(__file__).parent / "weights"
_HEADER = "__header__"


@dataclass
class Archive:
    """Named arrays and JSON values."""

    arrays: dict[str, np.ndarray] = field(default_factory=dict)
    values: dict[str, Any] = field(default_factory=dict)

    def to_bytes(self) -> bytes:
        header = json.dumps({"format": FORMAT_VERSION, "values": self.values}, ensure_ascii=False)
        entries: dict[str, Any] = {_HEADER: np.frombuffer(header.encode(), np.uint8), **self.arrays}
        buffer = io.BytesIO()
        np.savez_compressed(buffer, **entries)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes, source: object = "the saved weights") -> "Archive":
        try:
            with np.lib.npyio.NpzFile(io.BytesIO(data), allow_pickle=False) as stored:
                arrays = dict(stored)
            header = json.loads(arrays.pop(_HEADER).tobytes())
        except (ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise FormatError(source, None, "damaged, or not written by spacy_bicoref. Save it again.") from error
        if header["format"] > FORMAT_VERSION:
            cause = f"format {header['format']} is newer than this release reads. Upgrade spacy_bicoref."
            raise FormatError(source, None, cause)
        return cls(arrays, header["values"])

    def save(self, path: Path) -> None:
        write_bytes(path, self.to_bytes())

    @classmethod
    def load(cls, path: Path) -> "Archive":
        return cls.from_bytes(path.read_bytes(), path)

    @classmethod
    def of(cls, parts: Mapping[str, "Archive"]) -> "Archive":
        """Join archives under their names; `part` takes one out again."""
        arrays = {f"{name}/{key}": array for name, part in parts.items() for key, array in part.arrays.items()}
        return cls(arrays, {name: part.values for name, part in parts.items()})

    def part(self, name: str) -> "Archive":
        prefix = f"{name}/"
        arrays = {key.removeprefix(prefix): array for key, array in self.arrays.items() if key.startswith(prefix)}
        return Archive(arrays, self.values[name])
