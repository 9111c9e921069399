from dataclasses import replace

import numpy as np
import pytest

from spacy_bicoref import BicorefError
from spacy_bicoref.archive import Archive
from spacy_bicoref.corpus.document import Document, LabelledOmission
from spacy_bicoref.encoder.changes import UP, with_changes
from spacy_bicoref.encoder.graph import Taps
from spacy_bicoref.encoder.packing import unpack_weights
from spacy_bicoref.model import ModelSettings
from spacy_bicoref.network.encoder import Encoder
from spacy_bicoref.network.history import TRAITS
from spacy_bicoref.network.model import Network, bundled_network
from spacy_bicoref.network.queries import Kind
from spacy_bicoref.network.scorers import Scorers
from spacy_bicoref.records.hints import Hints

torch = pytest.importorskip("torch")

from spacy_bicoref.training.network import fit as fitting  # noqa: E402
from spacy_bicoref.training.network.bert import Bert  # noqa: E402
from spacy_bicoref.training.network.examples import LEVELS, full_example  # noqa: E402
from spacy_bicoref.training.network.gold import Gold  # noqa: E402
from spacy_bicoref.training.network.pruning import Pruned, Shape, prune  # noqa: E402
from spacy_bicoref.training.network.student import Student  # noqa: E402
from spacy_bicoref.training.network.teaching import network_teacher  # noqa: E402
from spacy_bicoref.training.network.torch_backend import TorchBackend  # noqa: E402
from spacy_bicoref.training.network.trainer import NetworkTrainer  # noqa: E402
from spacy_bicoref.training.network.tuning import UpperLayers  # noqa: E402

TEXT = "老王拦住了小李，他脸色很难看，转身走了。"
# Against the habit of preferring the subject, so that learning shows.
DOCUMENT = Document("d", TEXT, clusters=[[(5, 7), (8, 9)]], pronouns=[(8, 9)])


def network_of(weights=None):
    return Network(ModelSettings("network", "fast", None, weights))


@pytest.fixture(scope="module")
def network():
    return network_of()


def example_of(network, document, teaches=False):
    return full_example(Gold(document), network.encoder, network.scorers, teaches)


def test_both_backends_score_alike(network):
    example = example_of(network, DOCUMENT)
    text, links = example.text, example.links
    evidence = np.hstack([links.pair_evidence, links.attention], dtype=np.float32) / LEVELS
    arrays = network.archive.part("scorers").arrays
    entities = np.random.default_rng(0).random((len(evidence), arrays["layers.entity.weight"].shape[1]), np.float32)

    def steps(scorers, tensor):
        characters = scorers.read(tensor(example.states), text.evidence.astype(np.float32), [len(TEXT)])
        queries = scorers.queries(characters, links.anchors, links.query_evidence)
        first = scorers.pairs(queries, links.pairs, evidence)
        alone = scorers.spans(characters, text.spans), scorers.places(characters), scorers.traits(queries, len(TRAITS))
        return characters, queries, *alone, *first, *scorers.refine(first, entities)

    with torch.no_grad():
        trained = steps(Scorers(TorchBackend(arrays, dropout=0.5).eval(), network.scorers.widths), torch.from_numpy)
    for in_torch, in_graph in zip(trained, steps(network.scorers, np.asarray), strict=True):
        assert in_torch.numpy() == pytest.approx(in_graph, abs=1e-3)


def assert_reads_as_stored(encoder, example):
    with torch.no_grad():
        states, attention, _ = encoder.read([example])
    assert torch.cosine_similarity(states, torch.from_numpy(example.states).float()).mean() > 0.99
    assert np.abs(attention.numpy() - example.links.attention / LEVELS).mean() < 0.01


def test_a_student_gives_what_the_runtime_gives(network):
    example, weights = example_of(network, DOCUMENT), unpack_weights(network.encoder.archive.arrays)
    scorers, width = network.archive.part("scorers").arrays, example.states.shape[1]
    student = Student(Pruned(weights, Taps(), [[0]] * 9, np.arange(width), np.eye(width + 1, width)), scorers, scorers)
    student.columns = np.arange(example.links.attention.shape[1] - 1)
    assert_reads_as_stored(student, example)


def test_changed_layers_give_what_the_runtime_gives_for_the_changed_weights(network):
    weights = unpack_weights(network.encoder.archive.arrays)
    layers = UpperLayers(weights)
    torch.manual_seed(0)
    for name, weight in layers.held.items():
        if name.endswith(UP):
            torch.nn.init.normal_(weight, std=0.05)
    changed = network_of()
    changed.encoder = Encoder(Archive(with_changes(weights, layers.changes()), network.encoder.archive.values))
    example = example_of(changed, DOCUMENT)
    assert np.abs(example.states - example_of(network, DOCUMENT).states).mean() > 0.1
    assert_reads_as_stored(layers, example)


def test_a_teacher_fills_in_only_what_is_unlabelled(network):
    raw = example_of(network, Document("raw", TEXT, partial=True), teaches=True)
    assert not np.isnan(raw.text.is_mention).any()
    assert np.bincount(raw.links.pairs.query, raw.links.taught[:, 0]).max() == pytest.approx(1, abs=0.1)
    scorers = Scorers(TorchBackend(network.archive.part("scorers").arrays, dropout=0).eval(), network.scorers.widths)
    assert fitting.losses(scorers, [raw])["links"].item() < 0.1  # a network agrees with itself
    assert set(example_of(network, DOCUMENT, teaches=True).text.is_mention.tolist()) == {0, 1}


def test_what_is_unlabelled_is_not_asked(network):
    def asked(document, kind):
        links = example_of(network, document).links
        return links.targets.asked[links.kinds == kind, 0].tolist()

    assert asked(DOCUMENT, Kind.SUBJECT) == [False] * 3
    assert asked(replace(DOCUMENT, omissions=[LabelledOmission(15, "subject", (8, 9))]), Kind.SUBJECT) == [True] * 3
    assert all(asked(DOCUMENT, Kind.NOUN))
    assert not any(asked(replace(DOCUMENT, partial=True), Kind.NOUN))
    assert asked(replace(DOCUMENT, partial=True), Kind.PRONOUN) == [True]


@pytest.mark.parametrize(("antecedent", "name"), [((0, 2), "老王"), ((5, 7), "小李")])
def test_a_correction_is_learnt_and_saved(network, antecedent, name):
    document = replace(DOCUMENT, clusters=[[antecedent, (8, 9)]])
    settings = fitting.ADAPTING._replace(epochs=40, batch_characters=20, learning_rate=1e-3)
    weights = NetworkTrainer().adapted(network.archive, [document], [], settings)
    (link,) = network_of(Archive.from_bytes(weights.to_bytes())).resolve(TEXT, Hints(), None).links
    assert TEXT[slice(*link.referents[0])] == name


def test_a_stopped_run_resumes(network, tmp_path, monkeypatch):
    steps, real = [], fitting.losses

    def counted(*arguments):
        steps.append(1)
        if len(steps) == 5:
            raise KeyboardInterrupt
        return real(*arguments)

    monkeypatch.setattr(fitting, "losses", counted)
    monkeypatch.setattr(fitting, "_CHECKPOINT_EVERY", 0)
    trainer, settings = NetworkTrainer(tmp_path), fitting.ADAPTING._replace(epochs=6, batch_characters=20)
    with pytest.raises(KeyboardInterrupt):
        trainer.adapted(network.archive, [DOCUMENT], [], settings)
    steps[:] = [1] * 10
    trainer.adapted(network.archive, [DOCUMENT], [], settings)
    assert len(steps) - 10 == 1 + 3  # one call makes the layers, and three of six steps were done


def test_pruning_keeps_the_spared_heads_and_stays_near(network):
    weights = unpack_weights(network.encoder.archive.arrays)
    texts = [np.random.default_rng(seed).integers(700, 5000, 200) for seed in range(6)]
    pruned = prune(weights, texts, Shape((2, 0, 2, 0, 2, 0, 0, 0, 2), 400, 256), {2: [3]})
    assert 3 in pruned.heads[2]
    assert pruned.taps == Taps([3, 4], [2, 3, 4])
    assert pruned.weights["encoder.layer.3.intermediate.dense.weight"].shape == (400, 256)
    with torch.no_grad():
        full, thin = (
            torch.hstack([bert(bert.embed(texts), [200] * 6)[layer][0] for layer in taps.states]).numpy()
            for bert, taps in ((Bert(weights, range(9)), Taps()), (Bert(pruned.weights, range(4)), pruned.taps))
        )
    assert np.square(thin - full[:, pruned.dimensions]).mean() < 0.3 * full.var(0).mean()
    assert np.square(thin @ pruned.restoring[:-1] + pruned.restoring[-1] - full).mean() < 0.3 * full.var(0).mean()


def test_a_shallower_and_narrower_network_is_thinned_saved_and_run():
    shape, settings = Shape((0, 0, 0, 0, 2, 0, 0, 0, 4), 2048, 128), fitting.DISTILLING._replace(epochs=3)
    weights = NetworkTrainer().thinned(bundled_network("accurate"), [DOCUMENT], shape, settings)
    thin = network_of(Archive.from_bytes(weights.to_bytes()))
    assert thin.encoder(TEXT)[0].states.shape == (len(TEXT) + 2, 2 * 128)
    assert thin.resolve(TEXT, Hints(), None).pronouns == [(8, 9)]


@pytest.mark.parametrize("values", [{"speed": 1}, {"epochs": 0}, {"minutes": "ten"}])
def test_a_bad_setting_is_refused_before_the_work(network, values):
    with pytest.raises(BicorefError, match="training setting"):
        network_teacher(network, values, None, from_scratch=False)
