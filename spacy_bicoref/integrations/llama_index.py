"""A LlamaIndex transformation."""

import hashlib
from collections.abc import Sequence
from typing import Any

from spacy.language import Language
from spacy.util import get_package_version

from ..documents.json_output import kept_fields, kept_names
from ..documents.pipeline import resolver_of
from ..encoder.runtime import KeyedArrays
from ..errors import require_extra
from ..rewriting.standalone import Style
from .splitting import METADATA_KEYS, checked_pipeline, standalone_parts

require_extra("llama-index", "llama_index")

from llama_index.core.schema import BaseNode, MetadataMode, TransformComponent  # noqa: E402
from pydantic import SerializeAsAny, field_serializer  # noqa: E402


class StandaloneTransformation(TransformComponent):
    """Splits whole documents with `splitter`, and makes each node stand alone."""

    splitter: SerializeAsAny[TransformComponent]
    nlp: Language
    style: Style

    def __init__(self, splitter: TransformComponent, nlp: Language | None = None, style: Style = "replace") -> None:
        super().__init__(splitter=splitter, nlp=checked_pipeline(nlp), style=style)  # type: ignore[call-arg]

    @classmethod
    def class_name(cls) -> str:
        return "StandaloneTransformation"

    @field_serializer("nlp")
    def _digest(self, nlp: Language) -> str:
        """An ingestion pipeline's cache goes by this, and must not serve the nodes of other settings or weights."""
        resolver = resolver_of(nlp)
        weights = resolver and KeyedArrays.of(resolver.coref_model.to_archive().arrays).digest
        identity = f"{get_package_version('spacy_bicoref')} {nlp.config.to_str()} {weights}"
        return hashlib.sha256(identity.encode()).hexdigest()

    def __call__(self, nodes: Sequence[BaseNode], **kwargs: Any) -> list[BaseNode]:
        transformed: list[BaseNode] = []
        for document in nodes:
            chunks = self.splitter([document], **kwargs)
            whole, *texts = (node.get_content(MetadataMode.NONE) for node in (document, *chunks))
            for chunk, (text, ours) in zip(chunks, standalone_parts(self.nlp, whole, texts, self.style), strict=True):
                names = kept_names(chunk.metadata, METADATA_KEYS)
                chunk.set_content(text)
                chunk.metadata = kept_fields(chunk.metadata, METADATA_KEYS) | ours
                # Otherwise they are embedded and prompted with, and the chunk's text is there twice.
                for hidden in ("excluded_embed_metadata_keys", "excluded_llm_metadata_keys"):
                    setattr(chunk, hidden, [*(names.get(key, key) for key in getattr(chunk, hidden)), *ours])
            transformed += chunks
        return transformed
