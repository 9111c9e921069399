"""The ways to come by a network's weights: afresh, by tuning its encoder, by thinning it, and by adapting it."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import diskcache
import joblib
import numpy as np
from tqdm import tqdm

from ...archive import Archive
from ...corpus.document import Document
from ...encoder.changes import with_changes
from ...encoder.graph import Taps
from ...encoder.packing import pack_weights
from ...encoder.runtime import read_weights
from ...network.calibration import Calibration
from ...network.compiled import CompiledScorers
from ...network.encoder import Encode, Encoder
from ...network.model import EVIDENCE_VERSION, network_archive
from ...network.read_ahead import one_blas_thread, reading_ahead
from ...network.scorers import Widths
from ...translation.cache import private_cache
from .examples import Example, Examples, full_example, span_example
from .fit import Hyperparameters, Weights, fit, standardisation
from .gold import Gold, sample_of, with_blurred_copies
from .pruning import Shape, prune, trim_vocabulary
from .student import Student, favourite_heads, thin_scorers
from .tuning import TunedEncoder, UpperLayers

Result = TypeVar("Result")
_DETECTOR_CHARACTERS, _PRUNING_CHARACTERS = 320_000, 24_000
_FIRST_DETECTOR = Hyperparameters(minutes=3, epochs=2, averaging=0.98, batch_characters=800)
_MATRIX_LEVELS, _EMBEDDING_LEVELS = 21, 15  # keep the file under 30 MB


class NetworkTrainer:
    """With a `cache` folder, a run that stops resumes where it was."""

    def __init__(self, cache: Path | None = None, published: str | None = None) -> None:
        self.cache, self.published = cache, published
        self.store: Any = private_cache(cache / f"network-v{EVIDENCE_VERSION}", diskcache.Disk) if cache else {}

    def afresh(
        self, preset: str, documents: Sequence[Document], settings: Hyperparameters, encoder_part: Archive | None = None
    ) -> Archive:
        """New scorers over a frozen encoder, by default the published one."""
        encoder_part = encoder_part or Archive({}, {"taps": Taps()._asdict()})
        encoder, golds = Encoder(encoder_part, self.published), with_blurred_copies(documents)

        def first_detector() -> Weights:
            sample = sample_of(golds, _DETECTOR_CHARACTERS)
            examples = self._stored(
                sample, encoder, lambda gold, encode: span_example(gold, encode(gold.outline.text, 0)), encoder_part
            )
            epochs = max(2.0, 100_000 / sum(map(len, sample)))
            weights = standardisation(examples.sample(100_000))
            return fit(weights, Widths(), examples, _FIRST_DETECTOR._replace(epochs=epochs))

        weights = self._kept(first_detector, "detector", encoder_part, repr(documents))
        trained = self._fit(weights, self.examples(documents, encoder, weights), settings)
        # What the corpus never labels is never claimed.
        labels = {"omission": any(d.omissions for d in documents), "quotation": any(d.quotations for d in documents)}
        curves = {curve: (0, -20) for curve, is_labelled in labels.items() if not is_labelled}
        return _archive(preset, encoder_part, trained, Calibration(curves))

    def tuned(self, base: Archive, documents: Sequence[Document], settings: Hyperparameters) -> Archive:
        """The published encoder's upper layers learn together with the scorers."""
        encoder, weights = self._parts(base)
        assert encoder.folder and not encoder.archive.arrays, "only the published encoder is tuned"
        examples, layers = self.examples(documents, encoder, weights), UpperLayers(read_weights(encoder.folder))
        tuned = self._fit(weights, examples, settings, layers)
        return _archive("accurate", Archive(layers.changes(), encoder.archive.values), tuned)

    def adapted(
        self, base: Archive, documents: Sequence[Document], rehearsal: Sequence[Document], settings: Hyperparameters
    ) -> Archive:
        """The scorers go on learning. `rehearsal` is mixed in half and half, so that they do not forget."""
        encoder, weights = self._parts(base)
        own, old = (self.examples(part, encoder, weights).keys for part in (documents, rehearsal))
        repeats = max(1, round(sum(length for _, length in old) / sum(length for _, length in own)))
        tuned = self._fit(weights, Examples(self.store, own * repeats + old), settings)
        return _archive(base.values["preset"], base.part("encoder"), tuned, Calibration(**base.values["calibration"]))

    def thinned(
        self, teacher: Archive, documents: Sequence[Document], shape: Shape, settings: Hyperparameters
    ) -> Archive:
        """A pruned encoder and the teacher's scorers, tuned together on the labels and on the teacher's output."""
        encoder, weights = self._parts(teacher)
        assert encoder.folder, "only the full encoder is thinned"
        examples = self.examples(documents, encoder, weights, teaches=True)
        full = with_changes(read_weights(encoder.folder), encoder.archive.arrays)
        sample = examples.sample(_PRUNING_CHARACTERS)
        texts = [encoded.window.ids for example in sample for encoded in example.windows]
        spared = favourite_heads(weights, sample)
        pruned = self._kept(lambda: prune(full, texts, shape, spared), "pruned", encoder.archive, texts, shape, spared)
        scorers = thin_scorers(weights, pruned, sample)
        student = Student(pruned, weights, scorers)
        tuned = self._fit(scorers, examples, settings, student)
        arrays, words = trim_vocabulary(student.arrays(), encoder.tokenizer.get_vocab())
        words_name = "embeddings.word_embeddings.weight"
        packed = pack_weights({words_name: arrays.pop(words_name)}, _EMBEDDING_LEVELS)
        values = {"taps": pruned.taps._asdict(), "vocabulary": words}
        return _archive("fast", Archive(packed | pack_weights(arrays, _MATRIX_LEVELS), values), tuned)

    def examples(
        self, documents: Sequence[Document], encoder: Encoder, weights: Weights, teaches: bool = False
    ) -> Examples:
        make = partial(full_example, scorers=CompiledScorers(weights, Widths()), teaches=teaches)
        return self._stored(with_blurred_copies(documents), encoder, make, weights, encoder.archive, teaches)

    def _parts(self, network: Archive) -> tuple[Encoder, Weights]:
        return Encoder(network.part("encoder"), self.published), dict(network.part("scorers").arrays)

    def _stored(
        self, golds: Sequence[Gold], encoder: Encoder, make: Callable[[Gold, Encode], Example], *inputs: object
    ) -> Examples:
        source = _fingerprint(*inputs)
        keys = [(_fingerprint(source, gold.outline.text, repr(gold.document)), len(gold)) for gold in golds]
        new = {key: gold for (key, _), gold in zip(keys, golds, strict=True) if key not in self.store}
        encode = reading_ahead(encoder, (gold.outline.text for gold in new.values()), sum(map(len, new.values())))
        with one_blas_thread():
            for key, gold in tqdm(new.items(), desc="Encoding", unit="text", mininterval=5):
                self.store[key] = make(gold, encode)
        return Examples(self.store, keys)

    def _fit(
        self, weights: Weights, examples: Examples, settings: Hyperparameters, encoder: TunedEncoder | None = None
    ) -> Weights:
        run = _fingerprint(weights, settings, examples.keys, encoder and [p.shape for p in encoder.parameters()])
        checkpoint = self.cache and self.cache / f"checkpoint-{run[:16]}.pt"
        return fit(weights, Widths(), examples, settings, checkpoint, encoder)

    def _kept(self, make: Callable[[], Result], *inputs: object) -> Result:
        if (key := _fingerprint(*inputs)) not in self.store:
            self.store[key] = make()
        return self.store[key]


def _fingerprint(*parts: object) -> str:
    return str(joblib.hash(parts))


def _archive(
    preset: str, encoder: Archive, weights: Mapping[str, np.ndarray], calibration: Calibration | None = None
) -> Archive:
    halved = {name: weight.astype(np.float16) if weight.ndim == 2 else weight for name, weight in weights.items()}
    return network_archive(preset, encoder, Archive(halved, Widths()._asdict()), calibration or Calibration())
