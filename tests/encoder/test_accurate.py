import numpy as np
import pytest
import spacy

from spacy_bicoref import BicorefError
from spacy_bicoref.encoder.runtime import DEFAULT_ENCODER, LAYERS, find_encoder
from spacy_bicoref.mentions.encoder import LEFT_CONTEXT, WINDOW, FrozenEncoder, plan_windows

TEXT = "李明见到了王芳。她告诉他，会议取消了。"


@pytest.fixture(scope="module")
def encoder():
    return FrozenEncoder()


@pytest.fixture(scope="module")
def accurate(pipeline, method):
    return pipeline(bilingual_pronoun={"preset": "accurate", "method": method})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (TEXT, [("她", "王芳"), ("他", "李明")]),
        ("何勇😀给郑梅🌹送了一束花。她向他道了谢。", [("她", "郑梅"), ("他", "何勇")]),
        ("今天见到了许静🎉🎉她比以前瘦多了。", [("她", "许静")]),
        ("李明見到了王芳。她告訴他，會議取消了。", [("她", "王芳"), ("他", "李明")]),
        ("警察抓住了小偷，把他带回了派出所。", [("他", "小偷")]),
        ("张三和李四是同学，他们每天一起上学。", [("他们", "张三和李四")]),
        ("牙根已经愈合了。所以他笑起来很漂亮，而且牙齿也很好。", []),
        ("", []),
        ("No pronouns here.", []),
    ],
)
def test_links(accurate, referents, text, expected):
    assert referents(accurate(text)) == expected


def test_entities_outlast_a_window(accurate, referents):
    scenery = "雨下了一夜。河水涨过了石桥。田里的稻子倒了一片。山路上满是泥。远处的钟声响了三下。" * 20
    assert referents(accurate(f"王芳走进了村子。{scenery}她终于找到了那间屋子。"))[-1] == ("她", "王芳")


def test_batches_processes_and_a_saved_pipeline_agree(referents, tmp_path, method):
    nlp = spacy.load("zh_core_web_sm" if method == "ranker" else "blank:zh")
    nlp.add_pipe("bilingual_pronoun", config={"preset": "accurate", "method": method})
    texts = [TEXT, "王芳见到了李明。他告诉她，会议推迟了。"]
    alone = [referents(nlp(text)) for text in texts]
    assert [referents(doc) for doc in nlp.pipe(texts, n_process=2, batch_size=1)] == alone
    nlp.to_disk(tmp_path)
    assert [referents(doc) for doc in spacy.load(tmp_path).pipe(texts)] == alone


def test_the_graph_agrees_with_the_reference_implementation(encoder):
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    model = transformers.BertModel.from_pretrained(encoder.folder, attn_implementation="eager")
    ids = torch.tensor([encoder._tokenizer.encode(TEXT).ids])
    with torch.no_grad():
        output = model(ids, output_hidden_states=True, output_attentions=True)
    (encoding,) = encoder([TEXT])
    ours, theirs = encoding.states(np.arange(len(TEXT))).astype(float), output.hidden_states[LAYERS][0, 1:-1].numpy()
    assert min(np.corrcoef(a, b)[0, 1] for a, b in zip(ours, theirs, strict=True)) > 0.98
    from_pronoun = torch.cat([layer[0, :, 9, 1:-1] for layer in output.attentions[:LAYERS]]).sqrt().numpy().T
    assert np.abs(encoding.attention[8].roots[:, : from_pronoun.shape[1]] / 255 - from_pronoun).mean() < 0.02


def test_states_do_not_depend_on_the_batch(encoder):
    assert np.array_equal(encoder([TEXT])[0].hidden, encoder([TEXT[::-1], TEXT, "他"])[1].hidden)


def test_windows_skip_text_far_from_pronouns():
    windows = plan_windows([10, 300, 5000, 5010], 9000)
    assert [window.pronouns for window in windows] == [[0, 1], [2, 3]]
    assert windows[1].start == 5000 - LEFT_CONTEXT
    assert sum(window.end - window.start for window in windows) < 2 * WINDOW


def test_an_encoder_from_a_folder(encoder, pipeline, referents, method):
    nlp = pipeline(bilingual_pronoun={"preset": "accurate", "method": method, "encoder": str(encoder.folder)})
    assert referents(nlp(TEXT)) == [("她", "王芳"), ("他", "李明")]


def test_a_missing_model_or_extra_says_what_to_install(tmp_path, monkeypatch):
    with pytest.raises(BicorefError, match=r"lacks config\.json"):
        FrozenEncoder(str(tmp_path))
    monkeypatch.setattr("spacy_bicoref.errors.find_spec", lambda name: None)
    with pytest.raises(BicorefError, match=r"\[accurate\]"):
        FrozenEncoder()


def test_a_download_that_breaks_off(monkeypatch):
    def broken(*_, **__):
        raise RuntimeError("peer closed connection")

    monkeypatch.setattr(pytest.importorskip("huggingface_hub"), "hf_hub_download", broken)
    with pytest.raises(BicorefError, match=r"Could not download .*peer closed"):
        find_encoder(DEFAULT_ENCODER)
