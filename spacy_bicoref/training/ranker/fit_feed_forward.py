"""The training loop of a `FeedForward`."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from tqdm import tqdm

from ...errors import BicorefError
from ...mentions.feed_forward import FeedForward, KeyIndex
from .backprop import FeatureExample, FeedForwardSettings, Learner


def fit_feed_forward(
    examples: Sequence[FeatureExample], hyper: FeedForwardSettings, title: str, base: FeedForward | None = None
) -> FeedForward:
    examples = [example for example in examples if len(example.targets[0].groups)]
    if not examples:
        raise BicorefError(f"The corpus has nothing to learn from for: {title}. Label chains that hold noun phrases.")
    numbers = range(len(examples[0].blocks))
    keys = base.keys if base else [_frequent([example.blocks[n].codes for example in examples], hyper) for n in numbers]
    moments = [_moments([example.blocks[n].dense for example in examples]) for n in numbers]
    indexes = [KeyIndex(own) for own in keys]
    examples = [
        example._replace(
            blocks=[b._replace(codes=find(b.codes)) for find, b in zip(indexes, example.blocks, strict=True)]
        )
        for example in examples
    ]
    members = []
    with tqdm(total=hyper.members * hyper.epochs, desc=title, unit="epoch", disable=None) as progress:
        for member in range(hyper.members):
            learner = Learner(keys, moments, len(examples[0].targets), hyper, hyper.seed + member)
            if base:
                learner.start_from(base, member)
            for epoch in range(hyper.epochs):
                batches = _batches(examples, hyper.batch_items, learner.random)
                for step, batch in enumerate(batches):
                    learner.step(batch, done=(epoch + step / len(batches)) / hyper.epochs)
                progress.update()
            members.append(learner.network())
    return FeedForward.ensemble(members)


def adapt_feed_forward(
    base: FeedForward, examples: Sequence[FeatureExample], hyper: FeedForwardSettings, title: str
) -> FeedForward:
    """Go on from `base` in smaller steps."""
    members, _, width = base.hidden.shape
    return fit_feed_forward(
        examples, replace(hyper, members=members, width=width, learn_rate=hyper.learn_rate / 4), title, base
    )


def _frequent(documents: Sequence[np.ndarray], hyper: FeedForwardSettings) -> np.ndarray:
    keys, counts = np.unique(np.concatenate([np.unique(codes) for codes in documents]), return_counts=True)
    best = np.argsort(-counts, kind="stable")[: hyper.most_keys]
    return np.sort(keys[best[counts[best] >= min(hyper.least_count, counts.max(initial=0))]])


def _moments(documents: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    sample = np.concatenate(documents[:: 1 + len(documents) // 300]).astype(np.float32)
    spread = sample.std(axis=0)
    return sample.mean(axis=0), np.where(spread > 1e-3, spread, 1).astype(np.float32)


def _batches(examples: Sequence[FeatureExample], items: int, random: np.random.Generator) -> list[list[FeatureExample]]:
    batches: list[list[FeatureExample]] = []
    size = items
    for i in random.permutation(len(examples)):
        if size >= items:
            batches.append([])
            size = 0
        batches[-1].append(examples[i])
        size += len(examples[i].targets[0].groups)
    return batches
