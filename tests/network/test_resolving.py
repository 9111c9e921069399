"""The bundled fast network, on a blank pipeline."""

import json
import pickle
import subprocess
import sys

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_bicoref import BicorefError, stored_resolution
from spacy_bicoref.archive import Archive
from spacy_bicoref.model import ModelSettings
from spacy_bicoref.network import passages
from spacy_bicoref.network.model import Network, bundled_network
from spacy_bicoref.records.hints import Hints


@pytest.fixture(scope="module")
def nlp():
    blank = spacy.blank("zh")
    blank.add_pipe("bilingual_pronoun")
    return blank


def test_one_pass_gives_entities_omissions_and_speakers(nlp):
    doc = nlp("华信科技发布了年报。该公司成立于1998年，总部在深圳。董事长陈岚说：“我很满意。”")
    company = doc._.coref_entities[0]
    assert (company.name, company.gender, company.is_person) == ("华信科技", "neuter", False)
    assert [mention.text for mention in company.mentions] == ["华信科技", "该公司"]
    gap = doc._.omitted_subjects[0]
    assert (gap.at, gap.role, gap.referent.text) == (doc.text.index("总部"), "owner", "华信科技")
    (quotation,) = doc._.quotations
    assert quotation.speaker.text.endswith("陈岚")
    assert quotation.entity.is_person
    assert doc._.pronoun_antecedents[-1].entity == quotation.entity


def test_speaker_and_addressee_hold_over_paragraphs(nlp, referents):
    doc = nlp("马东对林芳说：“我要走了。\n“我会给你写信的。”")
    assert referents(doc) == [("我", "马东"), ("我", "马东"), ("你", "林芳")]
    assert [quotation.speaker.text for quotation in doc._.quotations] == ["马东", "马东"]


def test_whoever_gives_a_name_has_it(nlp, referents):
    assert referents(nlp("我是马东。我今年三十岁。")) == [("我", "马东"), ("我", "马东")]


def test_two_named_people_stay_apart(nlp):
    doc = nlp("陈东进了门，他放下包。陈西也来了，他带着酒。陈东给陈西倒茶。")
    assert [entity.aliases for entity in doc._.coref_entities if entity.is_person] == [("陈东",), ("陈西",)]


def test_ta_is_a_pronoun_of_two_letters(nlp, referents):
    assert referents(nlp("我同事今天请假了，TA说要去医院。")) == [("TA", "我同事")]


def test_a_character_from_passages_before_is_still_a_candidate(nlp, monkeypatch):
    monkeypatch.setattr(passages, "PASSAGE", 400)
    doc = nlp("林芳走进了院子，她很累。\n" + "风吹过田野，天色渐渐暗了。\n" * 70 + "林芳醒了，她推开窗。")
    woman = doc._.pronoun_antecedents[-1].entity
    assert woman.name == "林芳"
    assert [mention.text for mention in woman.mentions] == ["林芳", "她", "林芳", "她"]


WORDS = [
    "他",
    "她们",
    "其",
    "我",
    "TA",
    "老王",
    "说：",
    "“",
    "”",
    "。",
    "，",
    "\n",
    " ",
    "公司",
    "a1",
    "《",
    "😀",
    "甲：",
]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.sampled_from(WORDS), max_size=14))
def test_any_text_gives_a_consistent_resolution(nlp, words):
    doc = nlp("".join(words))
    resolution = stored_resolution(doc)
    members = [span for entity in resolution.entities for span in entity.mentions]
    assert len(members) == len(set(members))
    assert all(0 <= start < end <= len(doc.text) for start, end in members)
    for link in resolution.links:
        assert link.pronoun in resolution.entities[link.entity].mentions
        assert not set(link.referents) & set(resolution.pronouns)
    for gap in resolution.omissions:
        assert gap.referent in resolution.entities[gap.entity].mentions
    assert all(0 <= record.score <= 1 for record in (*resolution.links, *resolution.omissions, *resolution.quotations))


def test_a_network_that_has_run_can_be_sent_to_another_process():
    network, text = Network(ModelSettings("network", "fast", None, None)), "林芳来了，她很高兴。"
    resolution = network.resolve(text, Hints(), None)
    assert resolution.links
    assert pickle.loads(pickle.dumps(network)).resolve(text, Hints(), None) == resolution


def test_weights_of_a_later_release_are_refused():
    bundled = bundled_network("accurate")
    later = Archive(bundled.arrays, bundled.values | {"evidence": 99})
    with pytest.raises(BicorefError, match="Upgrade"):
        Network(ModelSettings("network", "accurate", None, later))


def test_the_default_needs_no_pytorch_and_sends_no_telemetry():
    program = (
        "import os, sys; sys.modules['torch'] = None; import spacy; nlp = spacy.blank('zh');"
        "nlp.add_pipe('bilingual_pronoun'); assert nlp('林芳来了，她很高兴。')._.pronoun_antecedents;"
        "assert os.environ['ORT_DISABLE_TELEMETRY'] == '1'; assert 'sklearn' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def test_a_role_in_the_cast_does_not_become_the_name_of_someone_nameless(blank, shared):
    first_line = (shared / "eval" / "chapters-dev.jsonl").read_text("utf-8").splitlines()[0]
    doc = blank.make_doc(json.loads(first_line)["text"])
    doc._.known_entities = [{"name": "轿夫"}, {"name": "秀才"}]
    (bearer,) = (entity for entity in blank(doc)._.coref_entities if entity.name == "轿夫")
    assert not any("丈夫" in mention.text for mention in bearer.mentions)
