"""Reading drafts: text with its labels inline, as a person edits it."""

import json
import re
from bisect import bisect_left
from pathlib import Path
from typing import NamedTuple

from ..errors import FormatError
from ..files import numbered_lines
from ..records.offsets import Offsets
from ..text.clean import clean
from ..text.sentences import find_quotations
from .document import Document, LabelledOmission, LabelledQuotation
from .pronouns import pronouns_of

DRAFT_VERSION = 1  # a draft that names none is version 1
VERSION_LINE = f"=== bicoref draft {DRAFT_VERSION}\n\n"
HEADING = r"[^\S\n]*\ufeff?(?=[=＝]{2})"  # up to its first sign; joined files keep their byte order marks
SIGNS = {"subject": "", "owner": "的", "object": "宾", "speaker": "说"}
_KINDS = {sign: kind for kind, sign in SIGNS.items()} | {"賓": "object", "說": "speaker"}
# A Chinese input method types the full-width forms.
_TOKEN = re.compile(
    r"\\(?P<escaped>[\\{}｛｝=＝])"
    r"|[{｛] *(?P<numbers>\d{1,9}(?: *[+＋] *\d{1,9})*) *(?:(?P<opens>[:：])|(?P<sign>[的宾賓说說]?) *[}｝])"
    r"|(?P<closes>[}｝])|[{｛]"
)
_WORD = r'"(?:[^"\\\0-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"|[^\s"]+'
_VERSION = re.compile(r"bicoref\s+draft\s+(\S+)", re.I)
_DOCUMENT = re.compile(rf"doc\s+(?P<id>{_WORD})(?:\s+(?P<genre>{_WORD}))??(?P<partial>\s+partial)?", re.I)


class Mark(NamedTuple):
    kind: str  # "mention", or a key of SIGNS
    numbers: tuple[int, ...]
    span: Offsets  # empty unless it is a mention
    line: int


def read_draft(path: Path, encoding: str | None = None) -> list[Document]:
    parts: list[tuple[re.Match[str] | None, int, list[str]]] = [(None, 1, [])]  # heading, first line, lines
    for number, line in numbered_lines(path, encoding):
        if not re.match(HEADING, line):
            parts[-1][2].append(line)
            continue
        words = line.strip().strip("\ufeff=＝").strip()
        version, heading = _VERSION.fullmatch(words), _DOCUMENT.fullmatch(words)
        if version and version[1] != str(DRAFT_VERSION):
            raise FormatError(
                path, number, f"the draft is version {version[1]}, not {DRAFT_VERSION}; upgrade the package"
            )
        if not (version or heading):
            cause = "a heading is === doc ID, then perhaps a genre, then perhaps partial; in text, write \\ before =="
            raise FormatError(path, number, cause)
        parts.append((heading, number + 1, []))
    documents, has_headings = [], any(heading for heading, _, _ in parts)
    for heading, number, lines in parts:
        start, end = without_empty_lines(marked := "\n".join(lines))
        number += marked.count("\n", 0, start)
        if heading:
            name, genre = (json.loads(w) if w[:1] == '"' else w for w in (heading["id"], heading["genre"] or ""))
            document = Document(name, "", genre, partial=bool(heading["partial"]))
        elif start == end:
            continue
        elif has_headings:
            raise FormatError(path, number, "this text is in no document; put a line such as === doc 1 above it")
        else:
            document = Document(Path(path).stem, "")
        document.text, marks = parse_marks(marked[start:end], path, number)
        _add_labels(document, marks, path)
        documents.append(document)
    return documents


def without_empty_lines(text: str) -> Offsets:
    """From the start of the first line that holds anything to the last character that is not white space."""
    first, end = len(text) - len(text.lstrip()), len(text.rstrip())
    return (max(text.rfind("\n", 0, first), text.rfind("\r", 0, first)) + 1, end) if end else (0, 0)


def quotations_by_start(text: str) -> dict[int, Offsets]:
    """A draft marks only where a quotation starts. It ends where the resolver takes it to."""
    start, end = without_empty_lines(text)
    cleaned = clean(text[start:end])
    spans = (cleaned.to_original(*span) for span in find_quotations(cleaned.text))
    return {start + a: (start + a, start + b) for a, b in spans}


def parse_marks(marked: str, where: object = "draft", line: int = 1) -> tuple[str, list[Mark]]:
    """The bare text, and its marks in the order in which they open."""
    pieces, marks, opened, done, at = [], list[Mark](), [], 0, 0
    for token in _TOKEN.finditer(marked):
        pieces.append(marked[done : token.start()] + (token["escaped"] or ""))
        done, at, line = token.end(), at + len(pieces[-1]), line + pieces[-1].count("\n")
        if token["numbers"]:
            numbers = tuple(dict.fromkeys(map(int, re.findall(r"\d+", token["numbers"]))))
            if token["opens"]:
                opened.append(len(marks))
            elif len(numbers) > 1:
                raise FormatError(where, line, f"{token[0]} names several entities, as only {{1+2:他们}} may")
            marks.append(Mark("mention" if token["opens"] else _KINDS[token["sign"]], numbers, (at, at), line))
        elif token["closes"] and opened:
            mark = marks[place := opened.pop()]
            marks[place] = mark._replace(span=(mark.span[0], at))
        elif token["closes"]:
            before = marked[max(done - 12, 0) : done].rpartition("\n")[2]
            raise FormatError(
                where, line, f"the last brace of {before} closes nothing; remove it, or write \\}} for text"
            )
        elif not token["escaped"]:
            after = marked[token.start() : done + 12].partition("\n")[0]
            cause = f"{after} begins no label; write {{1:他}}, {{1}}, {{1的}} or {{1说}}, or \\{{ for text"
            raise FormatError(where, line, cause)
    text = "".join(pieces) + marked[done:]
    if opened:
        _, numbers, (start, _), line = marks[opened[0]]
        words = text[start : start + 12].partition("\n")[0]
        raise FormatError(where, line, f"{{{'+'.join(map(str, numbers))}:{words} is never closed; add its }}")
    return text, marks


def _add_labels(document: Document, marks: list[Mark], where: object) -> None:
    text = document.text
    entities: dict[int, list[Offsets]] = {}
    numbers: dict[Offsets, int] = {}
    split: dict[Offsets, Mark] = {}
    for mark in (mark for mark in marks if mark.kind == "mention"):
        words, number = text[slice(*mark.span)], mark.numbers[0]
        span = mark.span[1] - len(words.lstrip()), mark.span[0] + len(words.rstrip())
        if not words.strip():
            raise FormatError(where, mark.line, f"{{{number}:}} holds no words; an omitted subject is {{{number}}}")
        if len(mark.numbers) > 1:
            split[span] = mark
        elif span not in numbers:
            numbers[span] = number
        elif numbers[span] != number:
            cause = f"{words:.20} is in entities {numbers[span]} and {number}; keep one, or write {{1+2:他们}} for both"
            raise FormatError(where, mark.line, cause)
    for span in sorted(numbers):
        entities.setdefault(numbers[span], []).append(span)
    document.clusters, document.split = [own for own in entities.values() if len(own) > 1], sorted(split)
    document.pronouns = pronouns_of(document)
    pronouns = set(document.pronouns)
    phrases = {number: [span for span in own if span not in pronouns] or own for number, own in entities.items()}

    def mention(number: int, mark: Mark) -> Offsets:
        """The last before the mark, or else the first, and a pronoun only if the entity has nothing else."""
        if number not in phrases:
            raise FormatError(where, mark.line, f"entity {number} has no mention; label one as {{{number}:李明}}")
        return phrases[number][max(bisect_left(phrases[number], mark.span[:1]) - 1, 0)]

    omissions, quotations = [], []
    quoted = quotations_by_start(text) if any(mark.kind == "speaker" for mark in marks) else {}
    for mark in (mark for mark in marks if mark.kind != "mention"):
        at, number = mark.span[0], mark.numbers[0]
        if mark.kind != "speaker":
            omissions.append(LabelledOmission(at, mark.kind, mention(number, mark)))
        elif at in quoted:
            quotations.append(LabelledQuotation(quoted.pop(at), mention(number, mark)))
        else:
            cause = f"{{{number}说}} must stand alone, right before the opening mark of a quotation that is in no other"
            raise FormatError(where, mark.line, cause)
    document.split_parts = [[mention(n, split[span]) for n in split[span].numbers] for span in document.split]
    document.omissions, document.quotations = omissions or None, quotations or None
