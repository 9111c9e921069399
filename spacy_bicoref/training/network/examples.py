"""Documents turned into all that a training step needs, so that the encoder reads each once."""

from collections.abc import Mapping, Sequence
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from ...network.attention import pair_attention
from ...network.encoder import Encode, EncodedWindow, character_states
from ...network.history import TRAITS, Neighbours, find_neighbours
from ...network.pairs import Pairs, find_pairs, pair_evidence
from ...network.passages import refined, shares
from ...network.queries import Queries, clauses_and_quotations, in_order
from ...network.scorers import Scorers, anchors, character_evidence, query_evidence
from ...network.spans import choose_mentions, possible_spans
from .gold import Gold, sample_of
from .targets import Targets, find_targets

LEVELS = 255  # the evidence about pairs is kept in bytes


class SpanExample(NamedTuple):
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
    taught: np.ndarray | None = None  # [pairs, 2]: a teacher's probability as the antecedent, and as the referent


class Example(NamedTuple):
    windows: Sequence[EncodedWindow]  # without their attention
    text: SpanExample
    links: LinkExample | None = None

    @property
    def states(self) -> np.ndarray:
        return character_states(self.windows)

    @property
    def length(self) -> int:
        return len(self.text.evidence)


class Examples(NamedTuple):
    """A corpus takes several gigabytes, so its examples stay in their store until a step needs them."""

    store: Mapping[str, Example]
    keys: list[tuple[str, int]]  # with the text's length

    def sample(self, characters: int) -> list[Example]:
        return [self.store[key] for key, _ in sample_of(self.keys, characters, itemgetter(1))]


def span_example(gold: Gold, windows: Sequence[EncodedWindow]) -> Example:
    text = gold.outline.text
    spans, labelled = possible_spans(text), gold.entities.keys() | gold.pronouns
    unlabelled = np.nan if gold.document.partial else 0
    is_mention = np.array([(start, end) in labelled or unlabelled for start, end in spans.tolist()], np.float16)
    evidence = character_evidence(gold.outline, 0, len(text)).astype(np.uint8)
    kept = [EncodedWindow(window, states.astype(np.float16), ()) for window, states, _ in windows]
    return Example(kept, SpanExample(evidence, spans.astype(np.int32), is_mention))


def full_example(gold: Gold, encode: Encode, scorers: Scorers, teaches: bool = False) -> Example:
    """The candidates are those that `scorers` find, so that the links are learnt among real mistakes.

    With `teaches`, their probabilities are kept too, and stand in for whatever is not labelled.
    """
    outline, text = gold.outline, gold.outline.text
    windows = encode(text, 0)
    example = span_example(gold, windows)
    characters = scorers.read(character_states(windows), character_evidence(outline, 0, len(text)), [len(text)])
    likelihoods = expit(scorers.spans(characters, example.text.spans))
    if teaches:
        _fill_unknown(example.text.is_mention, likelihoods)
    found = choose_mentions(text, example.text.spans, likelihoods)
    found |= dict.fromkeys(gold.entities.keys() - set(map(gold.match, found)), 0.05)
    mentions = in_order(list(found))
    queries = Queries(outline, mentions, clauses_and_quotations(outline, 0, len(text), gold.has_objects))
    pairs = find_pairs(queries, np.array([found[span] for span in mentions]), np.ones(len(queries), bool))
    if not len(pairs.query):
        return example
    links = LinkExample(
        queries.kind,
        queries.core,
        anchors(queries, 0, len(text)),
        query_evidence(queries),
        Pairs(*np.array(pairs, np.int32)),
        _in_bytes(pair_evidence(queries, pairs)),
        _in_bytes(pair_attention(queries.core, pairs, windows)),
        find_neighbours(queries),
        find_targets(gold, queries, pairs),
    )
    return example._replace(links=_taught(links, scorers, characters) if teaches else links)


def _taught(links: LinkExample, teacher: Scorers, characters: np.ndarray) -> LinkExample:
    vectors = teacher.queries(characters, links.anchors, links.query_evidence)
    traits = expit(teacher.traits(vectors, len(TRAITS)))
    _fill_unknown(links.targets.traits, traits)
    evidence = np.hstack([links.pair_evidence, links.attention], dtype=np.float32) / LEVELS
    settled = np.zeros((len(vectors), links.neighbours.mention_count), np.float32)
    first = teacher.pairs(vectors, links.pairs, evidence)
    scores = refined(teacher, first, links.pairs, links.neighbours, traits, settled)
    return links._replace(taught=np.column_stack([shares(scores, links.pairs, column) for column in (0, 1)]))


def _fill_unknown(labels: np.ndarray, guesses: np.ndarray) -> None:
    np.copyto(labels, guesses, where=np.isnan(labels))


def _in_bytes(evidence: np.ndarray) -> np.ndarray:
    return np.rint(evidence * LEVELS).astype(np.uint8)
