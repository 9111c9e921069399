"""The layers above the encoder. They are written once, for ONNX Runtime and for training in PyTorch."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from .gloss import english_shares
from .outline import Outline
from .pairs import Pairs
from .queries import FORMS, Kind, Queries
from .spans import LONGEST_MENTION

Tensor = Any  # an array of the backend's kind
_EDGE_MARKS = "“”\n：，。"


class Backend(Protocol):
    def linear(self, name: str, inputs: Tensor, width: int) -> Tensor: ...
    def embed(self, name: str, ids: Tensor, count: int, width: int) -> Tensor: ...
    def recur(self, inputs: Tensor, lengths: Sequence[int]) -> Tensor:
        """A bidirectional LSTM over texts that are laid end to end, as wide as its input."""

    def standardise(self, states: Tensor) -> Tensor: ...
    def normalise(self, inputs: Tensor, width: int) -> Tensor: ...
    def relu(self, inputs: Tensor) -> Tensor: ...
    def drop(self, inputs: Tensor) -> Tensor: ...
    def take(self, inputs: Tensor, rows: Tensor) -> Tensor: ...
    def join(self, parts: Sequence[Tensor]) -> Tensor: ...


class Widths(NamedTuple):
    character: int = 256
    span: int = 64
    query: int = 320
    product: int = 96
    pair: int = 160


class PairScores(NamedTuple):
    hidden: Tensor  # [pairs, width]
    logits: Tensor  # [pairs, outputs]: as the antecedent; then, once refined, as the referent and as one of its parts
    none: Tensor  # [queries, 2]: the logits of having no antecedent, and no referent


def character_evidence(outline: Outline, start: int, end: int) -> np.ndarray:
    """[characters, features]: what the encoder cannot see, since it has no line ends and no speakers."""
    characters = np.array(list(outline.text[start:end]))
    voice, line = outline.voice[start:end], outline.line[start:end]
    columns = [
        *(characters == mark for mark in _EDGE_MARKS),
        *(outline.quoted[start:end], (voice > 0) & ~outline.quoted[start:end]),
        *(np.diff(voice, prepend=0) != 0, np.diff(line, prepend=-2) != 0, np.arange(start, end) == 0),
        outline.blurred[start:end],
    ]
    return np.stack(columns, axis=1, dtype=np.float32)


def query_evidence(queries: Queries) -> np.ndarray:
    """[queries, features]. The last four are the English counts."""
    shares = np.zeros((len(queries), 4), np.float32)
    for i in np.flatnonzero(queries.kind == Kind.NOUN).tolist():
        shares[i] = english_shares(queries.texts[i])
    opens_clause = (queries.outline.clause[queries.start - 1] != queries.clause) | (queries.start == 0)
    columns = [
        *np.eye(len(Kind))[queries.kind].T,
        *np.eye(len(FORMS))[queries.form].T,
        *(queries.end - queries.start > length for length in (1, 2, 3, 5, 9)),
        *(queries.quoted, (queries.voice > 0) & ~queries.quoted, opens_clause, queries.start == 0),
        queries.outline.blurred[queries.start] & (queries.kind == Kind.PRONOUN),
        *shares.T,
    ]
    return np.stack(columns, axis=1, dtype=np.float32)


def anchors(queries: Queries, start: int, end: int) -> np.ndarray:
    """[queries, 8]: the characters, counted from `start`, whose vectors make up each query's."""
    first, last = queries.core
    inner = first[:, None] + (last - first)[:, None] * np.arange(4) // 4
    edges = np.column_stack([queries.start - 1, queries.start, queries.end - 1, queries.end])
    return np.hstack([edges, inner]).clip(start, end - 1) - start


class Scorers:
    def __init__(self, backend: Backend, widths: Widths) -> None:
        self.do, self.widths = backend, widths

    def read(self, states: Tensor, evidence: np.ndarray, lengths: Sequence[int]) -> Tensor:
        """[characters, width], from the encoder's states and `character_evidence`."""
        do, width = self.do, self.widths.character
        near = do.linear("states", do.standardise(states), width) + do.linear("marks", evidence, width)
        near = do.normalise(near, width)
        return do.drop(near + 2 * do.recur(do.drop(near), lengths))

    def spans(self, characters: Tensor, spans: np.ndarray) -> Tensor:
        """[spans]: the logit of being a mention that something refers to, or that refers to something."""
        do, width, starts, ends = self.do, self.widths.span, spans[:, 0], spans[:, 1]
        hidden = do.take(do.linear("start", characters, width), starts)
        hidden = hidden + do.take(do.linear("end", characters, width), ends - 1)
        hidden = hidden + do.embed("length", ends - starts - 1, LONGEST_MENTION, width)
        return do.linear("span", do.relu(hidden), 1)[:, 0] - 5

    def places(self, characters: Tensor) -> Tensor:
        """[characters, 2]: the logits of an omitted subject standing before each, and an omitted object after it."""
        return self.do.linear("place", characters, 2)

    def queries(self, characters: Tensor, anchors: np.ndarray, evidence: np.ndarray) -> Tensor:
        """[queries, width], from `anchors` and `query_evidence`."""
        do, width = self.do, self.widths.query
        picked = do.take(characters, anchors)
        parts = [*(picked[:, k] for k in range(4)), 0.25 * (picked[:, 4] + picked[:, 5] + picked[:, 6] + picked[:, 7])]
        hidden = do.linear("query", do.join(parts), width) + 2 * do.linear("query_evidence", evidence, width)
        return do.join([do.drop(do.normalise(do.relu(hidden), width)), 2 * evidence])

    def traits(self, queries: Tensor, count: int) -> Tensor:
        """[queries, count]: the logit of each trait."""
        return self.do.linear("traits", queries, count)

    def pairs(self, queries: Tensor, pairs: Pairs, evidence: Tensor) -> PairScores:
        """The first round, from the queries' vectors, `pair_evidence` and the encoder's attention."""
        do, width, product = self.do, self.widths.pair, self.widths.product
        asking, asked = (
            [do.take(do.linear(f"{side}{k}", queries, size), rows) for k, size in enumerate((width, product))]
            for side, rows in (("anaphor", pairs.query), ("antecedent", pairs.candidate))
        )
        hidden = do.linear("product", asking[1] * asked[1], width) + 2 * do.linear("evidence", evidence, width)
        hidden = do.relu(hidden + asking[0] + asked[0])
        hidden = hidden + do.relu(do.linear("pair", hidden, width))
        return PairScores(hidden, do.linear("link", hidden, 1), do.linear("none", queries, 2))

    def refine(self, first: PairScores, evidence: np.ndarray) -> PairScores:
        """A later round, from the first and `entity_evidence`."""
        do, width = self.do, self.widths.pair * 3 // 4
        hidden = do.relu(do.linear("carried", first.hidden, width) + 3 * do.linear("entity", evidence, width))
        hidden = hidden + do.relu(do.linear("weighed", hidden, width))
        return PairScores(hidden, first.logits + do.linear("refined", hidden, 3), first.none)
