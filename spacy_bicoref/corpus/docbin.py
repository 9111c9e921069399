"""spaCy's binary corpus format."""

import zlib
from collections.abc import Iterable
from pathlib import Path

from spacy.tokens import DocBin
from spacy.vocab import Vocab

from ..errors import BicorefError, FormatError
from ..files import read_bytes, write_bytes
from .document import Document
from .spacy_docs import from_doc, keep_doc, to_doc


def read_docbin(path: Path) -> list[Document]:
    content = read_bytes(path)
    try:
        docs = list(DocBin(store_user_data=True).from_bytes(content).get_docs(Vocab()))
    except (ValueError, KeyError, TypeError, zlib.error):
        raise FormatError(path, None, "not a spaCy DocBin, or cut off; write it again with DocBin.to_disk") from None
    documents = []
    for number, doc in enumerate(docs, start=1):
        try:
            documents.append(from_doc(doc, f"{Path(path).stem}-{number}"))
        except BicorefError as error:
            raise FormatError(path, None, f"Doc {number}: {error}") from None
        keep_doc(documents[-1], doc)
    return documents


def write_docbin(path: Path, documents: Iterable[Document]) -> None:
    vocab = Vocab()
    write_bytes(path, DocBin(store_user_data=True, docs=(to_doc(each, vocab) for each in documents)).to_bytes())
