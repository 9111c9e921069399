"""What translation and alignment hand to the resolvers."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ..records.offsets import Segment
from ..text.parse import Parse
from ..text.parsed_mention import ParsedMention


class WordLink(NamedTuple):
    """A token of the Chinese parse, a token of the English one, and the posterior that they align."""

    chinese: int
    english: int
    probability: float


class Counterpart(NamedTuple):
    """The English mention that a Chinese one aligns with."""

    mention: int  # index into `EnglishSide.mentions`
    probability: float  # of aligning the two heads; P_a is the lesser of a pair's two
    rule: Literal["head", "boundary"]


@dataclass
class EnglishSide:
    parse: Parse
    mentions: list[ParsedMention]
    counterparts: list[Counterpart | None]  # one for each Chinese mention
    words: list[WordLink]
    segments: list[Segment]  # Chinese offsets; `parse.text` is their English, joined by line ends
    from_dictionary: bool
    chinese: Parse  # whose tokens `words` counts
    # By Chinese mention: a pronoun's counterpart that disagrees with it, and so is kept from the resolvers.
    disputed: dict[int, Counterpart] = field(default_factory=dict)
