"""A LangChain document transformer."""

from collections.abc import Sequence
from typing import Any

from spacy.language import Language

from ..documents.json_output import kept_fields
from ..errors import BicorefError, require_extra
from ..rewriting.standalone import Style, checked_style
from .splitting import METADATA_KEYS, checked_pipeline, standalone_parts

require_extra("langchain", "langchain_core")

from langchain_core.documents import BaseDocumentTransformer, Document  # noqa: E402


class StandaloneTransformer(BaseDocumentTransformer):
    """Splits whole documents with `splitter`, and makes each chunk stand alone."""

    def __init__(
        self, splitter: BaseDocumentTransformer, nlp: Language | None = None, style: Style = "replace"
    ) -> None:
        if not hasattr(splitter, "transform_documents"):
            raise BicorefError("The first argument is a LangChain splitter, such as RecursiveCharacterTextSplitter().")
        self.splitter, self.nlp, self.style = splitter, checked_pipeline(nlp), checked_style(style)

    def transform_documents(self, documents: Sequence[Document], **kwargs: Any) -> list[Document]:
        transformed = []
        for document in documents:
            chunks = self.splitter.transform_documents([document], **kwargs)
            parts = standalone_parts(self.nlp, document.page_content, [c.page_content for c in chunks], self.style)
            for chunk, (text, ours) in zip(chunks, parts, strict=True):
                theirs = kept_fields(chunk.metadata, METADATA_KEYS)
                transformed.append(Document(text, metadata=theirs | ours, id=chunk.id))
        return transformed
