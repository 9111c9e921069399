import multiprocessing
import pickle

import numpy as np
import pytest
from spacy import registry

import spacy_bicoref.components.registered  # noqa: F401
from spacy_bicoref.alignment.embedding import DEFAULT_MODEL, DEFAULT_REVISION, EmbeddingAligner
from spacy_bicoref.errors import BicorefError

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

PAIR = (["猫", "\u200b", "吃鱼"], ["吃鱼", "猫"])


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """An untrained encoder that ignores position, so that a piece is most like itself."""
    folder = tmp_path_factory.mktemp("encoder")
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "猫", "吃", "鱼"]
    (folder / "vocab.txt").write_text("\n".join(pieces), encoding="utf-8")
    torch.manual_seed(0)
    sizes = {"hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
    encoder = transformers.BertModel(transformers.BertConfig(vocab_size=len(pieces), **sizes))
    encoder.embeddings.position_embeddings.weight.data.zero_()
    encoder.save_pretrained(folder)
    return folder


def test_pieces_are_gathered_into_words(model):
    config = {"@misc": "spacy_bicoref.EmbeddingAligner.v1", "model": str(model), "layer": 1}
    posteriors, blank, empty = registry.resolve({"it": config})["it"]([PAIR, (["\u200b"], ["猫"]), ([], ["猫"])])
    assert np.allclose(posteriors, [[0, 1], [0, 0], [1, 0]], atol=0.01)
    assert blank.tolist() == [[0]]
    assert empty.shape == (0, 1)


def test_a_pair_longer_than_the_encoder_takes_is_aligned_throughout(model):
    [posteriors] = EmbeddingAligner(model, layer=1)([(["猫"] * 700, ["猫"] * 700)])
    assert posteriors.diagonal().min() > 0


def test_it_survives_a_fork_and_pickling_after_use(model):
    aligner = EmbeddingAligner(model, layer=1)
    [expected] = aligner([PAIR])
    context = multiprocessing.get_context("fork")
    results = context.Queue()
    context.Process(target=lambda: results.put(aligner([PAIR])), daemon=True).start()
    assert np.allclose(results.get(timeout=90)[0], expected)
    assert np.allclose(pickle.loads(pickle.dumps(aligner))([PAIR])[0], expected)


def test_bad_settings_are_named(model, tmp_path):
    with pytest.raises(BicorefError, match=r"`layer` is 8.*Give 1 to 2"):
        EmbeddingAligner(model)([PAIR])
    with pytest.raises(BicorefError, match=r"could not be loaded.*give its folder"):
        EmbeddingAligner(tmp_path)([PAIR])


def test_the_published_encoder_aligns_pronouns_and_names():
    from huggingface_hub import try_to_load_from_cache

    if not try_to_load_from_cache(DEFAULT_MODEL, "model.safetensors", revision=DEFAULT_REVISION):
        pytest.skip(f"{DEFAULT_MODEL} has not been downloaded")
    pair = (["特朗普", "说", "她", "认识", "他"], ["Trump", "said", "that", "she", "knew", "him"])
    assert EmbeddingAligner()([pair])[0].argmax(axis=1).tolist() == [0, 1, 3, 4, 5]
