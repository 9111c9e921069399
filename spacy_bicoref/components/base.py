"""What the components share: batching, scoring and saving their weights."""

import gc
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.training import Example

from ..archive import Archive
from ..errors import BicorefError
from .inputs import misses_inputs, with_inputs

Scorer = Callable[..., dict[str, Any]]
_BATCH_TOKENS = 10_000
_WEIGHTS_FILE = "weights.npz"


def check_choice(setting: str, value: object, choices: Sequence[str]) -> None:
    if value not in choices:
        raise BicorefError(f'The setting "{setting}" is {value!r}. Use one of: {", ".join(choices)}.')


def check_probability(setting: str, value: float | None) -> None:
    if value is not None and not (isinstance(value, int | float) and 0 <= value <= 1):
        raise BicorefError(f'The setting "{setting}" is {value!r}. Use a number from 0 to 1.')


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A batch makes a great many small records and no cycles. Collecting among them took an eighth of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _batches(stream: Iterable[Doc], size: int) -> Iterator[list[Doc]]:
    """In order, which spaCy's `minibatch_by_words` is not."""
    batch, tokens = [], 0
    for doc in stream:
        batch.append(doc)
        tokens += len(doc)
        if len(batch) >= size or tokens >= _BATCH_TOKENS:
            yield batch
            batch, tokens = [], 0
    if batch:
        yield batch


class BicorefPipe(Pipe):
    """A subclass gives `infer` and `annotate`, and if it has weights, `to_archive` and `from_archive`."""

    def __init__(self, nlp: Language, name: str, scorer: Scorer | None) -> None:
        self.nlp, self.name, self.scorer = nlp, name, scorer

    def read(self, docs: Sequence[Doc]) -> Sequence[Any]:
        """The work that is quicker in a batch, and harmless to repeat."""
        return [None] * len(docs)

    def infer(self, doc: Doc, reading: Any) -> Any:
        """Changes nothing."""
        raise NotImplementedError

    def annotate(self, doc: Doc, prediction: Any) -> None:
        raise NotImplementedError

    def predict(self, docs: Sequence[Doc]) -> list[Any]:
        return list(map(self.infer, docs, self.read(docs)))

    def set_annotations(self, docs: Sequence[Doc], predictions: Sequence[Any]) -> None:
        for doc, prediction in zip(docs, predictions, strict=True):
            self.annotate(doc, prediction)

    def __call__(self, doc: Doc) -> Doc:
        return self._run(doc, None)

    def _run(self, doc: Doc, reading: Any) -> Doc:
        with _collector_paused():
            self.annotate(doc, self.infer(doc, reading or self.read([doc])[0]))
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        for docs in _batches(stream, batch_size):
            try:
                with _collector_paused():
                    readings = self.read(docs)
            except Exception:  # one bad document must not lose its batch: find it by going one at a time
                readings = [None] * len(docs)
            for doc, reading in zip(docs, readings, strict=True):
                try:
                    self._run(doc, reading)
                except Exception as error:
                    self.get_error_handler()(self.name, self, [doc], error)
                else:
                    yield doc

    def score(self, examples: Iterable[Example], **settings: Any) -> dict[str, Any]:
        """spaCy's reader gives the pipeline the bare text, so a Doc that missed its inputs is run again with them."""
        examples = list(examples)
        for example in examples:
            if misses_inputs(example.predicted, example.reference):
                example.predicted = self.nlp(with_inputs(self.nlp.make_doc(example.text), example.reference))
        return super().score(examples, **settings)

    def initialize(self, get_examples: object = None, *, nlp: Language | None = None) -> None:
        """Keeps the weights, which `bicoref train` fits."""

    def to_archive(self) -> Archive:
        return Archive()

    def from_archive(self, archive: Archive) -> None:
        pass

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return self.to_archive().to_bytes()

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        self.from_archive(Archive.from_bytes(data))
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        self.to_archive().save(Path(path) / _WEIGHTS_FILE)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        self.from_archive(Archive.load(Path(path) / _WEIGHTS_FILE))
        return self
