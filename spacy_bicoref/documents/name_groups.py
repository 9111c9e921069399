"""Which names in a book are one entity's. The pieces vote, so that one piece's mistake is not the book's."""

from collections import Counter
from collections.abc import Container, Iterable, Sequence

from ..lexicon.persons import SURNAMES
from .wordings import names_a_person


def group_names(
    seen: Iterable[tuple[int, Sequence[str]]], known: Container[str], stated: Iterable[tuple[str, str]]
) -> dict[str, str]:
    """For each name, the chief one of its group. No group has two of `known`.

    `seen` has each piece's entities, as its number and their names' occurrences. `stated` has the pairs that the
    text itself calls one person's. A name joins one more common than itself, so it never bridges two groups.
    """
    uses, beside = Counter[str](), dict[str, dict[int, Sequence[str]]]()
    for piece, names in seen:
        uses.update(names)
        distinct = list(dict.fromkeys(names))
        for name in distinct:
            beside.setdefault(name, {})[piece] = distinct
    chiefs, pieces_of, kin = dict[str, str](), dict[str, set[int]](), _full_and_given(beside)
    for name in sorted(uses, key=lambda name: (name not in known, -uses[name])):
        pieces = beside[name]
        together = Counter(
            c for names in pieces.values() for c in dict.fromkeys(chiefs[n] for n in names if n in chiefs)
        )
        margins = {chiefs[kin[name]]: 0.5} if kin.get(name) in chiefs else {}
        for chief in () if name in known else dict.fromkeys([*together, *margins]):
            # Against a name that is not even alike, a piece that uses this one alone counts too.
            met = len(pieces) if set(name).isdisjoint(chief) else len(pieces_of[chief] & pieces.keys())
            margins[chief] = margins.get(chief, 0) + together[chief] - (met - together[chief])
        best = max(margins, key=margins.__getitem__, default=name)
        chiefs[name] = best if name not in known and margins.get(best, 0) > 0 else name
        pieces_of.setdefault(chiefs[name], set()).update(pieces)

    def chief_of(name: str) -> str:
        while chiefs[name] != name:
            name = chiefs[name]
        return name

    for pair in stated:
        if all(name in chiefs for name in pair):
            kept, other = sorted(map(chief_of, pair), key=lambda name: (name not in known, -uses[name]))
            if other not in known:
                chiefs[other] = kept
    return {name: chief_of(name) for name in chiefs}


def _full_and_given(names: Iterable[str]) -> dict[str, str]:
    """林黛玉 and 黛玉 for each other, unless the book has another 黛玉."""
    fulls: dict[str, list[str]] = {}
    for name in names:
        if len(name) == 3 and name[0] in SURNAMES and not names_a_person(name):
            fulls.setdefault(name[1:], []).append(name)
    pairs = {given: full for given, (full, *others) in fulls.items() if not others}
    return pairs | {full: given for given, full in pairs.items()}
