import numpy as np
import pytest

from spacy_bicoref import FormatError
from spacy_bicoref.archive import FORMAT_VERSION, Archive
from spacy_bicoref.mentions.feed_forward import FeatureBlock, FeedForward, no_dense
from spacy_bicoref.mentions.hashing import Templates
from spacy_bicoref.training.ranker.backprop import FeatureExample, FeedForwardSettings, Target
from spacy_bicoref.training.ranker.fit_feed_forward import adapt_feed_forward, fit_feed_forward

HYPER = FeedForwardSettings(
    width=16, members=2, epochs=25, batch_items=40, learn_rate=0.03, feature_dropout=0, least_count=1
)


def agreement_example(random):
    """The right item of four has its group's colour, which no sum of the two blocks can tell. There may be none."""
    wanted, colours = random.integers(6, size=1), random.permutation(6)[:4]
    blocks = [
        FeatureBlock(wanted[:, None].astype(np.uint32), no_dense(1), np.zeros(4, int)),
        FeatureBlock(colours[:, None].astype(np.uint32), random.normal(50, 9, (4, 2)), np.arange(4)),
    ]
    return FeatureExample(blocks, [Target(np.zeros(4, int), colours == wanted)])


def accuracy(network, examples):
    return np.mean([np.array_equal(network(one.blocks)[:, 0] > 0, one.targets[0].right) for one in examples])


@pytest.fixture(scope="module")
def learned():
    random = np.random.default_rng(0)
    examples = [agreement_example(random) for _ in range(400)]
    return fit_feed_forward(examples[:300], HYPER, "test"), examples[300:]


def test_it_learns_an_interaction_and_when_to_choose_none(learned):
    assert accuracy(*learned) > 0.95


def test_saving_and_adapting_keep_what_it_learned(learned):
    network, examples = learned
    assert accuracy(FeedForward.from_archive(Archive.from_bytes(network.to_archive().to_bytes())), examples) > 0.95
    still = adapt_feed_forward(network, examples, FeedForwardSettings(epochs=1, learn_rate=0), "test")
    assert still(examples[0].blocks) == pytest.approx(network(examples[0].blocks), abs=1e-2)


def test_feature_codes_never_change():
    """Stored weights are looked up by these codes."""
    assert Templates("a", "a b")({"a": np.array([1]), "b": np.array([2])}).tolist() == [[3940137218, 1316668423]]


def test_damaged_or_later_weights_are_refused(monkeypatch):
    with pytest.raises(FormatError, match="damaged"):
        Archive.from_bytes(b"not an archive")
    monkeypatch.setattr("spacy_bicoref.archive.FORMAT_VERSION", FORMAT_VERSION + 1)
    later = Archive().to_bytes()
    monkeypatch.undo()
    with pytest.raises(FormatError, match="Upgrade"):
        Archive.from_bytes(later)
