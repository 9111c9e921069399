"""The English of Chinese function words, which a dictionary explains but does not gloss."""

from .english_words import word_set
from .preferred_senses import pairs

PREPOSITIONS = pairs(
    """在=in 于=in 对=to 对于=regarding 从=from 自=from 自从=since 跟=with 与=with 和=with 同=with 给=to 替=for
    为=for 为了=for 比=than 由=by 因=because_of 因为=because_of 由于=because_of 向=to 朝=towards 往=to 用=with
    以=with 像=like 如=like 经过=after 经=through 通过=through 就=on 作为=as 关于=about 据=according_to
    根据=according_to 按=by 按照=according_to 依=by 依照=according_to 到=to 至=to 当=when 除=except 除了=except
    随着=with 随=with 沿=along 沿着=along 离=from 距=from 针对=against 至于=as_for 凭=by 靠=by 把=with 将=with
    被=by 等=when 冲=at 趁=during"""
)
LOCALISERS = pairs(
    """上=on 中=in 里=in 内=within 之内=within 以内=within 之中=among 当中=among 下=under 之下=under 之上=above
    以上=above 以下=below 外=outside 之外=beyond 以外=beyond 前=before 之前=before 以前=before 年前=years_before
    后=after 之后=after 以后=after 时=when 来=over 以来=since 起=from 间=between 之间=between 旁=beside 边=beside
    在内=including 左右=about 期间=during 为止=until 之际=at 底=at_end_of 初=early_in 般=like 似的=like 里面=inside
    上面=on"""
)
DETERMINERS = pairs(
    """这=this 此=this 本=this 该=the 那=that 这些=these 那些=those 每=every 各=each 所有=all 一切=all 全部=all
    全体=all 全=whole 整=whole 整个=whole 某=a 某些=some 有些=some 有的=some 一些=some 另=another 另外=other
    其他=other 其它=other 其余=other 别的=other 任何=any 什么=what 哪=which 哪些=which 上=last 下=next 前=first
    同=same 诸=all"""
)
NUMERALS = pairs(
    """一=one 二=two 两=two 俩=two 三=three 四=four 五=five 六=six 七=seven 八=eight 九=nine 十=ten 半=half
    几=several 数=several 多=many 许多=many 很多=many 好多=many 众多=many 不少=many 大量=many 若干=several
    一些=some 些=some 部分=some 多数=most 大多数=most 大部分=most 少数=few 无数=countless 多少=how_many 一点=some
    首=first"""
)
MODALS = pairs(
    """会=will 将=will 能=can 能够=can 可以=can 可=can 可能=may 要=must 得=must 必须=must 须=must 应=should
    应该=should 应当=should 该=should 愿意=will 愿=will 肯=will 敢=dare 想=would 不能=cannot 不得=cannot 不会=won't"""
)
CONJUNCTIONS = pairs("或=or 或者=or 或是=or 还是=or 至=to 到=to 但=but 但是=but 而=but")
PUNCTUATION = pairs("。=. 、=, 「=“ 」=” 『=‘ 』=’ 《=“ 》=” 〈=‘ 〉=’ 【=[ 】=] ——=— ……=...")

# Measure words that English keeps as nouns.
UNITS = pairs(
    """年=year 岁=year 天=day 日=day 周=week 小时=hour 分钟=minute 秒=second 次=time 回=time 遍=time 元=yuan
    美元=dollar 英镑=pound 欧元=euro 米=meter 公里=kilometer 英里=mile 公斤=kilogram 吨=ton 倍=time"""
)
PLURAL_MARKERS = word_set(
    "这些 那些 某些 有些 一些 些 哪些 所有 全体 各 各位 各种 诸 群 批 帮 伙 其他 其余 众多 许多 很多"
)
NOT_PLURAL_NUMERALS = frozenset({"一", "1", "半", "一点", "首", "每", "一半"})

# Subject, object, possessive and reflexive.
PERSONAL_PRONOUNS = {
    word: tuple(forms.split())
    for words, forms in {
        "我 俺 咱 本人 吾 余 朕": "I me my myself",
        "我们 咱们 俺们 我俩 咱俩 我们俩 咱们俩 我方": "we us our ourselves",
        "你 您 妳 汝": "you you your yourself",
        "你们 您们 妳们 你俩 你们俩": "you you your yourselves",
        "他 祂 此人": "he him his himself",
        "她 伊": "she her her herself",
        "它 牠": "it it its itself",
        "他们 她们 它们 牠们 祂们 他俩 她俩 它俩 他们俩 她们俩": "they them their themselves",
    }.items()
    for word in words.split()
}
# These have no gender or number, so they take the forms of the latest subject.
AGREEING_PRONOUNS = frozenset({"其", "之"})
REFLEXIVES = frozenset({"自己", "自身", "本身", "自个儿", "自我", "自家"})
OTHER_PRONOUNS = pairs(
    """这=this 此=this 那=that 这个=this 那个=that 这些=these 那些=those 这里=here 这儿=here 这边=here 此处=here
    那里=there 那儿=there 那边=there 谁=who 什么=what 哪里=where 哪儿=where 大家=everyone 对方=other_party
    双方=both_sides 彼此=each_other 别人=others 他人=others 人家=others 各自=each 有些=some 一切=everything
    这样=this 那样=that"""
)
TITLES = pairs(
    "先生=Mr. 女士=Ms. 小姐=Miss 太太=Mrs. 夫人=Mrs. 老师=Teacher 教授=Professor 医生=Dr. 博士=Dr. 阿姨=Aunt"
)
AGENT_SUFFIXES = frozenset("者员家师手生")  # at the end of an unknown word, these make it a person
