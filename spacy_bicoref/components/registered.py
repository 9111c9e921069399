"""Builders of models, translators and aligners. Every `Language()` imports this, so each imports its own code."""

from typing import TYPE_CHECKING, Any

from spacy import registry

from ..model import Model, ModelSettings
from ..translation.protocol import DictionaryTranslator, Translator

if TYPE_CHECKING:
    from ..alignment.words import WordAligner

registry.create("bicoref_models", entry_points=True)
MODELS = registry.bicoref_models  # type: ignore[attr-defined]


@MODELS.register("spacy_bicoref.network.v1")
def make_network(settings: ModelSettings) -> Model:
    from ..network.model import Network

    return Network(settings)


@MODELS.register("spacy_bicoref.ranker.v1")
def make_ranker(settings: ModelSettings) -> Model:
    from ..resolvers.ranker_model import RankerModel

    return RankerModel(settings)


@registry.misc("spacy_bicoref.DictionaryTranslator.v1")
def make_dictionary_translator() -> Translator:
    return DictionaryTranslator()


@registry.misc("spacy_bicoref.MarianTranslator.v1")
def make_marian_translator(
    model: str = "Helsinki-NLP/opus-mt-zh-en",
    revision: str | None = None,
    beam_size: int = 4,
    compute_type: str = "int8",
    device: str = "cpu",
) -> Translator:
    from ..translation.marian import MarianTranslator

    return MarianTranslator(model, revision=revision, beam_size=beam_size, compute_type=compute_type, device=device)


@registry.misc("spacy_bicoref.OpenAITranslator.v1")
def make_openai_translator(
    model: str,
    base_url: str | None = None,
    api_key_env: str = "OPENAI_API_KEY",
    timeout: float = 60.0,
    max_retries: int = 3,
    batch_characters: int = 1500,
    options: dict[str, Any] | None = None,
) -> Translator:
    from ..translation.openai_compatible import OpenAITranslator

    return OpenAITranslator(
        model,
        base_url=base_url,
        api_key_env=api_key_env,
        timeout=timeout,
        max_retries=max_retries,
        batch_characters=batch_characters,
        options=options,
    )


@registry.misc("spacy_bicoref.CachedTranslator.v1")
def make_cached_translator(translator: Translator, path: str | None = None, name: str | None = None) -> Translator:
    from ..translation.cache import CachedTranslator

    return CachedTranslator(translator, path, name=name)


@registry.misc("spacy_bicoref.StatisticalAligner.v1")
def make_statistical_aligner(path: str | None = None) -> "WordAligner":
    from ..alignment.words import LazyStatisticalAligner

    return LazyStatisticalAligner(path)


@registry.misc("spacy_bicoref.EmbeddingAligner.v1")
def make_embedding_aligner(
    model: str = "google-bert/bert-base-multilingual-cased", revision: str | None = None, layer: int = 8
) -> "WordAligner":
    from ..alignment.embedding import EmbeddingAligner

    return EmbeddingAligner(model, revision=revision, layer=layer)
