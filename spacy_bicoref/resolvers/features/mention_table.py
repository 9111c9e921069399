"""Where each mention of a Chinese text stands and what it is, as arrays."""

import re
from typing import NamedTuple

import numpy as np

from ...mentions.chinese import Discourse
from ...mentions.extraction import matched
from ...mentions.word_kinds import word_kind
from ...text.pronouns import BASES, pronoun_form
from .pair_features import PairFeatures

_CLAUSE_END = re.compile("[，。；：！？!?\n“”]|…+")
_LINE_END = re.compile("\n")
_ASIDE = re.compile(r"[（(][^（()）\n]{0,120}[）)]")
_LEADING_TAGS = frozenset({"AD", "CS", "CC", "NT", "PU", "IJ"})
_SUBJECT_DEPS = frozenset({"nsubj", "nsubjpass", "nmod:topic", "nsubj:xsubj"})
_COPULAS = frozenset({"是", "成为", "作为", "身为", "就是", "不是", "还是", "担任", "当", "像", "叫"})
_VERBS = frozenset({"VV", "VA", "VE", "VC"})
_VERB_REACH = 7  # tokens
NOT_A_PRONOUN = len(BASES)
HE, SHE, IT, THEY, QI, I, WE, YOU = map(BASES.index, ("他", "她", "它", "他们", "其", "我", "我们", "你"))  # noqa: E741
ROLES = ("subject", "possessor", "object", "oblique", "inner subject", "predicate", "other")
_DEFINITE = {"animate": 1.0, "inanimate": 0.0, "female": 1.0, "male": 0.0, "plural": 1.0, "singular": 0.0}
_WANTS = np.array([[_DEFINITE.get(v, 0.5) for v in (f.animacy, f.gender, f.number)] for f in map(pronoun_form, BASES)])


class Surroundings(NamedTuple):
    """A mention's clause, as its first token and the one that ends it, and the nearest verbs within it."""

    opener: int
    closer: int
    previous_verb: str
    next_verb: str


class MentionTable:
    def __init__(self, discourse: Discourse) -> None:
        parse, mentions = discourse.parse, discourse.mentions
        self.discourse, self.pairs = discourse, PairFeatures(parse, mentions, english=False)
        self.starts, self.ends, self.sentences = self.pairs.starts, self.pairs.ends, self.pairs.sentences
        self.clause_at = np.cumsum(matched(_CLAUSE_END, parse.text))
        self.clauses = self.clause_at[self.starts]
        self.lines = np.cumsum(matched(_LINE_END, parse.text))[self.starts]
        self.in_aside = matched(_ASIDE, parse.text)[self.starts]
        self.entities = np.array(discourse.entities, int)
        self.bases = np.array(
            [BASES.index(pronoun_form(m.text).base) if m.kind == "pronoun" else NOT_A_PRONOUN for m in mentions], int
        )
        self.is_pronoun = self.bases != NOT_A_PRONOUN
        self.persons = np.array([mention.person for mention in mentions], int)
        self.lead = [self._lead(i) for i in range(len(mentions))]
        self.roles = np.array([ROLES.index(self._role(i)) for i in range(len(mentions))], int)
        self.is_subject = self.roles == ROLES.index("subject")
        self.likelihood = np.array([finding.likelihood for finding in discourse.findings])
        self.kinds = [word_kind(mention.head_word) for mention in mentions]
        self.animate, self.female, self.plural = self._pooled_attributes()
        self.surroundings = self._surroundings()
        self._place_speakers()

    def _surroundings(self) -> list[Surroundings]:
        parse, found = self.discourse.parse, []
        clauses = self.clause_at[parse.starts]
        openers, closers = (np.searchsorted(clauses, clauses, side).tolist() for side in ("left", "right"))
        for mention in self.discourse.mentions:
            opener, closer = openers[mention.first], closers[mention.last]
            opener += parse.tags[opener] == "PU"
            before = range(mention.first - 1, max(opener, mention.first - _VERB_REACH) - 1, -1)
            after = range(mention.last + 1, min(closer, mention.last + 1 + _VERB_REACH))
            verbs = (next((parse.words[t] for t in side if parse.tags[t] in _VERBS), "") for side in (before, after))
            found.append(Surroundings(opener, closer, *verbs))
        return found

    def telling_verb(self, i: int) -> str:
        """The verb that says most about a mention."""
        _, _, previous, following = self.surroundings[i]
        return previous or following if ROLES[self.roles[i]] == "object" else following or previous

    def _lead(self, i: int) -> str:
        """What stands between the clause's beginning and the mention."""
        parse, mention = self.discourse.parse, self.discourse.mentions[i]
        for token in range(mention.first - 1, max(mention.first - 6, -1), -1):
            if parse.sentence_ids[token] != mention.sentence:
                return "sentence" if token == mention.first - 1 else "adverbs"
            if _CLAUSE_END.match(parse.words[token]):
                return "clause" if token == mention.first - 1 else "adverbs"
            if parse.tags[token] not in _LEADING_TAGS:
                return "more"
        return "sentence" if mention.first == 0 else "adverbs"

    def _role(self, i: int) -> str:
        """From the words around the mention as much as from the parse."""
        parse, mention = self.discourse.parse, self.discourse.mentions[i]
        dep, after = parse.deps[self.pairs.anchors[i]], parse.text[mention.end : mention.end + 1]
        before_tag = parse.tags[mention.first - 1] if mention.first else ""
        if after in ("的", "之") or dep == "nmod:poss":
            return "possessor"
        if self.lead[i] != "more" and dep not in ("compound:nn", "nmod:assmod", "advmod:loc", "nmod:prep", "nmod"):
            return "subject"
        if mention.first and parse.words[mention.first - 1] in _COPULAS and dep not in _SUBJECT_DEPS:
            return "predicate"
        if before_tag in ("P", "BA", "LB"):
            return "oblique"
        if dep in _SUBJECT_DEPS:
            return "inner subject"
        return "object" if dep == "dobj" or before_tag in ("VV", "AS") else "other"

    def _pooled_attributes(self) -> np.ndarray:
        """The probabilities of being animate, female and plural, averaged over a name's occurrences."""
        mentions, findings = self.discourse.mentions, self.discourse.findings
        ruled = np.array([[_DEFINITE.get(v, np.nan) for v in (m.animacy, m.gender, m.number)] for m in mentions])
        learned = np.array([(finding.animate, finding.female, finding.plural) for finding in findings])
        table = np.where(np.isnan(ruled), learned, (2 * ruled + learned) / 3).reshape(-1, 3)
        table[self.is_pronoun] = _WANTS[self.bases[self.is_pronoun]]
        for i, entity in self.discourse.known.items():
            table[i, 1] = _DEFINITE.get(entity.gender, table[i, 1])
        weights = self.likelihood + 0.01
        totals = np.bincount(self.entities, weights)[self.entities]
        return np.array([np.bincount(self.entities, column * weights)[self.entities] / totals for column in table.T])

    def _place_speakers(self) -> None:
        """Number the speakers, 0 being the narrator, and guess that each addresses the one before, or else after."""
        utterances, ids = self.discourse.utterances, np.array(self.discourse.utterance_ids, int)
        numbers = {"": 0}
        voices = [numbers.setdefault(utterance.speaker, len(numbers)) for utterance in utterances]

        def nearest_other(order: range) -> list[int]:
            others, last, other = [-1] * len(voices), -1, -1
            for i in order:
                last, other = (last, other) if voices[i] == last else (voices[i], last)
                others[i] = other
            return others

        # The value appended to each list serves narration, whose utterance is -1.
        self.utterances = ids
        self.speakers = np.array([*voices, 0])[ids]
        self.previous_speakers = np.array([*nearest_other(range(len(voices))), -1])[ids]
        self.next_speakers = np.array([*nearest_other(range(len(voices) - 1, -1, -1)), -1])[ids]
        self.turns = np.array([*(utterance.turn for utterance in utterances), -1])[ids]
        self.speaker_mentions = np.array([*(utterance.speaker_mention for utterance in utterances), -1])[ids]
        self.sources = [utterances[i].source if i >= 0 else "" for i in self.discourse.utterance_ids]
        self.is_stated = np.array([source in ("given", "label") for source in self.sources], bool)
        self.names_speaker = np.array(
            [numbers.get(m.text, -2) if m.kind != "pronoun" else -2 for m in self.discourse.mentions], int
        )

    def fit(self, candidates: np.ndarray, pronouns: np.ndarray | int) -> np.ndarray:
        """Roughly how well each candidate agrees with its pronoun, from 0 to 1."""
        animate, female, plural = self.animate[candidates], self.female[candidates], self.plural[candidates]
        wants = _WANTS[self.bases[pronouns]].T
        fit = np.ones(len(candidates))
        for has, wanted in zip((animate, female, plural), wants, strict=True):
            fit *= np.minimum(1, 2 * (has * wanted + (1 - has) * (1 - wanted)))
        same_person = (self.persons[candidates] == 0) | (
            (self.persons[candidates] == 3) == (self.persons[pronouns] == 3)
        )
        return fit * np.where(same_person, 1, 0.3)
