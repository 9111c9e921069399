from contextlib import contextmanager

import pytest
import spacy
from spacy.tokens import Doc, DocBin

from spacy_bicoref.corpus.document import Document
from spacy_bicoref.corpus.examples import to_example
from spacy_bicoref.errors import BicorefError
from spacy_bicoref.sieves.parameters import SieveParameters, Tuning

TEXT = "李明见到了王芳。她告诉他，会议取消了。李明很失望。"
CHAINS = [["李明", "他", "李明"], ["王芳", "她"]]
RANKER = {"method": "ranker"}
OTHER = "张伟买了一本书。他很喜欢它。"


@pytest.fixture(scope="module")
def base():
    return spacy.load("zh_core_web_sm")


@contextmanager
def added(nlp, *names, **configs):
    try:
        for name in names:
            nlp.add_pipe(name, config=configs.get(name, {}))
        yield nlp
    finally:
        for name in set(names) & set(nlp.pipe_names):
            nlp.remove_pipe(name)


def groups(doc):
    count = sum(key.startswith("coref_clusters_") for key in doc.spans)
    return [[span.text for span in doc.spans[f"coref_clusters_{n + 1}"]] for n in range(count)]


def chains(doc):
    return [[span.text for span in chain] for chain in doc._.coref_chains]


def merges(doc):
    return [(m.sieve, m.antecedent.text, m.anaphor.text) for m in doc._.coref_merges]


@pytest.mark.parametrize(
    "before", [(), ("zh_mention_detector",), ("bilingual_pronoun",), ("zh_mention_detector", "bilingual_pronoun")]
)
def test_chains_alone_and_after_the_other_components(base, before):
    with added(base, *before, "sieve_coref", zh_mention_detector=RANKER, bilingual_pronoun=RANKER) as nlp:
        doc = nlp(TEXT)
        assert groups(doc) == chains(doc) == CHAINS
        sieve = "pronoun_links" if "bilingual_pronoun" in before else "pronouns"
        assert set(merges(doc)) == {("exact_string", "李明", "李明"), (sieve, "王芳", "她"), (sieve, "李明", "他")}
        assert groups(nlp(doc)) == CHAINS


@pytest.mark.parametrize("before", [(), ("zh_mention_detector",)])
def test_the_networks_entities_are_the_chains_and_need_no_parser(before):
    with added(spacy.blank("zh"), *before, "bilingual_pronoun", "sieve_coref") as nlp:
        doc = nlp(TEXT)
        assert groups(doc) == chains(doc) == CHAINS
        assert merges(doc) == [("network", "李明", "他"), ("network", "他", "李明"), ("network", "王芳", "她")]
        assert groups(nlp(doc)) == CHAINS


@pytest.mark.parametrize(("before", "config"), [("zh_mention_detector", {}), ("bilingual_pronoun", {"newswire": True})])
def test_the_sieves_run_on_the_networks_mentions_or_links(base, before, config):
    with added(base, before, "sieve_coref", sieve_coref=config) as nlp:
        doc = nlp(TEXT)
    assert groups(doc) == CHAINS and ("exact_string", "李明", "李明") in merges(doc)


def test_a_pronoun_that_the_resolver_left_alone_stays_alone(base, method):
    with added(base, "bilingual_pronoun", "sieve_coref", bilingual_pronoun={"method": method, "threshold": 1.0}) as nlp:
        assert groups(nlp(TEXT)) == [["李明", "李明"]]


def test_links_are_taken_from_a_saved_doc(base, method):
    with added(base, "bilingual_pronoun", bilingual_pronoun={"method": method}) as nlp:
        saved = nlp(TEXT).to_bytes()
    with added(base, "sieve_coref") as nlp:
        doc = nlp.get_pipe("sieve_coref")(Doc(nlp.vocab).from_bytes(saved))
    assert ("pronoun_links" if method == "ranker" else method, "王芳", "她") in merges(doc)


def test_a_resolver_that_comes_later_does_not_change_a_second_run(base):
    with added(base, "sieve_coref", "bilingual_pronoun") as nlp:
        doc = nlp(TEXT)
        first = merges(doc)
        assert merges(nlp(doc)) == first


def test_baseline_2(base):
    with added(base, "bilingual_pronoun", bilingual_pronoun={"method": "sieve"}) as nlp:
        assert nlp(TEXT)._.pronoun_resolved_text == "李明见到了王芳。王芳告诉李明，会议取消了。李明很失望。"


def test_another_components_chains_are_kept_apart(base):
    with added(base, "sieve_coref") as nlp:
        doc = nlp.make_doc(TEXT)
        for _ in range(2):  # as if that component ran again too
            doc.spans["coref_clusters_1"] = doc.spans["mine"] = [doc[:1], doc[1:2]]
            doc.spans["coref_clusters_7"] = [doc[2:3], doc[3:4]]
            doc = nlp(doc)
    others = {key: [span.start for span in group] for key, group in doc.spans.items() if not key.startswith("coref_")}
    assert others == {"mine": [0, 1], "other_coref_clusters_1": [0, 1], "other_coref_clusters_2": [2, 3]}
    assert groups(doc) == CHAINS


def test_its_own_chains_are_replaced_after_joining_or_saving_without_user_data(base):
    with added(base, "sieve_coref") as nlp:
        doc, other = nlp.pipe([TEXT, OTHER])
        (plain,) = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(nlp.vocab)
        for again in (plain, Doc.from_docs([doc, other])):
            assert all(key.startswith("coref_") for key in nlp(again).spans)


def test_chains_survive_saving_joining_and_cutting(base):
    with added(base, "sieve_coref") as nlp:
        doc, other = nlp.pipe([TEXT, OTHER])
    loaded = Doc(nlp.vocab).from_bytes(doc.to_bytes())
    (binned,) = DocBin().from_bytes(DocBin(docs=[doc], store_user_data=True).to_bytes()).get_docs(nlp.vocab)
    (plain,) = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(nlp.vocab)
    assert groups(loaded) == groups(binned) == groups(plain) == CHAINS
    assert merges(loaded) == merges(binned) == merges(doc)
    assert chains(other)
    assert chains(Doc.from_docs([doc, other])) == CHAINS + chains(other)
    assert chains(doc.char_span(5, len(TEXT)).as_doc(copy_user_data=True)) == [["王芳", "她"]]


def test_two_processes(base):
    with added(base, "sieve_coref") as nlp:
        docs = list(nlp.pipe([TEXT, "", TEXT], n_process=2, batch_size=1))
    assert [groups(doc) for doc in docs] == [chains(doc) for doc in docs] == [CHAINS, [], CHAINS]


def test_a_saved_pipeline_keeps_its_parameters(base, tmp_path):
    file = tmp_path / "own.npz"
    SieveParameters("zh", tunings={"open": Tuning(floors={"pronoun": 2.0})}).to_archive().save(file)
    with added(base, "sieve_coref", sieve_coref={"parameters": str(file)}) as nlp:
        nlp.to_disk(tmp_path / "pipeline")
    file.unlink()
    assert groups(spacy.load(tmp_path / "pipeline")(TEXT)) == [["李明", "李明"]]


@pytest.mark.parametrize(
    ("config", "text", "expected"),
    [
        ({"closed": True}, TEXT, CHAINS),
        ({}, "李明見到了王芳。\r\n她告訴他，會議取消了。 李明很失望。", CHAINS),
        ({}, " \n", []),
        ({"entities": [{"name": "周树人", "aliases": ["鲁迅"]}]}, "周树人来了。鲁迅走了。", [["周树人", "鲁迅"]]),
        ({"entities": [{"name": "林黛玉"}, {"name": "黛玉"}]}, "林黛玉来了。黛玉走了。", []),
        ({"newswire": True}, "美国总统克林顿今天发表讲话。", [["美国总统克林顿", "克林顿"]]),
    ],
)
def test_settings_and_texts(base, config, text, expected):
    with added(base, "sieve_coref", sieve_coref=config) as nlp:
        doc = nlp(text)
    assert (groups(doc), doc.text) == (expected, text)


def test_given_speakers(base):
    with added(base, "sieve_coref") as nlp:
        doc = nlp.make_doc("我来了。我走了。我累了。")
        doc._.speakers = [(0, 4, "甲"), (4, 8, "乙"), (8, 12, "甲")]
        assert [[span.start_char for span in chain] for chain in nlp(doc)._.coref_chains] == [[0, 8]]


@pytest.mark.parametrize(("matching", "mention_f"), [("exact", 0.8), ("head", 1.0)])
def test_the_scorer(base, matching, mention_f):
    labelled = Document("a", TEXT, clusters=[[(0, 2), (11, 12), (19, 21)], [(6, 7), (8, 9)]])
    scorer = {"@scorers": "spacy_bicoref.chain_scorer.v1", "matching": matching}
    with added(base, "sieve_coref", sieve_coref={"scorer": scorer}) as nlp:
        scores = nlp.evaluate([to_example(nlp, labelled)])
    assert scores["coref_mentions_f"] == pytest.approx(mention_f)
    assert scores["coref_muc_f"] == pytest.approx(2 / 3 if matching == "exact" else 1)


def test_english(tmp_path):
    nlp = spacy.load("en_core_web_sm")
    nlp.add_pipe("sieve_coref")
    text = 'Mary Smith met John. She thanked him. "I know," John said. Smith left.'
    expected = [["Mary Smith", "She", "Smith"], ["John", "him", "I", "John"]]
    assert groups(nlp(text)) == expected
    assert groups(nlp.from_bytes(nlp.to_bytes())(text)) == expected
    assert groups(nlp("")) == []
    with added(nlp, "sentencizer"), nlp.select_pipes(disable=["parser"]), pytest.raises(BicorefError, match="parse"):
        nlp(text)


def test_english_over_given_spans_and_head_matching(en):
    scorer = {"@scorers": "spacy_bicoref.chain_scorer.v1", "matching": "head"}
    sieves = en.create_pipe("sieve_coref", config={"spans_key": "own", "scorer": scorer})
    text = "The woman from Paris met John. She thanked him."
    example = to_example(en, Document("a", text, clusters=[[(0, 20), (31, 34)]]))
    doc = en(example.predicted)
    doc.spans["own"] = [doc[:2], doc[7:8]]
    assert groups(sieves(doc)) == [["The woman", "She"]]
    assert sieves.score([example])["coref_conll_f"] == 1


def test_arabic_over_given_spans():
    nlp = spacy.blank("ar")
    nlp.add_pipe("sieve_coref")
    doc = nlp.make_doc("وصل الرئيس ثم غادر الرئيس")
    with pytest.raises(BicorefError, match="lacks"):
        nlp(doc)
    doc.spans["mentions"] = [doc[1:2], doc[4:5]]
    assert groups(nlp(doc)) == [["الرئيس", "الرئيس"]]


@pytest.mark.parametrize(
    ("language", "config", "message"),
    [
        ("de", {}, "no sieves"),
        ("en", {"closed": True}, "Chinese only"),
        ("zh", {"spans_key": "own"}, "English and Arabic"),
        ("zh", {"scorer": {"@scorers": "spacy_bicoref.chain_scorer.v1", "matching": "loose"}}, "exact, head"),
    ],
)
def test_bad_settings(language, config, message):
    with pytest.raises(BicorefError, match=message):
        spacy.blank(language).add_pipe("sieve_coref", config=config)


def test_parameters_of_another_language_or_none(tmp_path):
    SieveParameters("en").to_archive().save(tmp_path / "en.npz")
    for name, message in (("en.npz", "their language"), ("missing.npz", "not a file")):
        with pytest.raises(BicorefError, match=message):
            spacy.blank("ar").add_pipe("sieve_coref", config={"parameters": str(tmp_path / name)}).to_bytes()
