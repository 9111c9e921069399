"""What the English resolver and the whole English side add: the ranker is trained again without each."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import spacy

from spacy_bicoref.alignment.english_side import EnglishSide
from spacy_bicoref.components.models import read_weights
from spacy_bicoref.corpus.formats import read_corpus
from spacy_bicoref.evaluation.pronoun_scores import Tally
from spacy_bicoref.resolvers.features.bilingual import BilingualPairs
from spacy_bicoref.resolvers.features.ranker_features import static_blocks
from spacy_bicoref.training.ranker.examples import RankerExample
from spacy_bicoref.training.ranker.fit_ranker import fit_pair_resolvers, fit_ranker
from spacy_bicoref.training.ranker.trainer import RankerTrainer
from spacy_bicoref.training.upstream import require_upstream

from ..options import CACHE, UPSTREAM, Cache, Upstream
from ..ranker import ranker_for, read_config
from .paper_tables import markdown, percentages

VARIANTS = ("everything", "without PR^E", "without the English side")


def ablated(
    variant: str, examples: Sequence[RankerExample], probabilities: Sequence[np.ndarray]
) -> tuple[list[RankerExample], list[np.ndarray]]:
    hidden = np.array([False, variant != VARIANTS[0], variant == VARIANTS[2]])
    if variant == VARIANTS[2]:
        examples = [replace(example, pairs=_unaligned(example.pairs)) for example in examples]
    return list(examples), [np.where(hidden, np.nan, own) for own in probabilities]


def _unaligned(pairs: BilingualPairs) -> BilingualPairs:
    side = EnglishSide(pairs.side.parse, [], [None] * len(pairs.counterparts), [], [], True, pairs.side.chinese)
    return BilingualPairs(pairs.layout.discourse, side)


def main(
    config: Path,
    weights_file: Path,
    dev: list[Path],
    upstream: Upstream = UPSTREAM,
    cache: Cache = CACHE,
    members: int = 2,
) -> None:
    """Train the ranker again without PR^E, and without the English side.

    Mentions come from the weights, or for a network's file from the bundled ranker. Translation is by dictionary,
    silver data is left out, and nothing is tuned.
    """
    values, settings = read_config(config)
    require_upstream(upstream)
    weights = ranker_for(read_weights(str(weights_file)), settings.preset)
    trainer = RankerTrainer(spacy.load(values["pipelines"]["chinese"]), None, settings, cache)

    def examples_of(paths: Sequence[Path]) -> list[RankerExample]:
        documents = [document for path in paths for document in read_corpus(Path(path), upstream)]
        return [
            example for example in trainer.examples(weights, trainer.samples(documents)) if len(example.pairs.aligned)
        ]

    train, dev_sets, rows = examples_of(values["corpora"]["train"]), [examples_of([path]) for path in dev], []
    resolvers, probabilities = fit_pair_resolvers(train, weights.pair_resolvers.english)
    for variant in VARIANTS:
        ranker = fit_ranker(*ablated(variant, train, probabilities), replace(settings.ranker, members=members))
        rows.append([f"{settings.preset}, {variant}"])
        for examples in dev_sets:
            total = Tally()
            for example, own in zip(*ablated(variant, examples, [resolvers(e.pairs) for e in examples]), strict=True):
                decisions = ranker.decide(example.pairs, static_blocks(example.pairs, own, example.sample.encoding))
                total += example.tally(ranker.tuning.links(decisions))
            rows[-1].append(" / ".join(percentages(total.link_f, total.referent_f)))
    print(markdown(["Link F / referent F", *(path.stem for path in dev)], rows))
