"""Which labelled entity a predicted span names, forgiving differences in where a phrase begins."""

from collections import defaultdict
from collections.abc import Container

from ..corpus.document import Document
from ..records.offsets import Offsets

WRAPPERS = frozenset("《》〈〉“”‘’「」『』\"' \n")
COORDINATORS = frozenset("和与與及、跟或")
MAX_START_DISTANCE = 20


class GoldEntities:
    """A span names a labelled mention if it is that mention, or ends where it ends without cutting a coordination.

    Quotation marks and spaces at the edges are ignored.
    A labelled pronoun is matched by its beginning (他 for 他自己).
    """

    def __init__(self, document: Document) -> None:
        self._text = document.text
        self._entities: dict[Offsets, int] = {}
        self._labelled: dict[Offsets, Offsets] = {}
        for entity, chain in enumerate(document.clusters):
            for start, end in chain:
                mention = self.unwrap(start, end)
                self._entities[mention] = entity
                self._labelled[mention] = (start, end)
        self._order = {mention: i for i, mention in enumerate(self._entities)}
        self._pronouns_by_start: dict[int, list[Offsets]] = defaultdict(list)
        self._phrases_by_end: dict[int, list[Offsets]] = defaultdict(list)
        pronouns = set(document.pronouns)
        for mention in self._entities:
            if mention in pronouns:
                self._pronouns_by_start[mention[0]].append(mention)
            else:
                self._phrases_by_end[mention[1]].append(mention)

    @property
    def mentions(self) -> dict[Offsets, int]:
        """Each labelled mention, without its quotation marks, and its index in `document.clusters`."""
        return self._entities

    def entity_of(self, span: Offsets) -> int | None:
        """The index in `document.clusters` of the chain that the span names."""
        mention = self._match(span)
        return None if mention is None else self._entities[mention]

    def mention_of(self, span: Offsets, taken: Container[Offsets] = ()) -> Offsets | None:
        """The mention that the span names, as it stands in `document.clusters`, of those that are not `taken`."""
        mention = self._match(span, taken)
        return None if mention is None else self._labelled[mention]

    def _match(self, span: Offsets, taken: Container[Offsets] = ()) -> Offsets | None:
        start, end = self.unwrap(*span)
        if (start, end) in self._entities and self._labelled[start, end] not in taken:
            return start, end
        fitting = [pronoun for pronoun in self._pronouns_by_start.get(start, ()) if end < pronoun[1]]
        fitting += [phrase for phrase in self._phrases_by_end.get(end, ()) if self._shares_head(start, *phrase)]
        free = (mention for mention in fitting if self._labelled[mention] not in taken)
        return min(free, key=lambda mention: (abs(mention[0] - start), self._order[mention]), default=None)

    def _shares_head(self, start: int, gold_start: int, end: int) -> bool:
        only_last_character = start > gold_start and end - start < 2
        conjunct = self._text[max(start, gold_start) - 1] in COORDINATORS
        return abs(start - gold_start) <= MAX_START_DISTANCE and not only_last_character and not conjunct

    def unwrap(self, start: int, end: int) -> Offsets:
        while start + 1 < end and self._text[start] in WRAPPERS:
            start += 1
        while start + 1 < end and self._text[end - 1] in WRAPPERS:
            end -= 1
        return start, end
