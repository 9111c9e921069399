"""CoNLL-2012 columns, as in OntoNotes and LitBank. Each part of a file's document is one Document."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ..errors import FormatError
from ..files import Line, numbered_lines
from ..records.offsets import Offsets, Segment
from .brackets import OpenBrackets, bracket_cells
from .document import Document
from .misfits import ZERO, ZERO_DROPPED, Misfits, reporting
from .words import Rows, Tokenized, Words, covering, fit_chains, only_chains_differ, surface

WORD, TAG, TREE, SPEAKER, ENTITY = 3, 4, 5, 9, 10
BLANK = ("-", "_")
BEGIN = re.compile(r"#\s*begin document\s*(?:\((.*)\)|([^;]*));?\s*(?:part\s+(\d+))?\s*")
END = re.compile(r"#\s*end document")
CHAIN_CELL = re.compile(r"(?:(?:\(\d+\)|\(\d++|\d+\))\|?)++")
LAST_CELL = re.compile(r"[^ \t]+(?=[ \t]*$)")


class ConllRow(NamedTuple):
    line: int
    cells: list[str]

    @property
    def word(self) -> str:
        """The scorers also take short rows, which end in the word and its chains."""
        return self.cells[min(WORD, len(self.cells) - 2)]

    def cell(self, column: int) -> str:
        return self.cells[column] if len(self.cells) > column + 1 and self.cells[column] not in BLANK else ""


def read_conll(path: Path, encoding: str | None = None) -> list[Document]:
    with reporting(path) as misfits:
        return [_parse(path, lines, misfits)[0] for lines in _parts(path, encoding)]


def render_conll(document: Document, tokens: Sequence[Offsets] | None = None, misfits: Misfits | None = None) -> str:
    """A document that was read from this format keeps all its columns; new chains change only the last."""
    with reporting(document.id, misfits) as misfits:
        if source := document.extra.get("conll"):
            read: Misfits = Counter()
            original, words, rows = _parse(document.id, list(enumerate(source.split("\n"), start=1)), read)
            if only_chains_differ(original, document, tokens):
                lines = source.split("\n")
                if original.clusters != document.clusters:
                    misfits[ZERO_DROPPED] += read[ZERO]
                    chains = fit_chains(document, words.tokens, misfits, words.token_rows)
                    for row, cell in zip(rows, _chain_cells(chains, len(rows), misfits), strict=True):
                        lines[row.line - 1] = _with_last_cell(lines[row.line - 1], cell)
                return "\n".join(lines) + "\n"
        return "\n".join(_new_lines(document, Tokenized(document, tokens), misfits)) + "\n"


def genre_of(name: str) -> str:
    """OntoNotes names begin with the genre: nw/xinhua/00/chtb_0001."""
    return name.partition("/")[0] if "/" in name else ""


def _parts(path: Path, encoding: str | None) -> Iterator[list[Line]]:
    lines: list[Line] = []
    begun = 0
    for number, line in numbered_lines(path, encoding):
        if BEGIN.fullmatch(line.strip()):
            if begun:
                break
            begun = number
        elif not begun and line.strip() and not line.lstrip().startswith("#"):
            raise FormatError(path, number, 'this is outside any document; put "#begin document (NAME)" before it')
        if begun or line.strip():
            lines.append((number, line))
        if begun and END.match(line.strip()):
            yield lines
            lines, begun = [], 0
    if begun:
        raise FormatError(path, begun, 'this document has no "#end document"; add it, or see if the file is cut off')


def _parse(path: object, lines: list[Line], misfits: Misfits) -> tuple[Document, Words, list[ConllRow]]:
    name, part = "", 0
    sentences: list[list[ConllRow]] = [[]]
    for number, line in lines:
        if header := BEGIN.fullmatch(line.strip()):
            name, part = (header[1] or header[2] or "").strip(), int(header[3] or 0)
        elif not line.strip():
            sentences.append([])
        elif not line.lstrip().startswith("#"):
            sentences[-1].append(_row(path, number, line))
    sentences = [sentence for sentence in sentences if sentence]
    for sentence in sentences:
        _check_widths(path, sentence)
    rows = [row for sentence in sentences for row in sentence]
    words = Words([["" if r.cell(TAG) == "-NONE-" else surface(r.word) for r in s] for s in sentences])
    document = words.document(
        id=f"{name}_{part}" if part or "/" in name else name,
        speakers=[sentence[0].cell(SPEAKER) for sentence in sentences],
        tags=[row.cell(TAG) for row in rows],
        chains=_chains(path, rows),
        misfits=misfits,
    )
    document.genre = genre_of(name)
    document.entities = sorted(_phrases(path, rows, ENTITY, words))
    nodes = _phrases(path, rows, TREE, words)
    document.noun_phrases = sorted({(start, end) for start, end, label in nodes if re.match(r"NP\b", label)})
    document.extra = {"conll": "\n".join(line for _, line in lines)}
    return document, words, rows


def _row(path: object, number: int, line: str) -> ConllRow:
    cells = re.split(r"[ \t]+", line.strip(" \t"))
    if len(cells) < 2:
        raise FormatError(path, number, "one column; a row needs at least a word and its chains, with a space between")
    if cells[-1] not in BLANK and not CHAIN_CELL.fullmatch(cells[-1]):
        raise FormatError(path, number, f'the last column is "{cells[-1]}"; it must be "-" or chains such as (1|(2)')
    return ConllRow(number, cells)


def _check_widths(path: object, sentence: list[ConllRow]) -> None:
    width = max(len(row.cells) for row in sentence)
    for row in sentence:
        if len(row.cells) + (row.cells[-1] == "_") < width:  # LitBank leaves the last cell empty
            cause = f'{len(row.cells)} columns, where other rows of the sentence have {width}; write "-" for a blank'
            raise FormatError(path, row.line, cause)


def _chains(path: object, rows: list[ConllRow]) -> Iterable[list[Rows]]:
    brackets = OpenBrackets(path)
    chains: dict[str, list[Rows]] = {}
    for i, row in enumerate(rows):
        for opens, name, closes in re.findall(r"(\(?)(\d+)(\)?)", row.cells[-1]):
            chain = chains.setdefault(name, [])
            if opens:
                brackets.open(name, i, row.line)
            if closes:
                chain.append((brackets.close(name, row.line)[0], i))
    brackets.check_closed()
    return chains.values()


def _phrases(path: object, rows: list[ConllRow], column: int, words: Words) -> list[Segment]:
    """The labelled brackets of the tree or the named entity column."""
    brackets = OpenBrackets(path)
    phrases = []
    for i, row in enumerate(rows):
        for bracket in re.findall(r"\([^()*]*|\)", row.cell(column)):
            if bracket != ")":
                brackets.open("", i, row.line, bracket[1:])
                continue
            first, label = brackets.close("", row.line)
            if span := words.stretch(first, i):
                phrases.append(Segment(*span, label))
    brackets.check_closed()
    return phrases


def _with_last_cell(line: str, cell: str) -> str:
    return line + cell if line.endswith("_\t") else LAST_CELL.sub(cell, line)


def _chain_cells(chains: list[dict[Rows, Offsets]], size: int, misfits: Misfits) -> list[str]:
    named = [(str(number), dict.fromkeys(chain, "")) for number, chain in enumerate(chains)]
    return ["|".join(cell) or "-" for cell in bracket_cells(named, size, misfits, may_touch=False)]


def _phrase_cells(phrases: list[tuple[Rows | None, str]], size: int) -> list[str]:
    cells = ["*"] * size
    for (first, last), label in sorted(((r, label) for r, label in phrases if r), key=lambda p: p[0][1] - p[0][0]):
        cells[first] = f"({_one_cell(label)}{cells[first]}"
        cells[last] += ")"
    return cells


def _one_cell(value: str) -> str:
    return "_".join(value.split()) or "-"


def _new_lines(document: Document, tokenized: Tokenized, misfits: Misfits) -> Iterator[str]:
    numbered = re.fullmatch(r"(.*/.*)_(0|[1-9]\d{0,2})", document.id)
    name, part = (numbered[1], int(numbered[2])) if numbered else (document.id, 0)
    size = len(tokenized.tokens)
    chains = _chain_cells(fit_chains(document, tokenized.tokens, misfits), size, misfits)
    entities = _phrase_cells([(covering(tokenized.tokens, (s, e)), label) for s, e, label in document.entities], size)
    nodes = [(covering(tokenized.tokens, span), "NP") for span in document.noun_phrases]
    trees = _phrase_cells(nodes + [((rows[0], rows[-1]), "TOP") for rows, _ in tokenized.sentences], size)
    place = _one_cell(name.lstrip("# ")), str(part)
    yield f"#begin document ({' '.join(name.split())}); part {part:03d}"
    for rows, speaker in tokenized.sentences:
        for number, i in enumerate(rows):
            word = [*place, str(number), tokenized.words[i], _one_cell(tokenized.tags[i])]
            yield "\t".join([*word, trees[i], "-", "-", "-", _one_cell(speaker), entities[i], chains[i]])
        yield ""
    yield "#end document"
