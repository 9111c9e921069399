"""The mentions that the sieves are scored on in a language that has no parser."""

from ..corpus.document import Document
from ..records.offsets import Offsets


def tree_mentions(document: Document) -> list[Offsets]:
    """The NP nodes and the pronouns of a CoNLL file's parse trees."""
    tagged = zip(document.tokens, document.tags, strict=False)
    return [*document.noun_phrases, *(token for token, tag in tagged if tag.startswith("PRP") or "PRON" in tag)]
