"""Which names and noun phrases plainly name one thing, before any pronoun is resolved."""

import re
from collections.abc import Mapping, Sequence

from ..lexicon.persons import SURNAMES
from ..records.hints import KnownEntity
from ..text.parsed_mention import ParsedMention

_DEFINITE = re.compile("[这那该此]一?[个位名只家条本座所些种项件张台辆]?(?=.)")
_INDEFINITE = re.compile("另?[一两三几某][个位名只家条本座所些种项件张台辆群]")
_NOUN_REACH = 1000  # characters; further apart, two uses of a noun are seldom one thing


def group_aliases(mentions: Sequence[ParsedMention], known: Mapping[int, KnownEntity]) -> list[int]:
    """For each mention, the first one of its entity. Each pronoun starts as an entity of its own."""
    entities: list[int] = []
    whole: dict[str, int] = {}
    short: dict[str, int] = {}
    firsts: dict[KnownEntity, int] = {}
    for i, mention in enumerate(mentions):
        entity = i
        if mention.kind != "pronoun":
            core = _DEFINITE.sub("", mention.text, 1) if _DEFINITE.match(mention.text) else mention.text
            if i in known:
                entity = firsts.setdefault(known[i], i)
            elif not _INDEFINITE.match(core):
                earlier = [whole.get(core), short.get(core)]
                if mention.kind == "name":
                    earlier += [whole.get(form) for form in _short_forms(mention)]
                entity = next((entities[j] for j in earlier if j is not None and _fits(mentions[j], mention)), i)
            whole[core] = i
            short |= dict.fromkeys(_short_forms(mention), i)
        entities.append(entity)
    return entities


def _short_forms(mention: ParsedMention) -> list[str]:
    text = mention.text
    if mention.kind == "coordination":
        return []
    forms = [text[i:] for i in range(max(1, len(text) - 8), len(text) - 1)]
    if mention.kind == "name":
        forms += [part for part in re.split("[· ]", text)[:-1] if len(part) > 1]
        if mention.animacy == "animate" and len(text) <= 3 and text[0] in SURNAMES:
            forms += [text[0], f"老{text[0]}", f"小{text[0]}"]
    return forms


def _fits(earlier: ParsedMention, later: ParsedMention) -> bool:
    if earlier.end > later.start or {earlier.gender, later.gender} == {"male", "female"}:
        return False
    if earlier.text == later.text and later.kind == "name":
        return True
    # 王先生 may be called 先生, but a new name is no alias of the noun that it ends in.
    if later.kind == "name" and earlier.kind != "name" and len(later.text) > len(earlier.text):
        return False
    return earlier.kind == later.kind == "name" or later.start - earlier.end < _NOUN_REACH
