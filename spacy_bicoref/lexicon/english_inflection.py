"""The plural, singular, past and -ing forms of English words."""

import re

from .english_words import IRREGULAR_PLURALS, UNCHANGED_PLURALS
from .preferred_senses import pairs

_SINGULARS = {plural: singular for singular, plural in IRREGULAR_PLURALS.items()}
_PAST = pairs(
    """be=was have=had do=did say=said go=went come=came get=got give=gave take=took make=made see=saw know=knew
    think=thought tell=told find=found become=became leave=left feel=felt bring=brought begin=began keep=kept
    hold=held write=wrote stand=stood hear=heard mean=meant meet=met run=ran pay=paid sit=sat speak=spoke lead=led
    grow=grew lose=lost fall=fell send=sent build=built understand=understood draw=drew break=broke spend=spent
    rise=rose drive=drove buy=bought wear=wore choose=chose eat=ate drink=drank sell=sold win=won catch=caught
    teach=taught throw=threw fly=flew sleep=slept forget=forgot sing=sang steal=stole hang=hung hide=hid lend=lent
    fight=fought shake=shook ride=rode bite=bit dig=dug feed=fed wake=woke seek=sought flee=fled blow=blew
    let=let put=put set=set cut=cut hit=hit read=read hurt=hurt shut=shut beat=beat spread=spread can=could
    will=would may=might must=must should=should"""
)
_DOUBLES = re.compile(r"[^aeiou]*[aeiou][bdgmnprt]")


def looks_plural(noun: str) -> bool:
    if noun in _SINGULARS or noun in ("men", "women", "police", "personnel"):
        return True
    return len(noun) > 3 and noun.endswith("s") and not noun.endswith(("ss", "us", "is", "ics", "news", "wards", "'s"))


def plural(noun: str) -> str:
    if noun in UNCHANGED_PLURALS or looks_plural(noun):
        return noun
    if noun in IRREGULAR_PLURALS:
        return IRREGULAR_PLURALS[noun]
    if noun.endswith("man"):
        return noun[:-3] + "men"
    if re.search("[^aeiou]y$", noun):
        return noun[:-1] + "ies"
    return noun + ("es" if noun.endswith(("s", "x", "z", "ch", "sh")) else "s")


def singular(noun: str) -> str:
    """The singular of a noun that is known to be plural."""
    if noun in _SINGULARS:
        return _SINGULARS[noun]
    if noun.endswith("men"):
        return noun[:-3] + "man"
    if noun.endswith("ies") and len(noun) > 4:
        return noun[:-3] + "y"
    return noun[:-2] if noun.endswith(("sses", "xes", "ches", "shes")) else noun.removesuffix("s")


def past(verb: str) -> str:
    if verb in _PAST:
        return _PAST[verb]
    return verb[:-1] + "ied" if re.search("[^aeiou]y$", verb) else _stem(verb).removesuffix("e") + "ed"


def gerund(verb: str) -> str:
    return (verb[:-1] if re.search("..[^e]e$|use$", verb) else _stem(verb)) + "ing"


def _stem(verb: str) -> str:
    return verb + verb[-1] if _DOUBLES.fullmatch(verb) else verb
