"""Which mention stands for an entity."""

import numpy as np
import pytest

from spacy_bicoref.documents.joining import Book
from spacy_bicoref.network.assembly import assemble
from spacy_bicoref.network.calibration import Calibration
from spacy_bicoref.network.decoding import Answer
from spacy_bicoref.network.history import TRAITS
from spacy_bicoref.network.ledger import Cluster, FoundMention
from spacy_bicoref.network.outline import Outline
from spacy_bicoref.network.queries import Kind
from spacy_bicoref.records.entities import with_best_names


def one_entity(text, wordings):
    cluster, at = Cluster(), 0
    for wording in wordings:
        at = text.index(wording, at) + len(wording)
        traits = np.array([trait == "person" or (trait == "name" and wording == "马东") for trait in TRAITS], float)
        cluster.add(FoundMention((at - len(wording), at), wording, wording * (wording in "我你他"), 1, traits, False))
    return cluster


@pytest.mark.parametrize(
    ("wordings", "referent"),
    [
        ("父亲 父亲 父亲 马东 他", "父亲"),
        ("父亲 父亲 马东 他", "马东"),
        ("马东 父亲 父亲 父亲 他", "马东"),
        ("父亲 父亲 父亲 马东 马东 他", "马东"),
    ],
)
def test_one_late_name_does_not_displace_the_usual_noun(wordings, referent):
    text = "来了。".join(wordings.split())
    cluster = one_entity(text, wordings.split())
    before, pronoun = (mention.span for mention in cluster.mentions[-2:])
    answer = Answer((Kind.PRONOUN, pronoun), 0, 0.9, before, before, np.zeros(len(TRAITS)), None, [])
    resolution = assemble(Outline(text, (), False), [cluster], [answer], Calibration())
    book = Book(text)  # as on the command line
    book.add(resolution, 0, (0, len(text)), {})
    for result in resolution, book.finished(name_links=True):
        (link,), (entity,) = result.links, result.entities
        assert text[slice(*link.referents[0])] == text[slice(*entity.main)] == referent


def test_a_name_that_someone_gives_displaces_the_usual_noun(blank):
    doc = blank("老人走进院子。老人放下行李。老人说：“我叫何勇。”说完他就坐下了。")
    assert doc._.pronoun_antecedents[-1].referent.text == "何勇"


def test_someone_known_only_by_pronouns_goes_by_the_narrated_one():
    text = "“你来了？你坐。”“我不坐。”他说。"
    cluster = one_entity(text, "你你我他")
    speaker = cluster.mentions[-1].span
    answer = Answer((Kind.QUOTATION, (9, 15)), 0, 0.9, speaker, None, np.zeros(len(TRAITS)), None, [])
    resolution = with_best_names(assemble(Outline(text, (), False), [cluster], [answer], Calibration()))
    assert resolution.entities[0].main == resolution.quotations[-1].speaker == speaker
