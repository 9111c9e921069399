"""Align Chinese mentions with English ones by the head rule, then the boundary rule (Chen and Ng 2014)."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from ..text.parse import Parse
from ..text.parsed_mention import ParsedMention
from .english_mentions import NOUN_TAGS, english_mention
from .english_side import Counterpart, WordLink

_LONGEST_SPAN = 40  # English tokens; boundaries further apart come from a wrong link


def align_mentions(
    chinese: Sequence[ParsedMention], english: Sequence[ParsedMention], english_parse: Parse, links: Iterable[WordLink]
) -> tuple[list[ParsedMention], list[Counterpart | None]]:
    """The English mentions with those that the boundary rule adds, and each Chinese mention's counterpart."""
    best: dict[int, WordLink] = {}
    posteriors: dict[tuple[int, int], float] = {}
    for link in links:
        posteriors[link.chinese, link.english] = link.probability
        if link.chinese not in best or link.probability > best[link.chinese].probability:
            best[link.chinese] = link
    mentions = list(english)
    by_span = {(mention.first, mention.last): i for i, mention in enumerate(mentions)}
    by_head = _by_head(mentions, english_parse)
    counterparts: list[Counterpart | None] = []
    for mention in chinese:
        head_link, coordinated = best.get(mention.head), mention.kind == "coordination"
        if head_link and (found := by_head.get((head_link.english, coordinated))) is not None:
            counterparts.append(Counterpart(found, head_link.probability, "head"))
        elif span := _boundaries(best.get(mention.first), best.get(mention.last), english_parse):
            if span not in by_span:
                by_span[span] = len(mentions)
                mentions.append(english_mention(english_parse, *span, _span_head(english_parse, *span)))
            # Where the two heads are not linked, the weaker boundary says how sure the alignment is.
            weaker = min(best[mention.first].probability, best[mention.last].probability)
            probability = posteriors.get((mention.head, mentions[by_span[span]].head), weaker)
            counterparts.append(Counterpart(by_span[span], probability, "boundary"))
        else:
            counterparts.append(None)
    return in_order(mentions, counterparts)


def in_order(
    mentions: Sequence[ParsedMention], counterparts: Iterable[Counterpart | None]
) -> tuple[list[ParsedMention], list[Counterpart | None]]:
    """Sort mentions by `order`, and renumber the counterparts that point to them."""
    ranking = sorted(range(len(mentions)), key=lambda i: mentions[i].order)
    ranks = dict(zip(ranking, range(len(ranking)), strict=True))
    renumbered = [c and Counterpart(ranks[c.mention], c.probability, c.rule) for c in counterparts]
    return [mentions[i] for i in ranking], renumbered


def _by_head(mentions: Sequence[ParsedMention], parse: Parse) -> dict[tuple[int, bool], int]:
    """Mentions by a token that counts as their head, and by whether they are coordinations.

    Any conjunct heads a coordination, since Chinese takes the last and English the first. Any word of a name heads
    it, since 李明 may link to "Li" as well as to "Ming".
    """
    found = {(mention.head, mention.kind == "coordination"): i for i, mention in enumerate(mentions)}
    others: dict[int, list[int]] = defaultdict(list)
    for i, mention in enumerate(mentions):
        if mention.kind == "coordination":
            others[i] = [t for t in range(mention.head, mention.last + 1) if parse.deps[t] == "conj"]
        elif mention.kind == "name":
            others[i] = [mention.head]
        for head in list(others[i]):
            others[i] += [t for t in parse.children[head] if parse.deps[t] == "compound" and parse.tags[t] == "NNP"]
        for token in others[i]:
            found.setdefault((token, mention.kind == "coordination"), i)
    return found


def _boundaries(left: WordLink | None, right: WordLink | None, parse: Parse) -> tuple[int, int] | None:
    if left is None or right is None:
        return None
    first, last = sorted((left.english, right.english))
    fits = last - first < _LONGEST_SPAN and parse.sentence_ids[first] == parse.sentence_ids[last]
    return (first, last) if fits else None


def _span_head(parse: Parse, first: int, last: int) -> int:
    """The last word whose own head is outside the span, a noun if there is one."""
    tops = [t for t in range(first, last + 1) if parse.heads[t] == t or not first <= parse.heads[t] <= last]
    return max(tops, key=lambda token: (parse.tags[token] in NOUN_TAGS, token), default=last)
