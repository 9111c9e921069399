"""Features as numbers: each atom is a column of codes, and a template joins columns into one feature."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import chain

import numpy as np
from spacy.strings import hash_string  # type: ignore[attr-defined]

Columns = dict[str, np.ndarray]
_MULTIPLIERS = np.array(
    [0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9, 0xD6E8FEB86659FD93, 0xFF51AFD7ED558CCD], np.uint64
)


def codes(strings: Iterable[str]) -> np.ndarray:
    return np.fromiter(map(hash_string, strings), np.uint64)


def string_columns(names: Sequence[str], rows: Sequence[Sequence[str]]) -> Columns:
    table = codes(chain.from_iterable(rows)).reshape(len(rows), len(names))
    return dict(zip(names, table.T, strict=True))


@cache
def _array(cuts: tuple[float, ...]) -> np.ndarray:
    return np.array(cuts)


def bucket(values: np.ndarray, cuts: tuple[float, ...]) -> np.ndarray:
    """How many of the rising `cuts` each value has reached."""
    return _array(cuts).searchsorted(values, "right")


class Templates:
    """Feature templates, each the names of the atoms it joins with spaces between them."""

    def __init__(self, *templates: str) -> None:
        self.names = templates
        self.atoms = sorted({atom for template in templates for atom in template.split()})
        self._salts = codes(templates)[:, None]
        self._slots = []
        for slot in range(max(len(template.split()) for template in templates)):
            users = [i for i, template in enumerate(templates) if len(template.split()) > slot]
            self._slots.append(
                (np.array(users), np.array([self.atoms.index(templates[i].split()[slot]) for i in users]))
            )

    def __call__(self, columns: Mapping[str, np.ndarray]) -> np.ndarray:
        """One 32-bit code for each row and template."""
        table = np.empty((len(self.atoms), len(columns[self.atoms[0]])), np.uint64)
        for row, atom in zip(table, self.atoms, strict=True):
            row[:] = columns[atom]
        mixed = np.repeat(self._salts, table.shape[1], axis=1)
        for multiplier, (users, atoms) in zip(_MULTIPLIERS, self._slots, strict=False):
            mixed[users] += table[atoms] * multiplier
        mixed ^= mixed >> np.uint64(29)
        mixed *= _MULTIPLIERS[-1]
        return np.ascontiguousarray((mixed >> np.uint64(32)).astype(np.uint32).T)
