from dataclasses import replace

import numpy as np
import pytest

from spacy_bicoref import BicorefError
from spacy_bicoref.archive import Archive
from spacy_bicoref.corpus.document import Document, LabelledOmission
from spacy_bicoref.model import ModelSettings
from spacy_bicoref.network.encoder import unpack_weights
from spacy_bicoref.network.model import Network
from spacy_bicoref.network.queries import Kind
from spacy_bicoref.network.scorers import Scorers
from spacy_bicoref.network.windows import plan_windows
from spacy_bicoref.records.hints import Hints

torch = pytest.importorskip("torch")

from spacy_bicoref.training.network import fit as fitting  # noqa: E402
from spacy_bicoref.training.network.bert import Bert  # noqa: E402
from spacy_bicoref.training.network.examples import LEVELS, encode, full_example  # noqa: E402
from spacy_bicoref.training.network.gold import Gold  # noqa: E402
from spacy_bicoref.training.network.pruning import Shape, prune  # noqa: E402
from spacy_bicoref.training.network.student import Student  # noqa: E402
from spacy_bicoref.training.network.teaching import network_teacher  # noqa: E402
from spacy_bicoref.training.network.torch_backend import TorchBackend  # noqa: E402
from spacy_bicoref.training.network.trainer import NetworkTrainer  # noqa: E402

TEXT = "老王拦住了小李，他脸色很难看，转身走了。"
# Against the habit of preferring the subject, so that learning shows.
DOCUMENT = Document("d", TEXT, clusters=[[(5, 7), (8, 9)]], pronouns=[(8, 9)])


def network_of(weights=None):
    return Network(ModelSettings("network", "fast", None, weights))


@pytest.fixture(scope="module")
def network():
    return network_of()


def example_of(network, document):
    gold = Gold(document)
    return full_example(gold, encode(gold, network.encoder, network.scorers))


def test_both_backends_read_alike(network):
    example = example_of(network, DOCUMENT).text
    backend = TorchBackend(network.archive.part("scorers").arrays, dropout=0.5).eval()
    evidence, lengths = example.evidence.astype(np.float32), [len(TEXT)]
    with torch.no_grad():
        trained = Scorers(backend, network.scorers.widths).read(torch.from_numpy(example.states), evidence, lengths)
    assert trained.numpy() == pytest.approx(network.scorers.read(example.states, evidence, lengths), abs=1e-3)


def test_the_encoder_in_training_gives_what_the_runtime_gives(network):
    example = example_of(network, DOCUMENT)
    example.windows = plan_windows(TEXT, network.encoder.tokenizer)
    student = Student(unpack_weights(network.encoder.archive.arrays), np.arange(0), network.archive.part("scorers").arrays)
    with torch.no_grad():
        states, attention = student.read([example])
    assert np.abs(states.numpy() - example.text.states).mean() < 0.05
    assert np.abs(attention.numpy() - example.links.attention[:, :-1] / LEVELS).mean() < 0.01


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
    weights = NetworkTrainer(settings).adapted(network.archive, [document], [])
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
    trainer = NetworkTrainer(fitting.ADAPTING._replace(epochs=6, batch_characters=20), tmp_path)
    with pytest.raises(KeyboardInterrupt):
        trainer.adapted(network.archive, [DOCUMENT], [])
    steps[:] = [1] * 10
    trainer.adapted(network.archive, [DOCUMENT], [])
    assert len(steps) - 10 == 1 + 3  # one call makes the layers, and three of six steps were done


def test_pruning_keeps_the_spared_heads_and_stays_near(network):
    weights = unpack_weights(network.encoder.archive.arrays)
    texts = [np.random.default_rng(seed).integers(700, 5000, 200) for seed in range(4)]
    thin, heads = prune(weights, texts, Shape((2, 2), 400), {1: [2]})
    assert 2 in heads[1]
    assert thin["encoder.layer.1.intermediate.dense.weight"].shape == (400, 768)
    with torch.no_grad():
        before, after = (Bert(each, 2)(texts)[-1][0] for each in (weights, thin))
    assert torch.cosine_similarity(before, after).mean() > 0.95


@pytest.mark.parametrize("values", [{"speed": 1}, {"epochs": 0}, {"minutes": "ten"}])
def test_a_bad_setting_is_refused_before_the_work(network, values):
    with pytest.raises(BicorefError, match="training setting"):
        network_teacher(network, values, None, from_scratch=False)
