"""Training all of a ranker's weights, or adapting them to a user's corpus."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from spacy.language import Language

from ...archive import Archive
from ...corpus.document import Document
from ...encoder.runtime import DEFAULT_ENCODER
from ...errors import BicorefError
from ...evaluation.pronoun_scores import with_pronouns
from ...mentions.encoder import FrozenEncoder
from ...resolvers.methods import MethodTuning
from ...resolvers.model import RankerWeights, bundled_weights
from ...resolvers.pair_resolvers import PairModel
from ..cache import cached_encodings
from ..samples import Sample, prepare
from .examples import RankerExample, make_examples
from .fit_mentions import adapt_mentions, fit_mentions
from .fit_ranker import adapt_ranker, fit_pair_resolvers, fit_ranker
from .settings import RankerSettings
from .tune import tune_methods, tune_ranker


@dataclass
class RankerTrainer:
    chinese: Language
    english: Language | None  # without it, a corpus's translations are not used
    settings: RankerSettings
    cache: Path | None = None

    def samples(self, documents: Sequence[Document], weight: float = 1.0) -> list[Sample]:
        samples = prepare(self.chinese, [with_pronouns(d) for d in documents if d.text.strip()], self.cache)
        samples = [sample for sample in samples if len(sample.parse)]
        for sample in samples:
            sample.weight = weight
        if self.settings.preset == "accurate":
            encoder, texts = FrozenEncoder(self.settings.encoder or DEFAULT_ENCODER), [s.parse.text for s in samples]
            for sample, encoding in zip(samples, cached_encodings(encoder, texts, self.cache), strict=True):
                sample.encoding = encoding
        return samples

    def train(self, train: Sequence[Sample], dev: Sequence[Sample], english_resolver: PairModel) -> RankerWeights:
        """Fit everything but PR^E from nothing."""
        _check(train)
        mentions, findings = fit_mentions(train, self.settings)
        examples = make_examples(train, findings, self.english)
        resolvers, probabilities = fit_pair_resolvers(examples, english_resolver)
        ranker = fit_ranker(examples, probabilities, self.settings.ranker)
        return self.tune(RankerWeights(self.settings.preset, mentions, resolvers, MethodTuning(), ranker), dev)

    def adapt(self, base: RankerWeights, train: Sequence[Sample], dev: Sequence[Sample]) -> RankerWeights:
        """Go on training the networks of `base`, which suits a corpus too small to learn from alone."""
        _check(train)
        settings, examples = self.settings.for_adapting(len(train)), self.examples(base, train)
        probabilities = [base.pair_resolvers(example.pairs) for example in examples]
        ranker = adapt_ranker(base.ranker, examples, probabilities, settings.ranker)
        mentions = adapt_mentions(base.mentions, train, settings)
        return self.tune(replace(base, mentions=mentions, ranker=ranker), dev)

    def examples(self, weights: RankerWeights, samples: Sequence[Sample]) -> list[RankerExample]:
        findings = [weights.mentions(sample.parse, sample.states) for sample in samples]
        return make_examples(samples, findings, self.english)

    def tune(self, weights: RankerWeights, dev: Sequence[Sample]) -> RankerWeights:
        if not dev:
            return weights
        trials = []
        for threshold in self.settings.pruning_thresholds:
            pruned = replace(weights, mentions=replace(weights.mentions, threshold=threshold))
            examples = self.examples(pruned, dev)
            tuning, figure = tune_ranker(examples, pruned)
            trials.append((figure, replace(pruned, ranker=replace(weights.ranker, tuning=tuning)), examples))
        _, best, examples = max(trials, key=lambda trial: trial[0])
        return replace(best, method_tuning=tune_methods(examples, best.pair_resolvers))


def load_weights(path: Path | None) -> RankerWeights:
    return RankerWeights.from_archive(Archive.load(path)) if path else bundled_weights()


def samples_for(
    weights: RankerWeights, nlp: Language, documents: Sequence[Document], cache: Path | None
) -> list[Sample]:
    return RankerTrainer(nlp, None, RankerSettings(preset=weights.preset), cache).samples(documents)


def _check(samples: Sequence[Sample]) -> None:
    if not any(
        sample.gold.entity_of(pronoun) is not None for sample in samples for pronoun in sample.document.pronouns
    ):
        raise BicorefError("No pronoun of the training corpus is in a chain. Put pronouns in `clusters` too.")
