"""What to call an entity in a new place."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from ..lexicon import persons
from ..lexicon.dictionary import bundled_dictionary
from ..records.offsets import Offsets
from . import patterns
from .source import Source, Voice

SURE_OWNER = 0.6  # the least score of a pronoun inside a name, for it to be replaced in turn
_LONGEST_NAME = 30  # characters
_MENTIONS_TRIED = 20


class Name(NamedTuple):
    text: str  # in the user's script
    plain: str  # simplified

    def __add__(self, other: "Name") -> "Name":  # type: ignore[override]
        return Name(self.text + other.text, self.plain + other.plain)

    @property
    def owning(self) -> str:
        return self.text.removesuffix("的") + "的"


class Namer:
    """With `thorough`, a name must need no context itself: it is the full one, and 他的母亲 becomes 李明的母亲."""

    def __init__(self, source: Source, thorough: bool) -> None:
        self.source, self.thorough = source, thorough

    def __call__(self, referents: Sequence[Offsets], at: int, depth: int = 0) -> Name | None:
        """For use at that offset. None if any of the referents has no fit wording."""
        names = [self._name(referent, at, depth) for referent in referents]
        if not names or None in names:
            return None
        joined, *others = filter(None, names)
        for i, name in enumerate(others, start=1):
            joined += self.own("和" if i == len(others) else "、") + name
        return joined

    def own(self, words: str) -> Name:
        return Name(self.source.spelt(words), words)

    def is_pointer(self, span: Offsets) -> bool:
        return span not in self.source.names and bool(patterns.POINTER.match(self.source.text, *span))

    def is_short(self, span: Offsets) -> bool:
        """小王 for 王建军, and 华信 or 公司 for 华信科技, but not 拜登, which ends 美国总统拜登."""
        source = self.source
        if span not in source.entity_of or (entity := source.entities[source.entity_of[span]]).main not in entity.names:
            return False
        short, full = source.words(span), source.words(entity.main)
        if span not in source.names:
            return short in persons.ORGANISATIONS and len(short) > 1 and not entity.is_person
        core, letters = patterns.TITLE.sub("", short), iter(full_core := patterns.TITLE.sub("", full))
        is_fuller = len(core) < len(full_core) and not full_core.endswith(core)
        is_fuller &= len(short) > 1 and full[:-1] != short  # 北京 needs no 市
        return is_fuller and all(character in letters for character in core)

    def _name(self, referent: Offsets, at: int, depth: int) -> Name | None:
        if (link := self.source.links.get(referent)) and len(link.referents) > 1 and not depth:
            return self(link.referents, at, depth + 1)
        return next(filter(None, (self._fitted(span, at, depth) for span in self._choices(referent, at))), None)

    def _choices(self, referent: Offsets, at: int) -> Iterator[Offsets]:
        """The model's own choice comes first, unless that too only points."""
        source = self.source
        if referent not in source.entity_of:
            yield referent
            return
        entity = source.entities[source.entity_of[referent]]
        if self.thorough and self.is_short(referent):
            yield entity.main
        if not (self.thorough and self.is_pointer(referent)):
            yield referent
        nouns = (span for span in (entity.main, *entity.mentions) if span not in source.pronouns and span[0] < at)
        yield from sorted(islice(nouns, _MENTIONS_TRIED), key=self.is_pointer)
        yield referent

    def _fitted(self, span: Offsets, at: int, depth: int) -> Name | None:
        (start, end), text = span, self.source.text
        is_name = span in self.source.names
        if span in self.source.pronouns or not 0 < end - start <= _LONGEST_NAME:
            return None
        is_empty = any(bare.fullmatch(text, start, end) for bare in (patterns.THIRD_PERSON, patterns.POINTER))  # 这个
        if is_empty or not _is_noun(text[start:end], is_name):
            return None
        if (owner := patterns.PERSONAL.match(text, start, end)) and start in self.source.pronoun_at:
            return self._owned(span, owner[1], owner.end(), at, depth)
        if patterns.NOT_A_COUNT.match(text, start, end):
            return self._copy(start, end)
        is_word = text[start : start + 2] in bundled_dictionary()
        if one := patterns.ONE.match(text, start, end) or (not is_word and patterns.MEASURE.match(text, start, end)):
            noun = self._copy(one.end(), end)
            if is_name or _is_titled_person(noun.plain):
                return noun if len(noun.plain) > 1 and one[0][-1] in "个位名" else self._copy(start, end)
            if len(noun.plain) == 1:
                return self.own("这") + self._copy(one.end() - 1, end)
            return self.own("该") + noun if one[0][-1] == "名" and len(noun.plain) <= 4 else noun
        if not is_name and (several := patterns.SEVERAL.match(text, start, end)):
            return self.own("这") + self._copy(several.end(), end)
        return self._copy(start, end)

    def _owned(self, span: Offsets, pronoun: str, noun_start: int, at: int, depth: int) -> Name | None:
        """A phrase that opens with a pronoun: 我妈, 您母亲, 她的丈夫姜山."""
        source, (start, end) = self.source, span
        if relation := patterns.RELATION.match(source.text, noun_start, end):
            rest = source.text[relation.end() : end]
            if len(rest) > 1 and (span in source.names or (len(rest) < 4 and rest[0] in persons.SURNAMES)):
                return self._copy(relation.end(), end)
        is_participant, was, now = bool(patterns.PARTICIPANT.match(pronoun)), source.voice(start), source.voice(at)
        if noun_start == end or (was == now if is_participant else not self.thorough):
            return self._copy(start, end)
        noun = self._copy(noun_start, end)
        if not depth and (owner := self._owner(source.pronoun_at[start], at)):
            if noun.plain in patterns.SPELT_OUT:
                noun = self.own(patterns.SPELT_OUT[noun.plain])
            return (
                owner + self.own("" if noun.plain[0] == "家" and source.text[noun_start - 1] != "的" else "的") + noun
            )
        if not is_participant:
            return self._copy(start, end)
        if pronoun[0] != "咱" and self._face_each_other(was, now):
            return self.own("我" if pronoun[0] in "你您" else "你") + self._copy(start + 1, end)
        return None

    def _owner(self, pronoun: Offsets, at: int) -> Name | None:
        """In a transcript, the labels say who 我 and 你 are more surely than any link."""
        source, words = self.source, self.source.words(pronoun)
        was, now = source.voice(pronoun[0]), source.voice(at)
        if words == "我" and not was.quotation and (label := source.label(pronoun[0])):
            return self._copy(*label)
        if words in ("你", "您") and self._face_each_other(was, now) and (label := source.label(at)):
            return self._copy(*label)
        link = source.links.get(pronoun)
        return self(link.referents, at, depth=1) if link and link.score >= SURE_OWNER else None

    def _face_each_other(self, one: Voice, other: Voice) -> bool:
        are_turns = bool(one.turn and other.turn) and not (one.quotation or other.quotation)
        return are_turns and len({turn.text for turn in self.source.turns}) == 2

    def _copy(self, start: int, end: int) -> Name:
        return Name(self.source.copy(start, end), self.source.text[start:end].replace("\n", ""))


def _is_noun(phrase: str, is_name: bool) -> bool:
    """A title may hold anything."""
    bare = patterns.TITLED.sub("x", phrase)
    if is_name:
        return not any(stop in bare for stop in "，。；！？") and bare[-1] not in "了吗呢啊呀"
    entry = bundled_dictionary().entry(phrase)
    return not patterns.CLAUSE.search(bare) and not (entry.verb and not (entry.noun or entry.name))


def _is_titled_person(noun: str) -> bool:
    return patterns.TITLE.sub("", noun) in persons.SURNAMES and len(noun) > 1
