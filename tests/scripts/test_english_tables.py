import json

import pytest

from scripts.tables.cedict import noun_gloss
from scripts.tables.dictionary import build_dictionary
from scripts.tables.english_gender import derive_shares
from spacy_bicoref.lexicon.dictionary import unpack_lines

ENTRIES = """# made up for this test
甲 甲 [jia3] /shell/nail (of a finger)/to guard sb/CL:片[pian4]/
乙丙 乙丙 [Yi3 Bing3] /Yi Bing (1900-1980), poet/
丁 丁 [ding1] /variant of 甲[jia3]/
"""


def test_parallel_text_chooses_the_sense(tmp_path):
    files = {
        "cc-cedict/cedict_ts.u8": ENTRIES,
        "tatoeba/cmn.txt": "My nails broke.\t甲断了。\n" * 2 + "Hello.\t你好。\n" * 20,
        "xquad/xquad.zh.json": json.dumps({"data": []}),
        "xquad/xquad.en.json": json.dumps({"data": []}),
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8-sig", newline="\r\n")
    dictionary = build_dictionary(tmp_path)
    assert [dictionary.gloss("甲", "NN"), dictionary.gloss("甲", "VV"), dictionary.gloss("丁", "NN")] == [
        "nail",
        "guard",
        "nail",
    ]
    assert (dictionary.gloss("乙丙", "NR"), dictionary.name_type("乙丙")) == ("Yi Bing", "PERSON")
    assert dictionary.measure_words("甲") == ("片",)


@pytest.mark.parametrize(
    ("phrase", "gloss"),
    [("root of tooth", "tooth root"), ("sb who sells fish", "person"), ("kind of small boat", "small boat")],
)
def test_a_noun_gloss_ends_in_its_head(phrase, gloss):
    assert noun_gloss(phrase) == gloss


def test_shares_are_summed_quantised_and_pruned():
    lines = [
        b"nun\t0 60 0 0\n",
        b"! nun\t0 20 20 0\r\n",
        b"rare\t1 0 0 0\n",
        b"two words\t99 0 0 0\n",
        b"ann !\t0 50 0 0\n",
    ]
    arrays = derive_shares(lines, {}).arrays
    assert unpack_lines(arrays["keys"]) == ["ann !", "nun"]
    assert arrays["shares"].T.tolist() == [[0, 20, 0, 0], [0, 16, 4, 0]]
