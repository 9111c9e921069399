"""Fitting the mention detector's two networks."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...mentions.edge_features import EdgeFeatures
from ...mentions.extraction import possible_spans
from ...mentions.pruning import END_OUTPUTS, Finding, MentionModel, scored_characters
from ...text.pronouns import PRONOUN, pronoun_form
from ..samples import Sample
from .backprop import FeatureExample, Target
from .fit_feed_forward import adapt_feed_forward, fit_feed_forward
from .settings import RankerSettings

FOLDS = 3


def fit_mentions(samples: Sequence[Sample], settings: RankerSettings) -> tuple[MentionModel, list[list[Finding]]]:
    """The model, and each sample's mentions as found by a model that never saw its heads.

    The resolvers then learn from mentions as doubtful as those they will meet.
    """
    ends, starts = _examples(samples)
    model = MentionModel(
        fit_feed_forward(ends, settings.ends, "Mention heads"),
        fit_feed_forward(starts, settings.starts, "Mention edges"),
        settings.pruning_thresholds[0],
    )
    findings: list[list[Finding]] = [[] for _ in samples]
    for fold in range(FOLDS):
        others = [example for i, example in enumerate(ends) if i % FOLDS != fold] or ends
        blind = replace(
            model, ends=fit_feed_forward(others, replace(settings.ends, members=1), f"Mention heads, fold {fold + 1}")
        )
        findings[fold::FOLDS] = [blind(sample.parse, sample.states) for sample in samples[fold::FOLDS]]
    return model, findings


def adapt_mentions(base: MentionModel, samples: Sequence[Sample], settings: RankerSettings) -> MentionModel:
    ends, starts = _examples(samples)
    return MentionModel(
        adapt_feed_forward(base.ends, ends, settings.ends, "Mention heads"),
        adapt_feed_forward(base.starts, starts, settings.starts, "Mention edges"),
        base.threshold,
    )


def _examples(samples: Sequence[Sample]) -> tuple[list[FeatureExample], list[FeatureExample]]:
    ends, starts = [], []
    for sample in samples:
        features = EdgeFeatures(sample.parse, sample.states)
        ends.append(_end_example(sample, features))
        starts.append(_start_example(sample, features))
    return ends, starts


def _phrases(sample: Sample) -> list[tuple[int, int]]:
    text = sample.document.text
    return [span for chain in sample.document.clusters for span in chain if not PRONOUN.fullmatch(text[slice(*span)])]


def _end_example(sample: Sample, features: EdgeFeatures) -> FeatureExample:
    """Attributes spread along a chain from its pronouns to its other mentions."""
    document, phrases = sample.document, set(_phrases(sample))
    pronouns, characters = scored_characters(features)
    labels = np.full((len(document.text), len(END_OUTPUTS)), -1)
    if not document.partial:  # there, what has no label is unknown
        labels[characters[len(pronouns) :], 0] = 0
        labels[[start for start, _ in pronouns], 1] = 0
    labels[[start for start, _ in document.pronouns], 1] = 1
    for chain in document.clusters:
        words = [document.text[start:end] for start, end in chain]
        forms = [pronoun_form(word) for word in words if PRONOUN.fullmatch(word)]
        bases = {form.base for form in forms if form.person}
        attributes = (
            _verdict(bases & {"他", "她", "她们", "他们", "我", "你"}, bases & {"它", "它们"} or "这里" in words),
            _verdict(bases & {"她", "她们"}, bases & {"他"}),
            _verdict(bases & {"他们", "她们", "它们"}, bases & {"他", "她", "它", "我", "你"}),
        )
        for _, end in phrases.intersection(chain):
            labels[end - 1] = (1, -1, *attributes)
    numbers = np.arange(len(characters))
    targets = [Target(np.where(column >= 0, numbers, -1), column == 1) for column in labels[characters].T]
    return FeatureExample(features.ends(characters), targets, sample.weight)


def _verdict(yes: object, no: object) -> int:
    return -1 if bool(yes) == bool(no) else int(bool(yes))


def _start_example(sample: Sample, features: EdgeFeatures) -> FeatureExample:
    phrases = set(_phrases(sample))
    spans = possible_spans(sample.parse, features.tokens, np.unique([end for _, end in phrases]).astype(int))
    right = np.array([span in phrases for span in zip(spans.starts.tolist(), spans.ends.tolist(), strict=True)], bool)
    has_plain = np.bincount(spans.owners, right & ~spans.coordinated)[spans.owners] > 0
    targets = [
        Target(np.where(~spans.coordinated & has_plain, spans.owners, -1), right),
        Target(np.where(spans.coordinated, spans.owners, -1), right),
    ]
    return FeatureExample(features.spans(spans), targets, sample.weight)
