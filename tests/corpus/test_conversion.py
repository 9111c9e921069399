from dataclasses import replace
from pathlib import Path

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import DocBin
from spacy.training import Example

from spacy_bicoref.components.extensions import register_extensions
from spacy_bicoref.corpus.document import Document
from spacy_bicoref.corpus.examples import from_example, to_example
from spacy_bicoref.corpus.formats import read_corpus, write_corpus
from spacy_bicoref.errors import BicorefError, BicorefWarning, FormatError

WRITTEN = Path(__file__).parents[2] / "assets" / "corpus" / "written-dev.jsonl"
TALK = Document(
    id="talk",
    text="他们说 好。\n我不信他们。",
    sentences=[(0, 6), (7, 13)],
    clusters=[[(0, 1), (10, 11)], [(2, 4)]],
    pronouns=[(0, 1), (7, 8)],
    translations={"human": ["They agreed.", "I doubt them."], "machine": ["They say good.", ""]},
    speakers=["甲", "乙"],
)


def solid_chains(document):
    """Chains in offsets that ignore white space, which CoNLL-2012 and jsonlines do not record."""
    return sorted(
        sorted(tuple(len("".join(document.text[:edge].split())) for edge in mention) for mention in chain)
        for chain in document.clusters
    )


@pytest.mark.filterwarnings("ignore:.* lose `")
@pytest.mark.parametrize("suffix", ["jsonl", "spacy", "conll", "conllu", "jsonlines"])
def test_our_corpus_keeps_its_chains_in_every_format(tmp_path, suffix):
    documents = read_corpus(WRITTEN)[::4]
    write_corpus(tmp_path / f"a.{suffix}", documents)
    again = read_corpus(tmp_path)
    assert [(d.id, solid_chains(d)) for d in again] == [(d.id, solid_chains(d)) for d in documents]
    if suffix == "conllu":
        assert [(d.text, d.genre) for d in again] == [(d.text, d.genre) for d in documents]
    if suffix in ("jsonl", "spacy"):
        assert again == documents


@settings(deadline=None, max_examples=60)
@given(st.text("他们ab_#|\\(*😀 \n\t\u3000\u2028", max_size=12), st.data())
def test_awkward_text_survives(tmp_path_factory, text, data):
    text = f"{text}他{text}"
    solid = [i for i, character in enumerate(text) if not character.isspace()]
    pairs = data.draw(st.sets(st.tuples(st.sampled_from(solid), st.sampled_from(solid)), max_size=4))
    document = Document("a b", text, clusters=[[(min(pair), max(pair) + 1)] for pair in pairs])
    folder = tmp_path_factory.mktemp("awkward")
    for suffix in ["spacy", "conllu", "conll", "jsonlines"]:
        write_corpus(folder / f"a.{suffix}", [document])
        (again,) = read_corpus(folder / f"a.{suffix}")
        assert (again.id, solid_chains(again)) == ("a b", solid_chains(document))
        assert again.text == text or suffix in ("conll", "jsonlines")


def test_an_example_gives_the_predicted_doc_its_inputs_and_no_labels(zh):
    predicted = to_example(zh, TALK).predicted
    assert list(predicted._.translation) == [(0, 6, "They agreed."), (7, 13, "I doubt them.")]
    assert list(predicted._.speakers) == [(0, 6, "甲"), (7, 13, "乙")]
    assert not predicted.spans
    assert list(to_example(zh, TALK, "machine").predicted._.translation) == [(0, 6, "They say good.")]
    assert not to_example(zh, TALK, None).predicted._.translation


def test_spans_that_do_not_fit_the_tokenizer_are_exact_in_the_reference(zh):
    example = to_example(zh, TALK)
    assert example.predicted.char_span(0, 1) is None
    assert [span.text for span in example.reference.spans["pronouns"]] == ["他", "我"]
    assert [span.text for span in example.reference.spans["coref_clusters_2"]] == ["说 "]
    assert from_example(example) == TALK


def test_an_example_made_elsewhere():
    register_extensions()
    nlp = spacy.blank("zh")
    reference = nlp("李明来。他走。")
    reference.spans["coref_clusters_10"] = [reference[2:3]]
    reference.spans["coref_clusters_2"] = [reference[0:2], reference[4:5]]
    reference._.speakers = [(4, 7, "乙")]
    reference._.translation = "Li Ming came. He left."
    document = from_example(Example(nlp(reference.text), reference))
    assert document.clusters == [[(0, 2), (4, 5)], [(2, 3)]]
    predicted = to_example(nlp, document).predicted
    assert (list(predicted._.speakers), predicted._.translation) == ([(4, 7, "乙")], "Li Ming came. He left.")


@pytest.mark.parametrize("store_user_data", [False, True])
def test_a_docbin_made_elsewhere_keeps_its_parse(zh, tmp_path, store_user_data):
    doc = zh("李明见到了王芳。她笑了。")
    doc.spans["coref_clusters_1"] = [doc.char_span(5, 7), doc.char_span(8, 9)]
    DocBin(docs=[doc], store_user_data=store_user_data).to_disk(tmp_path / "a.spacy")
    (document,) = read_corpus(tmp_path / "a.spacy")
    assert (document.id, document.clusters) == ("a-1", [[(5, 7), (8, 9)]])
    write_corpus(tmp_path / "b.spacy", [replace(document, clusters=[[(0, 2)]])])
    write_corpus(tmp_path / "c.spacy", read_corpus(tmp_path / "b.spacy"))
    (again,) = DocBin().from_disk(tmp_path / "c.spacy").get_docs(spacy.blank("zh").vocab)
    assert [(t.dep_, t.head.i) for t in again] == [(t.dep_, t.head.i) for t in doc]
    assert [span.text for span in again.spans["coref_clusters_1"]] == ["李明"]


def test_empty_files_and_copies_in_a_folder_are_pointed_out(tmp_path):
    write_corpus(tmp_path / "a.jsonl", [])
    with pytest.warns(BicorefWarning, match="holds no document"):
        assert read_corpus(tmp_path) == []
    write_corpus(tmp_path / "a.jsonl", [TALK])
    write_corpus(tmp_path / "more" / "b.spacy", [TALK])
    with pytest.warns(BicorefWarning, match='"talk", occur more than once'):
        assert read_corpus(tmp_path) == [TALK, TALK]
    with pytest.warns(BicorefWarning, match=r"other kinds are not read: a\.jsonl"):
        assert read_corpus(tmp_path, format="spacy") == [TALK]


def test_paths_that_hold_no_corpus(tmp_path):
    with pytest.raises(FormatError, match="holds no file"):
        read_corpus(tmp_path)
    with pytest.raises(FormatError, match="name its format"):
        read_corpus(tmp_path / "a.txt")
    with pytest.raises(FormatError, match="check the path"):
        read_corpus(tmp_path / "a.conll")
    with pytest.raises(BicorefError, match="Use one of"):
        write_corpus(tmp_path / "a", [], format="xml")
    (tmp_path / "a.spacy").write_text("text")
    with pytest.raises(FormatError, match="not a spaCy DocBin"):
        read_corpus(tmp_path / "a.spacy")
