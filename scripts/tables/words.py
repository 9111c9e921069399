"""Build the table of word vectors and given-name statistics."""

import csv
import math
import re
from pathlib import Path

import numpy as np
import spacy
from sklearn.decomposition import PCA

from spacy_bicoref.archive import Archive
from spacy_bicoref.lexicon.dictionary import bundled_dictionary
from spacy_bicoref.training.upstream import require_upstream

from ..options import UPSTREAM, Output, Upstream

DIMENSIONS = 40
FREQUENT_WORDS = 50_000  # rarer words are kept only if the dictionary has them


def small_vectors(pipeline: str) -> tuple[list[str], np.ndarray, np.ndarray]:
    """Words, the row of each, and the pipeline's vectors reduced to their whitened principal components."""
    vocab = spacy.load(pipeline).vocab
    table = np.asarray(vocab.vectors.data)
    unit = table / (np.linalg.norm(table, axis=1, keepdims=True) + 1e-9)
    reduced = PCA(DIMENSIONS, whiten=True, svd_solver="full").fit_transform(unit)
    han = [(vocab.strings[key], row) for key, row in vocab.vectors.key2row.items()]
    han = [(word, row) for word, row in han if re.fullmatch("[\u4e00-\u9fff]{1,6}", word)]
    kept = sorted(entry for rank, entry in enumerate(han) if rank < FREQUENT_WORDS or entry[0] in bundled_dictionary())
    vectors = np.rint(np.vstack([np.zeros(DIMENSIONS), reduced]) * 8).clip(-127, 127).astype(np.int8)
    return [word for word, _ in kept], np.array([row + 1 for _, row in kept], np.uint16), vectors


def name_femaleness(counts_file: Path) -> dict[str, float]:
    with counts_file.open(encoding="utf-8-sig", newline="") as lines:
        counts = {row["char"]: (int(row["male"]), int(row["female"])) for row in csv.DictReader(lines)}
    men, women = map(sum, zip(*counts.values(), strict=True))
    return {
        character: round(math.log((female + 20) / (male * women / men + 20)), 1)
        for character, (male, female) in counts.items()
        if male + female >= 50
    }


def main(output: Output, upstream: Upstream = UPSTREAM, pipeline: str = "zh_core_web_md") -> None:
    """Reduce a pipeline's word vectors, and count the sexes of given-name characters."""
    require_upstream(upstream, ["ngender"])
    words, rows, vectors = small_vectors(pipeline)
    femaleness = name_femaleness(upstream / "ngender" / "ngender" / "charfreq.csv")
    Archive({"rows": rows, "vectors": vectors}, {"words": " ".join(words), "femaleness": femaleness}).save(output)
