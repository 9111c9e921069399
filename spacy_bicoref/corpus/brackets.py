"""The brackets with which the column formats mark mentions: (1 opens one of chain 1, and 1) closes it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from ..errors import FormatError
from .misfits import CROSSING, Misfits
from .words import Rows


class OpenBrackets:
    """Pairs each closing bracket with the latest opening one of the same name."""

    def __init__(self, path: object) -> None:
        self._path = path
        self._open: dict[str, list[tuple[int, int, str]]] = defaultdict(list)

    def open(self, name: str, row: int, line: int, label: str = "") -> None:
        self._open[name].append((row, line, label))

    def close(self, name: str, line: int) -> tuple[int, str]:
        """The row and the label that it was opened with."""
        if not self._open[name]:
            raise FormatError(self._path, line, f'"{name})" closes a bracket that was never opened; add "({name}"')
        row, _, label = self._open[name].pop()
        return row, label

    def check_closed(self) -> None:
        unclosed = [(line, name, label) for name, stack in self._open.items() for _, line, label in stack]
        if unclosed:
            line, name, label = min(unclosed)
            raise FormatError(self._path, line, f'"({label or name}" is never closed; add "{name})" where it ends')


def bracket_cells(
    chains: Iterable[tuple[str, Mapping[Rows, str]]], size: int, misfits: Misfits, *, may_touch: bool
) -> list[list[str]]:
    """The brackets of each row. A chain is its name, and what follows the name in each mention's opening bracket.

    `may_touch` lets a mention begin on the last word of another of its chain. The CoNLL scorer would misread that, as
    it takes a cell's opening brackets before its closing ones.
    """
    mentions = [
        (*rows, name, chain[rows]) for name, chain in chains for rows in _uncrossed(list(chain), may_touch, misfits)
    ]
    opening: list[list[str]] = [[] for _ in range(size)]
    single: list[list[str]] = [[] for _ in range(size)]
    closing: list[list[str]] = [[] for _ in range(size)]
    for first, last, name, details in sorted(mentions, key=lambda mention: (mention[0], -mention[1])):
        if first == last:
            single[first].append(f"({name}{details})")
        else:
            opening[first].append(f"({name}{details}")
            closing[last].insert(0, f"{name})")
    # A closing bracket right after an opening one would read as a mention of one word.
    return [c + o + s if o else s + c for o, s, c in zip(opening, single, closing, strict=True)]


def _uncrossed(chain: Sequence[Rows], may_touch: bool, misfits: Misfits) -> list[Rows]:
    kept: list[Rows] = []
    enclosing_ends: list[int] = []
    for first, last in sorted(chain, key=lambda rows: (rows[0], -rows[1])):
        while enclosing_ends and enclosing_ends[-1] < first + may_touch:
            enclosing_ends.pop()
        if enclosing_ends and enclosing_ends[-1] < last:
            misfits[CROSSING] += 1
        else:
            kept.append((first, last))
            enclosing_ends.append(last)
    return kept
