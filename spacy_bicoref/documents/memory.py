"""The sentences that one piece of a long text is reminded of."""

from bisect import bisect_right
from collections.abc import Sequence

from ..records.offsets import Offsets

_KEPT = 6  # entities of each kind, so that a lone woman is not pushed out by pages of men
_CONTEXT = 60  # characters kept on either side of a name


class RecentNames:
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
