"""Training a bundled ranker from a config file."""

from pathlib import Path

import spacy
from confection import Config

from spacy_bicoref.archive import Archive
from spacy_bicoref.corpus.english import read_gap, read_litbank, read_ontogum
from spacy_bicoref.corpus.formats import read_corpus
from spacy_bicoref.resolvers.model import RankerWeights, bundled_weights
from spacy_bicoref.resolvers.pair_resolvers import PairModel
from spacy_bicoref.training.ranker.settings import RankerSettings
from spacy_bicoref.training.ranker.trainer import RankerTrainer
from spacy_bicoref.training.upstream import require_upstream

from .english_resolver import fit_english
from .options import CACHE, UPSTREAM, Cache, Output, Upstream


def read_config(path: Path) -> tuple[Config, RankerSettings]:
    config = Config().from_disk(path)
    return config, RankerSettings().updated(config.get("training", {}))


def ranker_for(given: Archive, preset: str) -> RankerWeights:
    """The given weights if they are a ranker's, else the preset's bundled ranker."""
    return bundled_weights(preset) if given.values.get("model") == "network" else RankerWeights.from_archive(given)


def train_from_config(config_path: Path, upstream: Path, cache: Path) -> RankerWeights:
    config, settings = read_config(config_path)
    require_upstream(upstream)
    chinese, english = (spacy.load(config["pipelines"][language]) for language in ("chinese", "english"))
    trainer = RankerTrainer(chinese, english, settings, cache)
    corpora = config["corpora"]
    train, silver, dev = (
        [document for path in corpora.get(part, ()) for document in read_corpus(Path(path), upstream)]
        for part in ("train", "silver", "dev")
    )
    samples = trainer.samples(train) + trainer.samples(silver, corpora.get("silver_weight", 1.0))
    return trainer.train(samples, trainer.samples(dev), PairModel.from_archive(Archive.load(Path(corpora["english"]))))


def fit_english_resolver(output: Output, upstream: Upstream = UPSTREAM, cache: Cache = CACHE) -> None:
    """Fit PR^E on the training parts of OntoGUM, LitBank and GAP."""
    require_upstream(upstream, ["gum", "litbank", "gap"])
    documents = [d for read in (read_ontogum, read_litbank, read_gap) for d in read(upstream, "train")]
    fit_english(spacy.load("en_core_web_sm", exclude=["lemmatizer"]), documents, cache).to_archive().save(output)


def fit_preset(config: Path, output: Output, upstream: Upstream = UPSTREAM, cache: Cache = CACHE) -> None:
    """Parse, translate, align, fit and tune a ranker and the 2014 resolvers, as a file in configs/ says."""
    train_from_config(config, upstream, cache).to_archive().save(output)
