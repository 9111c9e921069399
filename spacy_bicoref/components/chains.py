"""Chains on a Doc: span groups, and the merges that explain them."""

import re
from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple

from spacy.tokens import Doc, Span, SpanGroup

from ..records.offsets import Offsets
from ..records.resolution import Merge
from .storage import covering_span, read_records, text_length, write_records

CHAIN_KEY = re.compile(r"coref_clusters_\d+")
_OURS = {"source": "sieve_coref"}


class ChainMerge(NamedTuple):
    """One step that joined two chains, and the two mentions that it joined them by."""

    sieve: str
    rule: str
    antecedent: Span
    anaphor: Span


def store_chains(doc: Doc, merges: Sequence[Merge]) -> None:
    """Replace the chains. Each merge is kept at its anaphor, so it moves with the text."""
    records = (
        (m.anaphor[0], (step, m.sieve, m.rule, [edge - m.anaphor[0] for edge in (*m.antecedent, m.anaphor[1])]))
        for step, m in enumerate(merges)
    )
    _clear_chain_keys(doc)
    write_records(doc, "merge", records)
    for number, chain in enumerate(_as_spans(doc, _chains(merges)), start=1):
        key = f"coref_clusters_{number}"
        doc.spans[key] = SpanGroup(doc, name=key, attrs=dict(_OURS), spans=chain)


def _clear_chain_keys(doc: Doc) -> None:
    """Our own groups go, and another component's move to other_coref_clusters_N, once."""

    def content(spans: Iterable[Span]) -> frozenset[Offsets]:
        return frozenset((span.start_char, span.end_char) for span in spans)

    # Joining Docs drops a group's attributes and pours chains together, and format 1 set no attributes.
    chain_of = {span: chain for chain in map(content, get_chains(doc)) for span in chain}
    moved = {content(group) for key, group in doc.spans.items() if key.startswith("other_coref_clusters_")}
    free_keys = (key for number in count(1) if (key := f"other_coref_clusters_{number}") not in doc.spans)
    for key in [key for key in doc.spans if CHAIN_KEY.fullmatch(key)]:
        group = doc.spans.pop(key)
        spans = content(group)
        is_ours = group.attrs == _OURS or (
            spans <= chain_of.keys() and all(c <= spans for c in set(map(chain_of.__getitem__, spans)))
        )
        if not is_ours and spans not in moved:
            doc.spans[next(free_keys)] = group


def stored_merges(doc: Doc) -> list[Merge]:
    """In the order in which they were made. Those that reach beyond a cut-out Doc are left out."""
    length, steps = text_length(doc), []
    for at, (step, sieve, rule, (start, end, size)) in read_records(doc, "merge"):
        if at + start >= 0 and at + max(end, size) <= length:
            steps.append((step, Merge(sieve, rule, (at + start, at + end), (at, at + size))))
    return [merge for _, merge in sorted(steps)]


def stored_chains(doc: Doc) -> list[list[Offsets]]:
    """In characters, which are exact even where the tokens do not fit."""
    return _chains(stored_merges(doc))


def get_merges(doc: Doc) -> list[ChainMerge]:
    return [
        ChainMerge(sieve, rule, covering_span(doc, antecedent), covering_span(doc, anaphor))
        for sieve, rule, antecedent, anaphor in stored_merges(doc)
    ]


def get_chains(doc: Doc) -> list[list[Span]]:
    return _as_spans(doc, stored_chains(doc))


def _chains(merges: Iterable[Merge]) -> list[list[Offsets]]:
    chain_of: dict[Offsets, list[Offsets]] = {}
    for merge in merges:
        small, large = sorted((chain_of.setdefault(span, [span]) for span in merge[2:]), key=len)
        if small is not large:
            large += small
            chain_of |= dict.fromkeys(small, large)
    return sorted(sorted(chain) for chain in {id(chain): chain for chain in chain_of.values()}.values())


def _as_spans(doc: Doc, chains: Iterable[Sequence[Offsets]]) -> list[list[Span]]:
    """Where tokens were left unsplit, two mentions can widen to one span, which then counts once."""
    widened = ({(s.start, s.end): s for s in (covering_span(doc, span) for span in chain)} for chain in chains)
    return [list(spans.values()) for spans in widened if len(spans) > 1]
