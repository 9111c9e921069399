"""Checking the third-party files that training reads against their pins."""

import gzip
import hashlib
import json
import zlib
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from ..errors import BicorefError

MIRROR_VARIABLE = "BICOREF_MIRROR"
HOW_TO_FETCH = (
    "In the project's folder, run `spacy project run fetch`. Without a network, first set "
    f"{MIRROR_VARIABLE} to a copy of assets/upstream from another machine (docs/assets.md)."
)


@cache
def pins() -> dict[str, Any]:
    """For each source, its `files` with their sha256, and its `github` commit or its `pip` archive."""
    return json.loads(files(__package__).joinpath("upstream.json").read_text(encoding="utf-8"))["sources"]


def require_upstream(folder: Path, names: Iterable[str] | None = None) -> None:
    """Raise unless the named sources, by default all, are in `folder` exactly as pinned."""
    if faults := [_describe(Path(folder), name, wanted) for name, wanted in unready_files(folder, names).items()]:
        raise BicorefError("\n".join([f"Third-party files in {folder} are not ready:", *faults, HOW_TO_FETCH]))


def unready_files(folder: Path, names: Iterable[str] | None = None) -> dict[str, list[str]]:
    """The missing and the changed files of each source that has any."""
    names = list(pins() if names is None else names)
    if unknown := sorted(set(names) - set(pins())):
        raise BicorefError(f"There is no third-party source {', '.join(unknown)}. Use any of: {', '.join(pins())}.")
    unready = {
        name: [file for file, pinned in pins()[name]["files"].items() if checksum(Path(folder, name, file)) != pinned]
        for name in names
    }
    return {name: wanted for name, wanted in unready.items() if wanted}


def checksum(path: Path) -> str | None:
    """A .gz file is known by what it holds, because compressors differ in their output."""
    try:
        content = path.read_bytes()
        return hashlib.sha256(gzip.decompress(content) if path.suffix == ".gz" else content).hexdigest()
    except (OSError, EOFError, zlib.error):
        return None


def _describe(folder: Path, name: str, wanted: list[str]) -> str:
    missing = [file for file in wanted if not (folder / name / file).is_file()]
    changed = [file for file in wanted if file not in missing]
    states = [("missing", missing), ("with a wrong checksum", changed)]
    return f"  {name}: " + "; ".join(f"{len(found)} {state}, such as {found[0]}" for state, found in states if found)
