import pytest


@pytest.fixture(scope="module")
def detector(pipeline, method):
    return pipeline(zh_mention_detector={"method": method})


@pytest.mark.parametrize(
    ("text", "pronouns"),
    [
        ("我们请你们告诉她们，它们都是他的。", ["我们", "你们", "她们", "它们", "他"]),
        ("双方都说对方错了，只有他自己知道。", ["双方", "对方", "他自己"]),
        ("这是新规定，这里和那里都适用，这本书上写着。", ["这", "这里", "那里"]),
        ("妳看，牠們和祂在這裡。", ["妳", "牠們", "祂", "這裡"]),
        ("其他人尤其喜欢弹吉他，其实其中不少来自马耳他。", []),
        ("这个消息莫名其妙，迷你车来自犹他州。", []),
        ("该公司称其实力雄厚，来自我的家乡。", ["其", "我"]),
        ("我姐送来一本书。", ["我"]),
    ],
)
def test_pronouns(detector, text, pronouns):
    doc = detector(text)
    assert [span.text for span in doc.spans["pronouns"]] == pronouns


@pytest.mark.parametrize(
    ("text", "mention", "expected"),
    [
        ("他的母亲来了。", "他的母亲", {"gender": "female", "animacy": "animate", "head": "母亲"}),
        ("王先生来了。", "王先生", {"gender": "male"}),
        ("李秀英来了，她很高兴。", "李秀英", {"kind": "name", "gender": "female", "number": "singular"}),
        ("孩子们来了。", "孩子们", {"number": "plural", "animacy": "animate"}),
        ("三位客人来了，他们很累。", "三位客人", {"number": "plural", "animacy": "animate"}),
        ("他买了一辆车，它很新。", "一辆车", {"number": "singular", "gender": "neuter"}),
        ("张三和李四来了，他们很累。", "张三和李四", {"kind": "coordination", "number": "plural"}),
        ("张三和李四来了，他们很累。", "李四", {"kind": "name"}),
        ("“我不去。”王芳说。", "我", {"speaker": "王芳"}),
        ("李明对王芳说：“我不去。”", "我", {"speaker": "李明"}),
        ("客服：您好。\n孙女士：我要退货。", "我", {"speaker": "孙女士"}),
    ],
)
def test_attributes(detector, text, mention, expected):
    doc = detector(text)
    found = {span.text: span._.mention._asdict() for span in doc.spans["mentions"]}
    assert found[mention].items() >= expected.items()


def test_the_threshold_prunes_phrases_and_never_pronouns(pipeline, method):
    doc = pipeline(zh_mention_detector={"method": method, "threshold": 1.0})("李明见到了王芳。她告诉他，会议取消了。")
    assert [span.text for span in doc.spans["mentions"]] == ["她", "他"]
