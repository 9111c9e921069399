"""Reading CoNLL-U with chains in the Entity attribute, as CorefUD and OntoGUM have them."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from ..errors import FormatError
from ..files import Line, numbered_lines
from .brackets import OpenBrackets
from .document import Document
from .misfits import DISCONTINUOUS, Misfits, reporting
from .words import Rows, Words

ENTITY_FIELDS = "eid-etype-head-other"
SPACE_ESCAPES = {"\\": r"\\", " ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n", "|": r"\p"}
BRACKET = re.compile(r"\(([^()]++)(\)?)|([^()]++)\)")
PART = re.compile(r"(.*)\[(\d+)/(\d+)\]")


class ConlluRow(NamedTuple):
    line: int
    id: str
    form: str
    upos: str
    xpos: str
    parent: str
    misc: dict[str, str]


class ConlluSentence(NamedTuple):
    comments: dict[str, str]
    rows: list[ConlluRow]  # words and empty nodes
    fused: dict[str, ConlluRow]  # multiword tokens, by the id of their first word


def read_conllu(path: Path, encoding: str | None = None) -> list[Document]:
    with reporting(path) as misfits:
        return [parse_conllu(path, lines, misfits, Path(path).stem)[0] for lines in _documents(path, encoding)]


def parse_conllu(
    path: object, lines: list[Line], misfits: Misfits, name: str
) -> tuple[Document, Words, list[ConlluRow]]:
    """One document, with its words and their rows. `name` is its id unless it gives one."""
    sentences = [_sentence(path, group) for group in _sentence_lines(lines)]
    comments = {key: value for sentence in reversed(sentences) for key, value in sentence.comments.items()}
    rows = [row for sentence in sentences for row in sentence.rows]
    words = Words(
        [["" if "." in row.id else row.form for row in sentence.rows] for sentence in sentences], _gaps(sentences)
    )
    words.text += _unescape(rows[-1].misc.get("SpacesAfter", "")) if rows else ""
    chains = _chains(path, rows, comments.get("global.Entity", ENTITY_FIELDS).split("-"), misfits)
    document = words.document(
        id=comments.get("newdoc id") or name,
        speakers=[sentence.comments.get("speaker", "") for sentence in sentences],
        tags=[row.xpos or row.upos for row in rows],
        chains=chains,
        misfits=misfits,
    )
    document.genre = comments.get("meta::genre") or comments.get("genre", "")
    for chain in chains:
        for (first, last), labelled_head in chain.items():
            head = _root(rows, first, last) if labelled_head is None else labelled_head
            if head is not None and (word := words.stretch(head, head)) and (mention := words.stretch(first, last)):
                document.heads[mention] = word
    document.extra = {"conllu": "\n".join(line for _, line in lines)}
    return document, words, rows


def _sentence_lines(lines: list[Line]) -> Iterator[list[Line]]:
    return (list(group) for filled, group in groupby(lines, key=lambda line: bool(line[1].strip())) if filled)


def _documents(path: Path, encoding: str | None) -> Iterator[list[Line]]:
    """Each document's lines, with its name and the file's Entity fields added where it relies on an earlier one."""
    documents: list[list[Line]] = []
    for sentence in _sentence_lines(list(numbered_lines(path, encoding))):
        if not documents or any(re.match(r"#\s*newdoc\b", line) for _, line in sentence):
            documents.append([])
        documents[-1] += [*sentence, (sentence[-1][0] + 1, "")]
    fields: list[str] = []
    for count, lines in enumerate(documents, start=1):
        own = [line for _, line in lines if re.match(r"#\s*global\.Entity\b", line)]
        opening = next((i for i, (_, line) in enumerate(lines) if re.match(r"#\s*newdoc\b", line)), -1)
        if count > 1 and "=" not in lines[opening][1]:
            lines[opening] = (lines[opening][0], f"# newdoc id = {Path(path).stem}-{count}")
        if fields and not own:
            lines.insert(opening + 1, (lines[opening][0], fields[0]))
        fields = own or fields
        yield lines


def _sentence(path: object, lines: list[Line]) -> ConlluSentence:
    sentence = ConlluSentence({}, [], {})
    expected = 1
    for number, line in lines:
        if line.startswith("#"):
            key, _, value = line[1:].partition("=")
            sentence.comments[key.strip()] = value.strip()
            continue
        cells = line.rstrip(" \t").split("\t")
        if len(cells) != 10 or "" in cells:
            cause = f'{sum(map(bool, cells))} filled columns; a row needs ten, separated by tabs, with "_" for blanks'
            raise FormatError(path, number, cause)
        if not re.fullmatch(rf"{expected}(-\d+)?|{expected - 1}\.\d+", cells[0]):
            cause = f'the ID is "{cells[0]}" where {expected} belongs; is a row or the blank line before it missing?'
            raise FormatError(path, number, cause)
        misc = {key: value for key, _, value in (item.partition("=") for item in cells[9].split("|"))}
        upos, xpos, parent, relation = ("" if cells[column] == "_" else cells[column] for column in (3, 4, 6, 7))
        row = ConlluRow(number, cells[0], cells[1], upos, xpos, parent if relation else "", misc)
        if "-" in row.id:
            sentence.fused[str(expected)] = row
        else:
            sentence.rows.append(row)
            expected += "." not in row.id
    return sentence


def _unescape(spaces: str) -> str:
    plain = {escape: character for character, escape in SPACE_ESCAPES.items()}
    return re.sub(r"\\u[0-9a-fA-F]{4}|\\.", lambda m: plain.get(m[0]) or _code_point(m[0]), spaces)


def _code_point(escape: str) -> str:
    return chr(int(escape[2:], 16)) if len(escape) > 2 else escape


def _gaps(sentences: list[ConlluSentence]) -> list[str]:
    """The white space before each row."""
    gaps = []
    previous: dict[str, str] | None = None
    for sentence in sentences:
        words = [row for row in sentence.rows if "." not in row.id]
        spacing = {row.id: row.misc for row in words}
        for first, token in sentence.fused.items():
            parts = words[int(first) - 1 : int(token.id.partition("-")[2])]
            # Words that do not spell their token (de el for del) stay apart, so that each has offsets.
            if "".join(part.form for part in parts) == token.form:
                spacing |= {part.id: {"SpaceAfter": "No"} for part in parts}
            spacing |= {part.id: token.misc for part in parts[-1:]}
        for row in sentence.rows:
            if "." in row.id:
                gaps.append("")
                continue
            if previous is None:
                gap = ""
            elif "SpacesAfter" in previous:
                gap = _unescape(previous["SpacesAfter"])
            elif row.id == "1" and ("newpar" in sentence.comments or "newpar id" in sentence.comments):
                gap = "\n"
            else:
                gap = "" if previous.get("SpaceAfter") == "No" else " "
            gaps.append(gap + _unescape(row.misc.get("SpacesBefore", "")))
            previous = spacing[row.id]
    return gaps


def _chains(path: object, rows: list[ConlluRow], fields: list[str], misfits: Misfits) -> list[dict[Rows, int | None]]:
    """Each chain's mentions, with the row of the head where the file names it."""
    brackets = OpenBrackets(path)
    chains: dict[str, dict[Rows, int | None]] = {}
    earlier_parts: dict[str, list[int]] = {}
    for i, row in enumerate(rows):
        cell = row.misc.get("Entity", "")
        if BRACKET.sub("", cell):
            raise FormatError(path, row.line, f'"Entity={cell}" is not a run of brackets such as (e1-person-1 or e1)')
        for opening, also_closes, closing in BRACKET.findall(cell):
            name = closing or opening.partition("-")[0]
            part = PART.fullmatch(name)
            chain = chains.setdefault(part[1] if part else name, {})
            if opening:
                brackets.open(name, i, row.line, opening)
            if not (also_closes or closing):
                continue
            first, label = brackets.close(name, row.line)
            covered = list(range(first, i + 1))
            if part:
                covered = earlier_parts.pop(part[1], []) + covered
                if part[2] != part[3]:
                    earlier_parts[part[1]] = covered
                    continue
                misfits[DISCONTINUOUS] += 1
            head = dict(zip(fields, label.split("-"), strict=False)).get("head", "")
            known = head.isdecimal() and 1 <= int(head) <= len(covered)
            chain[covered[0], i] = covered[int(head) - 1] if known else None
    brackets.check_closed()
    for name, covered in earlier_parts.items():
        raise FormatError(path, rows[covered[0]].line, f"a discontinuous mention of {name} lacks its last part")
    return list(chains.values())


def _root(rows: list[ConlluRow], first: int, last: int) -> int | None:
    """The mention's first word that depends on a word outside it."""
    inside = {row.id for row in rows[first : last + 1]}
    outward = (i for i in range(first, last + 1) if rows[i].parent and rows[i].parent not in inside)
    return next((i for i in outward if rows[i].upos != "PUNCT"), None)
