"""The real loading, conversion and decoding, on a tiny Marian model that has learnt three sentences by heart."""

import gc
import json
import os
import pickle
import shutil

import pytest
from spacy import registry

import spacy_bicoref.components.registered  # noqa: F401
from spacy_bicoref.errors import BicorefError, BicorefWarning
from spacy_bicoref.translation.marian import MarianTranslator
from spacy_bicoref.translation.protocol import ForgivingTranslator

pytest.importorskip("ctranslate2")
sentencepiece = pytest.importorskip("sentencepiece")
torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

pytestmark = pytest.mark.filterwarnings("ignore:Recommended. pip install sacremoses")

CHINESE = ["他来了。", "她走了。", "猫吃鱼。"]
ENGLISH = ["He came.", "She left.", "Cats eat fish."]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    parts, folder = tmp_path_factory.mktemp("parts"), tmp_path_factory.mktemp("marian")
    pieces = ["</s>", "<unk>"]
    for name, sentences in (("source.spm", CHINESE), ("target.spm", ENGLISH)):
        with open(parts / name, "wb") as file:
            sentencepiece.SentencePieceTrainer.train(
                sentence_iterator=iter(sentences), model_writer=file, model_type="char", minloglevel=2
            )
        cutter = sentencepiece.SentencePieceProcessor(model_file=str(parts / name))
        pieces += [piece for sentence in sentences for piece in cutter.encode(sentence, out_type=str)]
    ids = {piece: i for i, piece in enumerate(dict.fromkeys([*pieces, "<pad>"]))}
    (parts / "vocab.json").write_text(json.dumps(ids))
    tokenizer = transformers.MarianTokenizer(
        *(str(parts / name) for name in ("source.spm", "target.spm", "vocab.json"))
    )
    sizes = {"layers": 1, "attention_heads": 2, "ffn_dim": 64}
    config = transformers.MarianConfig(
        vocab_size=len(ids),
        d_model=32,
        dropout=0.0,
        activation_function="swish",
        scale_embedding=True,
        pad_token_id=ids["<pad>"],
        decoder_start_token_id=ids["<pad>"],
        eos_token_id=0,
        **{f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in sizes.items()},
    )
    torch.manual_seed(0)
    network = transformers.MarianMTModel(config)
    batch = tokenizer(CHINESE, text_target=ENGLISH, padding=True, return_tensors="pt")
    batch["labels"][batch["labels"] == ids["<pad>"]] = -100
    optimiser = torch.optim.Adam(network.parameters(), lr=0.005)
    for _ in range(150):
        optimiser.zero_grad()
        network(**batch).loss.backward()
        optimiser.step()
        network.get_input_embeddings().weight.data[ids["<pad>"]] = 0  # Marian starts decoding from zeros
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def test_a_folder_is_converted_once_and_translates(model, cache_home):
    config = {"@misc": "spacy_bicoref.MarianTranslator.v1", "model": str(model)}
    translator = registry.resolve({"translator": config})["translator"]
    assert not cache_home.exists()
    assert translator([*CHINESE, " ", CHINESE[0]]) == [*ENGLISH, "", ENGLISH[0]]
    [converted] = cache_home.glob("marian-v1/*")
    written = converted.stat().st_mtime_ns
    assert MarianTranslator(model, beam_size=1, compute_type="float32")(CHINESE) == ENGLISH
    assert converted.stat().st_mtime_ns == written
    assert MarianTranslator(converted)(CHINESE) == ENGLISH

    (converted / "source.spm").unlink()
    with pytest.raises(BicorefError, match=r"lacks source\.spm"):
        MarianTranslator(converted)(CHINESE)


def test_a_long_sentence_is_cut_at_punctuation_and_loses_nothing(model, monkeypatch):
    monkeypatch.setattr("spacy_bicoref.translation.marian._LONGEST_INPUT", 7)
    assert MarianTranslator(model)([" ".join(CHINESE)]) == [" ".join(ENGLISH)]


def test_it_survives_a_fork_and_pickling_after_use(model, in_forks):
    translator = MarianTranslator(model)
    translator(CHINESE)
    assert in_forks(lambda: translator(CHINESE)) == [ENGLISH]
    assert pickle.loads(pickle.dumps(translator))(CHINESE) == ENGLISH


def test_a_worker_that_drops_an_inherited_translator_does_not_hang(model, in_forks):
    held = [MarianTranslator(model)]
    held[0](CHINESE)

    def drop():
        held.clear()
        gc.collect()
        return held

    assert in_forks(drop) == [[]]


def test_two_workers_may_convert_at_once(model, in_forks, cache_home):
    translator = MarianTranslator(model)
    assert in_forks(*[lambda: translator(CHINESE)] * 2) == [ENGLISH, ENGLISH]
    assert len(list(cache_home.glob("marian-v1/*"))) == 1


def test_a_changed_model_has_another_cache_key(model, tmp_path):
    translator = MarianTranslator(shutil.copytree(model, tmp_path / "copy"))
    before = translator.cache_key
    (tmp_path / "copy/model.safetensors").write_bytes(b"retrained")
    assert translator.cache_key != before


def test_a_folder_with_no_model_warns_with_the_cure(tmp_path):
    (tmp_path / "empty").mkdir()
    with pytest.warns(BicorefWarning, match=r"could not be loaded.*give its folder"):
        assert ForgivingTranslator(MarianTranslator(tmp_path / "empty"))(CHINESE) is None


def test_a_download_asks_no_conversion_service_and_is_not_tried_for_ever(monkeypatch):
    settings = []

    def fail(*arguments):
        settings.append(os.environ.get("DISABLE_SAFETENSORS_CONVERSION"))
        raise OSError("no connection")

    monkeypatch.delenv("DISABLE_SAFETENSORS_CONVERSION", raising=False)
    monkeypatch.setattr("ctranslate2.converters.TransformersConverter.convert", fail)
    translator = MarianTranslator()
    for _ in range(6):
        with pytest.raises(BicorefError, match="no connection"):
            translator(CHINESE)
    assert settings == ["true"] * 3
