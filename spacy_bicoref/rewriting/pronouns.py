"""Putting a name where a pronoun stands."""

from bisect import bisect_left

from ..records.offsets import Offsets
from ..records.resolution import Link
from . import patterns
from .edits import Edit
from .naming import Name, Namer
from .source import Source


def resolved_edits(source: Source) -> list[Edit]:
    """For every third-person pronoun with a referent, in text order."""
    namer, edits = Namer(source, thorough=False), []
    for link in source.resolution.links:
        if patterns.THIRD_PERSON.match(source.text, *link.pronoun) and (name := name_for(namer, link)):
            edits += replacing(source, link, name)
    return edits


def name_for(namer: Namer, link: Link) -> Name | None:
    """None where the pronoun is better left as it is."""
    source, (start, end) = namer.source, link.pronoun
    text = source.text
    if not link.referents or link.referents[-1][1] == start or link.referents[0][0] == end:
        return None  # 李明他说
    if any(first <= start < last for first, last in link.referents) or not (name := namer(link.referents, start)):
        return None
    if text.endswith(name.plain, 0, start) or text.startswith(name.plain, end):
        return None
    if (relative := patterns.RELATIVE.match(text, end)) and _follows_its_owner(source, link, name, relative[0]):
        return None
    count = patterns.HEAD_COUNT.match(text, end) if text[start:end] in "他她" else None
    if count and len(link.referents) == 1 and not any(word in name.plain for word in patterns.CONJUNCTIONS):
        return namer(_pair(source, link.referents[0]), start) if count[0][0] in "两二俩" else None  # not 铁柱两人
    return name


def _pair(source: Source, conjunct: Offsets) -> list[Offsets]:
    """The two phrases of 铁柱和二牛, from either."""
    start, end = conjunct
    mentions = source.resolution.mentions
    nearby = mentions[slice(*(bisect_left(mentions, edge, key=lambda m: m.span[0]) for edge in (start - 12, end + 2)))]
    for other in (*source.mentions_in((start - 12, end + 12)), *(mention.span for mention in nearby)):
        first, second = sorted((conjunct, other))
        if first[1] + 1 == second[0] and source.text[first[1]] in patterns.CONJUNCTIONS:
            return [first, second]
    return []


def _follows_its_owner(source: Source, link: Link, name: Name, relative: str) -> bool:
    """铁柱他爹 and 孩子他妈 are whole as they are, whatever the pronoun was linked to."""
    start = link.pronoun[0]
    holders = ((first, link.pronoun[1] + len(relative)) for first in range(max(start - 4, 0), start))
    return (
        source.words(link.pronoun) + relative in name.plain
        or source.text.endswith(("孩子", "娃", "孩儿"), 0, start)
        or any(span in source.entity_of or (span[0], start) in source.names for span in holders)
    )


def pronoun_end(source: Source, link: Link) -> int:
    """Of the part that a name stands for."""
    match = patterns.POINTING_PRONOUN.match(source.text, *link.pronoun)
    return match.end() if match else link.pronoun[1]


def replacing(source: Source, link: Link, name: Name) -> list[Edit]:
    """The pronoun's edit, and one more where the 父 of 其父 has to be spelt out."""
    text, start, end = source.text, link.pronoun[0], pronoun_end(source, link)
    is_thing = text[start] in "它这那" or (link.entity is not None and source.entities[link.entity].gender == "neuter")
    short = None if is_thing else patterns.SHORT_RELATIVE.match(text, end)
    if short and text[start] != "其" and short[0] in "子女夫":
        short = None
    is_possessive = link.possessive and not text.endswith(patterns.TAKES_A_PERSON, 0, start)
    owns = is_possessive or short or (not is_thing and text[start] != "其" and patterns.RELATIVE.match(text, end))
    words = name.owning if owns and not text.startswith("的", end) else name.text
    if text[start:end] == "双方":
        words += source.copy(start, end)
    edits = [source.edit((start, end), spaced(source, words, start, end), link.score, link.entity)]
    if short:
        edits.append(source.edit(short.span(), source.spelt(patterns.SPELT_OUT[short[0]]), link.score, link.entity))
    return edits


def spaced(source: Source, words: str, start: int, end: int) -> str:
    """So that 星云X2 and 3天 do not run together."""

    def meet(pair: str) -> bool:
        return len(pair) == 2 and pair.isascii() and pair.isalnum()

    return (
        " " * meet(source.text[start - 1 : start] + words[0])
        + words
        + " " * meet(words[-1] + source.text[end : end + 1])
    )
