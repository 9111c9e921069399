"""What the encoder read from one document."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

HIDDEN_SIZE = 768
ATTENTION_SIZE = 216  # 9 layers of 12 heads, in both directions


class Attention(NamedTuple):
    """Between one pronoun and each token of its window."""

    first_token: int
    roots: np.ndarray  # [tokens, ATTENTION_SIZE]: 255 times the square root of the weight


@dataclass
class Encoding:
    tokens: np.ndarray  # the token of each character
    rows: np.ndarray  # the row of `hidden` for each token; row 0, all zeros, for text that was not encoded
    hidden: np.ndarray
    attention: dict[int, Attention]  # by the pronoun's first character

    def states(self, characters: np.ndarray) -> np.ndarray:
        return self.hidden[self.rows[self.tokens[characters]]]

    def attention_to(self, pronoun: int, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """The attention between a pronoun and the last few tokens of each span, as the root of their sum."""
        first, roots = self.attention[pronoun]
        positions = self.tokens[ends - 1][:, None] - first - np.arange(4)
        inside = (positions >= np.maximum(self.tokens[starts] - first, 0)[:, None]) & (positions < len(roots))
        picked = roots[np.where(inside, positions, 0)].astype(np.float32) * inside[..., None]
        return np.sqrt(np.einsum("ijk,ijk->ik", picked, picked)) / 255
