import pickle

import pytest
import spacy

from spacy_bicoref import BicorefError, BicorefWarning
from spacy_bicoref.archive import Archive
from spacy_bicoref.integrations.splitting import standalone_parts
from spacy_bicoref.network.model import bundled_network
from spacy_bicoref.rewriting.chunks import chunk_of, cut_chunks
from spacy_bicoref.rewriting.source import Source
from spacy_bicoref.text.letters import Letters

TEXT = "王芳是一位建筑师。\n\n\n她设计了很多房子。\n\n\n她住在北京。"
STANDALONE = ["王芳是一位建筑师。", "王芳设计了很多房子。", "王芳住在北京。"]


@pytest.mark.parametrize("size", [1, 5, 12, 20, 1000])
def test_chunks_lose_no_character(labelled, size):
    text, resolution = labelled("  {1N:王芳}来了。\r\n\r\n1. {1}坐下了。{1:她}看了看窗外很远很远的山。 😀\n")
    spans = list(cut_chunks(Source.of(text, resolution), size))
    assert "".join("".join(text[a:b] for a, b in spans).split()) == "".join(text.split())
    assert all(0 < end - start <= size for start, end in spans)


@pytest.mark.parametrize(
    ("size", "chunks"),
    [(16, ["公司成立三年后，", "推出了第一款产品。"]), (8, ["公司成立三年后，", "推出了第一款产", "品。"])],
)
def test_a_long_sentence_is_cut_by_clause_and_never_before_a_mark(labelled, size, chunks):
    text, resolution = labelled("公司成立三年后，推出了第一款产品。")
    assert [text[a:b] for a, b in cut_chunks(Source.of(text, resolution), size)] == chunks


def test_a_chunk_lists_its_sure_entities(labelled):
    source = Source.of(*labelled("{1N:王芳}和{2N:李明}来了。{1}看了看{2?:他}。"))
    assert list(cut_chunks(source, 10)) == [(0, 8), (8, 13)]
    assert chunk_of(source, 8, 13)[2:5] == ("看了看他。", "王芳看了看他。", ["王芳"])


@pytest.mark.parametrize(
    ("text", "parts", "spans"),
    [
        ("他走。他走。他走。", ["他走。"] * 3, [(0, 3), (3, 6), (6, 9)]),
        ("甲乙丙丁", ["甲乙丙", "乙丙丁"], [(0, 3), (1, 4)]),
        ("甲\n\n乙 丙甲", ["甲\n乙", "戊", "", "甲"], [(0, 4), None, None, (6, 7)]),
    ],
)
def test_parts_are_found_in_their_text(text, parts, spans):
    assert list(Letters(text).find(parts)) == spans


def test_a_changed_chunk_is_kept_with_a_warning(fast):
    with pytest.warns(BicorefWarning, match="splitter"):
        assert [text for text, _ in standalone_parts(fast, TEXT, ["她住在上海。"], "replace")] == ["她住在上海。"]


def test_langchain(fast):
    splitters = pytest.importorskip("langchain_text_splitters")
    from langchain_core.documents import Document

    from spacy_bicoref.integrations.langchain import StandaloneTransformer

    document = Document(TEXT, metadata={"source": "a.txt", "entities": "mine"})
    for kind in (splitters.RecursiveCharacterTextSplitter, splitters.CharacterTextSplitter):
        splitter = kind(chunk_size=12, chunk_overlap=0)
        chunks = StandaloneTransformer(splitter, fast).transform_documents([document, Document("")])
        assert [chunk.page_content for chunk in chunks] == STANDALONE
    ours = {"original_text": "她住在北京。", "original_start": 24, "original_end": 30, "entities": "王芳"}
    assert chunks[2].metadata == {"source": "a.txt", "input_entities": "mine", **ours}
    assert document.page_content == TEXT and len(document.metadata) == 2
    with pytest.raises(BicorefError, match="bilingual_pronoun"):
        StandaloneTransformer(splitter, spacy.blank("zh"))


def test_llama_index(fast):
    core = pytest.importorskip("llama_index.core")
    from llama_index.core.ingestion import IngestionPipeline
    from llama_index.core.node_parser import SentenceSplitter

    from spacy_bicoref.integrations.llama_index import StandaloneTransformation

    def transformation(size, nlp=fast):
        return StandaloneTransformation(SentenceSplitter(chunk_size=size, chunk_overlap=0, tokenizer=list), nlp)

    document = core.Document(text=TEXT)
    nodes = IngestionPipeline(transformations=[transformation(14)]).run(documents=[document])
    assert [node.get_content("embed") for node in nodes] == STANDALONE
    assert nodes[2].metadata["original_text"] == "她住在北京。" and nodes[2].ref_doc_id == document.id_
    assert document.text == TEXT and not document.excluded_embed_metadata_keys

    other = spacy.blank("zh")
    other.add_pipe("bilingual_pronoun", config={"threshold": 0.9})
    cache_keys = {
        str(own.to_dict()["nlp"]) + str(own.to_dict()["splitter"]["chunk_size"])
        for own in (transformation(14), transformation(15), transformation(14, other))
    }
    assert len(cache_keys) == 3
    assert pickle.loads(pickle.dumps(transformation(14, other))).nlp.pipe_names == ["bilingual_pronoun"]


def test_llama_index_caches_by_the_weights_and_not_their_path(tmp_path):
    pytest.importorskip("llama_index.core")
    from llama_index.core.node_parser import SentenceSplitter

    from spacy_bicoref.integrations.llama_index import StandaloneTransformation

    def cache_key(shift):
        bundled, nlp = bundled_network("fast"), spacy.blank("zh")
        small = {"scorers/mean": bundled.arrays["scorers/mean"] + shift}
        Archive(small, bundled.values).save(tmp_path / "mine.npz")
        nlp.add_pipe("bilingual_pronoun", config={"weights": str(tmp_path / "mine.npz")})
        return StandaloneTransformation(SentenceSplitter(tokenizer=list), nlp).to_dict()["nlp"]

    assert cache_key(0) == cache_key(0) != cache_key(1)
