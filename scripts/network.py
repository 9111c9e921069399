"""Training the bundled networks."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from spacy_bicoref.archive import BUNDLED, Archive
from spacy_bicoref.corpus.document import Document
from spacy_bicoref.corpus.formats import read_corpus
from spacy_bicoref.corpus.jsonl import render_jsonl
from spacy_bicoref.errors import require_extra
from spacy_bicoref.files import write_bytes
from spacy_bicoref.model import ModelSettings
from spacy_bicoref.network.model import Network
from spacy_bicoref.training.network.gold import sample_of
from spacy_bicoref.training.upstream import require_upstream

from .options import CACHE, UPSTREAM, Cache, Output, Upstream
from .tables.raw_passages import raw_passages

CORPUS = Path("assets/corpus")
_CHARACTERS_A_MINUTE = 30_000  # that a short run reads, so that encoding does not outlast it
_RAW_CHARACTERS = 300_000
_REHEARSAL = {"written": 9000, "modern": 7000, "hard": 7000, "talk": 5000, "dense": 3000, "passages": 3000}

Minutes = Annotated[float, typer.Option(min=0.01, help="Of training, after the texts are encoded.")]
Corpus = Annotated[Path, typer.Option(metavar="FOLDER", help="Its *-train files are learnt, its *-dev ones calibrate.")]


def fit_accurate(
    output: Output, minutes: Minutes = 120, corpus: Corpus = CORPUS, upstream: Upstream = UPSTREAM, cache: Cache = CACHE
) -> None:
    """Train scorers over the published BERT, then tune its upper layers with them."""
    require_extra("train", "torch")
    from spacy_bicoref.training.network.fit import TUNING, Hyperparameters
    from spacy_bicoref.training.network.trainer import NetworkTrainer

    documents, trainer = enough(read_part(corpus, "train", upstream), minutes), NetworkTrainer(cache)
    frozen = trainer.afresh("accurate", documents, Hyperparameters(minutes / 4, epochs=7))
    trained = trainer.tuned(frozen, documents, TUNING._replace(minutes=minutes * 3 / 4))
    _save_calibrated(trained, enough(read_part(corpus, "dev", upstream), minutes / 4), output)


def fit_fast(
    output: Output,
    minutes: Minutes = 100,
    teacher: Annotated[Path, typer.Option(metavar="FILE", help="An accurate network.")] = BUNDLED
    / "network-accurate.npz",
    corpus: Corpus = CORPUS,
    upstream: Upstream = UPSTREAM,
    cache: Cache = CACHE,
) -> None:
    """Thin the accurate network's encoder, and tune it with the scorers."""
    require_extra("train", "torch")
    from spacy_bicoref.training.network.fit import DISTILLING
    from spacy_bicoref.training.network.pruning import Shape
    from spacy_bicoref.training.network.trainer import NetworkTrainer

    documents = enough(read_part(corpus, "train", upstream) + raw_documents(corpus, upstream), minutes)
    settings = DISTILLING._replace(minutes=minutes)
    trained = NetworkTrainer(cache).thinned(Archive.load(teacher), documents, Shape(), settings)
    _save_calibrated(trained, enough(read_part(corpus, "dev", upstream), minutes / 4), output)


def build_rehearsal(output: Output, corpus: Corpus = CORPUS) -> None:
    """Draw the sample of our own texts that `bicoref train` mixes in."""
    parts = {name: _with_possessives(read_corpus(corpus / f"{name}-train.jsonl"), corpus) for name in _REHEARSAL}
    sample = [d for name, size in _REHEARSAL.items() for d in enough(parts[name], size / _CHARACTERS_A_MINUTE)]
    lines = (render_jsonl(replace(document, translations={})) for document in sample)
    write_bytes(output, "".join(lines).encode())


def read_part(corpus: Path, part: str, upstream: Path) -> list[Document]:
    require_upstream(upstream)
    paths = sorted(corpus.glob(f"*-{part}*.jsonl"))
    return _with_possessives([document for path in paths for document in read_corpus(path, upstream)], corpus)


def raw_documents(corpus: Path, upstream: Path) -> list[Document]:
    """Text with no labels, for a teacher to fill in."""
    passages = sample_of(raw_passages(upstream, corpus), _RAW_CHARACTERS, lambda passage: len(passage.text))
    return [Document(passage.source["sha256"], passage.text, partial=True) for passage in passages]


def _with_possessives(documents: list[Document], corpus: Path) -> list[Document]:
    labels: dict[str, list[tuple[int, int]]] = {}
    for path in corpus.glob("possessives.tsv"):
        for name, at, is_possessive in map(str.split, path.read_text(encoding="utf-8").splitlines()):
            labels.setdefault(name, []).append((int(at), int(is_possessive)))
    for document in documents:
        if own := [label for label in labels.get(document.id, ()) if document.text.startswith("其", label[0])]:
            document.extra["possessive"] = own
    return documents


def enough(documents: list[Document], minutes: float) -> list[Document]:
    return sample_of(documents, minutes * _CHARACTERS_A_MINUTE, lambda document: len(document.text))


def _save_calibrated(trained: Archive, dev: list[Document], output: Path) -> None:
    from spacy_bicoref.training.network.calibrate import calibrated

    calibrated(Network(ModelSettings("network", trained.values["preset"], None, trained)), dev).save(output)
