"""Local neural translation with a Marian model, run by CTranslate2."""

import hashlib
import json
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from ..errors import BicorefError, require_extra
from .lazy import PerProcess, cache_folder, prepare_transformers, require_positive
from .outage import Outage

_VOCABULARIES = ["source.spm", "target.spm"]
_LONGEST_INPUT = 120  # pieces; these models were trained on sentences, and drop parts of anything longer
_CLAUSE_ENDS = tuple("。!?;,！？；，")


def _clauses(pieces: list[str]) -> Iterator[list[str]]:
    """The pieces whole or, if too many, cut after punctuation."""
    start = 0
    while start < len(pieces):
        end = start + _LONGEST_INPUT
        if end < len(pieces):
            end = next((i for i in range(end, start, -1) if pieces[i - 1].endswith(_CLAUSE_ENDS)), end)
        yield pieces[start:end]
        start = end


class MarianTranslator:
    """`model` is a name on the Hugging Face Hub, or a folder in the format of Transformers or of CTranslate2."""

    def __init__(
        self,
        model: str = "Helsinki-NLP/opus-mt-zh-en",
        *,
        revision: str | None = None,
        beam_size: int = 4,
        compute_type: str = "int8",
        device: str = "cpu",
    ) -> None:
        require_extra("marian", "ctranslate2", "sentencepiece")
        require_positive(beam_size=beam_size)
        self.model, self.revision = str(model), revision
        self.beam_size, self.compute_type, self.device = beam_size, compute_type, device
        self._loaded, self._outage = PerProcess(self._load), Outage()

    @property
    def cache_key(self) -> str:
        return json.dumps(["marian", self._identity(), self.beam_size, self.compute_type])

    def __call__(self, sentences: Sequence[str], /) -> list[str]:
        translator, source, target = self._loaded()
        parts = [list(_clauses(source.encode(sentence, out_type=str))) for sentence in sentences]
        results = iter(
            translator.translate_batch(
                [[*clause, "</s>"] for clauses in parts for clause in clauses],
                beam_size=self.beam_size,
                max_batch_size=16,
                max_decoding_length=3 * _LONGEST_INPUT,
            )
        )
        return [" ".join(target.decode(next(results).hypotheses[0]) for _ in clauses) for clauses in parts]

    def _identity(self) -> str:
        """Changes when a folder's files do, so that a retrained model is not mistaken for the old one."""
        folder = Path(self.model).expanduser().resolve()
        if not folder.is_dir():
            return f"{self.model}@{self.revision}"
        files = sorted((file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in folder.iterdir())
        return hashlib.sha256(json.dumps([str(folder), files]).encode()).hexdigest()

    def _load(self) -> tuple[Any, Any, Any]:
        import ctranslate2
        from sentencepiece import SentencePieceProcessor

        folder = Path(self.model).expanduser()
        if not (folder / "model.bin").is_file():
            folder = cache_folder("marian-v1") / hashlib.sha256(self._identity().encode()).hexdigest()[:32]
            if not folder.is_dir():
                self._convert(folder)
        if missing := [name for name in _VOCABULARIES if not (folder / name).is_file()]:
            raise BicorefError(f"{folder} lacks {' and '.join(missing)}. Copy them there from the original model.")
        source, target = (SentencePieceProcessor(model_file=str(folder / name)) for name in _VOCABULARIES)
        # OpenMP keeps a pool for each thread, and one inherited through a fork never answers. A new thread has none.
        with ThreadPoolExecutor(1) as thread:
            loading = thread.submit(ctranslate2.Translator, str(folder), self.device, compute_type=self.compute_type)
        return loading.result(), source, target

    def _convert(self, folder: Path) -> None:
        require_extra("marian", "transformers", "torch")
        from ctranslate2.converters import TransformersConverter

        self._outage.begin()
        prepare_transformers()
        local = Path(self.model).expanduser()
        name = str(local) if local.is_dir() else self.model
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            partial = Path(scratch) / "model"
            try:
                TransformersConverter(name, copy_files=_VOCABULARIES, revision=self.revision).convert(str(partial))
            except Exception as error:  # the hub's HTTP client has errors of its own
                cause = (
                    f"the Marian model {self.model!r} could not be loaded ({str(error).splitlines()[0]}). "
                    "Check the name and the connection, or download the model and give its folder as `model`"
                )
                self._outage.failed(cause)
                raise BicorefError(cause) from error
            try:
                partial.rename(folder)
            except OSError:
                if not folder.is_dir():  # otherwise another process finished first
                    raise
