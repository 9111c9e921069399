"""The position model of word alignment: a hidden Markov model over jumps (Vogel, Ney and Tillmann 1996)."""

from functools import lru_cache

import numpy as np

UNALIGNED = 0.2  # the prior that a word translates nothing
_FREE_JUMP = 0.15  # Chinese and English reorder whole phrases, so no jump may be ruled out
_DECAY = 0.6


@lru_cache(maxsize=128)
def _jumps(length: int) -> np.ndarray:
    """Row i + 1 holds the chances of going from position i to each other; row 0 is the start."""
    distance = np.arange(length)[None, :] - np.arange(-1, length)[:, None]
    weights = _DECAY ** np.abs(distance - 1) * np.where(distance == 1, 2.0, 1.0)
    return (1 - _FREE_JUMP) * weights / weights.sum(axis=1, keepdims=True) + _FREE_JUMP / length


def _one_way(affinity: np.ndarray, unaligned: np.ndarray) -> np.ndarray:
    """For [pair, word, position], the posterior that the word comes from that position of the other sentence."""
    pairs, words, positions = affinity.shape
    jumps = _jumps(positions)
    emitted = affinity * (1 - UNALIGNED)
    arrived = np.empty_like(emitted)
    scales = np.empty((pairs, words, 1))
    forward = np.zeros((pairs, positions + 1))
    forward[:, 0] = 1
    for word in range(words):
        arrived[:, word] = (forward @ jumps) * emitted[:, word]
        forward *= unaligned[:, word, None]  # an unaligned word leaves the position where it was
        forward[:, 1:] += arrived[:, word]
        scales[:, word] = forward.sum(axis=1, keepdims=True)
        forward /= scales[:, word]
    backward = np.ones_like(forward)
    for word in reversed(range(words)):
        backward /= scales[:, word]
        arrived[:, word] *= backward[:, 1:]
        backward = (backward[:, 1:] * emitted[:, word]) @ jumps.T + backward * unaligned[:, word, None]
    return arrived


def posteriors(affinity: np.ndarray, chinese_unaligned: np.ndarray, english_unaligned: np.ndarray) -> np.ndarray:
    """The geometric mean of both directions' posteriors, for sentence pairs of one shape.

    `affinity[pair, chinese, english]` is how many times likelier two words are together than apart. Unlike a
    conditional probability, that ratio serves both directions. The other two hold each word's rate of aligning
    with nothing.
    """
    from_english = _one_way(affinity, chinese_unaligned)
    from_chinese = _one_way(affinity.transpose(0, 2, 1), english_unaligned)
    return np.sqrt(from_english * from_chinese.transpose(0, 2, 1)).clip(max=1)
