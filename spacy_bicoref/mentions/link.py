"""What a resolver says of one pronoun."""

from typing import NamedTuple


class MentionLink(NamedTuple):
    """Indices into the list of mentions."""

    pronoun: int
    antecedent: int
    referents: tuple[int, ...]  # none, one, or the separate phrases that a plural pronoun stands for
    score: float
