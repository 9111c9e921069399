"""What the English resolver and the whole English side add: the ranker is trained again without each."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import spacy
import typer

from ..alignment.english_side import EnglishSide
from ..archive import Archive
from ..corpus.formats import read_corpus
from ..resolvers.features.bilingual import BilingualPairs
from ..resolvers.features.ranker_features import static_blocks
from ..resolvers.model import RankerWeights
from ..training.fit_ranker import fit_pair_resolvers, fit_ranker
from ..training.run import read_config
from ..training.train import Trainer
from ..training.views import View
from .pronoun_scores import Tally
from .tables import markdown, percentages

VARIANTS = ("everything", "without PR^E", "without the English side")


def ablated(
    variant: str, views: Sequence[View], probabilities: Sequence[np.ndarray]
) -> tuple[list[View], list[np.ndarray]]:
    hidden = np.array([False, variant != VARIANTS[0], variant == VARIANTS[2]])
    if variant == VARIANTS[2]:
        views = [replace(view, pairs=_unaligned(view.pairs)) for view in views]
    return list(views), [np.where(hidden, np.nan, own) for own in probabilities]


def _unaligned(pairs: BilingualPairs) -> BilingualPairs:
    side = EnglishSide(pairs.side.parse, [], [None] * len(pairs.counterparts), [], [], True)
    return BilingualPairs(pairs.layout, pairs.candidates, side)


def main(
    config: Path,
    weights: Path,
    dev: list[Path],
    upstream: Path | None = None,
    cache: Path | None = None,
    members: int = 2,
) -> None:
    """Mentions come from `weights`. Translation is by dictionary, silver data is left out, and nothing is tuned."""
    values, settings = read_config(config)
    model = RankerWeights.from_archive(Archive.load(weights))
    trainer = Trainer(spacy.load(values["pipelines"]["chinese"]), None, settings, cache)

    def views_of(paths: Sequence[Path]) -> list[View]:
        documents = [document for path in paths for document in read_corpus(Path(path), upstream)]
        return [view for view in trainer.views(model, trainer.samples(documents)) if len(view.pairs.aligned)]

    train, dev_sets, rows = views_of(values["corpora"]["train"]), [views_of([path]) for path in dev], []
    resolvers, probabilities = fit_pair_resolvers(train, model.pair_resolvers.english)
    for variant in VARIANTS:
        ranker = fit_ranker(*ablated(variant, train, probabilities), replace(settings.ranker, members=members))
        rows.append([f"{settings.preset}, {variant}"])
        for views in dev_sets:
            total = Tally()
            for view, own in zip(*ablated(variant, views, [resolvers(v.pairs) for v in views]), strict=True):
                decisions = ranker.decide(view.pairs, static_blocks(view.pairs, own, view.sample.encoding))
                total += view.tally(ranker.tuning.links(decisions))
            rows[-1].append(" / ".join(percentages(total.link_f, total.referent_f)))
    print(markdown(["Link F / referent F", *(path.stem for path in dev)], rows))


if __name__ == "__main__":
    typer.run(main)
