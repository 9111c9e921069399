"""The training loop of a `FeedForward`."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from tqdm import tqdm

from ..errors import BicorefError
from ..mentions.feed_forward import FeedForward, KeyIndex
from .backprop import Learner, Lesson, Recipe


def fit_network(lessons: Sequence[Lesson], recipe: Recipe, title: str, base: FeedForward | None = None) -> FeedForward:
    lessons = [lesson for lesson in lessons if len(lesson.targets[0].groups)]
    if not lessons:
        raise BicorefError(f"The corpus has nothing to learn from for: {title}. Label chains that hold noun phrases.")
    numbers = range(len(lessons[0].blocks))
    keys = base.keys if base else [_frequent([lesson.blocks[n].codes for lesson in lessons], recipe) for n in numbers]
    moments = [_moments([lesson.blocks[n].dense for lesson in lessons]) for n in numbers]
    indexes = [KeyIndex(own) for own in keys]
    lessons = [
        lesson._replace(
            blocks=[b._replace(codes=find(b.codes)) for find, b in zip(indexes, lesson.blocks, strict=True)]
        )
        for lesson in lessons
    ]
    members = []
    with tqdm(total=recipe.members * recipe.epochs, desc=title, unit="epoch", disable=None) as progress:
        for member in range(recipe.members):
            learner = Learner(keys, moments, len(lessons[0].targets), recipe, recipe.seed + member)
            if base:
                learner.start_from(base, member)
            for epoch in range(recipe.epochs):
                batches = _batches(lessons, recipe.batch_items, learner.random)
                for step, batch in enumerate(batches):
                    learner.step(batch, done=(epoch + step / len(batches)) / recipe.epochs)
                progress.update()
            members.append(learner.network())
    return FeedForward.ensemble(members)


def adapt_network(base: FeedForward, lessons: Sequence[Lesson], recipe: Recipe, title: str) -> FeedForward:
    """Go on from `base` in smaller steps."""
    members, _, width = base.hidden.shape
    return fit_network(
        lessons, replace(recipe, members=members, width=width, learn_rate=recipe.learn_rate / 4), title, base
    )


def _frequent(documents: Sequence[np.ndarray], recipe: Recipe) -> np.ndarray:
    keys, counts = np.unique(np.concatenate([np.unique(codes) for codes in documents]), return_counts=True)
    best = np.argsort(-counts, kind="stable")[: recipe.most_keys]
    return np.sort(keys[best[counts[best] >= min(recipe.least_count, counts.max(initial=0))]])


def _moments(documents: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    sample = np.concatenate(documents[:: 1 + len(documents) // 300]).astype(np.float32)
    spread = sample.std(axis=0)
    return sample.mean(axis=0), np.where(spread > 1e-3, spread, 1).astype(np.float32)


def _batches(lessons: Sequence[Lesson], items: int, random: np.random.Generator) -> list[list[Lesson]]:
    batches: list[list[Lesson]] = []
    size = items
    for i in random.permutation(len(lessons)):
        if size >= items:
            batches.append([])
            size = 0
        batches[-1].append(lessons[i])
        size += len(lessons[i].targets[0].groups)
    return batches
