"""Chinese pronoun resolution and coreference for spaCy, with the help of English."""

from .components import factories, sieve_factory  # noqa: F401 (Docs loaded with no pipeline need their extensions)
from .components.explain import explain
from .components.followups import rewrite
from .components.links import PronounLink
from .components.resolution import stored_resolution
from .components.rewritten import standalone, standalone_edits
from .errors import BicorefError, BicorefWarning, FormatError

__all__ = [
    "BicorefError",
    "BicorefWarning",
    "FormatError",
    "PronounLink",
    "explain",
    "rewrite",
    "standalone",
    "standalone_edits",
    "stored_resolution",
]
