"""What the components share: batching, the hand-over between them, and saving their weights."""

import gc
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self
from weakref import WeakKeyDictionary

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.training.batchers import minibatch_by_words

from ..archive import Archive
from ..errors import BicorefError
from .reading import Reading, read_docs

Scorer = Callable[..., dict[str, Any]]
_BATCH_TOKENS = 10_000
_WEIGHTS_FILE = "weights.npz"
# Left by one component for the next in the same run, so that a text is analysed once.
_handed_on: WeakKeyDictionary[Doc, Reading] = WeakKeyDictionary()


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


class BicorefPipe(Pipe):
    """A subclass gives `predict`, `set_annotations`, and if it has weights, `to_archive` and `from_archive`."""

    def __init__(self, nlp: Language, name: str, scorer: Scorer | None) -> None:
        self.nlp, self.name, self.scorer = nlp, name, scorer

    def predict(self, docs: Sequence[Doc]) -> Sequence[Any]:
        raise NotImplementedError

    def set_annotations(self, docs: Sequence[Doc], predictions: Sequence[Any]) -> None:
        raise NotImplementedError

    def __call__(self, doc: Doc) -> Doc:
        self._annotate([doc])
        return doc

    def _annotate(self, docs: Sequence[Doc]) -> None:
        with _collector_paused():
            self.set_annotations(docs, self.predict(docs))

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        for docs in minibatch_by_words(stream, size=_BATCH_TOKENS):
            try:
                self._annotate(docs)
            except Exception:  # one bad document must not lose its batch: find it by going one at a time
                yield from self._one_by_one(docs)
            else:
                yield from docs

    def _one_by_one(self, docs: Sequence[Doc]) -> Iterator[Doc]:
        for doc in docs:
            try:
                done = self(doc)
            except Exception as error:
                self.get_error_handler()(self.name, self, [doc], error)
            else:
                yield done

    def readings(self, docs: Sequence[Doc]) -> list[Reading]:
        """What an earlier component handed on, or else a fresh analysis."""
        handed = [_handed_on.pop(doc, None) for doc in docs]
        fresh = iter(read_docs(self.nlp, [doc for doc, reading in zip(docs, handed, strict=True) if not reading]))
        return [reading or next(fresh) for reading in handed]

    def hand_on(self, doc: Doc, reading: Reading) -> None:
        ours = [pipe for _, pipe in self.nlp.pipeline if isinstance(pipe, BicorefPipe)]
        if self in ours[:-1]:
            _handed_on[doc] = reading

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
