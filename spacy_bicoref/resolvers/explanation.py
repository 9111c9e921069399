"""Why the ranker prefers one candidate to another."""

from typing import NamedTuple

import numpy as np

from ..mentions.encoding import Encoding
from ..mentions.feed_forward import FeatureBlock, FeedForward
from .constraints import score_offsets
from .features.bilingual import BilingualPairs
from .features.ranker_features import CANDIDATE, PAIR, described_blocks
from .model import RankerWeights
from .ranker import Step

TOPICS = {
    "resolvers": "the three mention-pair resolvers",
    "english": "the English side",
    "agreement": "gender, number and animacy",
    "speaker": "who is speaking",
    "distance": "distance",
    "syntax": "grammatical role and context",
    "words": "its words",
    "mention": "how likely it is to be a mention",
    "entity": "its entity's salience and earlier pronouns",
    "encoder": "the encoder",
    "rules": "a rule on agreement or stated speakers",
}
# A template belongs to the first topic that names one of its atoms, and otherwise to syntax.
_ATOMS = {
    "english": "english_form english_dep english_head english_gender english_number english_same_head",
    "speaker": "voices is_speaker names_voice source",
    "agreement": "gender number animacy fit noun name",
    "distance": "sentences clauses mentions characters lines forward subjects fitting fitting_subjects adjacent",
    "words": "head first last_character first_character entity",
    "mention": "edge length nesting",
    "entity": "frequency is_first next_use",
}
_RIVALS = 3


class Weighed(NamedTuple):
    mention: int
    probability: float
    resolvers: tuple[float, ...]  # PR^C, PR^E and PR^M, NaN for NA
    evidence: list[tuple[str, float]]  # strongest first


def weigh_candidates(
    model: RankerWeights, pairs: BilingualPairs, encoding: Encoding | None, pronoun: int
) -> list[Weighed]:
    """Likeliest first. A topic's weight is the log odds that a candidate would lose with its best rivals' values."""
    group = int(np.searchsorted(pairs.candidates.pronouns, pronoun))
    items = pairs.candidates.of(group)
    if items.start == items.stop:
        return []
    probabilities = model.pair_resolvers(pairs)
    described = described_blocks(pairs, probabilities, encoding)
    steps: list[Step] = []
    model.ranker.decide(pairs, [block for block, _ in described], steps.append)
    step = next(step for step in steps if step.group == group)
    blocks = [_one_row_each(block.take(items)) for block, _ in described] + [step.entity_block]
    topics = [
        (np.array([""] * blocks[0].codes.shape[1]), np.array([""] * blocks[0].dense.shape[1])),  # the same for all
        *(
            (
                np.array([_topic(name) for name in templates.names]),
                np.repeat(list(dense), [v.shape[1] for v in dense.values()]),
            )
            for templates, (_, dense) in zip((CANDIDATE, PAIR), described[1:], strict=True)
        ),
        (np.array(["entity"] * blocks[3].codes.shape[1]), np.array(["entity"] * blocks[3].dense.shape[1])),
    ]
    order = np.argsort(-step.probabilities, kind="stable")
    weights = {topic: _loss(model.ranker.network, blocks, topics, topic, order[:_RIVALS]) for topic in TOPICS}
    weights["rules"] = score_offsets(pairs)[items]
    return [
        Weighed(
            int(pairs.candidates.mentions[items][i]),
            float(step.probabilities[i]),
            tuple(probabilities[items][i].tolist()),
            sorted(
                ((TOPICS[t], float(w[i])) for t, w in weights.items() if abs(w[i]) > 0.05), key=lambda e: -abs(e[1])
            ),
        )
        for i in order
    ]


def _topic(template: str) -> str:
    atoms = {atom.rpartition(".")[2] for atom in template.split()}
    return next((topic for topic, names in _ATOMS.items() if atoms.intersection(names.split())), "syntax")


def _one_row_each(block: FeatureBlock) -> FeatureBlock:
    return (
        block if block.item_rows is None else FeatureBlock(block.codes[block.item_rows], block.dense[block.item_rows])
    )


def _loss(
    network: FeedForward,
    blocks: list[FeatureBlock],
    topics: list[tuple[np.ndarray, np.ndarray]],
    topic: str,
    rivals: np.ndarray,
) -> np.ndarray:
    scores = network(blocks)[:, 0]
    losses = np.zeros(len(scores))
    for rival in rivals:
        swapped = [
            FeatureBlock(
                np.where(of_codes == topic, b.codes[rival], b.codes),
                np.where(of_dense == topic, b.dense[rival], b.dense),
            )
            for b, (of_codes, of_dense) in zip(blocks, topics, strict=True)
        ]
        losses += scores - network(swapped)[:, 0]
    return losses / np.maximum(len(rivals) - np.isin(np.arange(len(scores)), rivals), 1)
