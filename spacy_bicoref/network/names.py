"""Comparing what an entity is called."""

import re

_TITLE = re.compile(
    "^(?:[老小阿]|被告人?|原告|被害人|被?上诉人|证人)(?=.)"
    "|(?<=.)(?:先生|女士|小姐|太太|夫人|老师|同志|医生|大夫|律师|教授|经理|主任|书记|师傅|老板|[局县村队校厂所院]长"
    "|大?[哥姐叔婶爷伯]|大[妈娘]|嫂子?|奶奶|阿姨|老(?:头[子儿]?|汉|爷子?|太[太婆]|人)|某+|[总兄君氏儿])$"
)
_POINTS = re.compile("[该此这那其本]|上述|[前后]者")
_HOLDS_A_PRONOUN = re.compile("[我你您他她它]|自己")


def are_different_people(one: str, other: str) -> bool:
    """Whether neither name can be a short form of the other. 老赵 may be 赵德海, but 刘军 is not 刘勇."""
    short, long = sorted((_TITLE.sub("", name) for name in (one, other)), key=len)
    return not set(short) <= set(long) and short.isascii() == long.isascii()


def is_short_for(short: str, full: str) -> bool:
    """Whether a name is another's surname or given name, with or without a title: 老赵, 德海 and 赵先生 for 赵德海."""
    part, whole = _TITLE.sub("", short), _TITLE.sub("", full)
    return len(part) < len(whole) and (whole.startswith(part) or (len(part) > 1 and whole.endswith(part)))


def are_namesakes(new: str, earlier: str) -> bool:
    """A short form may follow the full name. Only a given name, as 德海, may also come before it."""
    given = _TITLE.sub("", earlier)
    return is_short_for(new, earlier) or (len(given) > 1 and _TITLE.sub("", new)[1:] == given)


def wording_worth(text: str, is_name: bool) -> float:
    """Added to a log probability: a full name tells most, and a phrase that points elsewhere least."""
    if re.match("[我你他她它]们?[二两俩三几][位人个]?$", text):
        return -4
    if is_name:
        return 0.15 * min(len(_TITLE.sub("", text)), 4)
    return -1.0 * bool(_POINTS.match(text)) - 0.3 * bool(_HOLDS_A_PRONOUN.search(text))
