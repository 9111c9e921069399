"""Read CC-CEDICT, and cut its definitions down to short glosses."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple


class Headword(NamedTuple):
    word: str  # simplified
    syllables: list[str]
    definitions: list[str]

    @property
    def is_capitalised(self) -> bool:
        return self.syllables[0][:1].isupper() and not self.word[0].isascii()


FILE = "cc-cedict/cedict_ts.u8"
_LINE = re.compile(r"\S+ (\S+) \[+([^\]]+)\]+ /(.*)/")
_BRACKETS = re.compile(r"\([^()]*\)|\[[^\]]*\]")
_REFERENCE = re.compile(
    r"(?:variant of|abbr\. (?:for|of)|see(?: also)?|same as|also written) (?:[^\s|]+\|)?([\u3400-\u9fff]+)"
)
_NO_GLOSS = re.compile(
    r"CL:|(?:\w+ )?variant of|see |same as|also (?:written|pr|called|known)|used (?:in|as|to|for|after|before|with)"
    r"|(?:\w+ )?pr\b|short name|abbr\.|classifier|refers to"
    r"|(?:\w+ )?(?:suffix|prefix|particle)\b|(?:Kangxi )?radical (?:in|\d)"
)
_RARE = re.compile(r"\((?:archaic|old|literary|dialect|Tw|slang|Internet slang|Cantonese|obsolete|classical|Buddhism)")
_LEAD_IN = re.compile(r"^(?:(?:lit|fig|esp)\.:? |(?:\S+ ){0,2}surname |(?:an?|the|one's|sb's) )+")
_FILLER = re.compile(r" (?:sb's|one's|sb|sth|etc|oneself|an?|the)\b(?!['-])")
_TAIL = re.compile(
    r" (?:of|in|on|at|for|from|to|with|without|by|as|between|that|who|whose|which|where|when|used|made|having|under"
    r"|over|during|after|before|against|into|around|about|such|like|given|born|worn|engaged|responsible|\w+ing|\w{3,}ed)"
    r" (?=\S)"
)
_PERSON = re.compile(
    r"\((?:c\. ?)?-?\d{2,4}\??(?: ?BC)? ?[-–]|\((?:\w+ )?name\)|surname|\b(?:emperor|empress|poet|writer|philosopher"
    r"|politician|protagonist|goddess|god|general|actor|actress|singer|king|queen|prophet|apostle|character|hero)\b",
    re.IGNORECASE,
)
_EVENT = re.compile(r"\b(?:dynasty|dynasties|war|period|era|rebellion|revolution|movement|uprising|battle)\b", re.I)
_ORGANISATION = re.compile(
    r"\b(?:company|corporation|university|party|organi[sz]ation|bank|agency|association|ministry|committee|council"
    r"|commission|institute|college|academy|brand|manufacturer|airlines?|group|union|bureau|army|department|league"
    r"|newspaper|federation|club|team|congress|administration|inc|ltd|retailer|chain|maker|nations|court|firm)\b",
    re.IGNORECASE,
)
_PLACE = re.compile(
    r"\b(?:county|city|district|town|township|province|capital|prefecture|municipality|state|country|islands?|river"
    r"|mountains?|mt|lake|region|republic|kingdom|place name|village|sea|peninsula|banner|desert|port|ocean)\b",
    re.IGNORECASE,
)


def read_cedict(path: Path) -> Iterator[Headword]:
    for match in map(_LINE.fullmatch, map(str.strip, path.read_text(encoding="utf-8-sig").splitlines())):
        if match and not match[0].startswith("#"):
            yield Headword(match[1], match[2].split(), match[3].split("/"))


def measure_words(headword: Headword) -> list[str]:
    lists = re.findall(r"CL: ?([^/)]*)", "/".join(headword.definitions))
    return re.findall(r"([\u3400-\u9fff]+)\[", ",".join(lists))


def referred_word(headword: Headword) -> str:
    """The word that this one is a variant or short form of."""
    match = _REFERENCE.search("/".join(headword.definitions))
    return match[1] if match else ""


def is_rare(definition: str) -> bool:
    return bool(_RARE.search(definition))


def is_slang(definition: str) -> bool:
    return bool(re.search(r"\((?:(?:Internet )?slang|vulgar)", definition))


def phrases(definition: str) -> Iterator[str]:
    """Each wording in a definition, with no notes or alternatives."""
    for part in _BRACKETS.sub("", _BRACKETS.sub("", definition)).split(";"):
        part = " ".join(part.split())
        if _NO_GLOSS.match(part):
            continue
        part = re.split(r"[,:(!?]| [-–] |[\u3400-\u9fff]", _LEAD_IN.sub("", part))[0]
        # "primary or secondary school" keeps its head, "king or monarch" its first choice.
        part = re.sub(r"^(?!to )(\S+) or \S+ (?=\S+$)", r"\1 ", part).split(" or ")[0]
        part = " ".join(part.replace("...", " ").replace('"', "").split()).strip(" .~-")
        if re.search("[A-Za-z]", part):
            yield part


def verb_gloss(phrase: str) -> str:
    return " ".join(_FILLER.sub("", phrase).split()[1:4])


def noun_gloss(phrase: str) -> str:
    """At most three words that end in the head: "root of tooth" gives "tooth root"."""
    phrase = re.sub(r"^(?:kind|type|sort|species|form|piece) of ", "", _FILLER.sub("", phrase))
    phrase = re.sub(r"^(?:sb|someone|somebody|one(?= who))\b", "person", re.sub(r"^sth\b", "thing", phrase))
    if match := re.fullmatch(r"(\S+) of (\S+)", phrase):
        return f"{match[2]} {match[1]}"
    return " ".join(_TAIL.split(phrase)[0].split()[-3:])


def name_gloss(phrase: str) -> str:
    """The capitalised run that opens a definition: "Beijing municipality" gives "Beijing"."""
    match = re.match(r"[^\sa-z]\S*(?: (?:(?:of|the|and|for|de|von|van|da|bin) )*[^\sa-z]\S*)*", phrase)
    return match[0] if match else ""


def name_type(definition: str) -> str:
    """What the definition shows the name to be: the earliest clue decides."""
    clues = [(_EVENT, "OTHER"), (_PERSON, "PERSON"), (_ORGANISATION, "ORG"), (_PLACE, "GPE")]
    definition = definition.replace("ethnic group", "").replace("Secretary-General", "")
    found = [(match.start(), kind) for pattern, kind in clues if (match := pattern.search(definition))]
    return min(found)[1] if found else ""
