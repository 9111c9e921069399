"""English pronouns that contradict the Chinese. Offsets are those of the cleaned text."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from ..alignment.english_side import EnglishSide
from ..alignment.pronouns import is_third_person
from ..lexicon.english_words import PRONOUNS
from ..records.offsets import Offsets, Segment
from ..records.resolution import Gender, Mismatch, Omission
from .source import Source
from .spelling import GENDERS, is_organisation, likely_gender, noun_gender

SURE_ALIGNMENT = 0.4  # of two words
SURE_REFERENCE = 0.5  # of a link or an omission, for it to say who a sentence is about
SURE_OMISSION = 0.85  # for an omission alone to overrule the English
_FORMS = {
    "male": ("he", "him", "his", "his", "himself"),
    "female": ("she", "her", "her", "hers", "herself"),
    "neuter": ("it", "it", "its", "its", "itself"),
    "plural": ("they", "them", "their", "theirs", "themselves"),
}
_SEXES = ("male", "female")
_STOP = re.compile("[，。；！？：…\n]")
_EMPTY_VERBS = re.compile(
    "is|was|be|been|['’]s|seem.*|appear.*|t[ao]+k.*|turn.*|happen.*|fe[el]+[ts]?|look.*"
)  # after "it"


class _Claim(NamedTuple):
    """What the Chinese says at one place."""

    span: Offsets
    entity: int | None
    kind: str  # a key of _FORMS, "person" for one of unknown sex, or "" where any pronoun could be right
    is_pointed: bool  # by a pronoun or an omission


def find_mismatches(source: Source, side: EnglishSide, loose: bool = False) -> list[Mismatch]:
    return list(_Judge(source, side, loose).mismatches())


class _Judge:
    def __init__(self, source: Source, side: EnglishSide, loose: bool) -> None:
        self.source, self.side, self.english, self.loose = source, side, side.parse, loose
        self.kinds = [self._kind(number) for number in range(len(source.entities))]
        links = sorted((link for link in side.words if link.probability >= SURE_ALIGNMENT), key=lambda link: link[2])
        self.places = {link.english: side.chinese.starts[link.chinese] for link in links}
        self.claims = sorted(self._claims(), key=lambda claim: claim.span)
        self.pronouns = {at: c for c in self.claims if c.span in source.pronouns for at in range(*c.span)}
        self.stops = [stop.start() for stop in _STOP.finditer(source.text)]
        self.gaps = {bisect_left(self.stops, gap.at): gap for gap in source.resolution.omissions}

    def mismatches(self) -> Iterator[Mismatch]:
        segments, words = self.side.segments, self.english.words
        starts = list(accumulate((len(segment.text) + 1 for segment in segments), initial=0))
        for token in (i for i, word in enumerate(words) if is_third_person(word) and not self._is_generic(i)):
            i = bisect_right(starts, self.english.starts[token]) - 1
            if claim := self._contradiction(token, segments[i], segments[max(i - 1, 0)]):
                at = self.english.starts[token] - starts[i]
                place = at, at + len(words[token])
                yield Mismatch(segments[i], place, claim.span, claim.entity, self._expected(token, claim.kind))

    def _kind(self, number: int) -> str:
        entity = self.source.entities[number]
        gender = likely_gender(self.source, entity)
        if is_organisation(self.source, entity):
            return "neuter" if gender == "neuter" else ""
        if entity.number == "plural":
            return "plural"
        return gender if gender != "unknown" else "person" if entity.is_person else ""

    def _claims(self) -> Iterator[_Claim]:
        source = self.source
        for span in source.pronouns:
            link, words = source.links.get(span), source.words(span)
            entity = link.entity if link and link.score >= SURE_REFERENCE else None
            kind = "" if entity is None else self.kinds[entity]
            if words[:1] in GENDERS and words[1:2] in ("们", "俩"):
                yield _Claim(span, source.entity_of.get(span), "plural", True)
            elif words[:1] in GENDERS and not (self.loose and words[0] == "他"):
                yield _Claim(span, source.entity_of.get(span), GENDERS[words[0]], True)
            elif words[:1] in ("他", "T", "t", "其", "自"):
                yield _Claim(span, entity, kind or "person" * (words[0] in "他Tt"), True)
        for span, number in source.entity_of.items():
            if span not in source.pronouns:
                yield _Claim(span, number, self.kinds[number], False)
        for mention in source.resolution.mentions:
            if mention.kind != "pronoun" and mention.span not in source.entity_of and mention.animacy == "animate":
                stated = noun_gender(source.words(mention.span), mention.kind == "name")
                gender: Gender = mention.gender if stated == "unknown" else stated
                kind = "plural" if mention.number == "plural" else gender if gender in _SEXES else "person"
                yield _Claim(mention.span, None, kind, False)
        for gap in source.resolution.omissions:
            if gap.score >= SURE_REFERENCE:
                yield self._omitted(gap)
        for quote in source.resolution.quotations:
            if quote.entity is not None and quote.speaker and quote.score >= SURE_REFERENCE:
                yield _Claim((quote.span[0], quote.span[0]), quote.entity, self.kinds[quote.entity], False)

    def _omitted(self, gap: Omission) -> _Claim:
        return _Claim((gap.at, gap.at), gap.entity, self.kinds[gap.entity], True)

    def _contradiction(self, token: int, sentence: Segment, before: Segment) -> _Claim | None:
        """By the pronoun that it translates, or the clause's omission, or else by who the sentence is about."""
        pronoun = PRONOUNS[self.english.words[token].lower()]
        said = "plural" if pronoun.number == "plural" else pronoun.gender
        direct = self.pronouns.get(self.places.get(token, -1))
        if direct and direct.kind in _FORMS and not self._is_empty(token):
            is_spelt = self.source.text[direct.span[0]] in GENDERS
            if is_spelt or direct.kind == said or {said, direct.kind} == set(_SEXES):
                is_other = {said, direct.kind} != set(_SEXES) and self._has_pronoun(token, direct.kind)
                return direct if self._contradicts(direct, said) and not is_other else None
        gap = self._gap_of(token)
        near = self.places.get(self.english.heads[token], sentence.start)
        owned = near if self.english.deps[token] == "poss" else -1  # "her son" is not about the son
        people = self._people(sentence) or self._people(before)
        present = [claim for claim in people if claim.is_pointed or not claim.span[1] - 2 <= owned < claim.span[1]]
        is_alone = all(claim.kind != said for claim in self._within(sentence))
        if gap and gap.score >= SURE_OMISSION and self._contradicts(omitted := self._omitted(gap), said):
            is_subject = self.english.deps[token].startswith("nsubj") and gap.role == "subject"
            if (is_alone and (is_subject or said in _SEXES)) or (is_subject and {said, omitted.kind} == set(_SEXES)):
                return omitted
        others = [claim for claim in present if claim.kind in _SEXES]
        if said not in _SEXES or not others or any(claim.kind == said for claim in present):
            return None
        if any(claim.kind == "person" and claim.is_pointed for claim in present):
            return None
        best = min(others, key=lambda claim: (not claim.is_pointed, claim.span[0] > near, abs(claim.span[0] - near)))
        unknown = (claim for claim in present if claim.kind == "person")
        return best if best.is_pointed or not any(self._is_named(claim) for claim in unknown) else None

    def _contradicts(self, claim: _Claim, said: str) -> bool:
        entity = None if claim.entity is None else self.source.entities[claim.entity]
        if claim.kind not in _FORMS or claim.kind == said:
            return False
        if {said, claim.kind} == {"neuter", "plural"}:  # the languages count companies, and much else, differently
            return entity is not None and entity.is_person and claim.span[0] < claim.span[1] and not entity.names
        if said == "plural":  # "they" is right for anyone at all
            return claim.kind == "female" or self._is_named(claim)
        return True

    def _is_named(self, claim: _Claim) -> bool:
        return claim.entity is not None and bool(self.source.entities[claim.entity].names)

    def _gap_of(self, token: int) -> Omission | None:
        """The omission in the clause that holds the translation of the pronoun's verb or noun."""
        head, english = self.english.heads[token], self.english
        if (
            self._is_empty(token)
            or head not in self.places
            or english.deps[token] not in ("nsubj", "nsubjpass", "poss")
        ):
            return None
        return self.gaps.get(bisect_left(self.stops, self.places[head]))

    def _within(self, sentence: Segment) -> list[_Claim]:
        return self.claims[slice(*(bisect_left(self.claims, edge, key=lambda c: c.span[0]) for edge in sentence[:2]))]

    def _people(self, sentence: Segment) -> list[_Claim]:
        return [claim for claim in self._within(sentence) if claim.kind in (*_SEXES, "person")]

    def _has_pronoun(self, token: int, kind: str) -> bool:
        """Whether its sentence has one of that kind, which is then likelier to be the translation."""
        sentence, ids = self.english.sentence_ids[token], self.english.sentence_ids
        words = self.english.words[bisect_left(ids, sentence) : bisect_right(ids, sentence)]
        return any(word.lower() in _FORMS[kind] for word in words)

    def _is_empty(self, token: int) -> bool:
        """As in "it was hard to say"."""
        words = self.english.words
        return words[token].lower() == "it" and bool(_EMPTY_VERBS.fullmatch(words[self.english.heads[token]].lower()))

    def _is_generic(self, token: int) -> bool:
        """As in "he or she" and "his/her"."""
        words = self.english.words
        pairs = ((token - 1, token - 2), (token + 1, token + 2))
        return any(
            0 <= far < len(words) and words[near] in ("or", "/") and is_third_person(words[far]) for near, far in pairs
        )

    def _expected(self, token: int, kind: str) -> str:
        word, role = self.english.words[token], self.english.deps[token]
        cases = {i for forms in _FORMS.values() for i, form in enumerate(forms) if form == word.lower()} or {1}
        by_role = 0 if role.startswith("nsubj") else 2 if role == "poss" or self.english.tags[token] == "PRP$" else 1
        form = _FORMS[kind][by_role if by_role in cases else 3 if 3 in cases else min(cases)]
        return form.upper() if word.isupper() else form.capitalize() if word[0].isupper() else form
