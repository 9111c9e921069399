"""Parses and encodings kept on disk, so that a training run resumes where it stopped."""

import hashlib
import io
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import diskcache
import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.util import minibatch
from tqdm import tqdm

from ..encoder.runtime import LAYERS
from ..mentions.encoder import WINDOW, FrozenEncoder
from ..mentions.encoding import Attention, Encoding
from ..translation.cache import private_cache

FORMAT_VERSION = 1


def cached_parses(nlp: Language, texts: Sequence[str], folder: Path | None) -> list[Doc]:
    def parse(batch: Sequence[str]) -> list[bytes]:
        return [DocBin(docs=[doc]).to_bytes() for doc in nlp.pipe(batch)]

    name = f"{nlp.lang}_{nlp.meta['name']}-{nlp.meta['version']}"
    stored = _through_cache(parse, texts, folder, name, f"Parsing with {name}")
    return [next(DocBin().from_bytes(data).get_docs(nlp.vocab)) for data in stored]


def cached_encodings(encoder: FrozenEncoder, texts: Sequence[str], folder: Path | None) -> list[Encoding]:
    def encode(batch: Sequence[str]) -> list[bytes]:
        return [_pack(encoding) for encoding in encoder(batch)]

    name = f"encoder-{encoder.folder.name}-{LAYERS}-{WINDOW}"
    return [_unpack(data) for data in _through_cache(encode, texts, folder, name, "Encoding")]


def _through_cache(
    compute: Callable[[Sequence[str]], list[bytes]], texts: Sequence[str], folder: Path | None, name: str, title: str
) -> Iterator[bytes]:
    if folder is None:
        yield from compute(texts)
        return
    keys = {text: f"{name}/{hashlib.sha256(text.encode()).hexdigest()}" for text in texts}
    with private_cache(folder / f"v{FORMAT_VERSION}", diskcache.Disk) as cache:
        missing = [text for text, key in keys.items() if key not in cache]
        for batch in minibatch(tqdm(missing, desc=title, unit="text", disable=None if missing else True), 32):
            for text, data in zip(batch, compute(batch), strict=True):
                cache[keys[text]] = data
        yield from (cache[keys[text]] for text in texts)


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
