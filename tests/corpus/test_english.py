import pytest

from spacy_bicoref.corpus.english import read_gap, read_litbank, read_ontogum
from spacy_bicoref.errors import BicorefError, FormatError


def test_gap(tmp_path):
    (tmp_path / "gap").mkdir()
    (tmp_path / "gap" / "gap-validation.tsv").write_text(
        "ID\tText\tPronoun\tPronoun-offset\tA\tA-offset\tA-coref\tB\tB-offset\tB-coref\tURL\n"
        'v-1\t"Ann" met Sue. She left.\tShe\t15\tAnn\t1\tFALSE\tSue\t10\tTRUE\t-\n'
    )
    (document,) = read_gap(tmp_path, "dev")
    assert (document.sentences, document.pronouns) == ([(0, 14), (15, 24)], [(15, 18)])
    assert document.clusters == [[(10, 13), (15, 18)]]
    assert document.extra["candidates"] == [[1, 4, False], [10, 13, True]]


@pytest.mark.parametrize(("read", "genre"), [(read_ontogum, "academic"), (read_litbank, "fiction")])
def test_dev_and_test_are_apart_and_read_as_running_text(shared, read, genre):
    dev, test = (read(shared / "upstream", split) for split in ("dev", "test"))
    assert len(dev) == len(test) == {"academic": 12, "fiction": 10}[genre]
    assert not {document.id for document in dev} & {document.id for document in test}
    assert dev[0].genre == genre
    assert ", " in dev[0].text and " , " not in dev[0].text


@pytest.mark.parametrize("read", [read_ontogum, read_litbank, read_gap])
def test_what_is_missing_is_named(tmp_path, read):
    with pytest.raises(FormatError, match="spacy project run fetch"):
        read(tmp_path, "train")
    with pytest.raises(BicorefError, match='no split "validation"'):
        read(tmp_path, "validation")
