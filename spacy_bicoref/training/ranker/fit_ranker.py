"""Fitting PR^C, PR^M and the ranker."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from tqdm import tqdm

from ...mentions.feed_forward import FeatureBlock, FeedForward
from ...resolvers.features.candidates import NEAREST
from ...resolvers.features.entity_state import DENSE_WIDTH
from ...resolvers.features.ranker_features import static_blocks
from ...resolvers.pair_resolvers import PairModel, PairResolvers
from ...resolvers.ranker import TAKES_PARTS, Ranker, Step
from .backprop import FeatureExample, FeedForwardSettings, Target
from .examples import DICTIONARY, RankerExample
from .fit_feed_forward import adapt_feed_forward, fit_feed_forward
from .fit_pairs import FOLDS, Instances, fit_pair_model, soon_pairs


def fit_pair_resolvers(examples: Sequence[RankerExample], english: PairModel) -> tuple[PairResolvers, list[np.ndarray]]:
    """The resolvers, and each example's probabilities from resolvers that never saw it."""
    chinese, mixed = [], []
    for example in examples:
        pairs, candidates, coreferent = example.pairs, example.pairs.candidates, example.coreferent
        chosen = soon_pairs(candidates.groups, candidates.within(NEAREST), coreferent) & example.known
        if example.translation == DICTIONARY:
            chinese.append(Instances(pairs.chinese_codes[chosen], coreferent[chosen]))
        mixed.append(Instances(pairs.mixed_codes[chosen[pairs.aligned]], coreferent[chosen & pairs.aligned]))
    chinese_model, blind_chinese = fit_pair_model(
        chinese, [e.number % FOLDS for e in examples if e.translation == DICTIONARY]
    )
    mixed_model, blind_mixed = fit_pair_model(mixed, [example.number % FOLDS for example in examples])
    blind = [PairResolvers(c, english, m) for c, m in zip(blind_chinese, blind_mixed, strict=True)]
    return PairResolvers(chinese_model, english, mixed_model), [blind[e.number % FOLDS](e.pairs) for e in examples]


def fit_ranker(
    examples: Sequence[RankerExample], probabilities: Sequence[np.ndarray], hyper: FeedForwardSettings
) -> Ranker:
    """A rough first ranker builds the entities that this one learns from, so they hold errors as real ones do."""
    examples, encoded = _static_features(examples, probabilities)
    rough = fit_feed_forward(encoded, replace(hyper, members=1, epochs=min(2, hyper.epochs)), "Rough ranker")
    encoded = _with_entities(Ranker(_ignoring_entities(rough)), examples, encoded)
    return Ranker(fit_feed_forward(encoded, hyper, "Ranker"))


def adapt_ranker(
    base: Ranker, examples: Sequence[RankerExample], probabilities: Sequence[np.ndarray], hyper: FeedForwardSettings
) -> Ranker:
    encoded = _with_entities(base, *_static_features(examples, probabilities))
    return Ranker(adapt_feed_forward(base.network, encoded, hyper, "Ranker"), base.tuning)


def _static_features(
    examples: Sequence[RankerExample], probabilities: Sequence[np.ndarray]
) -> tuple[list[RankerExample], list[FeatureExample]]:
    """The examples that have candidates, and their features. A document's examples share its weight."""
    copies = np.bincount([example.number for example in examples])
    usable, encoded = [], []
    for example, own in zip(examples, probabilities, strict=True):
        if len(example.pairs.candidates.mentions):
            usable.append(example)
            blocks = static_blocks(example.pairs, own, example.sample.encoding)
            encoded.append(FeatureExample(blocks, _targets(example), example.sample.weight / copies[example.number]))
    return usable, encoded


def _with_entities(
    reader: Ranker, examples: Sequence[RankerExample], encoded: Sequence[FeatureExample]
) -> list[FeatureExample]:
    whole = []
    for example, items in zip(tqdm(examples, "Building entities", unit="text", disable=None), encoded, strict=True):
        steps: list[Step] = []
        reader.decide(example.pairs, items.blocks, steps.append)
        blocks = [step.entity_block for step in sorted(steps, key=lambda step: step.group)]
        entities = FeatureBlock(np.vstack([b.codes for b in blocks]), np.vstack([b.dense for b in blocks]))
        whole.append(items._replace(blocks=[*items.blocks, entities]))
    return whole


def _ignoring_entities(network: FeedForward) -> FeedForward:
    """The same network, accepting the block of entity evidence and giving it no weight."""
    shape = network.embeddings[-1].shape[1:]
    return replace(
        network,
        keys=[*network.keys, np.zeros(0, np.uint32)],
        embeddings=[*network.embeddings, np.zeros((1, *shape), np.float32)],
        projections=[*network.projections, np.zeros((DENSE_WIDTH + 1, *shape), np.float32)],
    )


def _targets(example: RankerExample) -> list[Target]:
    """A later mention is right only for a pronoun that has no earlier one, or as the name of its speaker."""
    layout, candidates, document = example.pairs.layout, example.pairs.candidates, example.sample.document
    mentions, anaphors, groups = candidates.mentions, candidates.anaphors, candidates.groups
    labelled = np.isin(layout.starts[anaphors], [start for start, _ in document.pronouns])
    coreferent, nominal = example.coreferent, ~layout.is_pronoun[mentions]

    def earlier_if_any(right: np.ndarray) -> np.ndarray:
        has_earlier = np.bincount(groups, right & (mentions < anaphors))[groups] > 0
        return right & ((mentions < anaphors) | ~has_earlier | (layout.speaker_mentions[anaphors] == mentions))

    is_part, parts_known = np.zeros(len(mentions), bool), np.ones(len(mentions), bool)
    for i, (start, _) in enumerate(document.split):
        own = layout.starts[anaphors] == start
        parts = document.split_parts[i] if document.split_parts else []
        parts_known[own] = bool(parts)
        chains = [chain for chain in map(example.sample.gold.entity_of, parts) if chain is not None]
        is_part |= own & (
            np.isin(layout.ends[mentions], [end for _, end in parts]) | np.isin(example.chains[mentions], chains)
        )
    known = labelled & (example.known | is_part)
    takes_parts = known & parts_known & TAKES_PARTS[layout.bases[anaphors]] & (mentions < anaphors)
    return [
        Target(np.where(known, groups, -1), earlier_if_any(coreferent)),
        Target(np.where(known & nominal, groups, -1), earlier_if_any(coreferent & nominal)),
        Target(np.where(takes_parts, np.arange(len(mentions)), -1), is_part),
    ]
