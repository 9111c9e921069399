"""Chinese pronoun resolution and coreference for spaCy, with the help of English."""

from .components import factories  # noqa: F401 (registers the extensions, for Docs that are loaded with no pipeline)
from .components.links import PronounLink
from .errors import BicorefError, BicorefWarning, FormatError

__all__ = ["BicorefError", "BicorefWarning", "FormatError", "PronounLink"]
