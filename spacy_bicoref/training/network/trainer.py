"""The three ways to come by a network's weights: afresh, by thinning another's, and by adapting them."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TypeVar

import diskcache
import joblib
import numpy as np
from tqdm import tqdm

from ...archive import Archive
from ...corpus.document import Document
from ...encoder.runtime import read_weights
from ...network.calibration import Calibration
from ...network.encoder import Encoder, Taps, character_states, pack_weights
from ...network.model import EVIDENCE_VERSION, network_archive
from ...network.numpy_backend import NumpyBackend
from ...network.scorers import Scorers, Widths
from ...network.windows import plan_windows
from ...translation.cache import private_cache
from .examples import Example, encode, full_example, span_example
from .fit import Hyperparameters, Weights, fit, standardisation
from .gold import Gold, sample_of, with_blurred_copies
from .pruning import Shape, attention_columns, favourite_heads, prune, trim_vocabulary, with_fewer_heads
from .student import Student

Result = TypeVar("Result")
_DETECTOR_CHARACTERS, _PRUNING_CHARACTERS = 320_000, 24_000
_FIRST_DETECTOR = Hyperparameters(minutes=3, epochs=2, averaging=0.98, batch_characters=800)
_MATRIX_LEVELS, _EMBEDDING_LEVELS = 63, 31  # the graph rounds matrices to the former in any case


class NetworkTrainer:
    """With a `cache` folder, a run that stops resumes where it was."""

    def __init__(self, settings: Hyperparameters, cache: Path | None = None, published: str | None = None) -> None:
        self.settings, self.cache, self.published = settings, cache, published

    def afresh(self, preset: str, documents: Sequence[Document], encoder_part: Archive | None = None) -> Archive:
        """New scorers over a frozen encoder, by default the published one."""
        encoder_part = encoder_part or Archive({}, {"taps": Taps()._asdict()})
        encoder, golds = Encoder(encoder_part, self.published), with_blurred_copies(documents)

        def first_detector() -> Weights:
            sample = tqdm(sample_of(golds, _DETECTOR_CHARACTERS), desc="Encoding a sample", unit="text")
            examples = [Example(span_example(gold, character_states(encoder(gold.outline.text)))) for gold in sample]
            epochs = max(2.0, 100_000 / sum(map(len, examples)))
            return fit(standardisation(examples), Widths(), examples, _FIRST_DETECTOR._replace(epochs=epochs))

        weights = self._kept(first_detector, "detector", encoder_part, repr(documents))
        trained = self._fit(weights, self._examples(golds, encoder, weights))
        # What the corpus never labels is never claimed.
        labels = {"omission": any(d.omissions for d in documents), "quotation": any(d.quotations for d in documents)}
        curves = {curve: (0, -20) for curve, is_labelled in labels.items() if not is_labelled}
        return _archive(preset, encoder_part, trained, Calibration(curves))

    def adapted(self, base: Archive, documents: Sequence[Document], rehearsal: Sequence[Document]) -> Archive:
        """The scorers go on learning. `rehearsal` is mixed in half and half, so that they do not forget."""
        encoder, weights = Encoder(base.part("encoder"), self.published), base.part("scorers").arrays
        own, old = (self._examples(with_blurred_copies(part), encoder, weights) for part in (documents, rehearsal))
        repeats = max(1, round(sum(map(len, old)) / sum(map(len, own))))
        tuned = self._fit(weights, own * repeats + old)
        return _archive(base.values["preset"], base.part("encoder"), tuned, Calibration(**base.values["calibration"]))

    def thinned(self, teacher: Archive, documents: Sequence[Document], shape: Shape) -> Archive:
        """A pruned encoder and the teacher's scorers, tuned together on the labels and on the teacher's states."""
        encoder, weights = Encoder(teacher.part("encoder"), self.published), teacher.part("scorers").arrays
        examples = self._examples(golds := with_blurred_copies(documents), encoder, weights)
        return self.distil(encoder, weights, golds, examples, shape)

    def distil(
        self, teacher: Encoder, weights: Weights, golds: Sequence[Gold], examples: Sequence[Example], shape: Shape
    ) -> Archive:
        assert teacher.folder, "only the published encoder is thinned"
        published, words = trim_vocabulary(read_weights(teacher.folder), teacher.tokenizer.get_vocab())
        values = {"taps": Taps()._asdict(), "vocabulary": words}
        tokenizer = Encoder(Archive(published, values)).tokenizer
        for gold, example in zip(golds, examples, strict=True):
            example.windows = plan_windows(gold.outline.text, tokenizer)
        texts = [window.ids for example in sample_of(examples, _PRUNING_CHARACTERS) for window in example.windows]
        spared = favourite_heads(weights, examples)
        pruned, heads = self._kept(lambda: prune(published, texts, shape, spared), "pruned", shape, weights)
        student = Student(pruned, attention_columns(heads), weights)
        tuned = self._fit(with_fewer_heads(weights, student.columns, examples), examples, student)
        words_name, arrays = "embeddings.word_embeddings.weight", student.arrays()
        packed = pack_weights({words_name: arrays.pop(words_name)}, _EMBEDDING_LEVELS)
        return _archive("fast", Archive(packed | pack_weights(arrays, _MATRIX_LEVELS), values), tuned)

    def _examples(self, golds: Sequence[Gold], encoder: Encoder, weights: Weights) -> list[Example]:
        detector, source = Scorers(NumpyBackend(weights), Widths()), _fingerprint(weights, encoder.archive.values)
        with self._store() as store:

            def example(gold: Gold) -> Example:
                key = _fingerprint(source, gold.outline.text, repr(gold.document))
                if (encoded := store.get(key)) is None:
                    encoded = store[key] = encode(gold, encoder, detector)
                return full_example(gold, encoded)

            return [example(gold) for gold in tqdm(golds, desc="Encoding", unit="text")]

    def _fit(self, weights: Weights, examples: Sequence[Example], student: Student | None = None) -> Weights:
        run = _fingerprint(weights, self.settings, [example.text.is_mention for example in examples])
        checkpoint = self.cache and self.cache / f"checkpoint-{run[:16]}.pt"
        return fit(weights, Widths(), examples, self.settings, checkpoint, student)

    def _kept(self, make: Callable[[], Result], *inputs: object) -> Result:
        with self._store() as store:
            if (key := _fingerprint(*inputs)) not in store:
                store[key] = make()
            return store[key]

    def _store(self) -> diskcache.Cache:
        return (
            private_cache(self.cache / f"network-v{EVIDENCE_VERSION}", diskcache.Disk)
            if self.cache
            else nullcontext({})
        )


def _fingerprint(*parts: object) -> str:
    return str(joblib.hash(parts))


def _archive(
    preset: str, encoder: Archive, weights: Mapping[str, np.ndarray], calibration: Calibration | None = None
) -> Archive:
    halved = {name: weight.astype(np.float16) if weight.ndim == 2 else weight for name, weight in weights.items()}
    return network_archive(preset, encoder, Archive(halved, Widths()._asdict()), calibration or Calibration())
