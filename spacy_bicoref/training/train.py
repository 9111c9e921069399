"""Training a whole model, or adapting one to a user's corpus."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from spacy.language import Language

from ..corpus.document import Document
from ..encoder.runtime import DEFAULT_ENCODER
from ..errors import BicorefError
from ..evaluation.examples import with_pronouns
from ..mentions.encoder import Encoder
from ..resolvers.methods import MethodTuning
from ..resolvers.model import RankerWeights
from ..resolvers.pair_resolvers import PairModel
from .cache import cached_encodings
from .fit_mentions import adapt_mentions, fit_mentions
from .fit_ranker import adapt_ranker, fit_pair_resolvers, fit_ranker
from .samples import Sample, prepare
from .settings import Settings
from .tune import tune_methods, tune_ranker
from .views import View, make_views


@dataclass
class Trainer:
    chinese: Language
    english: Language | None  # without it, a corpus's translations are not used
    settings: Settings
    cache: Path | None = None

    def samples(self, documents: Sequence[Document], weight: float = 1.0) -> list[Sample]:
        samples = prepare(self.chinese, [with_pronouns(d) for d in documents if d.text.strip()], self.cache)
        samples = [sample for sample in samples if len(sample.parse)]
        for sample in samples:
            sample.weight = weight
        if self.settings.preset == "accurate":
            encoder, texts = Encoder(self.settings.encoder or DEFAULT_ENCODER), [s.parse.text for s in samples]
            for sample, encoding in zip(samples, cached_encodings(encoder, texts, self.cache), strict=True):
                sample.encoding = encoding
        return samples

    def train(self, train: Sequence[Sample], dev: Sequence[Sample], english_resolver: PairModel) -> RankerWeights:
        """Fit everything but PR^E from nothing."""
        _check(train)
        mentions, findings = fit_mentions(train, self.settings)
        views = make_views(train, findings, self.english)
        resolvers, probabilities = fit_pair_resolvers(views, english_resolver)
        ranker = fit_ranker(views, probabilities, self.settings.ranker)
        return self.tune(RankerWeights(self.settings.preset, mentions, resolvers, MethodTuning(), ranker), dev)

    def adapt(self, base: RankerWeights, train: Sequence[Sample], dev: Sequence[Sample]) -> RankerWeights:
        """Go on training a model's networks, which suits a corpus too small to learn from alone."""
        _check(train)
        views = self.views(base, train)
        probabilities = [base.pair_resolvers(view.pairs) for view in views]
        ranker = adapt_ranker(base.ranker, views, probabilities, self.settings.ranker)
        return self.tune(
            replace(base, mentions=adapt_mentions(base.mentions, train, self.settings), ranker=ranker), dev
        )

    def views(self, model: RankerWeights, samples: Sequence[Sample]) -> list[View]:
        return make_views(samples, [model.mentions(sample.parse, sample.states) for sample in samples], self.english)

    def tune(self, model: RankerWeights, dev: Sequence[Sample]) -> RankerWeights:
        if not dev:
            return model
        trials = []
        for threshold in self.settings.pruning_thresholds:
            pruned = replace(model, mentions=replace(model.mentions, threshold=threshold))
            views = self.views(pruned, dev)
            tuning, figure = tune_ranker(views, pruned)
            trials.append((figure, replace(pruned, ranker=replace(model.ranker, tuning=tuning)), views))
        _, best, views = max(trials, key=lambda trial: trial[0])
        return replace(best, method_tuning=tune_methods(views, best.pair_resolvers))


def _check(samples: Sequence[Sample]) -> None:
    if not any(
        sample.gold.entity_of(pronoun) is not None for sample in samples for pronoun in sample.document.pronouns
    ):
        raise BicorefError("No pronoun of the training corpus is in a chain. Put pronouns in `clusters` too.")
