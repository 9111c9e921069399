"""A model that reads characters and gives whole entities needs one class and one registration."""

import json
import re
import subprocess
import sys
from pathlib import Path

import catalogue
import pytest
import spacy
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from spacy_bicoref import BicorefError, explain, stored_resolution
from spacy_bicoref.archive import BUNDLED, Archive
from spacy_bicoref.components.models import DEFAULT_METHODS
from spacy_bicoref.components.registered import MODELS
from spacy_bicoref.documents.json_output import coref_fields
from spacy_bicoref.documents.pipeline import Options, load_pipeline
from spacy_bicoref.documents.record import Record
from spacy_bicoref.documents.resolver import resolve_record
from spacy_bicoref.model import WeighedCandidate
from spacy_bicoref.records.entities import regrouped
from spacy_bicoref.records.resolution import Link, Mention, Omission, Quotation, Resolution

TEXT = "  李明見到了王芳。她說：“走吧。”他點頭，走了。"
SEXES = {"李明": "male", "他": "male", "王芳": "female", "她": "female"}
ENTITIES = [("李明", ["李明", "他"], "male"), ("王芳", ["王芳", "她"], "female")]
RANKER_WEIGHTS = str(Path(__file__).parent.parent / "stored" / "0.1.0" / "fast.npz")
TOY = {"method": "toy"}


class Toy:
    """One entity for each sex. The last mention before a quotation speaks it, and is the subject of 走了."""

    needs_parse, needs_english, gives_chains = False, False, True

    def __init__(self, settings):
        self.settings, self.hints = settings, None

    def find_mentions(self, text, hints, threshold):
        spans = [m.span() for m in re.finditer("|".join(SEXES), text)] if hints.mentions is None else hints.mentions
        return [
            Mention((a, b), "name" if b - a > 1 else "pronoun", SEXES[text[a:b]], animacy="animate") for a, b in spans
        ]

    def resolve(self, text, hints, threshold):
        self.hints, mentions = hints, tuple(self.find_mentions(text, hints, None))
        groups = [group for sex in ("male", "female") if (group := [m.span for m in mentions if m.gender == sex])]
        links = sorted(Link(s, group[0], (group[0],), 0.9) for group in groups for s in group[1:] if s[1] - s[0] == 1)

        def before(match):
            return [m.span for m in mentions if m.span[0] < match.start()][-1]

        gaps = tuple(Omission(m.start(), "subject", before(m), 0, 0.8) for m in re.finditer("走了", text))
        quotes = tuple(Quotation(m.span(), before(m), 0, 0.7) for m in re.finditer("“.*?”", text))
        return regrouped(Resolution(mentions, (), tuple(links), gaps, quotes), groups)

    def weigh_candidates(self, text, hints, pronoun):
        return [
            WeighedCandidate(k.antecedent, k.score) for k in self.resolve(text, hints, None).links if k[0] == pronoun
        ]

    def to_archive(self):
        return Archive(values={"model": "toy", "preset": self.settings.preset})


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setitem(catalogue.REGISTRY, (*MODELS.namespace, "spacy_bicoref.toy.v1"), Toy)


def blank(**components):
    nlp = spacy.blank("zh")
    for name, config in components.items():
        nlp.add_pipe(name, config=config)
    return nlp


def entities(doc):
    return [(entity.name, [span.text for span in entity.mentions], entity.gender) for entity in doc._.coref_entities]


def test_the_views_on_a_blank_pipeline():
    doc = blank(bilingual_pronoun=TOY)(TEXT)
    man, woman = doc._.coref_entities
    assert entities(doc) == ENTITIES
    assert (man.main.start_char, man.aliases, man.is_person) == (2, ("李明",), True)
    assert [link.entity for link in doc._.pronoun_antecedents] == [woman, man]
    assert doc.spans["pronouns"][1]._.pronoun_antecedents[0].entity == man
    ((gap,), (quote,)) = doc._.omitted_subjects, doc._.quotations
    assert (gap.at, gap.role, gap.referent.text, gap.entity, gap.score) == (
        TEXT.index("走了"),
        "subject",
        "李明",
        man,
        0.8,
    )
    assert (quote.span.text, quote.speaker.text, quote.entity, quote.score) == ("“走吧。”", "王芳", woman, 0.7)
    assert doc._.translation is None


def test_the_resolution_survives_saving_joining_cutting_and_retokenizing():
    nlp = blank(bilingual_pronoun=TOY)
    doc = nlp(TEXT)
    resolution = stored_resolution(doc)
    (binned,) = DocBin().from_bytes(DocBin(docs=[doc], store_user_data=True).to_bytes()).get_docs(Vocab())
    (piped,) = nlp.pipe([TEXT], n_process=2)
    for copy in (Doc(Vocab()).from_bytes(doc.to_bytes()), binned, piped, nlp(doc)):
        assert stored_resolution(copy) == resolution
    joined = Doc.from_docs([doc, nlp("天黑了。"), doc])
    assert entities(joined) == ENTITIES * 2
    assert [record.entity for part in stored_resolution(joined)[2:5] for record in part] == [1, 0, 3, 2, 0, 2, 1, 3]
    cut = doc[TEXT.index("王") - 1 :].as_doc(copy_user_data=True)
    assert (entities(cut), cut._.omitted_subjects, cut._.quotations[0].speaker.text) == (ENTITIES[1:], [], "王芳")
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[1:5])
    assert stored_resolution(doc) == resolution and doc._.coref_entities[0].name == "李明"


def test_a_parsed_pipeline_is_run_once_and_still_gives_the_dictionarys_english(pipeline, monkeypatch):
    nlp = pipeline(bilingual_pronoun=TOY, sieve_coref={})
    monkeypatch.setattr(nlp, "pipe", pytest.fail)
    doc = nlp(TEXT)
    assert entities(doc) == ENTITIES and "Li Ming" in doc._.translation[0].text
    assert {a.chinese.text: a.english for a in doc._.mention_alignments}["王芳"] == "Wang Fang"
    hints = nlp.get_pipe("bilingual_pronoun").coref_model.hints
    assert hints.parse is None and hints.english is None


def test_a_real_translation_reaches_the_model():
    nlp = blank(bilingual_pronoun=TOY)
    doc = nlp.make_doc("李明见到了王芳。她很高兴。")
    doc._.translation = "Li Ming met Wang Fang. She was very happy."
    mentions = stored_resolution(nlp(doc)).mentions
    side = nlp.get_pipe("bilingual_pronoun").coref_model.hints.english(mentions)
    assert [side.mentions[c.mention].text for c in side.counterparts] == ["Li Ming", "Wang Fang", "She"]


def test_the_detector_before_it_and_the_sieves_after_it():
    detector, rest = blank(zh_mention_detector=TOY), blank(bilingual_pronoun=TOY, sieve_coref={})
    doc = detector(TEXT)
    assert [(span.label_, span._.mention.gender) for span in list(doc.spans["mentions"])[:2]] == [
        ("name", "male"),
        ("name", "female"),
    ]
    doc.spans["mentions"] = [span for span in doc.spans["mentions"] if span.text != "她"]
    doc = rest(doc)
    assert [span.text for span in doc.spans["coref_clusters_1"]] == ["李明", "他"]
    assert [(merge.sieve, merge.rule) for merge in doc._.coref_merges] == [("toy", "entity")]


def test_explain():
    nlp = blank(bilingual_pronoun=TOY)
    doc = nlp(TEXT)
    assert str(explain(nlp, doc.spans["pronouns"][0])) == "她: no antecedent 0.10\n  0.90 王芳"


def test_weights_choose_the_model_whatever_the_default(tmp_path, monkeypatch):
    blank(bilingual_pronoun=TOY).get_pipe("bilingual_pronoun").to_archive().save(tmp_path / "toy.npz")
    assert entities(blank(bilingual_pronoun={"weights": str(tmp_path / "toy.npz")})(TEXT)) == ENTITIES
    blank(bilingual_pronoun={"weights": RANKER_WEIGHTS}).to_disk(tmp_path / "saved")
    monkeypatch.setitem(DEFAULT_METHODS, "fast", "toy")
    assert entities(blank(bilingual_pronoun={})(TEXT)) == ENTITIES
    for nlp in (blank(bilingual_pronoun={"weights": RANKER_WEIGHTS}), spacy.load(tmp_path / "saved")):
        assert nlp.get_pipe("bilingual_pronoun").coref_model.method == "ranker"
    with pytest.raises(BicorefError, match="the ranker's"):
        blank(bilingual_pronoun={"weights": RANKER_WEIGHTS, **TOY})(TEXT)


def test_the_command_line_loads_a_parser_only_where_it_is_needed_or_named(pipeline, monkeypatch):
    loaded = []
    monkeypatch.setattr(spacy, "load", lambda name: loaded.append(name) or pipeline())
    assert load_pipeline(Options(), chains=True).pipe_names == ["bilingual_pronoun", "sieve_coref"]
    assert "parser" in load_pipeline(Options("mine")).pipe_names
    assert "parser" in load_pipeline(Options(method="ranker")).pipe_names
    assert loaded == ["mine", "zh_core_web_sm"]


def test_new_weights_replace_a_saved_pipelines_model(tmp_path):
    blank(bilingual_pronoun={"method": "ranker", "weights": RANKER_WEIGHTS}).to_disk(tmp_path)
    nlp = load_pipeline(Options(str(tmp_path), weights=str(BUNDLED / "network-fast.npz")))
    assert nlp(TEXT)._.pronoun_antecedents[0].referent.text == "王芳"


def test_the_sieves_refuse_a_networks_weights(pipeline):
    with pytest.raises(BicorefError, match="bicoref train --method ranker"):
        pipeline(sieve_coref={"weights": str(BUNDLED / "network-fast.npz")})(TEXT)


def test_a_book_is_one_resolution():
    text = "李明见到了王芳。她说：“走吧。”他点头，走了。\n" * 12
    nlp = blank(bilingual_pronoun=TOY, sieve_coref={})
    result = resolve_record(nlp, Record(1, text), Options(piece_size=100), chains=True)
    coref = json.loads(json.dumps(coref_fields(text, result.resolution)))
    assert [(e["name"], e["aliases"], len(e["mentions"])) for e in coref["entities"]] == [
        ("李明", ["李明"], 24),
        ("王芳", ["王芳"], 24),
    ]
    assert [(text[slice(*gap["referent"])], gap["entity"]) for gap in coref["omitted"]] == [("李明", 0)] * 12
    assert [(text[slice(*quote["speaker"])], quote["entity"]) for quote in coref["quotes"]] == [("王芳", 1)] * 12
    assert list(map(len, result.chains)) == [24, 24]


def test_the_components_import_nothing_of_the_ranker():
    script = (
        "import sys, spacy_bicoref.components.bilingual_pronoun, spacy_bicoref.components.mention_detector;"
        "heavy = ('sklearn', 'spacy_bicoref.resolvers', 'spacy_bicoref.mentions', 'spacy_bicoref.sieves');"
        "print([name for name in heavy if name in sys.modules])"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "[]\n"


def test_the_ranker_and_the_sieves_fill_the_views_with_what_they_know(ranker, pipeline):
    text = "李明见到了王芳。她说：“会议取消了。”李明很失望，他不说话。"
    for nlp in (ranker, pipeline(sieve_coref={}), pipeline(bilingual_pronoun={"method": "ranker"}, sieve_coref={})):
        doc = nlp(text)
        assert entities(doc) == [("李明", ["李明", "李明", "他"], "male"), ("王芳", ["王芳", "她"], "female")]
        assert [(quote.speaker.text, quote.entity.name) for quote in doc._.quotations] == [("王芳", "王芳")]
        assert all(link.pronoun in link.entity.mentions for link in doc._.pronoun_antecedents)
        assert doc._.omitted_subjects == []
