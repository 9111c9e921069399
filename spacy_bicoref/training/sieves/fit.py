"""Train and tune the sieves' parameters for Chinese, English or Arabic."""

from collections.abc import Sequence
from itertools import accumulate, chain, pairwise
from pathlib import Path

from spacy.language import Language

from ...corpus.document import Document
from ...errors import BicorefError
from ...evaluation.mention_matching import Matching
from ...mentions.word_lists import bundled_word_lists
from ...resolvers.model import RankerWeights
from ...sieves.parameters import SieveParameters
from ..ranker.trainer import samples_for
from ..samples import Sample
from .examples import arabic_examples, chinese_examples, english_examples, total
from .tune import count_heads, count_pairs, tune


def fit_chinese(
    train: Sequence[Sample],
    dev: Sequence[Sample],
    weights: RankerWeights,
    parameters: SieveParameters,
    tracks: Sequence[str] = ("open", "closed", "linked"),
    matching: Matching = "yardstick",
) -> SieveParameters:
    """Fill `parameters`. The tracks after the first start from its tuning."""
    parameters.pairs = count_pairs(chinese_examples(train, weights, parameters))
    for track in tracks:
        examples = chinese_examples(dev, weights, parameters, track, matching)
        parameters.tunings[track] = tune(examples, parameters.tunings["open"])
    return parameters


def fit_for_rankers(
    nlp: Language,
    train: Sequence[Document],
    dev: Sequence[Document],
    rankers: Sequence[RankerWeights],
    cache: Path | None,
) -> tuple[SieveParameters, float]:
    """Chinese parameters, and their CoNLL F1 on `dev`. Each ranker after the first gets a tuning of its own."""
    if partial := next((document for document in (*train, *dev) if document.partial), None):
        raise BicorefError(f'The sieves need whole chains, and "{partial.id}" is partial. Leave such documents out.')
    first, *others = rankers
    training, samples = (samples_for(first, nlp, part, cache) for part in (train, dev))
    parameters = fit_chinese(training, samples, first, SieveParameters("zh", word_lists=bundled_word_lists()))
    for weights in others:
        examples = chinese_examples(samples_for(weights, nlp, dev, cache), weights, parameters, "linked")
        parameters.tunings[f"linked-{weights.preset}"] = tune(examples, parameters.tunings["linked"])
    return parameters, total(chinese_examples(samples, first, parameters), parameters.tuning()).conll_f


def fit_english_sieves(
    nlp: Language, train: Sequence[Document], devs: Sequence[Sequence[Document]], cache: Path | None
) -> SieveParameters:
    """`devs` has the development documents of each corpus."""
    examples = english_examples(nlp, train, SieveParameters("en"), cache)
    parameters = SieveParameters("en", count_pairs(examples), count_heads(examples))
    corpora = [slice(*ends) for ends in pairwise(accumulate(map(len, devs), initial=0))]
    parameters.tunings["open"] = tune(english_examples(nlp, list(chain(*devs)), parameters, cache), corpora=corpora)
    return parameters


def fit_arabic(train: Sequence[Document], dev: Sequence[Document]) -> SieveParameters:
    if not any(document.noun_phrases for document in train):
        raise BicorefError("Arabic mentions come from parse trees, and this corpus has none. Give CoNLL-2012 files.")
    examples = arabic_examples(train, SieveParameters("ar"))
    parameters = SieveParameters("ar", count_pairs(examples), count_heads(examples))
    parameters.tunings["open"] = tune(arabic_examples(dev, parameters))
    return parameters
