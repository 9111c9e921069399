"""Documents turned into all that a training step needs, so that the encoder reads each once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from ...network.attention import pair_attention
from ...network.encoder import Encoder, character_states
from ...network.history import Neighbours, find_neighbours
from ...network.pairs import Pairs, find_pairs, pair_evidence
from ...network.queries import Queries, clauses_and_quotations, in_order
from ...network.scorers import Scorers, anchors, character_evidence, query_evidence
from ...network.spans import choose_mentions, possible_spans
from ...network.windows import Window
from ...records.offsets import Offsets
from .gold import Gold
from .targets import Targets, find_targets

LEVELS = 255  # the evidence about pairs is kept in bytes


class SpanExample(NamedTuple):
    states: np.ndarray
    evidence: np.ndarray
    spans: np.ndarray
    is_mention: np.ndarray  # [spans], NaN where unknown


class LinkExample(NamedTuple):
    kinds: np.ndarray
    cores: np.ndarray
    anchors: np.ndarray
    query_evidence: np.ndarray
    pairs: Pairs
    pair_evidence: np.ndarray
    attention: np.ndarray
    neighbours: Neighbours
    targets: Targets


@dataclass
class Example:
    text: SpanExample
    links: LinkExample | None = None
    windows: Sequence[Window] = ()  # for an encoder that is being tuned

    def __len__(self) -> int:
        return len(self.text.states)


class EncodedText(NamedTuple):
    """All that depends on the encoder, which is slow, and so is kept on disk."""

    states: np.ndarray
    mentions: list[Offsets]
    pairs: Pairs
    attention: np.ndarray


def span_example(gold: Gold, states: np.ndarray) -> SpanExample:
    text = gold.outline.text
    spans, labelled = possible_spans(text), gold.entities.keys() | gold.pronouns
    unlabelled = np.nan if gold.document.partial else 0
    is_mention = np.array([(start, end) in labelled or unlabelled for start, end in spans.tolist()], np.float16)
    evidence = character_evidence(gold.outline, 0, len(text)).astype(np.uint8)
    return SpanExample(states.astype(np.float16, copy=False), evidence, spans.astype(np.int32), is_mention)


def encode(gold: Gold, encoder: Encoder, detector: Scorers) -> EncodedText:
    """The candidates are those that `detector` finds, so that the links are learnt among real mistakes."""
    text = gold.outline.text
    windows = encoder(text)
    states, spans = character_states(windows), possible_spans(text)
    characters = detector.read(states, character_evidence(gold.outline, 0, len(text)), [len(text)])
    found = choose_mentions(text, spans, expit(detector.spans(characters, spans)))
    found |= dict.fromkeys(gold.entities.keys() - set(map(gold.match, found)), 0.05)
    mentions = in_order(list(found))
    queries = _queries(gold, mentions)
    pairs = find_pairs(queries, np.array([found[span] for span in mentions]), np.ones(len(queries), bool))
    attention = _in_bytes(pair_attention(queries.core, pairs, windows))
    return EncodedText(states.astype(np.float16), mentions, Pairs(*np.array(pairs, np.int32)), attention)


def full_example(gold: Gold, encoded: EncodedText) -> Example:
    example, pairs = span_example(gold, encoded.states), encoded.pairs
    if not len(pairs.query):
        return Example(example)
    queries = _queries(gold, encoded.mentions)
    links = LinkExample(
        queries.kind,
        queries.core,
        anchors(queries, 0, len(encoded.states)),
        query_evidence(queries),
        pairs,
        _in_bytes(pair_evidence(queries, pairs)),
        encoded.attention,
        find_neighbours(queries),
        find_targets(gold, queries, pairs),
    )
    return Example(example, links)


def _queries(gold: Gold, mentions: Sequence[Offsets]) -> Queries:
    outline = gold.outline
    return Queries(outline, mentions, clauses_and_quotations(outline, 0, len(outline.text), gold.has_objects))


def _in_bytes(evidence: np.ndarray) -> np.ndarray:
    return np.rint(evidence * LEVELS).astype(np.uint8)
