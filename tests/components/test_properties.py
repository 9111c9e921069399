from hypothesis import given, seed, settings
from hypothesis import strategies as st

WORDS = "李明 王芳 老张 特朗普 公司 一本书 孩子们 和 、 的 说 看见 给 是 把 Tom 3.5 😀 著 ·"
PRONOUNS = "他 她 它 他们 她們 妳 牠 我 你 我们 其 自己 他自己 对方 双方 这 那里 其他 咱俩"
MARKS = '，。：？“”"「」《》（）… 　\n\r\t\ufeff\u200b\x00\x85'
PIECES = [*WORDS.split(), *PRONOUNS.split(), *MARKS, "\r\n"]
texts = st.lists(st.sampled_from(PIECES) | st.characters(exclude_categories=["Cs"]), max_size=50).map("".join)


@seed(2014)
@settings(max_examples=120, deadline=None, database=None)
@given(batch=st.lists(texts, min_size=1, max_size=3))
def test_any_text_gives_sound_links(each_model, batch):
    for text, doc in zip(batch, each_model.pipe(batch), strict=True):
        assert doc.text == each_model.make_doc(text).text
        links = [link.offsets for link in doc._.pronoun_antecedents]
        assert links == sorted(links)
        assert [link[:3] for link in links] == [link.offsets[:3] for link in each_model(text)._.pronoun_antecedents]
        antecedents = {link.pronoun: link.antecedent for link in links}
        pronouns = {(span.start_char, span.end_char) for span in doc.spans["pronouns"]}
        for link in links:
            assert link.pronoun in pronouns and not pronouns.intersection(link.referents)
            assert 0 <= link.score <= 1
            assert all(0 <= start < end <= len(doc.text) for start, end in (link.antecedent, *link.referents))
            path = [link.pronoun]
            while path[-1] in antecedents:
                assert antecedents[path[-1]] not in path
                path.append(antecedents[path[-1]])
        assert links or doc._.pronoun_resolved_text == doc.text


def test_a_run_of_pronouns_and_a_text_with_no_stops(each_model):
    assert len(each_model("他她" * 400).spans["pronouns"]) == 800
    assert len(each_model("李明看见王芳他对她笑了" * 100).spans["pronouns"]) == 200
