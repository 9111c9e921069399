"""Word alignment by the likeness of a multilingual encoder's states (after Dou and Neubig 2021)."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import softmax

from ..errors import BicorefError, require_extra
from ..translation.lazy import PerProcess, prepare_transformers, require_positive
from .words import SentencePair, align_in_windows

DEFAULT_MODEL = "google-bert/bert-base-multilingual-cased"
DEFAULT_REVISION = "3f076fdb1ab68d5b2880cb87a0886f315b8146f8"
_WINDOW = 150  # words, whose pieces fit the encoder's 512 positions


def _one_way(similarity: np.ndarray, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """From pieces to words: each source word goes where its surest piece does."""
    by_piece = softmax(similarity, axis=1) @ targets
    return (sources[:, :, None] * by_piece[:, None, :]).max(axis=0)


class EmbeddingAligner:
    """`model` is a name on the Hugging Face Hub or a folder. The default model's revision is pinned."""

    def __init__(self, model: str = DEFAULT_MODEL, *, revision: str | None = None, layer: int = 8) -> None:
        require_extra("embedding-aligner", "transformers", "torch")
        require_positive(layer=layer)
        self.model, self.layer = str(model), layer
        self.revision = revision or (DEFAULT_REVISION if model == DEFAULT_MODEL else None)
        self._loaded = PerProcess(self._load)

    def __call__(self, pairs: Sequence[SentencePair], /) -> list[np.ndarray]:
        return [align_in_windows(self._align, pair, _WINDOW) for pair in pairs]

    def _load(self) -> tuple[Any, Any]:
        from transformers import AutoConfig, AutoModel, AutoTokenizer
        from transformers.utils import logging

        prepare_transformers()
        folder = Path(self.model).expanduser()
        name = str(folder) if folder.is_dir() else self.model
        verbosity = logging.get_verbosity()
        logging.set_verbosity_error()  # it would report the upper layers, which are left out on purpose
        try:
            config = AutoConfig.from_pretrained(name, revision=self.revision)
            layers, config.num_hidden_layers = config.num_hidden_layers, min(self.layer, config.num_hidden_layers)
            tokenizer = AutoTokenizer.from_pretrained(name, revision=self.revision)
            encoder = AutoModel.from_pretrained(name, revision=self.revision, config=config)
        except Exception as error:  # the hub's HTTP client has errors of its own
            raise BicorefError(
                f"The encoder {self.model!r} could not be loaded ({str(error).splitlines()[0]}). "
                "Check the name and the connection, or download the model and give its folder as `model`."
            ) from error
        finally:
            logging.set_verbosity(verbosity)
        if self.layer > layers:
            raise BicorefError(f"`layer` is {self.layer}, but {self.model!r} has {layers}. Give 1 to {layers}.")
        return tokenizer, encoder.eval()

    def _encode(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """The state of each piece, and which word each piece belongs to as a [piece, word] mask."""
        import torch

        tokenizer, encoder = self._loaded()
        pieces = tokenizer(
            list(words),
            is_split_into_words=True,
            truncation=True,
            max_length=min(512, encoder.config.max_position_embeddings),
            return_tensors="pt",
        )
        with torch.inference_mode():
            states = encoder(**pieces).last_hidden_state[0].float().numpy()
        owners = np.array([-1 if word is None else word for word in pieces.word_ids()])
        return states[owners >= 0], (owners[owners >= 0, None] == np.arange(len(words))).astype(np.float32)

    def _align(self, chinese: Sequence[str], english: Sequence[str]) -> np.ndarray:
        (ours, our_words), (theirs, their_words) = self._encode(chinese), self._encode(english)
        similarity = ours @ theirs.T
        if not similarity.size:
            return np.zeros((len(chinese), len(english)))
        forward, backward = _one_way(similarity, our_words, their_words), _one_way(similarity.T, their_words, our_words)
        return np.sqrt(forward * backward.T).clip(max=1)
