"""HTML and XHTML."""

import html
import re
from html.parser import HTMLParser

from .prose import Prose

_UNREAD = {
    *("code", "kbd", "pre", "samp", "script", "style", "svg", "math", "rt", "rp"),
    *("title", "nav", "noscript", "template", "textarea", "select", "iframe"),
}
_BREAKING = {
    *("p", "div", "br", "hr", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "pre", "center", "address"),
    *("ul", "ol", "li", "dl", "dt", "dd", "table", "caption", "tr", "td", "th", "figure", "figcaption", "button"),
    *("body", "main", "article", "section", "aside", "header", "footer", "nav", "details", "summary", "form"),
}
_WRAP = re.compile(r"(?<![ \t])[ \t]*+[\r\n][ \t\r\n]*")


def read_html(source: str) -> Prose:
    prose = Prose(source)
    HtmlReader(prose).read(0, len(source))
    prose.drop_addresses()
    return prose


def escape_html(text: str) -> str:
    return html.escape(text, quote=False)


class HtmlReader(HTMLParser):
    """Adds to the prose what a browser shows as running text."""

    def __init__(self, prose: Prose) -> None:
        super().__init__()
        self.prose = prose
        self.unread: list[str] = []  # the open elements whose text is left out

    def read(self, start: int, end: int) -> None:
        """A stretch of the prose's source."""
        markup = self.prose.source[start:end]
        self._line_starts, self._end = [start, *(start + line.end() for line in re.finditer("\n", markup))], end
        self.reset()
        self.feed(markup)
        self.close()

    def parse_marked_section(self, i: int, report: int = 1) -> int:
        """`<![` begins a comment for a browser, where some releases of Python raise an error."""
        return self.parse_bogus_comment(i)

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag in _UNREAD:
            self.unread.append(tag)
        if tag in _BREAKING:
            self.prose.end_line()

    def handle_endtag(self, tag: str) -> None:
        if tag in self.unread:
            del self.unread[self.unread.index(tag) :]
        elif tag == "ruby":  # its parts need no end tags
            self.unread = [name for name in self.unread if name not in ("rt", "rp")]
        if tag in _BREAKING:
            self.prose.end_line()

    def handle_data(self, data: str) -> None:
        if self.unread:
            return
        (line, column), source = self.getpos(), self.prose.source
        start = self._line_starts[line - 1] + column
        # The entities in `data` are already undone, so its length is not that of the source.
        end = start + len(data) if source[start] == "<" else source.find("<", start, self._end)
        end = self._end if end < 0 else end
        for wrap in _WRAP.finditer(source, start, end):
            self.prose.add_with_entities(start, wrap.start())
            self.prose.wrap()
            start = wrap.end()
        self.prose.add_with_entities(start, end)
