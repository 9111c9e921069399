"""The third-party files that training needs: checking them, and fetching those that are missing or changed."""

import gzip
import hashlib
import json
import os
import subprocess
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from functools import cache
from http.client import HTTPException
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any
from urllib.parse import quote
from urllib.request import urlopen

import typer
from tqdm import tqdm

from ..errors import BicorefError
from ..files import write_bytes

GITHUB = "https://raw.githubusercontent.com"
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
    faults = [_describe(Path(folder), name, wanted) for name in _known(names) if (wanted := _wanted(folder, name))]
    if faults:
        raise BicorefError("\n".join([f"Third-party files in {folder} are not ready:", *faults, HOW_TO_FETCH]))


def fetch_upstream(folder: Path, names: Iterable[str] | None = None, mirror: str = "", github: str = GITHUB) -> None:
    """Fetch what is missing or changed. With a `mirror` (a folder or a URL), nothing else is contacted."""
    failures = []
    for name in _known(names):
        if not (wanted := _wanted(folder, name)):
            continue
        try:
            for file, content in tqdm(_contents(name, wanted, mirror, github), desc=name, total=len(wanted)):
                if checksum(file, content) != pins()[name]["files"][file]:
                    raise BicorefError(f"{file} is not the pinned file (wrong sha256), so it was not saved")
                write_bytes(Path(folder, name, file), content)
        except (OSError, HTTPException, BicorefError) as error:
            failures.append(f"  {name}: {error}")
    if failures:
        raise BicorefError(
            "\n".join([f"These could not be fetched from {mirror or 'their origin'}:", *failures, HOW_TO_FETCH])
        )


def checksum(file: str, content: bytes) -> str:
    """A .gz file is known by what it holds, because compressors differ in their output."""
    try:
        return hashlib.sha256(gzip.decompress(content) if file.endswith(".gz") else content).hexdigest()
    except (gzip.BadGzipFile, EOFError, zlib.error):
        return ""


def _known(names: Iterable[str] | None) -> list[str]:
    names = list(pins() if names is None else names)
    if unknown := sorted(set(names) - set(pins())):
        raise BicorefError(f"There is no third-party source {', '.join(unknown)}. Use any of: {', '.join(pins())}.")
    return names


def _wanted(folder: Path, name: str) -> list[str]:
    return [
        file
        for file, pinned in pins()[name]["files"].items()
        if not (path := Path(folder, name, file)).is_file() or checksum(file, path.read_bytes()) != pinned
    ]


def _describe(folder: Path, name: str, wanted: list[str]) -> str:
    missing = [file for file in wanted if not (folder / name / file).is_file()]
    changed = [file for file in wanted if file not in missing]
    states = [("missing", missing), ("with a wrong checksum", changed)]
    return f"  {name}: " + "; ".join(f"{len(found)} {state}, such as {found[0]}" for state, found in states if found)


def _contents(name: str, wanted: list[str], mirror: str, github: str) -> Iterator[tuple[str, bytes]]:
    source = pins()[name]
    if not mirror and "pip" in source:
        yield from _from_archive(source["pip"], wanted)
        return
    base = f"{mirror.rstrip('/')}/{name}" if mirror else f"{github}/{source['github']}"
    for file in wanted:
        if base.startswith(("http://", "https://")):
            with urlopen(f"{base}/{quote(file)}", timeout=30) as response:
                yield file, response.read()
        else:
            yield file, Path(base, file).expanduser().read_bytes()


def _from_archive(pin: dict[str, Any], wanted: list[str]) -> Iterator[tuple[str, bytes]]:
    """Through pip, so that the user's own index and proxy settings hold. The package is never installed."""
    with TemporaryDirectory() as scratch:
        requirements, downloads = Path(scratch, "requirements.txt"), Path(scratch, "downloads")
        # pip checks the hash before it runs a source archive's set-up script for its metadata.
        requirements.write_text(f"{pin['requirement']} --hash=sha256:{pin['sha256']}\n")
        options = [
            "--no-deps",
            "--ignore-requires-python",
            "--retries=1",
            "-r",
            str(requirements),
            "-d",
            str(downloads),
        ]
        pip = subprocess.run([sys.executable, "-m", "pip", "download", *options], capture_output=True, text=True)
        if pip.returncode:
            cause = pip.stderr.strip().rpartition("\n")[2]
            raise BicorefError(f"pip could not download {pin['requirement']}: {cause}")
        (archive,) = downloads.iterdir()
        for file in wanted:
            content = _member(archive, pin["members"][file])
            yield file, gzip.compress(content, compresslevel=6, mtime=0) if file.endswith(".gz") else content


def _member(archive: Path, name: str) -> bytes:
    if archive.suffix == ".whl":
        return zipfile.Path(archive, name).read_bytes()
    with tarfile.open(archive) as bundle:
        member = bundle.extractfile(name)
        return member.read() if member else b""


def main(
    names: Annotated[list[str] | None, typer.Argument(help="The sources to fetch; all if none is named.")] = None,
    upstream: Annotated[Path, typer.Option(help="The folder to fill.")] = Path("assets/upstream"),
    mirror: Annotated[str, typer.Option(help=f"A copy of that folder, or its URL; else ${MIRROR_VARIABLE}.")] = "",
    github: Annotated[str, typer.Option(help="Where GitHub's raw files are served.")] = GITHUB,
) -> None:
    """Verify the third-party files, and fetch those that are missing or changed."""
    try:
        fetch_upstream(upstream, names or None, mirror or os.environ.get(MIRROR_VARIABLE, ""), github)
    except BicorefError as error:
        raise SystemExit(str(error)) from None
    print(f"The third-party files in {upstream} match their checksums.")


if __name__ == "__main__":
    typer.run(main)
