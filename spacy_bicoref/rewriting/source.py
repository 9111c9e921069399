"""A text with its Resolution, indexed for rewriting."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from ..records.offsets import Offsets, Segment
from ..records.resolution import Link, Omission, Resolution
from ..text.clean import CleanText, clean
from ..text.sentences import find_quotations, split_sentences
from .edits import Edit

_TURN = re.compile(r"^(\w[\w· ]{0,14})(?<![说道问答称想的了是着下])[：:](?!“).*", re.M)
_TRADITIONAL = str.maketrans("该这亲妈儿们个", "該這親媽兒們個")  # all that rewriting adds of its own
_TRADITIONAL_SHARE = 0.05


class Voice(NamedTuple):
    """Whose words a place is in. The narrator's has neither."""

    turn: str = ""
    quotation: str = ""


class Source:
    """Offsets are those of the cleaned text. Only `edit` and `copy` turn to the user's."""

    def __init__(self, original: str, cleaned: CleanText, resolution: Resolution, speakers: Sequence[Segment]) -> None:
        self.original, self.cleaned, self.resolution, self.speakers = original, cleaned, resolution, speakers
        self.text, self.entities = cleaned.text, resolution.entities
        self.links = {link.pronoun: link for link in resolution.links}
        self.pronouns = {*resolution.pronouns, *self.links}
        self.pronoun_at = {span[0]: span for span in self.pronouns}
        self.names = {span for entity in self.entities for span in entity.names}
        self.entity_of = {span: i for i, entity in enumerate(self.entities) for span in entity.mentions}
        self.mentions = sorted(self.entity_of)

    @classmethod
    def of(cls, original: str, resolution: Resolution, speakers: Sequence[Segment] = ()) -> "Source":
        """From offsets in the user's text."""
        cleaned = clean(original, [turn.end for turn in speakers])
        return cls(original, cleaned, cleaned.applied(resolution), cleaned.segments(speakers))

    def mentions_in(self, stretch: Offsets) -> list[Offsets]:
        """Those of entities, if they lie wholly inside."""
        beginning = self.mentions[slice(*(bisect_left(self.mentions, (edge, 0)) for edge in stretch))]
        return [(start, end) for start, end in beginning if start < end <= stretch[1]]

    def links_in(self, stretch: Offsets) -> Sequence[Link]:
        links = self.resolution.links
        return links[slice(*(bisect_left(links, edge, key=lambda link: link.pronoun[0]) for edge in stretch))]

    def omissions_in(self, stretch: Offsets) -> Sequence[Omission]:
        """With those at its very end, where an object may stand."""
        gaps, (start, end) = self.resolution.omissions, stretch
        return gaps[slice(*(bisect_left(gaps, edge, key=lambda gap: gap.at) for edge in (start, end + 1)))]

    def words(self, span: Offsets) -> str:
        return self.text[slice(*span)]

    def copy(self, start: int, end: int) -> str:
        """As the user spelt it, less the line ends and the invisible characters."""
        return "".join(self.original[self.cleaned.origins[i]] for i in range(start, end) if self.text[i] != "\n")

    def spelt(self, words: str) -> str:
        """Words of our own, in the user's script."""
        return words.translate(_TRADITIONAL) if self._is_traditional else words

    def edit(self, span: Offsets, text: str, score: float, entity: int | None, after: bool = False) -> Edit:
        """An insertion clings to the character that follows it, or with `after` to the one before."""
        start, end = span
        if start < end:
            return Edit(*self.cleaned.to_original(start, end), text, score, entity)
        at = self.cleaned.origins[start - 1] + 1 if after or start == len(self.text) else self.cleaned.origins[start]
        return Edit(at, at, text, score, entity)

    @cached_property
    def sentences(self) -> list[Offsets]:
        return split_sentences(self.text, [edge for turn in self.speakers for edge in turn[:2]])

    @cached_property
    def turns(self) -> list[Segment]:
        return sorted(self.speakers) or [Segment(*turn.span(), turn[1]) for turn in _TURN.finditer(self.text)]

    def label(self, at: int) -> Offsets | None:
        """The 名字 of 名字：, if that opens the turn."""
        i = bisect_right(self.turns, at, key=lambda turn: turn.start) - 1
        start, end, name = self.turns[i] if i >= 0 and not self.speakers else (0, 0, "")
        return (start, start + len(name)) if at < end else None

    def voice(self, at: int) -> Voice:
        return Voice(_holding(self.turns, at), _holding(self._quotations, at))

    @cached_property
    def _quotations(self) -> list[Segment]:
        speakers = {quote.span[0]: quote.entity for quote in self.resolution.quotations if quote.entity is not None}
        return [Segment(a, b, str(speakers.get(a, f"at {a}"))) for a, b in find_quotations(self.text)]

    @cached_property
    def _is_traditional(self) -> bool:
        pairs = zip(self.text, self.cleaned.origins, strict=True)
        changed = sum(
            "一" <= plain <= "鿿" and "一" <= self.original[i] <= "鿿" and plain != self.original[i]
            for plain, i in pairs
        )
        return changed > _TRADITIONAL_SHARE * len(self.text)


def _holding(segments: Sequence[Segment], at: int) -> str:
    i = bisect_right(segments, at, key=lambda segment: segment.start) - 1
    return segments[i].text if i >= 0 and at < segments[i].end else ""
