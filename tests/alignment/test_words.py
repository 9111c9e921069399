import pickle

import numpy as np
import pytest
from spacy import registry

import spacy_bicoref.components.registered  # noqa: F401
from scripts.tables.aligner import train_aligner
from scripts.tables.aligner_data import WordSenses
from spacy_bicoref.alignment.words import LazyStatisticalAligner, StatisticalAligner, bundled_word_aligner
from spacy_bicoref.archive import BUNDLED, Archive
from spacy_bicoref.errors import BicorefError

PAIR = (["她", "告诉", "他"], ["She", "told", "him"])


def align(chinese, english):
    return bundled_word_aligner()([(chinese.split(), english.split())])[0]


@pytest.mark.parametrize(
    ("chinese", "english", "links"),
    [
        ("他 说 他 的 狗 咬 了 他 。", "He said his dog bit him .", {0: 0, 2: 2, 4: 3, 7: 5}),
        ("她 来 了 ， 她 笑 了 ， 她 走 了", "she came , she laughed , she left", {0: 0, 4: 3, 8: 6}),
        ("公司 公布 了 其 计划", "The company announced its plans", {0: 1, 3: 3, 4: 4}),
        ("学生 及 其 家长", "students and their parents", {0: 0, 2: 2, 3: 3}),
        ("她 恨 自己", "She hates herself", {0: 0, 2: 2}),
        ("住 在 北京 的 医生 买 了 房子", "The doctor who lives in Beijing bought a house", {2: 5, 4: 1, 7: 8}),
        ("我 姐送 了 他 一 本 书", "My sister gave him a book", {1: 1, 3: 3}),
    ],
)
def test_pronouns_and_heads_find_their_own_occurrence(chinese, english, links):
    posteriors = align(chinese, english)
    assert {word: posteriors[word].argmax() for word in links} == links
    assert all(posteriors[link] > 0.5 for link in links.items())


@pytest.mark.parametrize(
    ("first", "second", "first_english", "second_english"),
    [
        ("特朗普", "奥巴马", "Trump", "Obama"),
        ("布拉齐克维奇", "莫尔丹斯基", "Brazikevich", "Moldansky"),
        ("韦斯特拉姆", "科尔德温", "Westram", "Coldwin"),
        ("邵晴岚", "欧阳澈", "Qinglan", "Ouyang"),
        ("ＺＱＸ", "Vrbo公司", "ZQX", "Vrbo"),
    ],
)
def test_names_align_against_the_word_order(first, second, first_english, second_english):
    posteriors = align(f"{first} 被 {second} 打败 了", f"{second_english} defeated {first_english}")
    assert posteriors[0, 2] > 0.6
    assert posteriors[2, 0] > 0.6


def test_a_name_is_heard_across_wrong_word_edges():
    posteriors = align("律师 见 了 莫尔 丹斯基 和 科尔德温", "Coldwin and Moldansky met the lawyer")
    assert posteriors[3:5, 2].min() > 0.3


def test_a_dropped_subject_aligns_with_nothing():
    assert align("他 累 了 ， 想 回家", "He was tired , and he wanted to go home")[:, 5].max() < 0.3


def test_empty_and_strange_sentences_give_probabilities():
    pairs = [([], []), (["他"], []), ([], ["He"]), (["😀", "", "\ud800"], ["😀", "", "'"])]
    results = bundled_word_aligner()(pairs)
    assert [result.shape for result in results] == [(0, 0), (1, 0), (0, 1), (3, 3)]
    assert ((results[3] >= 0) & (results[3] <= 1)).all()


def test_a_very_long_pair_is_aligned_throughout():
    chinese = " ".join(f"{number} 猫" for number in range(1000, 1400))
    posteriors = align(chinese, chinese.replace("猫", "cats"))
    assert posteriors.argmax(axis=1).tolist() == list(range(800))


def test_copies_give_the_same_posteriors():
    aligner = bundled_word_aligner()
    registered = registry.resolve({"aligner": {"@misc": "spacy_bicoref.StatisticalAligner.v1"}})["aligner"]
    for copy in (
        StatisticalAligner(Archive.from_bytes(aligner.to_archive().to_bytes())),
        pickle.loads(pickle.dumps(aligner)),
        pickle.loads(pickle.dumps(registered)),
    ):
        assert np.array_equal(copy([PAIR])[0], aligner([PAIR])[0])


def test_a_wrong_file_is_named(tmp_path):
    with pytest.raises(BicorefError, match="no aligner at"):
        LazyStatisticalAligner(tmp_path / "absent.npz")
    Archive().save(tmp_path / "other.npz")
    with pytest.raises(BicorefError, match="not a word aligner"):
        LazyStatisticalAligner(tmp_path / "other.npz")([PAIR])


def test_the_bundled_file_is_small():
    assert (BUNDLED / "aligner.npz").stat().st_size <= 2_000_000


def test_training_learns_words_that_the_dictionary_lacks(tmp_path):
    nouns = {"猫": "cat", "狗": "dog", "鱼": "fish", "鸟": "bird", "马": "horse"}
    pairs = [([a, "追", b], [nouns[a], "chases", nouns[b]]) for a in nouns for b in nouns if a != b]
    entries = [WordSenses("猫", False, ["cat"]), WordSenses("罗马", True, ["Rome"])]
    train_aligner(entries, pairs).to_archive().save(tmp_path / "aligner.npz")
    [posteriors] = LazyStatisticalAligner(tmp_path / "aligner.npz")([(["狗", "鱼", "鸟"], ["bird", "fish", "dog"])])
    assert posteriors.argmax(axis=1).tolist() == [2, 1, 0]
