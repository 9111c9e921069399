"""The words that rewriting looks for, in simplified characters."""

import re

from ..lexicon import persons

_COUNT = "[二两三四五六七八九十百千几\\d]+"
_MEASURE = (
    f"[{''.join(sorted(persons.PERSON_MEASURES | persons.THING_MEASURES))}个种辆篇笔批则起处道门株所座员口顶双副]"
)
_DOUBLED = {character * 2 for character in "爸妈哥姐弟妹爷奶叔"}
_RELATIONS = persons.MALE | persons.FEMALE | persons.ROLES | _DOUBLED | {"阿姨", "老婆", "老公", "朋友", "老师", "学生"}

# The part of a pronoun that a name replaces: 他自己 keeps its 自己.
THIRD_PERSON = re.compile("(?:[他她它]|TA|Ta|ta)们?俩?|其")
POINTING_PRONOUN = re.compile(f"{THIRD_PERSON.pattern}|对方|双方|[这那][里儿]?")
PARTICIPANT = re.compile("[我你您咱俺]们?")
PERSONAL = re.compile(f"({PARTICIPANT.pattern}|[他她它]们?|其|自己)(?:自己|本人)?的?")

# 该公司, 这种方法, 前者. What follows the match is the noun.
POINTER = re.compile(
    f"(?:[该此这那]|上述|前述)(?:些|一?{_MEASURE}|{_COUNT}{_MEASURE})?|[前后二两]者|本(?=公司|集团|产?品)"
)
LONGEST_POINTED_NOUN = 4  # a longer one says something that the name would not

ONE = re.compile(f"(?:某?一{_MEASURE}|有个)(?=.)")
MEASURE = re.compile("[个位只条件块辆](?=.)")  # 一 is often left out: 有个吴先生
SEVERAL = re.compile(f"(?:一(?=[些群对批伙帮])|(?={_COUNT}{_MEASURE}))(?=..)")
NOT_A_COUNT = re.compile("一(?:部分|把手|条龙|家人|家子|门心思|口气|本正经|道题$)|[二三四五]道口|三门峡|\\d+号")
TITLE = re.compile(
    "^[老小阿](?=.)|(?<=.)(?:先生|女士|小姐|太太|夫人|老师|同志|医生|大夫|律师|教授|经理|主任|书记|师傅|老板|总统|总理|主席"
    "|[局县村队校厂所院市部]长|大?[哥姐叔婶爷伯]|大[妈娘]|阿姨|某+|[总氏]|(?:股份)?(?:有限)?公司|集团)$"
)
RELATION = re.compile("|".join(sorted(_RELATIONS, key=len, reverse=True)))
# Signs of a clause: a stop, a closing particle, or a verb's 了 with no 的 to make a noun of it.
CLAUSE = re.compile("[，。；！？：…,;!?]|[了吗呢啊呀]$|.(?<![为除末不明])了(?![解望结])[^的]*$")
TITLED = re.compile("《[^《》]*》|“[^“”]*”|(?<=\\d),(?=\\d)")

# A relative in one character, where that does not begin a longer word.
SHORT_RELATIVE = re.compile(
    "父(?![亲母辈子女爱系兄])|母(?![亲女子校语国公体爱系乳族])|妻(?![子女儿妹弟妾室小])|夫(?![人妻妇婿君家])"
    "|子(?![女孙弟侄嗣宫息公])|女(?![儿婿友朋性士装佣仆伴眷主秘同学员助上邻])|兄(?![弟长妹嫂姐])|弟(?![弟子妹媳兄])"
    "|姐(?![姐妹夫弟])|妹(?![妹夫婿子])|妈(?![妈咪])|爸(?![爸妈])|哥(?![哥们儿嫂俩])"
)
SPELT_OUT = dict(
    zip(
        "父母妻夫子女兄弟姐妹妈爸哥",
        ["父亲", "母亲", "妻子", "丈夫", "儿子", "女儿", "哥哥", "弟弟", "姐姐", "妹妹", "妈妈", "爸爸", "哥哥"],
        strict=True,
    )
)
# After these a pronoun is possessive without 的, which a name cannot be.
RELATIVE = re.compile(
    "[爹娘爸妈哥姐弟妹叔婶舅]|[父母]亲|父母|[爷奶姥姑嫂伯]{2}|嫂子|[儿妻孙侄]子|女儿|丈夫|老[婆公伴]|媳妇|外[公婆]|[男女]朋友"
)
TAKES_A_PERSON = ("授予", "给予", "赋予", "责令", "责成", "勒令")  # so that a 其 after them is no possessive
CONJUNCTIONS = "和与跟同、"
HEAD_COUNT = re.compile("[两二三四五几]个?人|[两三四五几][个位](?![月星小钟礼多])|俩")
# A subject stands after these, and cannot stand before the next.
OPENING = re.compile("(?:但是?|可是|不过|而且|并且|所以|因此|然后|于是|然而|此外|另外|同时|那么)(?![^\\w])")
BARS_A_SUBJECT = re.compile("并(?![不没未非无购])|而(?!今)|且|以(?:及|便|免)|或")
