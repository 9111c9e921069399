"""Markdown, with tables and front matter."""

import re
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from .html import HtmlReader
from .prose import Prose

_FRONT_MATTER = re.compile(r"(---|\+\+\+)\r?\n(?=[\w\"'-]+ *[:=]).*?\n\1[ \t]*(?=\r?\n|\Z)", re.S)
_LINE_END = re.compile(r"\r\n?|\n")
_UNCHANGED = re.compile(r"\||[^|\s](?:[^|\n]*[^|\s])?")  # the block parser drops indents, and the \ of a table's \|
# CommonMark takes these for text: the stars of **李明：**他, footnotes, check boxes, GitHub's alerts, and formulas.
_MARK = re.compile(r"\*\*|~~|\[\^[^\]\s]+\]:?|\A\[[ xX]\] |\A\[![A-Za-z]+\]|\$\$[^$]+\$\$")
_SENTENCE_ENDS = "。！？…”」：；"


def read_markdown(source: str) -> Prose:
    prose = Prose(source)
    tags = HtmlReader(prose)
    done = front.end() if (front := _FRONT_MATTER.match(source)) else 0
    line_starts = [done, *(end.end() for end in _LINE_END.finditer(source, done)), len(source)]
    for block in _parser().parse(source[done:]):
        if block.type in ("inline", "html_block") and block.map:
            start, end = max(line_starts[block.map[0]], done), line_starts[block.map[1]]
            if block.type == "html_block":
                tags.read(start, end)
            else:
                done = _read_inline(block, start, end, tags)
                tags.unread.clear()  # a tag that a sentence only talks about must not hide the rest of the file
            prose.end_line()
    prose.drop_addresses()
    return prose


def escape_markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|~#]", r"\\\g<0>", text)


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("text_join")
    parser.inline.ruler.before("text", "place", _note_place)
    return parser


def _note_place(state: StateInline, silent: bool) -> bool:
    """markdown-it keeps no offsets inside a block, so this rule notes one before every step and matches nothing."""
    if not silent:
        state.push("place", "", 0).meta["at"] = state.pos
    return False


def _read_inline(block: Token, start: int, end: int, tags: HtmlReader) -> int:
    """Returns how far the source is read, since a table's cells share a line."""
    prose, places = tags.prose, dict[int, int]()
    for part in _UNCHANGED.finditer(block.content):
        found = prose.source.index(part[0], start, end)
        start = found + len(part[0])
        places.update(zip(range(*part.span()), range(found, start), strict=True))
    marks = {at for mark in _MARK.finditer(block.content) for at in range(*mark.span())}
    at, is_address = 0, False
    for token in block.children or ():
        if token.type == "place":
            at = token.meta["at"]
        elif token.markup == "autolink":
            is_address = token.type == "link_open"
        elif token.type == "html_inline":
            tags.read(places[at], places[at + len(token.content) - 1] + 1)
        elif token.type in ("softbreak", "hardbreak"):
            is_meant = token.type == "hardbreak" or block.content.endswith("  ", 0, at) or prose.follows(_SENTENCE_ENDS)
            prose.end_line() if is_meant else prose.wrap()
        elif tags.unread or is_address:
            continue
        elif token.type == "text_special" and token.content != token.markup and at not in marks:
            prose.add(places[at], places.get(at + len(token.markup) - 1, places[at]) + 1, token.content)
        elif token.type in ("text", "text_special"):
            for i in range(at, at + len(token.content)):
                if i in places and i not in marks:
                    prose.add(places[i], places[i] + 1)
    return start
