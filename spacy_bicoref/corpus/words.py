"""From the words of a tokenized file to running text, and from a Document back to words."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from ..records.offsets import Offsets
from .document import Document
from .misfits import MERGED, NO_TOKEN, WIDENED, ZERO, Misfits

Rows = tuple[int, int]  # a file's first and last word of a mention, both included

HAN = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
PLAIN_TOKEN = re.compile(rf"[^\W{HAN}]+|\S")
JOINS_LEFT = re.compile(r"[.,;:!?)\]}”’%،؛؟]+|''|n['’]t|['’](s|d|m|ll|re|ve)", re.IGNORECASE)
JOINS_RIGHT = re.compile(r"[(\[{“‘$£]+|``")
SENTENCE_END = re.compile(r"""[。！？.!?…؟][”’」』"')）]*$""")
ESCAPES = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}", "/.": ".", "/?": "?"}
EMPTY_ELEMENT = re.compile(r"\*(pro|PRO|T|OP|RNR|EXP|ICH|PPA|NOT|U|\?)\*(-\d+)*|\*-\d+")
ARABIC_WITH_ANALYSIS = re.compile(r"([^#]*[\u0600-\u06ff][^#]*)#.*")


def surface(word: str) -> str:
    """What a treebank's word looks like in running text; "" for an empty element."""
    if EMPTY_ELEMENT.fullmatch(word):
        return ""
    analysed = ARABIC_WITH_ANALYSIS.fullmatch(word)
    return analysed[1] if analysed else ESCAPES.get(word, word)


def join_words(sentences: Sequence[Sequence[str]]) -> list[str]:
    """The white space to put before each word. A sentence with no full stop, such as a headline, ends its line."""
    words = [word for sentence in sentences for word in sentence]
    han, latin = (sum(map(bool, map(re.compile(letters).search, words))) for letters in (f"[{HAN}]", "[A-Za-z]"))
    chinese = han > 0 and 2 * han >= latin
    gaps: list[str] = []
    previous, ending, quoted, opened = "", "", False, False
    for sentence in sentences:
        opening = True
        for word in sentence:
            if word == '"':
                quoted = opening or not quoted
            if not word or not previous or opened:
                gaps.append("")
            elif opening:
                gaps.append("\n" if not SENTENCE_END.search(ending) else "" if chinese else " ")
            elif chinese:
                gaps.append(" " if re.fullmatch("[A-Za-z0-9]{2}", previous[-1] + word[0]) else "")
            else:
                gaps.append("" if JOINS_LEFT.fullmatch(word) or (word == '"' and not quoted) else " ")
            if word:
                opened = bool(JOINS_RIGHT.fullmatch(word)) or (word == '"' and quoted)
                previous, ending, opening = word, (ending + word)[-5:], False
    return gaps


class Words:
    """Where each word of a file, the empty ones included, falls in the running text."""

    def __init__(self, sentences: Sequence[Sequence[str]], gaps: Sequence[str] | None = None) -> None:
        words = [word for sentence in sentences for word in sentence]
        gaps = join_words(sentences) if gaps is None else gaps
        self.tokens: list[Offsets] = []
        self.token_rows: list[int] = []
        end = 0
        for row, (gap, word) in enumerate(zip(gaps, words, strict=True)):
            end += len(gap) + len(word)
            if word:
                self.tokens.append((end - len(word), end))
                self.token_rows.append(row)
        self.text = "".join(gap + word for gap, word in zip(gaps, words, strict=True))
        self._sentences: list[Offsets | None] = []
        first = 0
        for sentence in sentences:
            self._sentences.append(self.stretch(first, first + len(sentence) - 1))
            first += len(sentence)

    def stretch(self, first: int, last: int) -> Offsets | None:
        start, end = bisect_left(self.token_rows, first), bisect_right(self.token_rows, last)
        return (self.tokens[start][0], self.tokens[end - 1][1]) if start < end else None

    def document(
        self, id: str, speakers: Sequence[str], tags: Sequence[str], chains: Iterable[Iterable[Rows]], misfits: Misfits
    ) -> Document:
        """`speakers` has an entry for each of the file's sentences, and `tags` for each word or for none."""
        clusters = []
        for chain in chains:
            mentions = [self.stretch(*rows) for rows in chain]
            misfits[ZERO] += mentions.count(None)
            clusters.append(sorted({mention for mention in mentions if mention}))
        speakers = [name for name, sentence in zip(speakers, self._sentences, strict=True) if sentence]
        return Document(
            id=id,
            text=self.text,
            sentences=[sentence for sentence in self._sentences if sentence],
            clusters=sorted(filter(None, clusters), key=lambda chain: chain[0]),
            speakers=speakers if any(speakers) else [],
            tokens=self.tokens,
            tags=[tags[row] for row in self.token_rows] if any(tags) else [],
        )


class Sentence(NamedTuple):
    rows: range  # indices into the tokens
    speaker: str


class Tokenized:
    """A Document cut into words and sentences for writing. White space is never part of a word."""

    def __init__(self, document: Document, tokens: Sequence[Offsets] | None = None) -> None:
        given = document.tokens if tokens is None else sorted(tokens)
        edges = [edge for sentence in document.sentences for edge in sentence]
        if not given:
            given = [match.span() for match in PLAIN_TOKEN.finditer(document.text)]
            edges += [edge for chain in document.clusters for mention in chain for edge in mention]
            given = cut(given, edges)
        tags = dict(zip(document.tokens, document.tags, strict=False))
        solid = re.compile(r"\S+")
        pieces = [(piece.span(), token) for token in given for piece in solid.finditer(document.text, *token)]
        self.tokens = [span for span, _ in pieces]
        self.tags = [tags.get(token, "") for _, token in pieces]
        self.words = [document.text[start:end] for start, end in self.tokens]

        starts = [start for start, _ in document.sentences]
        numbers = [max(bisect_right(starts, start) - 1, 0) for start, _ in self.tokens]
        self.sentences = []
        for number, group in groupby(range(len(numbers)), key=numbers.__getitem__):
            rows = list(group)
            speaker = document.speakers[number] if document.speakers else ""
            self.sentences.append(Sentence(range(rows[0], rows[-1] + 1), speaker))


def cut(tokens: Iterable[Offsets], edges: Iterable[int]) -> list[Offsets]:
    """The tokens, split wherever an edge falls inside one."""
    ordered = sorted(set(edges))
    return [
        piece
        for start, end in tokens
        for piece in pairwise([start, *ordered[bisect_right(ordered, start) : bisect_left(ordered, end)], end])
    ]


def covering(tokens: Sequence[Offsets], span: Offsets) -> Rows | None:
    """The first and last token that the span touches."""
    first = bisect_right(tokens, span[0], key=lambda token: token[1])
    last = bisect_left(tokens, span[1], key=lambda token: token[0]) - 1
    return (first, last) if first <= last else None


def fit_chains(
    document: Document, tokens: Sequence[Offsets], misfits: Misfits, token_rows: Sequence[int] | None = None
) -> list[dict[Rows, Offsets]]:
    """Each chain's mentions by their rows. `token_rows` gives a token's row where the file has empty words too."""
    chains = []
    for chain in document.clusters:
        fitted: dict[Rows, Offsets] = {}
        for mention in sorted(set(chain)):
            if (found := covering(tokens, mention)) is None:
                misfits[NO_TOKEN] += 1
                continue
            first, last = found
            rows = found if token_rows is None else (token_rows[first], token_rows[last])
            misfits[WIDENED] += tokens[first][0] < mention[0] or mention[1] < tokens[last][1]
            misfits[MERGED] += rows in fitted
            fitted.setdefault(rows, mention)
        chains.append(fitted)
    return [chain for chain in chains if chain]


def only_chains_differ(original: Document, document: Document, tokens: Sequence[Offsets] | None) -> bool:
    """Whether the file that gave `original` still describes `document`, its chains aside."""
    layers = ("id", "text", "sentences", "speakers", "tokens", "tags", "entities", "noun_phrases")
    same_tokens = tokens is None or list(tokens) == original.tokens
    return same_tokens and all(getattr(original, layer) == getattr(document, layer) for layer in layers)
