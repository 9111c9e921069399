"""Fitting PR^C, PR^M and the ranker."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from tqdm import tqdm

from ..mentions.feed_forward import FeatureBlock, FeedForward
from ..resolvers.features.candidates import NEAREST
from ..resolvers.features.entity_state import DENSE_WIDTH
from ..resolvers.features.ranker_features import static_blocks
from ..resolvers.pair_resolvers import PairModel, PairResolvers
from ..resolvers.ranker import TAKES_PARTS, Ranker, Step
from .backprop import Lesson, Recipe, Target
from .fit_network import adapt_network, fit_network
from .fit_pairs import FOLDS, Instances, fit_pair_model, soon_pairs
from .views import DICTIONARY, View


def fit_pair_resolvers(views: Sequence[View], english: PairModel) -> tuple[PairResolvers, list[np.ndarray]]:
    """The resolvers, and each view's probabilities from resolvers that never saw it."""
    chinese, mixed = [], []
    for view in views:
        pairs, candidates, coreferent = view.pairs, view.pairs.candidates, view.coreferent
        chosen = soon_pairs(candidates.groups, candidates.within(NEAREST), coreferent)
        if view.translation == DICTIONARY:
            chinese.append(Instances(pairs.chinese_codes[chosen], coreferent[chosen]))
        mixed.append(Instances(pairs.mixed_codes[chosen[pairs.aligned]], coreferent[chosen & pairs.aligned]))
    chinese_model, blind_chinese = fit_pair_model(
        chinese, [v.number % FOLDS for v in views if v.translation == DICTIONARY]
    )
    mixed_model, blind_mixed = fit_pair_model(mixed, [view.number % FOLDS for view in views])
    blind = [PairResolvers(c, english, m) for c, m in zip(blind_chinese, blind_mixed, strict=True)]
    return PairResolvers(chinese_model, english, mixed_model), [blind[v.number % FOLDS](v.pairs) for v in views]


def fit_ranker(views: Sequence[View], probabilities: Sequence[np.ndarray], recipe: Recipe) -> Ranker:
    """A rough first ranker builds the entities that this one learns from, so they hold errors as real ones do."""
    views, lessons = _static_lessons(views, probabilities)
    rough = fit_network(lessons, replace(recipe, members=1, epochs=min(2, recipe.epochs)), "Rough ranker")
    return Ranker(fit_network(_with_entities(Ranker(_ignoring_entities(rough)), views, lessons), recipe, "Ranker"))


def adapt_ranker(base: Ranker, views: Sequence[View], probabilities: Sequence[np.ndarray], recipe: Recipe) -> Ranker:
    lessons = _with_entities(base, *_static_lessons(views, probabilities))
    return Ranker(adapt_network(base.network, lessons, recipe, "Ranker"), base.tuning)


def _static_lessons(views: Sequence[View], probabilities: Sequence[np.ndarray]) -> tuple[list[View], list[Lesson]]:
    """The views that have candidates, and their lessons. A document's views share its weight."""
    copies = np.bincount([view.number for view in views])
    usable, lessons = [], []
    for view, own in zip(views, probabilities, strict=True):
        if len(view.pairs.candidates.mentions):
            usable.append(view)
            blocks = static_blocks(view.pairs, own, view.sample.encoding)
            lessons.append(Lesson(blocks, _targets(view), view.sample.weight / copies[view.number]))
    return usable, lessons


def _with_entities(reader: Ranker, views: Sequence[View], lessons: Sequence[Lesson]) -> list[Lesson]:
    whole = []
    for view, lesson in zip(tqdm(views, desc="Building entities", unit="text", disable=None), lessons, strict=True):
        steps: list[Step] = []
        reader.decide(view.pairs, lesson.blocks, steps.append)
        blocks = [step.entity_block for step in sorted(steps, key=lambda step: step.group)]
        entities = FeatureBlock(
            np.vstack([block.codes for block in blocks]), np.vstack([block.dense for block in blocks])
        )
        whole.append(lesson._replace(blocks=[*lesson.blocks, entities]))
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


def _targets(view: View) -> list[Target]:
    """A later mention is right only for a pronoun that has no earlier one, or as the name of its speaker."""
    layout, candidates, document = view.pairs.layout, view.pairs.candidates, view.sample.document
    mentions, anaphors, groups = candidates.mentions, candidates.anaphors, candidates.groups
    labelled = np.isin(layout.starts[anaphors], [start for start, _ in document.pronouns])
    coreferent, nominal = view.coreferent, ~layout.is_pronoun[mentions]

    def earlier_if_any(right: np.ndarray) -> np.ndarray:
        has_earlier = np.bincount(groups, right & (mentions < anaphors))[groups] > 0
        return right & ((mentions < anaphors) | ~has_earlier | (layout.speaker_mentions[anaphors] == mentions))

    is_part, parts_known = np.zeros(len(mentions), bool), np.ones(len(mentions), bool)
    for i, (start, _) in enumerate(document.split):
        own = layout.starts[anaphors] == start
        parts = document.split_parts[i] if document.split_parts else []
        parts_known[own] = bool(parts)
        chains = [chain for chain in map(view.sample.gold.entity_of, parts) if chain is not None]
        is_part |= own & (
            np.isin(layout.ends[mentions], [end for _, end in parts]) | np.isin(view.chains[mentions], chains)
        )
    takes_parts = labelled & parts_known & TAKES_PARTS[layout.bases[anaphors]] & (mentions < anaphors)
    return [
        Target(np.where(labelled, groups, -1), earlier_if_any(coreferent)),
        Target(np.where(labelled & nominal, groups, -1), earlier_if_any(coreferent & nominal)),
        Target(np.where(takes_parts, np.arange(len(mentions)), -1), is_part),
    ]
