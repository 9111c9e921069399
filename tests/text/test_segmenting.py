import spacy

from spacy_bicoref.text.segmenting import is_in_characters


def test_a_blank_line_does_not_pass_for_a_word():
    assert is_in_characters(spacy.blank("zh")("她告诉他。\n\n  会议取消了。"))
