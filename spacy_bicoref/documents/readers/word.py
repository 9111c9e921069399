"""Word's .docx: the body's paragraphs, tables and text boxes, in order."""

import io
from collections.abc import Sequence
from functools import partial
from typing import Any

from ...errors import require_extra
from ...records.offsets import Segment
from .prose import Prose, WriteBack
from .zipped import BETWEEN_PARTS, rezipped, unzipped

# These hold a second copy of some text, or its pronunciation.
_IS_READ = "not(ancestor::w:moveFrom or ancestor::w:rt or ancestor::*[local-name() = 'Fallback'])"
_KEEP_SPACES = "{http://www.w3.org/XML/1998/namespace}space"


def read_word(content: bytes) -> tuple[Prose, WriteBack]:
    require_extra("word", "docx")
    with unzipped(content, ".docx"):
        _, paragraphs = _open(content)
    prose, start = Prose(BETWEEN_PARTS.join(node.text or "" for node in _texts(paragraphs))), 0
    for nodes in paragraphs:
        for node in nodes:
            if node.tag.endswith("}t"):
                prose.add(start, end := start + len(node.text or ""))
                start = end + len(BETWEEN_PARTS)
            else:
                prose.end_line()
        prose.end_line()
    prose.drop_addresses()
    return prose, partial(_write_back, content, prose)


def _open(content: bytes) -> tuple[Any, list[list[Any]]]:
    """The main part, and the texts, breaks and tabs of each paragraph."""
    import docx
    from docx.oxml.ns import qn

    part = docx.Document(io.BytesIO(content)).part
    paragraphs: dict[Any, list[Any]] = {}  # a text box is a paragraph inside another
    for node in part.element.xpath(f"//w:r/*[self::w:t or self::w:br or self::w:cr or self::w:tab][{_IS_READ}]"):
        paragraphs.setdefault(next(node.iterancestors(qn("w:p"))), []).append(node)
    return part, list(paragraphs.values())


def _texts(paragraphs: list[list[Any]]) -> list[Any]:
    return [node for nodes in paragraphs for node in nodes if node.tag.endswith("}t")]


def _write_back(content: bytes, prose: Prose, edits: Sequence[Segment]) -> bytes:
    part, paragraphs = _open(content)
    for node, text in zip(_texts(paragraphs), prose.edited_source(str, edits).split(BETWEEN_PARTS), strict=False):
        if text != (node.text or ""):
            node.text = text
            node.set(_KEEP_SPACES, "preserve")
    return rezipped(content, {part.partname.membername: part.blob})
