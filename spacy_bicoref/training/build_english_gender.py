"""Build weights/english_gender.npz from Bergsma and Lin's counts."""

import gzip
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from ..archive import Archive
from ..lexicon.dictionary import pack_lines
from ..lexicon.english_gender import FIRST_NAME
from .cedict import noun_gloss, phrases, read_cedict

_STEPS = 20  # a share is stored in twentieths
_FREQUENT = 25
_RARE = 4  # enough for the head of a gloss
# A word alone, as the last of a phrase ("! word") or as the first ("word !").
_ROW = re.compile(rb"(! )?([a-z][a-z'-]*)( !)?\t(\d+) (\d+) (\d+) (\d+)\s*")


def derive_shares(lines: Iterable[bytes], gloss_heads: set[str]) -> Archive:
    counts: dict[str, list[int]] = {}
    for match in filter(None, map(_ROW.fullmatch, lines)):
        key = match[2].decode() + (FIRST_NAME if match[3] else "")
        before = counts.get(key, [0, 0, 0, 0])
        counts[key] = [old + int(new) for old, new in zip(before, match.groups()[3:], strict=True)]
    keys = sorted(key for key, row in counts.items() if _is_kept(key, row, gloss_heads))
    table = np.array([counts[key] for key in keys], float).reshape(-1, 4) + 0.25
    shares = np.rint(_STEPS * table / table.sum(axis=1, keepdims=True)).astype(np.uint8)
    return Archive({"keys": pack_lines(keys), "shares": np.ascontiguousarray(shares.T)})


def _is_kept(key: str, row: list[int], gloss_heads: set[str]) -> bool:
    if key.endswith(FIRST_NAME):
        return row[0] + row[1] >= max(2 * _RARE, sum(row) / 2)
    return sum(row) >= (_RARE if key in gloss_heads else _FREQUENT)


def main(
    upstream: Annotated[Path, typer.Option(help="The folder that holds bergsma-gender and cc-cedict.")],
    output: Annotated[Path, typer.Option(help="The .npz file to write.")],
) -> None:
    """Derive the table of English gender and number shares."""
    counts, dictionary = upstream / "bergsma-gender/gender.data.gz", upstream / "cc-cedict/cedict_ts.u8"
    for path in (counts, dictionary):
        if not path.is_file():
            message = f"{path} is missing. Fetch it with `spacy project assets`."
            raise typer.BadParameter(message, param_hint="--upstream")
    definitions = (text for headword in read_cedict(dictionary) for text in headword.definitions)
    heads = {noun_gloss(phrase).rpartition(" ")[2].lower() for text in definitions for phrase in phrases(text)}
    with gzip.open(counts) as lines:
        archive = derive_shares(lines, heads)
    archive.save(output)
    typer.echo(f"Wrote {archive.arrays['shares'].shape[1]:,} words to {output}")


if __name__ == "__main__":
    typer.run(main)
