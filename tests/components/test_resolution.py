import pytest

from spacy_bicoref.components.models import methods

EXAMPLE = "李明见到了王芳。她告诉他，会议取消了。"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (EXAMPLE, [("她", "王芳"), ("他", "李明")]),
        ("刘丽遇到了陈强。他对她笑了笑。", [("他", "陈强"), ("她", "刘丽")]),
        ("妈妈给儿子打电话，她很想他。", [("她", "妈妈"), ("他", "儿子")]),
        ("小明买了一本书，他很喜欢它。", [("他", "小明"), ("它", "一本书")]),
        ("张三和李四是同学，他们每天一起上学。", [("他们", "张三和李四")]),
        ("腾讯公司发布了财报，其股价随即上涨。", [("其", "腾讯公司")]),
        ("张三见到李四，他们一起去吃饭。", [("他们", "张三+李四")]),
        ("在他去世之前，老王把房子留给了女儿。", [("他", "老王")]),
        ("李明对王芳说：“我明天去找你。”", [("我", "李明"), ("你", "王芳")]),
        ("“我不在家。”王芳说。", [("我", "王芳")]),
        ("张三：我明天去北京。\n李四：你去做什么？我也想去。", [("我", "张三"), ("你", "张三"), ("我", "李四")]),
        ("牙根已经愈合了。所以他笑起来很漂亮，而且牙齿也很好。", []),
        ("他走了。", []),
        ("李明说他会来。", [("他", "李明")]),
        ("汽车坏了。他只好走路回家。", []),
        ("玛丽给了约翰一个苹果，他把它吃了。", [("他", "约翰"), ("它", "一个苹果")]),
        ("特朗普见到了王芳。她告诉他，会议取消了。", [("她", "王芳"), ("他", "特朗普")]),
    ],
)
def test_plain_sentences(each_model, referents, text, expected):
    assert referents(each_model(text)) == expected


@pytest.mark.parametrize(
    ("text", "resolved"),
    [
        (EXAMPLE, "李明见到了王芳。王芳告诉李明，会议取消了。"),
        ("腾讯公司发布了财报，其股价随即上涨。", "腾讯公司发布了财报，腾讯公司的股价随即上涨。"),
        ("公司解雇了张伟，并将其告上法庭。", "公司解雇了张伟，并将张伟告上法庭。"),
        ("李明很忙，饭是他自己做的。", "李明很忙，饭是李明自己做的。"),
        ("张三见到李四，他们一起去吃饭。", "张三见到李四，张三和李四一起去吃饭。"),
        ("李明说：“我来了。”", "李明说：“我来了。”"),
        ("他来了。他又走了。", "他来了。他又走了。"),
    ],
)
def test_resolved_text(each_model, text, resolved):
    assert each_model(text)._.pronoun_resolved_text == resolved


def test_tokens_and_spans_have_the_same_attributes(each_model):
    doc = each_model(EXAMPLE)
    she = doc.spans["pronouns"][0][0]
    assert [link.referent.text for link in she._.pronoun_antecedents] == ["王芳"]
    assert she._.pronoun_resolved_text == "王芳"
    assert (doc[0]._.pronoun_antecedents, doc[0]._.pronoun_resolved_text) == ([], "李明")
    assert doc[she.i : she.i + 3]._.pronoun_resolved_text == "王芳告诉李明"


def test_the_tokens_of_a_pronoun_give_its_name_once(blank):
    doc = blank("张三和李四是同学，他们每天一起上学。")
    assert "".join(token._.pronoun_resolved_text for token in doc) == "张三和李四是同学，张三和李四每天一起上学。"


@pytest.mark.parametrize(
    "variant",
    [
        "李明見到了王芳。她告訴他：「會議取消了。」\n他們說，這沒關係。",
        '李明见到了王芳。她告诉他:"会议取消了。"\r\n他们说,这没关系。\r\n',
        "\ufeff　　李明见到了王芳。她告诉他：“会议取消了。”\n\n　　他们说，这没关系。",
        "李明 见到 了 王芳 。 她 告诉 他 ： “ 会议 取消 了 。 ”\n他们 说 ， 这 没关系 。",
    ],
)
def test_other_ways_to_type_a_text_give_its_links(each_model, referents, variant):
    plain, doc = each_model("李明见到了王芳。她告诉他：“会议取消了。”\n他们说，这没关系。"), each_model(variant)
    assert doc.text == variant
    assert [(p.replace("們", "们"), r) for p, r in referents(doc)] == referents(plain)
    assert referents(plain)[:2] == [("她", "王芳"), ("他", "李明")]


def test_given_speakers_decide_who_i_is(each_model):
    doc = each_model.make_doc("我饿了\n我不饿\n那我先吃了\n我等会儿吃")
    doc._.speakers = [(0, 3, "Amy"), (4, 7, "Raj"), (8, 13, "Amy"), (14, 19, "Raj")]
    links = {link.pronoun.start_char: link.antecedent.start_char for link in each_model(doc)._.pronoun_antecedents}
    assert links == {9: 0, 14: 4}


@pytest.mark.parametrize("name", methods())
def test_every_method_links_a_plain_pronoun(pipeline, referents, name):
    doc = pipeline(bilingual_pronoun={"method": name})("李明是一名医生。他在北京工作。他很忙。")
    assert referents(doc)[-1][0] == "他"
    assert all(
        0 <= link.score <= 1 and link.antecedent.start < link.pronoun.start for link in doc._.pronoun_antecedents
    )


def test_threshold_trades_recall_for_precision(pipeline, method):
    text = "老张碰见老李，他说他最近很忙，他们就没多聊。"
    lenient = pipeline(bilingual_pronoun={"method": method, "threshold": 0.0})(text)
    scores = [link.score for link in lenient._.pronoun_antecedents]
    cut = sorted(scores)[1]
    strict = pipeline(bilingual_pronoun={"method": method, "threshold": cut})(text)
    assert [link.score for link in strict._.pronoun_antecedents] == [score for score in scores if score >= cut]
    assert len(strict.spans["pronouns"]) == 3


def test_known_entities_outweigh_the_names(each_model, referents):
    doc = each_model.make_doc(EXAMPLE)
    doc._.known_entities = [{"name": "李明", "gender": "female"}, {"name": "王芳", "gender": "male"}]
    assert referents(each_model(doc)) == [("她", "李明"), ("他", "王芳")]


def test_an_alias_is_a_mention_of_its_entity(pipeline, referents, method):
    cast = [{"name": "林黛玉", "aliases": ["颦儿"], "gender": "female"}]
    nlp = pipeline(bilingual_pronoun={"method": method, "entities": cast})
    assert referents(nlp("宝玉进来时，颦儿正在写字。她没有抬头。")) == [("她", "颦儿")]


@pytest.mark.parametrize(
    "between",
    [
        "雨下了一夜。河水涨过了石桥。田里的稻子倒了一片。山路上满是泥。远处的钟声响了三下。",
        "老张在田里干活。村长走过来，和老张聊了几句。李强也来了，他带着一把锄头。天色渐渐暗了。",
    ],
)
def test_a_character_named_pages_earlier_is_found(each_model, referents, between):
    assert referents(each_model(f"王芳走进了村子。{between * 60}她终于找到了那间屋子。"))[-1] == ("她", "王芳")


@pytest.mark.parametrize("text", ["", " \n", "He saw her.", "😀👍", "他", "李明说：“我", "其", "。”他"])
def test_odd_texts_just_work(each_model, text):
    doc = each_model(text)
    assert doc.text == text
    assert len(doc._.pronoun_antecedents) <= len(doc.spans["pronouns"]) <= 1


def test_emoji_do_not_stick_to_mentions(each_model, referents):
    assert referents(each_model("李明😀见到了王芳🎉。她😀告诉他，会议取消了")) == [("她", "王芳"), ("他", "李明")]
