"""EPUB: the chapters in reading order, as one text."""

import posixpath
import re
import zipfile
from collections.abc import Sequence
from functools import partial
from urllib.parse import unquote
from xml.etree import ElementTree

from ...errors import BicorefError
from ...files import decode, mended
from ...records.offsets import Segment
from .html import HtmlReader, escape_html
from .prose import Prose, WriteBack
from .zipped import BETWEEN_PARTS, rezipped, unzipped

_DECLARED_ENCODING = re.compile(r"""\A(<\?xml[^>]*encoding=["'])[^"']*""")


def read_epub(content: bytes, where: str, encoding: str | None) -> tuple[Prose, WriteBack]:
    with unzipped(content, "EPUB") as book:
        chapters = {}
        for name in _spine(book):
            chapters[name] = mended(decode(book.read(name), f"{where}, {name}", encoding), f"{where}, {name}")
    prose, start = Prose(BETWEEN_PARTS.join(chapters.values())), 0
    for chapter in chapters.values():
        HtmlReader(prose).read(start, start + len(chapter))
        prose.end_line()
        start += len(chapter) + len(BETWEEN_PARTS)
    prose.drop_addresses()
    return prose, partial(_write_back, content, list(chapters), prose)


def _spine(book: zipfile.ZipFile) -> list[str]:
    def attributes(name: str, tag: str) -> list[dict[str, str]]:
        return [element.attrib for element in ElementTree.fromstring(book.read(name)).iterfind(f".//{{*}}{tag}")]

    package = attributes("META-INF/container.xml", "rootfile")[0]["full-path"]
    pages = {item["id"]: item["href"] for item in attributes(package, "item") if "html" in item.get("media-type", "")}
    links = [pages[entry["idref"]] for entry in attributes(package, "itemref") if entry["idref"] in pages]
    names = [posixpath.normpath(posixpath.join(posixpath.dirname(package), unquote(link))) for link in links]
    if "META-INF/encryption.xml" in book.namelist():  # often it lists only fonts
        locked = {unquote(entry["URI"]) for entry in attributes("META-INF/encryption.xml", "CipherReference")}
        if locked.intersection(names):
            raise BicorefError("its chapters are locked with DRM; give a copy that is not")
    return names


def _write_back(content: bytes, names: list[str], prose: Prose, edits: Sequence[Segment]) -> bytes:
    before, after = (source.split(BETWEEN_PARTS) for source in (prose.source, prose.edited_source(escape_html, edits)))
    changed = {name: new for name, old, new in zip(names, before, after, strict=False) if new != old}
    return rezipped(content, {name: _DECLARED_ENCODING.sub(r"\1utf-8", new).encode() for name, new in changed.items()})
