"""A mention with its tokens in a parse, in either language."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ..records.resolution import Animacy, Gender, Mention, Number
from .parse import Parse
from .pronouns import PRONOUN, pronoun_form
from .recut import recut

Kind = Literal["pronoun", "name", "noun", "coordination"]


@dataclass(slots=True)
class ParsedMention:
    """Lists of mentions are sorted by `order`."""

    start: int  # characters of the parsed text
    end: int
    first: int  # tokens of the parse, `last` included
    last: int
    head: int
    sentence: int
    text: str
    head_word: str  # lower case in English
    kind: Kind
    entity_type: str = ""
    gender: Gender = "unknown"
    number: Number = "unknown"
    animacy: Animacy = "unknown"
    person: int = 0  # 1, 2 or 3 for a personal pronoun
    speaker: str = ""  # who utters it: a name, a label that starts with "#" if unnamed, or "" for the narrator
    quoted: bool = False

    @property
    def order(self) -> tuple[int, int]:
        """By where it starts, and the outer of two nested mentions first."""
        return self.start, -self.end

    def record(self, likelihood: float = 1.0, finding: tuple = ()) -> Mention:
        kind: Any = self.kind if self.kind in ("pronoun", "name") else "nominal"
        attributes = self.gender, self.number, self.animacy, self.speaker, likelihood, self.head_word
        return Mention((self.start, self.end), kind, *attributes, self.kind == "coordination", self.quoted, finding)


def parsed_kind(mention: Mention) -> Kind:
    return "coordination" if mention.is_coordination else "noun" if mention.kind == "nominal" else mention.kind


def chinese_mention(parse: Parse, start: int, end: int, kind: Kind) -> ParsedMention:
    """Of whole tokens. A Chinese phrase ends in its head."""
    first, last = bisect_left(parse.starts, start), bisect_left(parse.starts, end) - 1
    text, head = parse.text[start:end], last
    while head > first and parse.tags[head] == "PU":
        head -= 1
    mention = ParsedMention(start, end, first, last, head, parse.sentence_ids[head], text, parse.words[head], kind)
    if kind != "pronoun":
        mention.entity_type = parse.entity_types[head]
    elif PRONOUN.fullmatch(text):
        mention.head_word, mention.person = text, pronoun_form(text).person
    return mention


def in_parse(parse: Parse, mentions: Sequence[Mention]) -> tuple[Parse, list[ParsedMention]]:
    """The parse cut so that any model's mentions are whole tokens, and those mentions in it."""
    parse = recut(parse, [m.span for m in mentions], {m.span: "PN" for m in mentions if m.kind == "pronoun"})
    placed = [chinese_mention(parse, *mention.span, parsed_kind(mention)) for mention in mentions]
    for parsed, mention in zip(placed, mentions, strict=True):
        parsed.gender, parsed.number, parsed.animacy = mention.gender, mention.number, mention.animacy
        parsed.speaker, parsed.quoted = mention.speaker, mention.quoted
    return parse, placed
