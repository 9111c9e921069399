"""How the network is run: in graphs, and on several threads."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import spacy
from threadpoolctl import threadpool_info, threadpool_limits

from spacy_bicoref import stored_resolution
from spacy_bicoref.encoder.graph import ROOT_LEVELS, Taps, build_graph
from spacy_bicoref.encoder.packing import pack_weights, unpack_weights
from spacy_bicoref.encoder.runtime import start_session
from spacy_bicoref.network import read_ahead
from spacy_bicoref.network.attention import pair_attention
from spacy_bicoref.network.encoder import Encoder
from spacy_bicoref.network.model import bundled_network
from spacy_bicoref.network.pairs import Pairs
from spacy_bicoref.network.read_ahead import ReadAhead, one_blas_thread, reading_ahead

STORY = (Path(__file__).parents[2] / "assets/story.txt").read_text(encoding="utf-8")
SENTENCES = ["李明见到了王芳。", "她告诉他，会议取消了。", "Nginx 1.2 발표了。", "他们都走了。", "雨停了。", "天黑了。"]


@pytest.fixture(scope="module")
def encoder():
    return Encoder(bundled_network("fast").part("encoder"))


@pytest.fixture
def runs(monkeypatch):
    """The windows that are encoded through a ReadAhead."""
    windows, real = [], read_ahead.run_window
    monkeypatch.setattr(read_ahead, "run_window", lambda *given: windows.append(given[1]) or real(*given))
    return windows


def test_packed_weights_come_back_within_half_a_step():
    weights = {"matrix": np.random.default_rng(0).uniform(-1, 1, (4, 9)).astype(np.float32), "bias": np.ones(4)}
    unpacked = unpack_weights(pack_weights(weights, 63))
    assert unpacked.keys() == weights.keys()
    assert all(np.abs(unpacked[name] - weights[name]).max() <= 0.5 / 63 for name in weights)


def test_the_graph_in_whole_numbers_agrees_with_the_one_for_a_gpu(encoder):
    ids = np.array(encoder.tokenizer.encode(STORY[:60]).ids, np.int64)
    graphs = (build_graph(encoder.archive.arrays, Taps((1, 2), (2,)), quantised) for quantised in (True, False))
    (states, roots), (exact_states, exact_roots) = (start_session(graph).run(None, {"ids": ids}) for graph in graphs)
    assert np.square(states - exact_states).mean() < 0.005 * exact_states.var()
    assert np.abs(roots.astype(int) - exact_roots).mean() < 1
    assert np.square(roots / ROOT_LEVELS).sum(2) == pytest.approx(1, abs=0.02)


def test_a_pair_has_the_mean_attention_from_one_core_to_the_whole_of_the_other(encoder):
    (encoded,) = encoder("".join(SENTENCES))
    cores = np.array([[0, 5, 8, 17], [2, 7, 9, 32]])
    pairs = Pairs(*np.array([[1, 2, 2, 3], [0, 0, 1, 2], [0, 0, 1, 0]]))
    attention = np.square(np.vstack(encoded.roots) / ROOT_LEVELS)
    tokens = [np.unique(encoded.window.rows[start:end]) for start, end in cores.T]
    for i, j, evidence in zip(pairs.query, pairs.candidate, pair_attention(cores, pairs, [encoded]), strict=True):
        ways = [attention[:, tokens[a]][:, :, tokens[b]].sum(2).mean(1) for a, b in ((i, j), (j, i))]
        assert evidence == pytest.approx([*np.sqrt(np.hstack(ways)).clip(max=1), 1], abs=1e-4)


@pytest.mark.parametrize("asked", [[0, 1, 2, 3, 4], [0, 4], [3, 1], [0, 5, 1], [2, 2]])
def test_reading_ahead_gives_the_same_whatever_is_asked_for(encoder, asked):
    ahead = ReadAhead(encoder, SENTENCES[:5], workers=2)
    for text in (SENTENCES[k] for k in asked):
        (early,), (late,) = ahead(text, 7), encoder(text, 7)
        assert early.window.own == late.window.own == (7, 7 + len(text))
        assert all(map(np.array_equal, [early.states, *early.roots], [late.states, *late.roots]))


def test_reading_ahead_keeps_few_windows_in_hand(encoder):
    texts = iter(SENTENCES * 20)
    ReadAhead(encoder, texts, workers=2)(SENTENCES[0])
    assert len(list(texts)) == 120 - 5


def test_one_thread_or_a_short_text_is_not_read_ahead(encoder, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    assert isinstance(reading_ahead(encoder, [], 5000), ReadAhead)
    assert reading_ahead(encoder, [], 100) is encoder
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert reading_ahead(encoder, [], 5000) is encoder


def test_a_batch_is_encoded_once_and_each_document_keeps_its_own_result(monkeypatch, runs):
    nlp = spacy.blank("zh")
    nlp.add_pipe("bilingual_pronoun")
    texts = [SENTENCES[0], "", "王芳说TA来了。", (STORY * 9)[:1900], "他底书。", *SENTENCES]
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    alone = [stored_resolution(nlp(text)) for text in texts]
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    assert [stored_resolution(doc) for doc in nlp.pipe(texts)] == alone
    assert len(runs) > len(texts)
    assert len({window.ids.tobytes() for window in runs}) == len(runs) - 1  # the first text comes twice


def test_calls_that_overlap_give_numpy_its_threads_back():
    with threadpool_limits(2, "blas"):
        before, first = threadpool_info(), one_blas_thread()
        second = one_blas_thread()
        assert threadpool_info() != before
        for call in (first, second):
            call.__exit__(None, None, None)
        assert threadpool_info() == before


def test_the_onnx_package_is_not_loaded_and_can_be_later():
    program = (
        "import sys, spacy; nlp = spacy.blank('zh'); nlp.add_pipe('bilingual_pronoun'); nlp('李明说他累了。');"
        "assert 'onnx' not in sys.modules; import onnx; from spacy_bicoref.encoder.onnx_writer import OnnxWriter;"
        "graph = OnnxWriter(); model = graph.finish({'out': graph.op('Neg', graph.input('in', 'float32', 1))});"
        "print(onnx.load_from_string(model).graph.node[0].op_type)"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "Neg\n"
