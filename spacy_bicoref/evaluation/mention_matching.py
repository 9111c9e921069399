"""Pairing a system's mentions with the key's, one to one, before chains are scored."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Literal, get_args

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..corpus.document import Document
from ..errors import BicorefError
from ..records.offsets import Offsets
from .gold_entities import GoldEntities

Matching = Literal["exact", "head", "partial", "yardstick"]
Pairing = dict[Offsets, Offsets]  # a response mention and the key mention it stands for


def match_mentions(
    key: Document,
    response_clusters: Sequence[Sequence[Offsets]],
    matching: Matching = "exact",
    *,
    heads: Mapping[Offsets, Offsets] | None = None,
    gold: GoldEntities | None = None,
) -> list[list[Hashable]]:
    """The response's chains with each matched mention replaced by the key's, ready for `chain_tally`.

    `heads` gives the response's head words; a mention with none, on either side, is headed by its end.
    A tuning loop can pass `gold` to reuse it.
    """
    if matching not in get_args(Matching):
        raise BicorefError(f'There is no matching "{matching}". Use one of: {", ".join(get_args(Matching))}.')
    if matching == "yardstick":
        return _by_yardstick(gold or GoldEntities(key), response_clusters)
    keys = {mention for chain in key.clusters for mention in chain}
    responses = {mention for chain in response_clusters for mention in chain}
    pairing = {mention: mention for mention in responses & keys}
    if matching == "partial":
        pairing |= _by_containment(key, keys - responses, responses - keys)
    elif matching == "head":
        pairing = _by_head(key, keys, responses, heads or {})
    return [[pairing.get(mention) or ("unmatched", mention) for mention in chain] for chain in response_clusters]


def in_offsets_of(key: Document, response: Document) -> Document:
    """Files in columns are compared word by word, as the official scorers do, however their words were joined."""
    if key.text == response.text:
        return response
    if not key.tokens or len(key.tokens) != len(response.tokens):
        raise BicorefError(
            f'The key and the response of "{key.id}" differ in their text and have {len(key.tokens)} and '
            f"{len(response.tokens)} tokens. Score a response that was made from the key's own text or tokens."
        )
    starts, ends = zip(*response.tokens, strict=True)

    def move(span: Offsets) -> Offsets:
        first, last = bisect_right(ends, span[0]), bisect_left(starts, span[1]) - 1
        return key.tokens[min(first, len(ends) - 1)][0], key.tokens[max(last, 0)][1]

    clusters = [[move(mention) for mention in chain] for chain in response.clusters]
    return replace(key, clusters=clusters, heads={move(span): move(head) for span, head in response.heads.items()})


def _by_yardstick(gold: GoldEntities, response_clusters: Sequence[Sequence[Offsets]]) -> list[list[Hashable]]:
    """Mentions that are the same but for quotation marks are paired first. The others choose in turn."""
    chains = [[gold.unwrap(*mention) for mention in chain] for chain in response_clusters]
    spans = dict.fromkeys(span for chain in chains for span in chain)
    pairing: dict[Offsets, Offsets | None] = {}
    taken: set[Offsets] = set()
    for span in sorted(spans, key=lambda span: span not in gold.mentions):
        pairing[span] = named = gold.mention_of(span, taken)
        taken.update([named] if named else [])
    return [[pairing[span] or ("unmatched", span) for span in chain] for chain in chains]


def _by_head(key: Document, keys: set[Offsets], responses: set[Offsets], heads: Mapping[Offsets, Offsets]) -> Pairing:
    groups: dict[int, tuple[set[Offsets], set[Offsets]]] = defaultdict(lambda: (set(), set()))
    for mention in keys:
        groups[key.heads.get(mention, mention)[1]][0].add(mention)
    for mention in responses:
        groups[heads.get(mention, mention)[1]][1].add(mention)
    pairing: Pairing = {}
    for labelled, predicted in groups.values():
        pairing |= {mention: mention for mention in labelled & predicted}
        pairing |= _closest(key, [(k, r) for k in labelled - predicted for r in predicted - labelled])
    return pairing


def _by_containment(key: Document, keys: set[Offsets], responses: set[Offsets]) -> Pairing:
    """CorefUD's partial match: inside the key mention, and holding its head."""
    ordered = sorted(responses)
    fitting = []
    for mention in keys:
        head_end = key.heads.get(mention, mention)[1]
        starting_inside = ordered[bisect_left(ordered, (mention[0],)) : bisect_left(ordered, (head_end,))]
        fitting += [(mention, response) for response in starting_inside if head_end <= response[1] <= mention[1]]
    return _closest(key, fitting)


def _closest(key: Document, fitting: list[tuple[Offsets, Offsets]]) -> Pairing:
    """The pairing that covers the greatest share of the key mentions, in words where the key has them."""
    if not fitting:
        return {}

    def length(start: int, end: int) -> int:
        return bisect_left(key.tokens, (end,)) - bisect_left(key.tokens, (start,)) if key.tokens else end - start

    keys, responses = (sorted(set(side)) for side in zip(*fitting, strict=True))
    shares = np.zeros((len(keys), len(responses)))
    for k, r in fitting:
        covered = max(length(max(k[0], r[0]), min(k[1], r[1])), 1)
        shares[bisect_left(keys, k), bisect_left(responses, r)] = covered / max(length(*k), 1)
    chosen = zip(*linear_sum_assignment(shares, maximize=True), strict=True)
    return {responses[column]: keys[row] for row, column in chosen if shares[row, column]}
