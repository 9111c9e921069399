import json
import warnings
from dataclasses import replace

import pytest

from spacy_bicoref.corpus.document import Document
from spacy_bicoref.corpus.formats import read_corpus, render_conll, render_conllu, write_corpus
from spacy_bicoref.errors import BicorefWarning, FormatError

CONLL = """\
#begin document (bc/talk/00/talk_0001); part 000
bc/talk/00/talk_0001  0  0  李明   NR      (TOP(IP(NP(NP*)  -  -  -  Wang_Fang  (PERSON)  *  (4|(7)
bc/talk/00/talk_0001  0  1  的     DEG                   *  -  -  -  Wang_Fang         *  *       -
bc/talk/00/talk_0001  0  2  母亲   NN                   *)  -  -  -  Wang_Fang         *  *      4)
bc/talk/00/talk_0001  0  3  说     VV                 (VP*  -  -  -  Wang_Fang         *  *       -
bc/talk/00/talk_0001  0  4  *pro*  -NONE-         (IP(NP*)  -  -  -  Wang_Fang         *  *     (4)
bc/talk/00/talk_0001  0  5  想     VV                 (VP*  -  -  -  Wang_Fang         *  *       -
bc/talk/00/talk_0001  0  6  他     PN             (NP*))))  -  -  -  Wang_Fang         *  *     (7)
bc/talk/00/talk_0001  0  7  。     PU                  *))  -  -  -  Wang_Fang         *  *       -

bc/talk/00/talk_0001  0  0  她     PN            (TOP(NP*)  -  -  -  Speaker#2         *  *     (4)
bc/talk/00/talk_0001  0  1  好     VA                   *)  -  -  -  Speaker#2         *  *       -

#end document
#begin document (bc/talk/00/talk_0001); part 001
bc/talk/00/talk_0001  1  0  好     VA               (TOP*)  -  -  -  -                 *  *       -

#end document
"""
CONLLU = """\
# newdoc id = tale
# global.Entity = eid-etype-head-other
# sent_id = 1
# speaker = Bo
1-2 Ann's _ _ _ _ _ _ _ _
1 Ann Ann PROPN NNP _ 3 nmod _ Entity=(e2-animal-3(e1-person-1)
2 's 's PART POS _ 1 case _ _
3 dog dog NOUN NN _ 4 nsubj _ Entity=e2)
4 ran run VERB VBD _ 0 root _ SpaceAfter=No
5 . . PUNCT . _ 4 punct _ _

# newpar
# sent_id = 2
0.1 _ _ PRON _ _ _ _ 1:nsubj Entity=(e2-animal-1)
1 Bit bite VERB VBD _ 0 root _ _
2 her she PRON PRP _ 1 obj _ Entity=(e1-person-1)|Note=kept

"""
CONLLU = "\n".join(line if line.startswith("#") else line.replace(" ", "\t") for line in CONLLU.split("\n"))
JSONLINES = {
    "doc_key": "nw/a_0",
    "sentences": [["Ann", "said", ",", '"', "I", "ca", "n't", '"', "."], ["She", "left", "."]],
    "speakers": [["-"] * 9, ["Bo"] * 3],
    "clusters": [[[0, 0], [4, 4], [9, 9]]],
    "ner": [[0, 0, "PERSON"]],
}
SAMPLES = {"a.v4_gold_conll": CONLL, "a.conllu": CONLLU, "a.jsonlines": json.dumps(JSONLINES) + "\n"}
PLAIN = Document("d", "李明的母亲想他。", sentences=[(0, 8)], clusters=[[(0, 2), (6, 7)]])


def read(folder, name, content=None):
    (folder / name).write_bytes((content or SAMPLES[name]).encode())
    with warnings.catch_warnings(action="ignore"):
        return read_corpus(folder / name)


def phrases(document, spans):
    return [document.text[span[0] : span[1]] for span in spans]


def chains(document):
    return [phrases(document, chain) for chain in document.clusters]


def test_conll_layers(tmp_path):
    first, second = read(tmp_path, "a.v4_gold_conll")
    assert (first.id, second.id, first.genre) == ("bc/talk/00/talk_0001_0", "bc/talk/00/talk_0001_1", "bc")
    assert phrases(first, first.sentences) == ["李明的母亲说想他。", "她好"]
    assert first.text == "李明的母亲说想他。她好"
    assert chains(first) == [["李明", "他"], ["李明的母亲", "她"]]
    assert (first.speakers, second.speakers) == (["Wang_Fang", "Speaker#2"], [])
    assert list(zip(phrases(first, first.tokens), first.tags, strict=True))[3:5] == [("说", "VV"), ("想", "VV")]
    assert phrases(first, first.noun_phrases) == ["李明", "李明的母亲", "他", "她"]
    assert first.entities == [(0, 2, "PERSON")]


def test_conll_words_lose_their_treebank_dress(tmp_path):
    words = ["قالَ#qAl#qAl#qAla", "-LRB-", "هُوَ#huwa#hw#huwa", "-RRB-", "/."]
    rows = "".join(f"a 0 {i} {word} -\n" for i, word in enumerate(words))
    assert read(tmp_path, "a.conll", f"#begin document (a)\n{rows}#end document")[0].text == "قالَ (هُوَ)."


def test_conllu_layers(tmp_path):
    (document,) = read(tmp_path, "a.conllu")
    assert (document.id, document.text, document.speakers) == ("tale", "Ann's dog ran.\nBit her", ["Bo", ""])
    assert chains(document) == [["Ann", "her"], ["Ann's dog"]]
    assert document.heads[0, 9] == (6, 9)


def test_a_discontinuous_mention_is_reported(tmp_path):
    broken = CONLLU.replace("(e2-animal-3(", "(e2[1/2]-animal-2)(").replace("=e2)", "=(e2[2/2]-animal-2)")
    (document,) = read(tmp_path, "a.conllu", broken)
    assert (chains(document)[1], document.heads[0, 9]) == (["Ann's dog"], (6, 9))
    with pytest.warns(BicorefWarning, match="1 discontinuous"):
        read_corpus(tmp_path / "a.conllu")


def test_jsonlines_layers_under_either_suffix(tmp_path):
    (document,) = read(tmp_path, "a.jsonlines")
    assert (document.text, document.genre) == ('Ann said, "I can\'t". She left.', "nw")
    assert (chains(document), document.speakers) == ([["Ann", "I", "She"]], ["", "Bo"])
    assert read(tmp_path, "a.jsonl", SAMPLES["a.jsonlines"]) == [document]


def test_jsonlines_of_word_pieces(tmp_path):
    record = {"sentences": [["[CLS]", "An", "##na", "left", "[SEP]"]], "subtoken_map": [], "clusters": [[[1, 2]]]}
    (document,) = read(tmp_path, "a.jsonlines", json.dumps(record))
    assert (document.text, chains(document)) == ("Anna left", [["Anna"]])


@pytest.mark.parametrize("name", ["a.v4_gold_conll", "a.conllu"])
def test_mentions_of_empty_elements_are_reported(tmp_path, name):
    read(tmp_path, name)
    with pytest.warns(BicorefWarning, match=r"1 mention\(s\) cover no text"):
        read_corpus(tmp_path / name)


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("through", ["b.jsonl", "b.spacy"])
def test_a_file_comes_back_byte_for_byte(tmp_path, name, through):
    write_corpus(tmp_path / through, read(tmp_path, name))
    write_corpus(tmp_path / "out" / name, read_corpus(tmp_path / through))
    assert (tmp_path / "out" / name).read_text(encoding="utf-8") == SAMPLES[name]


@pytest.mark.parametrize("name", SAMPLES)
def test_a_windows_copy_reads_the_same(tmp_path, name):
    assert read(tmp_path, name, "\ufeff" + SAMPLES[name].replace("\n", "\r\n")) == read(tmp_path, name)


@pytest.mark.filterwarnings("ignore:.*empty elements")
@pytest.mark.parametrize(("name", "kept"), list(zip(SAMPLES, ["*pro*  -NONE-", "Note=kept", "PERSON"], strict=True)))
def test_new_chains_leave_the_other_columns(tmp_path, name, kept):
    document = read(tmp_path, name)[0]
    clusters = [[(0, document.tokens[1][1]), document.tokens[-1]]]
    write_corpus(tmp_path / name, [replace(document, clusters=clusters)])
    assert kept in (tmp_path / name).read_text(encoding="utf-8")
    (again,) = read_corpus(tmp_path / name)
    assert (again.text, again.clusters) == (document.text, clusters)


def test_trees_and_entities_are_written_without_the_original_lines(tmp_path):
    document = replace(read(tmp_path, "a.v4_gold_conll")[0], extra={})
    assert replace(read(tmp_path, "b.conll", render_conll(document))[0], extra={}) == document


def test_rendering_with_given_tokens():
    tokens = [(0, 2), (2, 3), (3, 5), (5, 6), (6, 7), (7, 8)]
    assert render_conll(PLAIN, tokens).split("\n")[:2] == [
        "#begin document (d); part 000",
        "d\t0\t0\t李明\t-\t(TOP*\t-\t-\t-\t-\t*\t(0)",
    ]
    assert "\n5\t他\t_\t_\t_\t_\t0\t_\t_\tEntity=(d98dd4acc.e1--1)|SpaceAfter=No\n" in render_conllu(PLAIN, tokens)


@pytest.mark.parametrize("render", [render_conll, render_conllu])
def test_mentions_that_do_not_fit_are_counted(render):
    with pytest.warns(BicorefWarning, match=r"d: 2 mention\(s\) do not fit the tokens"):
        render(PLAIN, [(0, 3), (3, 5), (5, 8)])
    with pytest.warns(BicorefWarning, match=r"1 mention\(s\) cross another"):
        render(replace(PLAIN, clusters=[[(0, 3), (1, 5)]]))


def test_mentions_of_a_chain_that_share_a_word_are_not_written_for_the_conll_scorer_to_misread(tmp_path):
    document = replace(PLAIN, clusters=[[(0, 3), (2, 5), (6, 7)]])
    with pytest.warns(BicorefWarning, match=r"1 mention\(s\) cross another"):
        cells = [line.split("\t")[-1] for line in render_conll(document).splitlines()[1:9]]
    assert cells == ["(0", "-", "0)", "-", "-", "-", "(0)", "-"]
    assert read(tmp_path, "a.conllu", render_conllu(document))[0].clusters == document.clusters


def test_a_conllu_sentence_id_has_no_slash(tmp_path):
    written = render_conllu(replace(PLAIN, id="nw/a/b_0"))
    assert "# sent_id = nw%2Fa%2Fb_0-1\n" in written and read(tmp_path, "a.conllu", written)[0].id == "nw/a/b_0"


def test_an_ideographic_space_may_end_a_conllu_row(tmp_path):
    rows = "1\t甲\t_\t_\t_\t_\t0\t_\t_\tSpacesAfter=\u3000\n2\t乙\t_\t_\t_\t_\t0\t_\t_\t_\n"
    (document,) = read(tmp_path, "a.conllu", rows)
    assert document.text == "甲\u3000乙"
    assert "SpacesAfter=\u3000\n" in render_conllu(replace(document, clusters=[[(0, 1), (2, 3)]]))


@pytest.mark.parametrize("encoding", ["gbk", "utf-16"])
def test_a_corpus_in_another_encoding(tmp_path, encoding):
    for suffix in ("jsonl", "conll", "conllu", "jsonlines"):
        write_corpus(path := tmp_path / f"a.{suffix}", [PLAIN])
        expected = read_corpus(path)
        path.write_bytes(path.read_text("utf-8").encode(encoding))
        assert read_corpus(path) == read_corpus(path, encoding=encoding) == expected


def test_fields_that_a_format_cannot_hold_are_named(tmp_path):
    with pytest.warns(BicorefWarning, match=r"2 document\(s\) lose `pronouns`"):
        write_corpus(tmp_path / "a.conll", [replace(PLAIN, pronouns=[(6, 7)])] * 2)


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("a.v4_gold_conll", "     4)", "      -", r'line 2: "\(4" is never closed'),
        ("a.v4_gold_conll", "(4|(7)", "(7)", r'line 4: "4\)" closes a bracket that was never opened'),
        ("a.v4_gold_conll", "(4|(7)", "(x)", "line 2: the last column"),
        ("a.v4_gold_conll", "母亲", "", "line 4: 12 columns, where other rows of the sentence have 13"),
        ("a.v4_gold_conll", "(PERSON)", "(PERSON*", r'line 2: "\(PERSON" is never closed'),
        ("a.v4_gold_conll", "#end document\n", "", 'line 1: this document has no "#end document"'),
        ("a.v4_gold_conll", "#begin document", "", "line 1: this is outside any document"),
        ("a.conllu", "\tEntity=e2)", "", "line 8: 9 filled columns"),
        ("a.conllu", "Entity=e2)", "_", r'line 6: "\(e2-animal-3" is never closed'),
        ("a.conllu", "Entity=e2)", "Entity=e2", "line 8: .*not a run of brackets"),
        ("a.conllu", "\n\n# newpar", "\n# newpar", 'line 13: the ID is "0.1" where 6 belongs'),
        ("a.jsonlines", "[9, 9]", "[9, 12]", "line 1: .*no stretch of 12 words"),
        ("a.jsonlines", '"sentences"', '"tokens"', 'line 1: "sentences" must be'),
    ],
)
def test_a_malformed_file_gets_its_name_line_and_cause(tmp_path, name, old, new, message):
    with pytest.raises(FormatError, match=f"{name}, {message}"):
        read(tmp_path, name, SAMPLES[name].replace(old, new, 1))


@pytest.mark.parametrize("folder", ["litbank/coref/conll", "gum/coref/ontogum/conllu"])
def test_real_files_survive_with_and_without_their_lines(shared, tmp_path, folder):
    for path in sorted((shared / "upstream" / folder).iterdir())[::12]:
        (document,) = read_corpus(path)
        write_corpus(tmp_path / path.name, [document])
        assert (tmp_path / path.name).read_text(encoding="utf-8").rstrip() == path.read_text(encoding="utf-8").rstrip()
        write_corpus(tmp_path / path.name, [replace(document, extra={})])
        (again,) = read_corpus(tmp_path / path.name)
        assert (again.text, again.tags, again.heads) == (document.text, document.tags, document.heads)
        assert sorted(again.clusters) == sorted(document.clusters)
