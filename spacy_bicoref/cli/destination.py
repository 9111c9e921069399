"""What the name of the output says: the format, which file each input goes to, and whether an input would be lost."""

import os
import stat
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

from ..documents.readers.prose import WriteBack
from ..documents.reading import KINDS, REFUSALS, SUFFIXES, ZIPPED_KINDS, Item
from ..errors import BicorefError
from ..records.offsets import Segment
from .formats import EDITS, FORMATS
from .sources import STANDARD_INPUT

_FORMAT_OF_KIND = {
    "text": "text",
    "markdown": "text",
    **{kind: kind for kind in ("html", "csv", "tsv", "json", "jsonl")},
}


class Destination:
    def __init__(
        self, name: str | None, format: str | None, inputs: Sequence[Path], files: Sequence[Path], kind: str | None
    ) -> None:
        """`name` is as it was typed, since a Path drops the slash of a new folder. `kind` is --input-format."""
        self.path = output = Path(name) if name else None
        self.is_folder = bool(name and (os.path.isdir(name) or name.endswith(("/", os.sep))))
        self._suffix = output.suffix.lower() if output and not self.is_folder else ""
        self._is_one_file = len(inputs) == 1 and list(inputs) == list(files)
        named = KINDS.get(inputs[0].suffix.lower(), "")
        self._is_own_suffix = self._is_one_file and named == KINDS.get(self._suffix)
        self.format = _checked(format or self._implied_format(), FORMATS)
        if self.format == "script" and self._suffix in (".csv", ".tsv"):
            self.format = f"script-{self._suffix[1:]}"
        is_written_back = self._keeps(kind or named) and (kind or named) == KINDS.get(self._suffix)
        if self._suffix in REFUSALS or (KINDS.get(self._suffix) in ZIPPED_KINDS and not is_written_back):
            raise self._refusal()
        if self.is_folder and (self.format not in EDITS or STANDARD_INPUT in files):
            raise BicorefError(f"The output {output} is a folder. Name a file, or write files back with --format text.")
        self.targets = _targets(output, inputs, files) if output and self.is_folder else {}

    def prepared(self, item: Item) -> Item:
        """With the way back to its file only where that is to be taken."""
        if not (item.write_back and self._keeps(item.kind)):
            return item._replace(write_back=None)
        is_joined = not (self.is_folder or self._is_one_file)
        return item._replace(write_back=partial(_with_line_end, item.write_back)) if is_joined else item

    def _keeps(self, kind: str) -> bool:
        """Whether an input of this kind is written back as such, and not as its prose alone."""
        if self.format not in EDITS:
            return False
        if self.is_folder or kind == "markdown" or (self._is_own_suffix and KINDS[self._suffix] != "text"):
            return True
        if self._suffix in KINDS:
            return self._is_one_file and KINDS[self._suffix] == kind
        return self._is_one_file and kind not in ("jsonl", *ZIPPED_KINDS)

    def _implied_format(self) -> str:
        if self.is_folder or (self._is_own_suffix and KINDS[self._suffix] != "jsonl"):
            return "text"
        if self._suffix in (".conll", ".conllu", ".draft"):
            return self._suffix[1:]
        if KINDS.get(self._suffix) in _FORMAT_OF_KIND:
            return _FORMAT_OF_KIND[KINDS[self._suffix]]
        if self._suffix in KINDS:
            raise self._refusal()
        return "table"

    def _refusal(self) -> BicorefError:
        return BicorefError(f"No {self._suffix} file can be made from this input. Name one such as .txt or .csv.")


def _with_line_end(write_back: WriteBack, edits: Sequence[Segment]) -> bytes:
    return write_back(edits).removesuffix(b"\n") + b"\n"


def _targets(folder: Path, inputs: Sequence[Path], files: Sequence[Path]) -> dict[str, Path]:
    roots = [path for path in inputs if path.is_dir()]
    targets = {}
    for file in files:
        root = next((root for root in roots if file.is_relative_to(root)), file.parent)
        targets[str(file)] = folder / file.relative_to(root)
    for target, count in Counter(map(os.path.normcase, targets.values())).items():
        if count > 1:
            raise BicorefError(
                f"{count} inputs would be written to {target}. Give the folder above them, or run twice."
            )
    return targets


def report_format(format: str | None, output: Path | None, formats: Sequence[str]) -> str:
    """For a command that writes no input back. The first of `formats` is the default."""
    suffix = output.suffix.lower() if output else ""
    kind = KINDS.get(suffix, "text")
    if suffix in REFUSALS or kind in ZIPPED_KINDS or (format is None and kind not in ("text", *formats)):
        choices = ", ".join(SUFFIXES[own][0] for own in formats if own in SUFFIXES)
        raise BicorefError(f"This cannot be written as {suffix}. Name a file that ends in one of: {choices}.")
    return _checked(format or (kind if kind in formats else formats[0]), formats)


def _checked(format: str, formats: Sequence[str]) -> str:
    if format not in formats:
        raise BicorefError(f'--format is "{format}". Use one of: {", ".join(formats)}.')
    return format


def check_output(output: Path | None, inputs: Sequence[str | Path | None]) -> None:
    if output is None:
        return
    if os.path.isdir(os.path.realpath(output)):
        raise BicorefError(f"The output {output} is a folder. Name a file.")
    check_not_inputs([output], inputs)
    check_outside(output, inputs)


def check_not_inputs(outputs: Iterable[Path], inputs: Sequence[str | Path | None]) -> None:
    """Under any name. `new/../a` names `a` even before there is a folder `new`."""
    taken = {_identity(Path(name)) for name in inputs if name} - {None}
    for output in outputs:
        if _identity(Path(os.path.realpath(output))) in taken:
            raise BicorefError(f"The output {output} is also an input, and would be lost. Name another file.")


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        status = os.fstat(sys.stdin.fileno()) if path == STANDARD_INPUT and sys.stdin else path.stat()
    except OSError:
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def check_outside(output: Path, inputs: Sequence[str | Path | None]) -> None:
    """A later run would read the output as input."""
    for path in (Path(name) for name in inputs if name):
        if path.is_dir() and Path(os.path.realpath(output)).is_relative_to(path.resolve()):
            raise BicorefError(f"The output {output} is inside the input folder {path}. Put it elsewhere.")
