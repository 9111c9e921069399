"""A resolved text as the cast, the script and the page all show it. Offsets are those of the user's text."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from ..records.hints import KnownEntity
from ..records.offsets import Offsets, Segment
from ..records.resolution import Entity, Resolution
from ..text.clean import clean
from ..text.speech import whole_quotations
from .wordings import is_bare, role_among

_LINE_END = re.compile("[\r\n\u2028\u2029\x85]+")
_WRAP = re.compile(rf"(?<=[!-~]){_LINE_END.pattern}(?=[!-~])")


class Story:
    def __init__(
        self, text: str, resolution: Resolution, speakers: Sequence[Segment] = (), known: Iterable[KnownEntity] = ()
    ) -> None:
        self.text, self.speakers = text, speakers
        self.cleaned = cleaned = clean(text, [end for _, end, _ in speakers])
        quotations = (quote._replace(span=cleaned.from_original(*quote.span)) for quote in resolution.quotations)
        whole = whole_quotations(cleaned.text, quotations)
        self.resolution = resolution._replace(
            quotations=tuple(quote._replace(span=cleaned.to_original(*quote.span)) for quote in whole)
        )
        self.known_names = {name: entity for entity in known for name in entity.names}
        self.names = list(map(self.name, resolution.entities))

    def words(self, span: Offsets) -> str:
        return unwrapped(self.text[slice(*span)]).strip()

    def wording(self, span: Offsets) -> str:
        """The same for one name in either script."""
        return self.cleaned.text[slice(*self.cleaned.from_original(*span))]

    def known(self, entity: Entity) -> KnownEntity | None:
        return next(filter(None, (self.known_names.get(self.wording(span)) for span in entity.names)), None)

    def name(self, entity: Entity) -> str:
        """The user's name for it, even if the text never has that; or a bare name or role; or its main mention."""
        if known := self.known(entity):
            spelt = (self.words(span) for span in entity.names if self.wording(span) == known.names[0])
            return next(spelt, known.names[0])
        if not entity.names:
            return self.words(self.role(entity) or entity.main)
        if is_bare(main := self.words(entity.main)):
            return main
        counts = Counter(filter(is_bare, map(self.words, entity.names)))
        return max(counts, key=counts.__getitem__, default=main)

    def role(self, entity: Entity) -> Offsets | None:
        """The first mention that is worded as a person's role."""
        role = role_among(map(self.wording, entity.mentions)) if entity.is_person else None
        return next((span for span in entity.mentions if self.wording(span) == role), None) if role else None

    def paragraphs(self) -> Iterator[Offsets]:
        """Without their indents. A line end that cleaning took for a hard wrap ends none."""
        start, cleaned = 0, self.cleaned
        for end in [*(match.start() for match in _LINE_END.finditer(self.text)), len(self.text)]:
            i = bisect_left(cleaned.origins, end)
            if not 0 < i < len(cleaned.text) or "\n" in cleaned.text[i - 1 : i + 1]:
                if (lines := self.text[start:end]).strip():
                    yield end - len(lines.lstrip()), start + len(lines.rstrip())
                start = end


def unwrapped(text: str) -> str:
    """A line end between Latin words was a space."""
    return _LINE_END.sub("", _WRAP.sub(" ", text))
