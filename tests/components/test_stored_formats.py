"""What a release stored must open in every later one. Add a case for each new format, and never edit these."""

import pytest
from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_bicoref import BicorefError

FORMAT_1 = {
    ("._.", "bicoref_link", 3, None): [1, [0.9, False, [0, 1, -3, -1, -3, -1]]],
    ("._.", "bicoref_translation", 0, None): [1, [5, "Li Ming said he came.", "whole"]],
    ("._.", "bicoref_speakers", 0, None): [1, [5, "王芳"]],
    ("._.", "bicoref_mention", 0, None): [1, [2, "name", "male", "singular", "animate", "王芳", "李明", 0.8]],
    ("._.", "bicoref_mention_alignment", 0, None): [1, [2, "Li Ming", 0.7]],
}


def stored(user_data):
    doc = Doc(Vocab(), words=["李明", "说", "他", "来"], spaces=[False] * 4, user_data=user_data)
    return Doc(Vocab()).from_bytes(doc.to_bytes())


def test_a_doc_of_format_1():
    doc = stored(FORMAT_1)
    assert (doc._.pronoun_resolved_text, doc._.pronoun_antecedents[0].score) == ("李明说李明来", 0.9)
    assert (doc._.translation, doc._.speakers) == ("Li Ming said he came.", [(0, 5, "王芳")])
    assert (doc[:1]._.mention.gender, doc._.mention_alignments[0].english) == ("male", "Li Ming")


def test_a_later_format_is_refused():
    with pytest.raises(BicorefError, match="Upgrade"):
        _ = stored({("._.", "bicoref_link", 3, None): [99, []]})._.pronoun_antecedents
