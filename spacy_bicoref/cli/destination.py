"""What the name of the output says: the format, which file each input goes to, and whether it keeps its kind."""

import os
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from ..documents.readers.prose import WriteBack
from ..documents.reading import KINDS, REFUSALS, ZIPPED_KINDS, Item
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
    def __init__(self, output: Path | None, format: str | None, inputs: Sequence[Path], files: Sequence[Path]) -> None:
        self.is_folder = output is not None and output.is_dir()
        self._suffix = output.suffix.lower() if output else ""
        self._is_one_file = len(inputs) == 1 and list(inputs) == list(files)
        self._is_own_suffix = self._is_one_file and KINDS.get(inputs[0].suffix.lower(), "") == KINDS.get(self._suffix)
        self.format = format or self._implied_format()
        if self.format == "script" and self._suffix in (".csv", ".tsv"):
            self.format = f"script-{self._suffix[1:]}"
        if self.format not in FORMATS:
            raise BicorefError(f'--format is "{self.format}". Use one of: {", ".join(FORMATS)}.')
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
        if self._suffix in KINDS or self._suffix in REFUSALS:
            raise BicorefError(f"No {self._suffix} file can be made from this input. Name one such as .txt or .csv.")
        return "table"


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
