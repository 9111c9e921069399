import pickle
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass, replace

import pytest
import spacy
from spacy.tokens import Doc, DocBin, Span
from spacy.vocab import Vocab

from spacy_bicoref import BicorefError, stored_resolution
from spacy_bicoref.alignment.words import bundled_word_aligner
from spacy_bicoref.components import chinese_pipe
from spacy_bicoref.components.tokens import split_tokens
from spacy_bicoref.corpus.document import Document
from spacy_bicoref.corpus.examples import to_example
from spacy_bicoref.corpus.formats import write_corpus
from spacy_bicoref.text.known_entities import known_entities

TEXT = "李明见到了王芳。她告诉他，会议取消了。"
LINKS = [("她", "王芳"), ("他", "李明")]
MISCUT = "張三和李四來了。他們說，會議取消了。"


def test_links_survive_bytes_and_docbin(fast, referents):
    doc = fast(TEXT)
    stored = DocBin(docs=[doc], store_user_data=True).to_bytes()
    for copy in (Doc(Vocab()).from_bytes(doc.to_bytes()), next(DocBin().from_bytes(stored).get_docs(Vocab()))):
        assert referents(copy) == LINKS
        assert [span.text for span in copy.spans["pronouns"]] == ["她", "他"]
        assert copy._.translation == doc._.translation


@pytest.mark.filterwarnings("error")
def test_links_survive_joining_and_cutting(fast, referents):
    joined = Doc.from_docs([fast("天黑了。"), fast(TEXT), fast(TEXT)])
    assert referents(joined) == LINKS * 2
    assert joined._.pronoun_antecedents[3].referent.start_char == joined.text.rindex("李明")
    doc = fast("天黑了。" + TEXT)
    assert referents(doc.char_span(4, len(doc.text)).as_doc(copy_user_data=True)) == LINKS
    assert referents(doc.char_span(12, len(doc.text)).as_doc(copy_user_data=True)) == []


def test_links_survive_retokenizing(fast):
    doc = fast(TEXT)
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc.char_span(2, 5))
        retokenizer.merge(doc.char_span(9, 12))
    assert doc._.pronoun_resolved_text == "李明见到了王芳。王芳告诉李明，会议取消了。"


@pytest.mark.parametrize("text", [TEXT, MISCUT])
def test_a_second_run_changes_nothing(each_model, text):
    doc = each_model(text)
    first = [link.offsets for link in doc._.pronoun_antecedents]
    assert first
    assert [link.offsets for link in each_model(doc)._.pronoun_antecedents] == first


def test_two_processes(each_model, referents):
    docs = list(each_model.pipe([TEXT, MISCUT, "", TEXT], n_process=2, batch_size=1))
    assert [referents(doc) for doc in docs] == [LINKS, [("他們", "張三和李四")], [], LINKS]


def test_pipeline_survives_disk_bytes_and_pickle(fast, referents, tmp_path):
    fast.to_disk(tmp_path)
    loaded = spacy.load(tmp_path)
    assert referents(loaded(TEXT)) == LINKS
    loaded.from_bytes(fast.to_bytes())
    scores = [link.score for link in fast(TEXT)._.pronoun_antecedents]
    assert [link.score for link in loaded(TEXT)._.pronoun_antecedents] == pytest.approx(scores, abs=1e-4)
    resolver = pickle.loads(pickle.dumps(loaded.get_pipe("bilingual_pronoun").translating))
    assert resolver.english_pipeline == "en_core_web_sm"


def test_splitting_keeps_the_rest_of_the_doc(zh, fast):
    doc = zh(MISCUT)
    before = len(doc)
    doc.spans["mine"] = [Span(doc, before - 2, before, "END")]
    ending, entities = doc.spans["mine"][0].text, [(e.text, e.label_) for e in doc.ents]
    doc.cats["news"] = 0.5
    fast.get_pipe("bilingual_pronoun")(doc)
    assert len(doc) > before
    assert doc.text == MISCUT
    assert [(span.text, span.label_) for span in doc.spans["mine"]] == [(ending, "END")]
    assert [(e.text, e.label_) for e in doc.ents] == entities
    assert (doc.cats, len(doc.tensor), doc.has_annotation("DEP", require_complete=True)) == (
        {"news": 0.5},
        len(doc),
        True,
    )


@dataclass(frozen=True, slots=True)
class Note:
    span: Span
    token: object


def test_splitting_moves_what_other_components_stored(zh, fast):
    doc = zh(MISCUT)
    before, span, token = len(doc), doc[-3:-1], doc[-2]
    text, word = span.text, token.text
    doc.spans["mine"] = [doc[-3:-1]]
    group = doc.spans["mine"]
    stored = [span, (doc[-3:-1], token), {span: {doc[-3:-1]}}, Note(doc[-3:-1], token), group, group.copy()]
    doc.user_data["._.", "found", None, None] = stored
    stored.append(stored)
    counts = doc.user_data["counts"] = Counter({"a": 2, 1: 3})
    fast.get_pipe("bilingual_pronoun")(doc)
    assert counts == {"a": 2, 1: 3}
    _, pair, by_span, note, _, copy, _ = stored
    assert len(doc) > before and group is doc.spans["mine"] and span in by_span[span]
    assert {s.text for s in (span, pair[0], note.span, group[0], copy[0])} == {text}
    assert {(t.text, t.i) for t in (pair[1], note.token)} == {(word, len(doc) - 2)}


@pytest.mark.parametrize("starts", [[True, False, True, False], None])
def test_splitting_keeps_the_sentences_of_a_doc_with_no_parse(starts):
    doc = Doc(Vocab(), words=["李明来", "了。", "他们说", "好。"], spaces=[False] * 4, sent_starts=starts)
    split_tokens(doc, [(0, 2), (5, 7)])
    assert [token.text for token in doc] == ["李明", "来", "了。", "他们", "说", "好。"]
    assert doc.has_annotation("SENT_START") == bool(starts)
    assert not starts or [sentence.text for sentence in doc.sents] == ["李明来了。", "他们说好。"]


def test_pipe_keeps_the_order_and_reads_no_further_than_its_batch(zh):
    resolver, pulled = zh.create_pipe("bilingual_pronoun"), []
    docs = [zh("他来了。"), Doc.from_docs([zh("天黑了。")] * 4000), zh("她也来了。")]
    assert list(resolver.pipe(docs)) == docs
    next(resolver.pipe((pulled.append(i) or docs[0] for i in range(50)), batch_size=4))
    assert len(pulled) == 4


def test_splitting_can_be_switched_off(zh, pipeline):
    doc = pipeline(bilingual_pronoun={"split_tokens": False})(MISCUT)
    assert [token.text for token in doc] == [token.text for token in zh(MISCUT)]
    assert doc._.pronoun_resolved_text == "張三和李四來了。張三和李四說，會議取消了。"


def test_context_survives_splitting(fast):
    assert [context for _, context in fast.pipe([(MISCUT, 7)], as_tuples=True)] == [7]


def test_the_three_components_agree_with_the_one(each_model, pipeline, method):
    own = {"method": method}
    three = pipeline(zh_mention_detector=own, translation_aligner={}, bilingual_pronoun=own)
    for text in (TEXT, MISCUT):
        assert [x.offsets for x in three(text)._.pronoun_antecedents] == [
            x.offsets for x in each_model(text)._.pronoun_antecedents
        ]


@pytest.mark.parametrize("detector", ["network", "ranker"])
def test_the_resolver_uses_the_detectors_mentions_as_edited(pipeline, each_model, referents, detector):
    doc, resolver = pipeline(zh_mention_detector={"method": detector})(TEXT), each_model.get_pipe("bilingual_pronoun")
    assert referents(resolver(doc)) == LINKS
    doc.spans["mentions"] = [span for span in doc.spans["mentions"] if "王芳" not in span.text]
    assert ("她", "王芳") not in referents(resolver(doc))


def test_entities_known_to_the_resolver_alone_are_mentions(pipeline, referents, method):
    nlp = pipeline(
        zh_mention_detector={"method": method, "threshold": 1.0},
        bilingual_pronoun={"method": method, "entities": [{"name": "王芳", "gender": "female"}]},
    )
    assert referents(nlp("王芳来了，她很高兴。")) == [("她", "王芳")]


def test_initialize_keeps_the_weights(pipeline, zh, referents):
    resolver = pipeline(bilingual_pronoun={}).get_pipe("bilingual_pronoun")
    resolver.initialize(lambda: [], nlp=zh)
    assert referents(resolver(zh(TEXT))) == LINKS


def test_scorers(pipeline):
    nlp = pipeline(zh_mention_detector={}, translation_aligner={}, bilingual_pronoun={})
    right = Document("a", TEXT, clusters=[[(0, 2), (11, 12)], [(5, 7), (8, 9)]], pronouns=[(8, 9), (11, 12)])
    half = Document("b", TEXT, clusters=[[(0, 2), (8, 9), (11, 12)]], pronouns=[(8, 9), (11, 12)])
    scores = nlp.evaluate([to_example(nlp, right), to_example(nlp, half)])
    assert (scores["pronoun_link_f"], scores["pronoun_referent_f"]) == (0.75, 0.75)
    assert (scores["mention_r"], scores["mention_alignment_rate"]) == (1.0, 1.0)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"method": "best"}, "Use one of: .*ranker, sieve"),
        ({"preset": "slow"}, "fast, accurate"),
        ({"threshold": 1.5}, "from 0 to 1"),
        ({"encoder": "some/folder"}, "Only the accurate preset"),
        ({"encoder": "some/folder", "preset": "accurate"}, "lacks config"),
        ({"entities": [{"name": "李明", "gender": "man"}]}, "gender of '李明'"),
        ({"entities": [{"name": "他"}]}, "cannot name"),
    ],
)
def test_a_bad_setting_names_its_cure(config, message):
    with pytest.raises(BicorefError, match=message):
        spacy.blank("zh").add_pipe("bilingual_pronoun", config=config)


def test_only_the_ranker_needs_a_parser(blank, fast):
    assert stored_resolution(blank(TEXT)) == stored_resolution(fast(TEXT))
    nlp = spacy.blank("zh")
    nlp.add_pipe("bilingual_pronoun", config={"method": "ranker"})
    with pytest.raises(BicorefError, match="zh_core_web_sm"):
        nlp(TEXT)


def test_one_bad_document_does_not_lose_its_batch(pipeline, referents):
    calls = []
    spacy.registry.misc.register("tests.Counted.v1", func=lambda: lambda sentences: calls.append(1) or sentences)
    nlp = pipeline(bilingual_pronoun={"translator": {"@misc": "tests.Counted.v1"}})
    nlp.get_pipe("bilingual_pronoun").set_error_handler(spacy.util.ignore_error)
    bad = nlp.make_doc(TEXT)
    bad._.known_entities = ["李明"]
    assert [referents(doc) for doc in nlp.pipe([TEXT, bad, TEXT])] == [LINKS, LINKS]
    assert len(calls) == 2


def test_a_cast_is_compiled_once_and_again_when_it_changes(pipeline, monkeypatch):
    nlp, cast, compiled = pipeline(bilingual_pronoun={}), [{"name": "李明", "gender": "female"}], []
    monkeypatch.setattr(chinese_pipe, "known_entities", lambda records: compiled.append(1) or known_entities(records))

    def gender():
        doc = nlp.make_doc(TEXT)
        doc._.known_entities = cast
        return stored_resolution(nlp(doc)).mentions[0].gender

    assert (gender(), gender(), len(compiled)) == ("female", "female", 1)
    cast[0]["gender"] = "male"
    assert gender() == "male"


def test_later_components_parse_and_align_nothing_again(pipeline, monkeypatch, method):
    aligned, parsed = [], []

    def aligner(pairs):
        aligned.append(1)
        return bundled_word_aligner()(pairs)

    spacy.registry.misc.register("tests.CountedAligner.v1", func=lambda: aligner)
    own = {"word_aligner": {"@misc": "tests.CountedAligner.v1"}}
    nlp = pipeline(
        zh_mention_detector={"method": method},
        translation_aligner=own,
        bilingual_pronoun={"method": method, "english_pipeline": "absent"},
        sieve_coref={},
    )
    pipe = nlp.pipe
    monkeypatch.setattr(nlp, "pipe", lambda *texts, **settings: parsed.append(1) or pipe(*texts, **settings))
    doc = nlp.make_doc(MISCUT)
    doc._.translation = "Zhang San and Li Si came. They said that the meeting was cancelled."
    assert "They" in [alignment.english for alignment in nlp(doc)._.mention_alignments]
    assert (len(aligned), len(parsed)) == (1, 1)


def test_spacys_own_reader_scores_with_the_speakers_and_the_translation(fast, tmp_path):
    sentences = [(0, 3), (4, 7), (8, 13)]
    english = {"human": ["I am hungry", "I am not hungry", "Then I will eat first"]}
    labels = {"clusters": [[(0, 1), (9, 10)]], "speakers": ["Amy", "Raj", "Amy"], "translations": english}
    document = Document("a", "我饿了\n我不饿\n那我先吃了", sentences=sentences, **labels)
    write_corpus(tmp_path / "dev.spacy", [document])
    examples = list(spacy.training.Corpus(tmp_path / "dev.spacy")(fast))
    assert fast.evaluate(examples)["pronoun_link_f"] == 1
    fast.get_pipe("bilingual_pronoun").score(examples)
    assert examples[0].predicted._.translation[0].text == "I am hungry"
    without = to_example(fast, replace(document, speakers=[]), translation=None)
    fast.get_pipe("bilingual_pronoun").score([without])
    assert without.predicted._.translation is None


@pytest.mark.parametrize(
    ("base", "config", "unused"),
    [("blank:zh", {}, "spacy_bicoref.resolvers"), ("zh_core_web_sm", {"method": "ranker"}, "onnxruntime")],
)
def test_inference_imports_nothing_heavy(base, config, unused):
    script = (
        "import sys, spacy; spacy.blank('en'); assert 'spacy_bicoref.resolvers' not in sys.modules;"
        f"nlp = spacy.load({base!r}); nlp.add_pipe('bilingual_pronoun', config={config}); nlp('李明来了，他很高兴。');"
        f"heavy = ({unused!r}, 'sklearn', 'spacy_bicoref.training', 'spacy_bicoref.corpus');"
        "print([name for name in heavy if name in sys.modules])"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "[]\n"
