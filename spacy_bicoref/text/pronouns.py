"""The overt Chinese pronouns, in simplified form, and the words that only look like them."""

import re
from functools import cache
from typing import NamedTuple

from ..records.resolution import Animacy, Gender, Number

_PERSONAL = "(?:[他她它我你咱俺]们?|您)(?:自己|本人|俩)?"
_BEFORE_A_PREDICATE = (
    "是就也都并不将使让表说对在可会已还才为与给被令引导比和正意显似无有又真，能要很太像跟没绝确的便倒却应该算叫成造"
)
PRONOUN = re.compile(f"{_PERSONAL}|自己|对方|双方|其|[这那][里儿]|[这那](?=[{_BEFORE_A_PREDICATE}。？！]|$)")

# A pronoun that overlaps a match of this is part of another word.
LOOKALIKE = re.compile(
    "其[他它](?!们)|[尤极]其|其(?:中(?![文国心锋队学场期])|实(?![力际施验用现质体践习])|余|次(?![子女])|[后间](?![代裔人果续任方妻母院接谍]))"
    "|与其(?=说)|吉他(?!们)|[犹利排]他(?=[州性主])|(?<![来出源发])自我(?![们的])|[忘]我(?![们的])|迷你"
    "|他人(?![很呢好真在不还也就挺缘品生])|他乡|我国|[你您]好(?=[，。！？!?吗啊呀\\s]|$)|他妈的"
    "|对方(?=[案法向言式便针程])|(?<=[反针])对方|双方(?=面(?!临|对))|刹那|[支印]那"
)
# Forms that are as often something else, so that the learned model has the last word.
DOUBTFUL = frozenset({"其", "这", "那"})


class PronounForm(NamedTuple):
    base: str  # without 自己, 本人 or 俩
    person: int  # 0 for reflexives, demonstratives and the like
    gender: Gender
    number: Number
    animacy: Animacy


_BASES = {
    form.base: form
    for form in (
        PronounForm("我", 1, "unknown", "singular", "animate"),
        PronounForm("我们", 1, "unknown", "plural", "animate"),
        PronounForm("你", 2, "unknown", "singular", "animate"),
        PronounForm("你们", 2, "unknown", "plural", "animate"),
        PronounForm("他", 3, "male", "singular", "animate"),
        PronounForm("她", 3, "female", "singular", "animate"),
        PronounForm("它", 3, "neuter", "singular", "inanimate"),
        PronounForm("他们", 3, "unknown", "plural", "animate"),  # also for mixed groups
        PronounForm("她们", 3, "female", "plural", "animate"),
        PronounForm("它们", 3, "neuter", "plural", "inanimate"),
        PronounForm("其", 3, "unknown", "unknown", "unknown"),
        PronounForm("自己", 0, "unknown", "unknown", "unknown"),
        PronounForm("对方", 0, "unknown", "unknown", "animate"),
        PronounForm("双方", 0, "unknown", "plural", "animate"),
        PronounForm("这", 0, "neuter", "singular", "inanimate"),
        PronounForm("这里", 0, "neuter", "singular", "inanimate"),
    )
}
BASES = tuple(_BASES)
_SYNONYMS = str.maketrans("咱俺您那儿", "我我你这里")


@cache
def pronoun_form(pronoun: str) -> PronounForm:
    """What a match of `PRONOUN` says of its referent."""
    base = re.sub("们?俩$", "们", re.sub("(?<=.)(自己|本人)$", "", pronoun.translate(_SYNONYMS)))
    return _BASES[base]
