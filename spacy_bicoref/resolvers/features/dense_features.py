"""The ranker's evidence that comes as numbers, by topic."""

import numpy as np
from scipy.special import logit

from ...mentions.encoding import ATTENTION_SIZE, Encoding
from ...mentions.word_knowledge import word_knowledge
from .bilingual import BilingualPairs
from .mention_table import MentionTable

Dense = dict[str, np.ndarray]


def _odds(*probabilities: np.ndarray) -> np.ndarray:
    return logit(np.column_stack(probabilities).clip(0.002, 0.998))


def pronoun_dense(pairs: BilingualPairs, encoding: Encoding | None) -> Dense:
    layout, pronouns = pairs.layout, pairs.candidates.pronouns.tolist()
    verbs = [layout.telling_verb(i) for i in pronouns]
    after = [layout.discourse.parse.words[_possessed(layout, i)] for i in pronouns]
    dense = {"words": np.hstack([word_knowledge().embed(verbs), word_knowledge().embed(after)])}
    return dense | ({"encoder": encoding.states(layout.starts[pronouns])} if encoding else {})


def candidate_dense(pairs: BilingualPairs, rows: np.ndarray, encoding: Encoding | None) -> Dense:
    layout = pairs.layout
    dense = {
        "words": word_knowledge().embed([layout.discourse.mentions[i].head_word for i in rows.tolist()]),
        "mention": np.hstack([_odds(layout.likelihood), _rivals(layout)])[rows],
        "agreement": _odds(layout.animate, layout.female, layout.plural)[rows],
        "english": np.vstack([pairs.english.shares, np.zeros(4, np.float32)])[pairs.counterparts[rows]],
    }
    if encoding:
        starts, lasts = layout.starts[rows], layout.ends[rows] - 1
        dense["encoder"] = np.mean([encoding.states(np.maximum(lasts - back, starts)) for back in (0, 0, 1, 2)], axis=0)
    return dense


def pair_dense(pairs: BilingualPairs, probabilities: np.ndarray, fit: np.ndarray, encoding: Encoding | None) -> Dense:
    layout, candidates = pairs.layout, pairs.candidates
    gap = np.abs(layout.starts[candidates.anaphors] - layout.ends[candidates.mentions])
    dense = {
        "resolvers": _odds(np.nan_to_num(probabilities, nan=0.1)),
        "english": np.column_stack([pairs.aligned, pairs.alignment_probability]),
        "agreement": fit[:, None],
        "distance": np.log1p(gap).clip(0, 6.5)[:, None],
    }
    return dense | ({"encoder": _attention(pairs, encoding)} if encoding else {})


def _rivals(layout: MentionTable) -> np.ndarray:
    """The likelihood of the mentions that end one or two characters from each, which are mostly other cuts of it."""
    by_end = np.zeros(len(layout.discourse.parse.text) + 3)
    np.maximum.at(by_end, layout.ends[~layout.is_pronoun], layout.likelihood[~layout.is_pronoun])
    nearby = by_end[layout.ends[:, None] + np.array([-2, -1, 1, 2])]
    return nearby / (nearby + layout.likelihood[:, None])


def _possessed(layout: MentionTable, i: int) -> int:
    """The word after a mention, past any 的."""
    words, token = layout.discourse.parse.words, layout.discourse.mentions[i].last + 1
    return min(token + (token < len(words) and words[token] == "的"), len(words) - 1)


def _attention(pairs: BilingualPairs, encoding: Encoding) -> np.ndarray:
    layout, candidates = pairs.layout, pairs.candidates
    attention = np.zeros((len(candidates.mentions), ATTENTION_SIZE), np.float16)
    for group, pronoun in enumerate(layout.starts[candidates.pronouns].tolist()):
        mentions = candidates.mentions[candidates.of(group)]
        attention[candidates.of(group)] = encoding.attention_to(pronoun, layout.starts[mentions], layout.ends[mentions])
    return attention
