"""Parses and encodings kept on disk, so that a training run resumes where it stopped."""

import hashlib
import io
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.util import minibatch
from tqdm import tqdm

from ..encoder.runtime import LAYERS
from ..files import write_bytes
from ..mentions.encoder import WINDOW, Encoder
from ..mentions.encoding import Attention, Encoding


def cached_parses(nlp: Language, texts: Sequence[str], folder: Path | None) -> list[Doc]:
    def parse(batch: Sequence[str]) -> list[bytes]:
        return [DocBin(docs=[doc]).to_bytes() for doc in nlp.pipe(batch)]

    name = f"{nlp.lang}_{nlp.meta['name']}-{nlp.meta['version']}"
    stored = _through_cache(parse, texts, folder and folder / name, f"Parsing with {name}")
    return [next(DocBin().from_bytes(load()).get_docs(nlp.vocab)) for load in stored]


def cached_encodings(encoder: Encoder, texts: Sequence[str], folder: Path | None) -> list[Encoding]:
    def encode(batch: Sequence[str]) -> list[bytes]:
        return [_pack(encoding) for encoding in encoder(batch)]

    name = f"encoder-{encoder.folder.name}-{LAYERS}-{WINDOW}"
    return [_unpack(load()) for load in _through_cache(encode, texts, folder and folder / name, "Encoding")]


def _through_cache(
    compute: Callable[[Sequence[str]], list[bytes]], texts: Sequence[str], folder: Path | None, title: str
) -> list[Callable[[], bytes]]:
    """A loader for each text's result."""
    if folder is None:
        return [partial(bytes, data) for data in compute(texts)]
    folder.mkdir(parents=True, exist_ok=True)
    paths = {text: folder / hashlib.sha256(text.encode()).hexdigest()[:32] for text in texts}
    missing = [text for text, path in paths.items() if not path.exists()]
    with tqdm(total=len(missing), desc=title, unit="text", disable=None if missing else True) as progress:
        for batch in minibatch(missing, 32):
            for text, data in zip(batch, compute(batch), strict=True):
                write_bytes(paths[text], data)
            progress.update(len(batch))
    return [paths[text].read_bytes for text in texts]


def _pack(encoding: Encoding) -> bytes:
    buffer = io.BytesIO()
    places = np.array([(pronoun, attention.first_token) for pronoun, attention in encoding.attention.items()])
    for array in (encoding.tokens, encoding.rows, encoding.hidden, places):
        np.save(buffer, array)
    for attention in encoding.attention.values():
        np.save(buffer, attention.roots)
    return buffer.getvalue()


def _unpack(data: bytes) -> Encoding:
    buffer = io.BytesIO(data)
    tokens, rows, hidden, places = (np.load(buffer) for _ in range(4))
    return Encoding(tokens, rows, hidden, {at: Attention(first, np.load(buffer)) for at, first in places.tolist()})
