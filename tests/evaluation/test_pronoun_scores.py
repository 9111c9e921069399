import json
import random
import runpy

import pytest

from spacy_bicoref.corpus.document import Document
from spacy_bicoref.corpus.jsonl import read_jsonl
from spacy_bicoref.errors import BicorefError
from spacy_bicoref.evaluation.gold_entities import GoldEntities
from spacy_bicoref.evaluation.pronoun_scores import PredictedLink, Tally, paired_t_test, tally

MEETING = Document(
    id="meeting",
    text="李明见到了王芳。她告诉他，他错了。这很好。",
    clusters=[[(0, 2), (11, 12), (13, 14)], [(5, 7), (8, 9)]],
    pronouns=[(8, 9), (11, 12), (13, 14), (17, 18)],
)


def test_figures_of_a_worked_example():
    links = [
        PredictedLink((8, 9), (5, 7), (5, 7)),
        PredictedLink((11, 12), (5, 7), (5, 7)),
        PredictedLink((13, 14), (11, 12), None),
    ]
    result = tally(MEETING, links)
    assert result == Tally(4, 3, 3, 2, 1, 3, 2, 1)
    assert (result.link_f, result.referent_f) == pytest.approx((2 / 3, 2 / 5))
    assert (result.non_anaphoric_accuracy, result.overall_accuracy) == (1, 0.75)
    assert Tally() + result + result == Tally(8, 6, 6, 4, 2, 6, 4, 2)
    assert Tally().link_f == 0


@pytest.mark.parametrize(
    ("phrase", "entity"),
    [("美国总统特朗普", 0), ("特朗普", 0), ("普", None), ("美国", None), ("李四", None), ("红楼梦", 2), ("他", 0)],
)
def test_mention_matching(phrase, entity):
    text = "美国总统特朗普给张三和李四《红楼梦》，他自己不看。"
    document = Document("", text, clusters=[[(0, 7), (19, 22)], [(8, 13)], [(13, 18)]], pronouns=[(19, 22)])
    start = text.rindex(phrase)
    assert GoldEntities(document).entity_of((start, start + len(phrase))) == entity


def test_paired_t_test():
    better = [Tally(10, 10, 10, right) for right in (6, 7, 8)]
    worse = [Tally(10, 10, 10, 5)] * 3
    assert paired_t_test(better, worse) == pytest.approx((3.4641, 0.07418), abs=1e-4)
    assert paired_t_test(better, better) == (0, 1)
    with pytest.raises(BicorefError, match="same documents"):
        paired_t_test(better, worse[:2])


@pytest.mark.parametrize("name", ["real-dev", "cluewsc-dev", "mmc-dev"])
def test_agrees_with_the_yardstick_on_random_predictions(shared, name):
    yardstick = runpy.run_path(str(shared / "tools" / "score.py"))
    path = shared / "eval" / f"{name}.jsonl"
    records = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    rng = random.Random(0)

    def guess(document, pronoun):
        own = next((chain for chain in document.clusters if pronoun in chain), [pronoun])
        start, end = rng.choice(rng.choice([own, own, *document.clusters[:2]]))
        start = max(0, start + rng.choice([0, 0, 0, 1, 2, -1, -3, -21]))
        end = min(len(document.text), end + rng.choice([0, 0, 0, 0, 1, -1]))
        return (start, end) if start < end and rng.random() < 0.9 else None

    total, predictions = Tally(), {}
    for document in read_jsonl(path):
        links = [PredictedLink(p, guess(document, p), guess(document, p)) for p in document.pronouns]
        links = [link for link in links if rng.random() < 0.9]
        predictions[document.id] = [link._asdict() for link in links]
        total += tally(document, links)
    expected = yardstick["score"](records, predictions)["all"]
    assert (total.pronouns, total.nameable) == (expected["pronouns"], expected["third_person"])
    ours = {
        "R": total.recall,
        "P": total.precision,
        "link_F": total.link_f,
        "A_na": total.non_anaphoric_accuracy,
        "A_o": total.overall_accuracy,
        "referent_F": total.referent_f,
    }
    assert {key: round(100 * value, 1) for key, value in ours.items()} == {key: expected[key] or 0 for key in ours}
    counts = [yardstick["count"](record, predictions[record["id"]]) for record in records]
    for theirs, value in [("right", total.linked_right), ("named", total.named), ("named_right", total.named_right)]:
        assert sum(count[theirs] for count in counts) == value > 0
