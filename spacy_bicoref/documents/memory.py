"""What one piece of a long text hands to the next: its cast, its links and its chains."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence

from ..components.links import LinkOffsets
from ..records.offsets import Offsets

_KEPT = 6  # entities of each kind, so that a lone woman is not pushed out by pages of men
_CONTEXT = 60  # characters kept on either side of a name


class Cast:
    """The latest entities of each kind, each with the sentence that last named it."""

    def __init__(self) -> None:
        self._kinds: dict[str, dict[str, Offsets]] = {}

    def note(self, kind: str, name: str, span: Offsets, sentences: Sequence[Offsets]) -> None:
        start, end = sentences[max(bisect_right(sentences, span[0], key=lambda sentence: sentence[0]) - 1, 0)]
        entities = self._kinds.setdefault(kind, {})
        entities.pop(name, None)
        entities[name] = max(start, span[0] - _CONTEXT), max(span[1], min(end, span[1] + _CONTEXT))
        if len(entities) > _KEPT:
            del entities[next(iter(entities))]

    def sentences(self) -> set[Offsets]:
        return {sentence for entities in self._kinds.values() for sentence in entities.values()}


def carry_referents(
    links: Iterable[LinkOffsets], settled: Mapping[Offsets, LinkOffsets], overlap: int, piece: Offsets
) -> list[LinkOffsets]:
    """The piece's own links. A chain that leads back to an earlier piece's pronoun takes that pronoun's referents.

    The earlier piece saw what came before its pronoun, so it is trusted over a guess from the cast's sentences.
    """
    own, carried = [], dict[Offsets, tuple[Offsets, ...]]()
    for link in links:
        if not piece[0] <= link.pronoun[0] < piece[1]:
            continue
        earlier = settled[link.antecedent].referents if link.antecedent in settled else carried.get(link.antecedent)
        if earlier and all(start < overlap for start, _ in link.referents):
            link = link._replace(referents=earlier)
            carried[link.pronoun] = earlier
        own.append(link)
    return own


class Chains:
    """Each piece's chains go on an earlier chain with which they share a mention or a name."""

    def __init__(self) -> None:
        self._chains: list[list[Offsets]] = []
        self._numbers: dict[Offsets | str, int] = {}

    def add(self, chain: Sequence[Offsets], names: Mapping[Offsets, str], piece: Offsets) -> None:
        if not any(piece[0] <= start < piece[1] for start, _ in chain):
            return
        named = [names[mention] for mention in chain if mention in names]
        keys: list[Offsets | str] = [*named, *sorted(chain, reverse=True)]
        # One earlier chain only: joining all that it touches would let every mistake spread through the book.
        earlier = (self._numbers[key] for key in keys if key in self._numbers)
        number = next((n for n in earlier if self._chains[n][0][0] < piece[0]), len(self._chains))
        if number == len(self._chains):
            self._chains.append([])
        new = sorted(mention for mention in chain if mention not in self._numbers and mention[0] < piece[1])
        self._chains[number] += new
        if self._chains[number]:
            self._numbers |= dict.fromkeys([*new, *named], number)

    def finished(self) -> list[list[Offsets]]:
        return sorted(sorted(chain) for chain in self._chains if len(chain) > 1)
