"""Fetching the third-party files that are missing or changed."""

import gzip
import os
import shutil
import subprocess
import sys
import tarfile
import zipfile
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any
from urllib.parse import quote

import pooch
import typer
from tqdm import tqdm

from spacy_bicoref.errors import BicorefError
from spacy_bicoref.training import upstream as pinned
from spacy_bicoref.training.upstream import HOW_TO_FETCH, MIRROR_VARIABLE, checksum, unready_files

from .options import UPSTREAM, Upstream

GITHUB = "https://raw.githubusercontent.com"


def fetch_upstream(folder: Path, names: Iterable[str] | None = None, mirror: str = "", github: str = GITHUB) -> None:
    """With a `mirror` (a folder or a URL), nothing else is contacted."""
    pooch.get_logger().setLevel("WARNING")
    failures = []
    for name, wanted in unready_files(folder, names).items():
        source = pinned.pins()[name]
        try:
            with TemporaryDirectory() as scratch:
                if mirror:
                    base = f"{mirror.rstrip('/')}/{name}"
                else:
                    base = _unpack(source["pip"], scratch) if "pip" in source else f"{github}/{source['github']}"
                for file in tqdm(wanted, desc=name, disable=None):
                    _retrieve(base, file, source["files"][file], Path(folder, name, file))
        except (OSError, BicorefError) as error:
            failures.append(f"  {name}: {error}")
    if failures:
        origin = mirror or "their origin"
        raise BicorefError("\n".join([f"These could not be fetched from {origin}:", *failures, HOW_TO_FETCH]))


def _retrieve(base: str, file: str, sha256: str, target: Path) -> None:
    is_url, is_packed = base.startswith(("http://", "https://")), target.suffix == ".gz"
    origin = f"{base}/{quote(file)}" if is_url else str(Path(base, file).expanduser())
    wrong = BicorefError(f"{file} is not the pinned file (wrong sha256), so it was not saved")
    if is_packed:  # its pin is of what it holds, which pooch cannot check
        target.unlink(missing_ok=True)
    try:
        downloader = None if is_url else _copy
        pooch.retrieve(origin, None if is_packed else sha256, target.name, target.parent, downloader=downloader)
    except ValueError as error:
        if isinstance(error, OSError):  # a malformed address is both
            raise
        raise wrong from error
    if is_packed and checksum(target) != sha256:
        target.unlink()
        raise wrong
    target.chmod(0o644)  # pooch leaves it private, and a copy of the folder must serve as a mirror


def _copy(origin: str, target: Any, *_: Any, **__: Any) -> None:
    shutil.copyfile(origin, target)


def _unpack(pin: dict[str, Any], folder: str) -> str:
    """Through pip, so that the user's own index and proxy settings hold. The package is never installed."""
    requirements, downloads = Path(folder, "requirements.txt"), Path(folder, "downloads")
    # pip checks the hash before it runs a source archive's set-up script for its metadata.
    requirements.write_text(f"{pin['requirement']} --hash=sha256:{pin['sha256']}\n")
    options = ["--no-deps", "--ignore-requires-python", "--retries=1", "-r", str(requirements), "-d", str(downloads)]
    pip = subprocess.run([sys.executable, "-m", "pip", "download", *options], capture_output=True, text=True)
    if pip.returncode:
        cause = pip.stderr.strip().rpartition("\n")[2]
        raise BicorefError(f"pip could not download {pin['requirement']}: {cause}")
    (archive,) = downloads.iterdir()
    for file, member in pin["members"].items():
        content = _member(archive, member)
        Path(folder, file).write_bytes(gzip.compress(content, 6, mtime=0) if file.endswith(".gz") else content)
    return folder


def _member(archive: Path, name: str) -> bytes:
    if archive.suffix == ".whl":
        return zipfile.Path(archive, name).read_bytes()
    with tarfile.open(archive) as bundle:
        member = bundle.extractfile(name)
        return member.read() if member else b""


def main(
    names: Annotated[list[str] | None, typer.Argument(help="The sources to fetch; all if none is named.")] = None,
    upstream: Upstream = UPSTREAM,
    mirror: Annotated[str, typer.Option(help=f"A copy of that folder, or its URL; else ${MIRROR_VARIABLE}.")] = "",
) -> None:
    """Verify the third-party files, and fetch those that are missing or changed."""
    # On Windows, `spacy project` passes on the quotes around an argument.
    fetch_upstream(upstream, names or None, mirror.strip('"') or os.environ.get(MIRROR_VARIABLE, ""))
    print(f"The third-party files in {upstream} match their checksums.")
