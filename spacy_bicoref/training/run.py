"""Train a preset from a config file, as `spacy project run train` does."""

import gc
from pathlib import Path

import spacy
import typer
from confection import Config

from ..archive import Archive
from ..corpus.english import read_gap, read_litbank, read_ontogum
from ..corpus.formats import read_corpus
from ..errors import BicorefError
from ..resolvers.model import RankerWeights
from ..resolvers.pair_resolvers import PairModel
from .fit_english import fit_english
from .settings import Settings
from .train import Trainer
from .upstream import require_upstream


def read_config(path: Path) -> tuple[Config, Settings]:
    config = Config().from_disk(path)
    return config, Settings().updated(config.get("training", {}))


def train_from_config(config_path: Path, upstream: Path, cache: Path) -> RankerWeights:
    config, settings = read_config(config_path)
    require_upstream(upstream)
    chinese, english = (spacy.load(config["pipelines"][language]) for language in ("chinese", "english"))
    trainer = Trainer(chinese, english, settings, cache)
    corpora = config["corpora"]
    train, silver, dev = (
        [document for path in corpora.get(part, ()) for document in read_corpus(Path(path), upstream)]
        for part in ("train", "silver", "dev")
    )
    samples = trainer.samples(train) + trainer.samples(silver, corpora.get("silver_weight", 1.0))
    return trainer.train(samples, trainer.samples(dev), PairModel.from_archive(Archive.load(Path(corpora["english"]))))


app = typer.Typer(pretty_exceptions_enable=False)


@app.command()
def english(output: Path, upstream: Path, cache: Path, pipeline: str = "en_core_web_sm") -> None:
    """Fit PR^E on the training parts of OntoGUM, LitBank and GAP."""
    require_upstream(upstream, ["gum", "litbank", "gap"])
    documents = [d for read in (read_ontogum, read_litbank, read_gap) for d in read(upstream, "train")]
    fit_english(spacy.load(pipeline, exclude=["lemmatizer"]), documents, cache).to_archive().save(output)


@app.command()
def model(config: Path, output: Path, upstream: Path, cache: Path) -> None:
    """Parse, translate, align, fit and tune."""
    train_from_config(config, upstream, cache).to_archive().save(output)


if __name__ == "__main__":
    gc.set_threshold(500_000)  # training keeps millions of records, which each full collection walks in vain
    try:
        app()
    except BicorefError as error:
        raise SystemExit(str(error)) from None
