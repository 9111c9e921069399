"""Train the statistical word aligner."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
import opencc
import spacy
import typer
from tqdm import tqdm, trange

from spacy_bicoref.alignment.hmm import posteriors
from spacy_bicoref.alignment.lexical import FLOOR, SMALLEST_COUNT, STEPS_PER_DOUBLING, USUALLY_UNALIGNED, stem
from spacy_bicoref.alignment.words import SentencePair, StatisticalAligner
from spacy_bicoref.archive import Archive
from spacy_bicoref.training.upstream import require_upstream

from ..options import UPSTREAM, Output, Upstream
from .aligner_data import WordSenses, dictionary_counts, dictionary_entries, parallel_sentences
from .transliteration import fit_transliteration

_ROUNDS = 6
_LONGEST_SENTENCE = 100
_DICTIONARY_WEIGHT = 3.0  # how many sightings of a word its dictionary entry is worth while aligning
_LEAST_COUNT = 0.3
_SENSES_OF_UNSEEN_WORD = 5


def _pack(counts: np.ndarray) -> np.ndarray:
    return np.rint(np.log2(np.maximum(counts / SMALLEST_COUNT, 1)) * STEPS_PER_DOUBLING).astype(np.uint8)


def _pack_words(words: Sequence[str]) -> np.ndarray:
    return np.frombuffer("\n".join(words).encode(), np.uint8)


def pack_table(
    counts: Mapping[str, Mapping[str, float]], english_counts: Mapping[str, float], unaligned: Mapping[str, float]
) -> Archive:
    """The archive that `TranslationTable` reads, from how often each Chinese word aligned with each English stem."""
    chinese = sorted(counts)
    english = sorted({word for row in counts.values() for word in row} | set(english_counts))
    ids = {word: i for i, word in enumerate(english)}
    cells = [cell for word in chinese for cell in sorted((ids[e], count) for e, count in counts[word].items())]
    arrays = {
        "chinese": _pack_words(chinese),
        "english": _pack_words(english),
        "row_lengths": np.array([len(counts[word]) for word in chinese], np.uint16),
        "columns": np.array([column for column, _ in cells], np.min_scalar_type(len(english))),
        "counts": _pack(np.array([count for _, count in cells])),
        "english_counts": _pack(np.array([english_counts.get(word, 0) + 0.5 for word in english])),
    }
    return Archive(arrays, {"unaligned": dict(unaligned)})


def tokenize(sentences: Iterable[tuple[str, str]]) -> list[SentencePair]:
    chinese_tokenizer = spacy.load("zh_core_web_sm", exclude=["tok2vec", "tagger", "parser", "ner"]).tokenizer
    english_tokenizer = spacy.blank("en").tokenizer
    simplify = opencc.OpenCC("t2s").convert
    pairs: list[SentencePair] = []
    for chinese, english in tqdm(list(sentences), desc="Segmenting"):
        words = [token.text for token in chinese_tokenizer(simplify(chinese)) if not token.is_space]
        tokens = [token.text for token in english_tokenizer(english) if not token.is_space]
        if words and tokens and max(len(words), len(tokens)) <= _LONGEST_SENTENCE:
            pairs.append((words, tokens))
    return pairs


class _Corpus:
    """Every pair of words of every sentence pair as one flat array, with sentences of one shape side by side."""

    def __init__(self, pairs: list[SentencePair], seed: StatisticalAligner) -> None:
        pairs = sorted(pairs, key=lambda pair: (len(pair[0]), len(pair[1])))
        self.shapes = Counter((len(chinese), len(english)) for chinese, english in pairs)
        self.words = sorted({word for chinese, english in pairs for word in (*chinese, *map(stem, english))})
        ids = {word: i for i, word in enumerate(self.words)}
        rows, columns, priors, frequencies = [], [], [], []
        for chinese, english in tqdm(pairs, desc="Looking words up"):
            rows.append(np.repeat([ids[word] for word in chinese], len(english)))
            columns.append(np.tile([ids[stem(token)] for token in english], len(chinese)))
            priors.append(seed.affinity(chinese, english).ravel())
            frequencies.append(np.tile(seed.table.frequencies(english), len(chinese)))
        self.chinese, self.english = np.concatenate(rows), np.concatenate(columns)
        self.prior, self.frequencies = np.concatenate(priors), np.concatenate(frequencies)
        self.word_pairs, self.pair_ids = np.unique(self.chinese * len(ids) + self.english, return_inverse=True)

    def align(self, affinity: np.ndarray, unaligned: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The posteriors, and each word's new rate of aligning with nothing."""
        blocks, words, missing = [], [], []
        start = 0
        for (rows, columns), count in self.shapes.items():
            cells, shape = slice(start, start := start + count * rows * columns), (count, rows, columns)
            chinese, english = self.chinese[cells].reshape(shape)[:, :, 0], self.english[cells].reshape(shape)[:, 0]
            block = posteriors(affinity[cells].reshape(shape), unaligned[chinese], unaligned[english])
            blocks.append(block.ravel())
            words += [chinese.ravel(), english.ravel()]
            missing += [1 - block.sum(axis=axis).clip(max=1).ravel() for axis in (2, 1)]
        seen = np.concatenate(words)
        rates = (np.bincount(seen, np.concatenate(missing)) + 20 * USUALLY_UNALIGNED) / (np.bincount(seen) + 20)
        return np.concatenate(blocks), rates.clip(0.03, 0.7)

    def affinity(self, posterior: np.ndarray) -> np.ndarray:
        """Each link is left out of its own evidence, or rare words would collect whatever stands near them."""
        together = (np.bincount(self.pair_ids, posterior)[self.pair_ids] - posterior).clip(min=0)
        totals = np.bincount(self.chinese, posterior)[self.chinese] - posterior
        return (together / self.frequencies + _DICTIONARY_WEIGHT * self.prior) / (totals + _DICTIONARY_WEIGHT) + FLOOR


def _worth_keeping(
    dictionary: Mapping[str, Mapping[str, float]], entries: list[WordSenses], seen: set[str]
) -> defaultdict[str, dict[str, float]]:
    """The table must stay small, and long words that are not names back off well to their parts."""
    names = {entry.word for entry in entries if entry.proper and "·" not in entry.word and len(entry.word) <= 5}
    kept: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for word, row in dictionary.items():
        if word in seen:
            kept[word] = dict(row)
        elif len(word) < 4 or word in names:
            kept[word] = dict(sorted(row.items(), key=lambda cell: -cell[1])[:_SENSES_OF_UNSEEN_WORD])
    return kept


def train_aligner(entries: list[WordSenses], pairs: list[SentencePair]) -> StatisticalAligner:
    """Expectation maximisation in which both directions share their counts, starting from the dictionary."""
    names = fit_transliteration(entries)
    dictionary = dictionary_counts(entries)
    english_counts = Counter(stem(token) for _, english in pairs for token in english)
    seed = StatisticalAligner(Archive.of({"table": pack_table(dictionary, english_counts, {}), "names": names}))
    corpus = _Corpus(pairs, seed)
    affinity, unaligned = corpus.prior, np.full(len(corpus.words), USUALLY_UNALIGNED)
    for _ in trange(_ROUNDS, desc="Aligning"):
        posterior, unaligned = corpus.align(affinity, unaligned)
        affinity = corpus.affinity(posterior)

    counts = _worth_keeping(dictionary, entries, set(corpus.words))
    together, totals = np.bincount(corpus.pair_ids, posterior), np.bincount(corpus.chinese, posterior)
    rows, columns = np.divmod(corpus.word_pairs, len(corpus.words))
    for i in np.flatnonzero((together >= _LEAST_COUNT) & (together >= 0.001 * totals[rows])):
        row, english = counts[corpus.words[rows[i]]], corpus.words[columns[i]]
        row[english] = row.get(english, 0.0) + together[i]
    rates = {
        word: round(float(rate), 2)
        for word, rate in zip(corpus.words, unaligned, strict=True)
        if abs(rate - USUALLY_UNALIGNED) > 0.06
    }
    return StatisticalAligner(Archive.of({"table": pack_table(counts, english_counts, rates), "names": names}))


def main(output: Output, upstream: Upstream = UPSTREAM, corpus: Path = Path("assets/corpus")) -> None:
    """Train the statistical word aligner."""
    require_upstream(upstream, ["cc-cedict", "tatoeba", "xquad", "ntrex"])
    aligner = train_aligner(dictionary_entries(upstream), tokenize(parallel_sentences(upstream, corpus)))
    aligner.to_archive().save(output)
    typer.echo(f"Wrote {output} ({output.stat().st_size / 1e6:.2f} MB)")
