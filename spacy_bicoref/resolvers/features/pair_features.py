"""The templates of Björkelund and Farkas (2012) for the three mention-pair resolvers.

"a." is the candidate antecedent and "p." the pronoun. The anaphor is always a pronoun here, so templates that ask
whether it is one lose that part, and those for two noun phrases are left out. A genre is not known for users' text.
"""

from collections.abc import Sequence
from functools import cache, partial

import numpy as np

from ...lexicon.english_gender import gender_shares
from ...mentions.hashing import Columns, Templates, bucket, codes, string_columns
from ...text.parse import Parse
from ...text.parsed_mention import ParsedMention
from .syntax import ancestors, anchor, expansion, path

DISTANCES = (1, 2, 3, 4, 5, 8, 12, 20)
_WIDE_DISTANCES = (1, 2, 3, 4, 5, 8, 12, 16, 20, 30, 40, 50)

CHINESE = Templates(
    *("a.head p.head", "a.tag", "a.text", "a.text p.text", "p.first a.head", "same_text"),
    *("a.before_tag", "a.before", "p.before_tag"),
    *("sentences", "sentences p.head", "sentences same_text"),
    "same_speaker a.form p.form",
    *("nested", "nested p.expansion", "nested a.expansion"),
    *("a.expansion", "a.parent_expansion", "a.parent_expansion p.before_tag", "a.parent_expansion p.head"),
    *("path", "path p.form", "same_sentence a.root_path p.root_path"),
    *("a.first", "a.head"),
    *("head_inside a.kind nested", "head_inside wide_mentions a.kind"),
)
ENGLISH = Templates(
    *("a.head p.head", "a.text", "a.text p.text", "p.first a.head", "p.tag a.first", "a.tag p.form"),
    *("a.after_head a.tag", "same_text", "same_text a.kind"),
    *("a.before", "a.before p.head", "a.after_tag", "a.after_tag p.form"),
    *("sentences", "sentences p.form", "mentions"),
    *("a.dep", "a.parent_expansion", "a.parent_expansion p.form", "a.parent_expansion mentions"),
    *("path p.form", "path a.tag", "same_sentence a.root_path p.root_path p.head"),
    *("nested a.expansion", "nested"),
    *("same_speaker a.form p.form", "a.form p.form", "p.quoted p.form a.governor"),
    *("a.gender p.form", "a.number p.form", "a.animacy p.form", "a.shares p.gender p.number", "a.entity", "p.form"),
)
_ATOMS = (
    *("head", "text", "first", "form", "kind", "tag", "dep", "governor", "entity", "gender", "number", "animacy"),
    *("before", "before_tag", "after_tag", "after_head", "expansion", "parent_expansion", "root_path", "speaker"),
    "quoted",
)


class PairFeatures:
    """Describes pairs of mentions of one text."""

    def __init__(self, parse: Parse, mentions: Sequence[ParsedMention], *, english: bool) -> None:
        self.parse, self.mentions = parse, mentions
        self.templates = ENGLISH if english else CHINESE
        self.anchors = [anchor(parse, mention) for mention in mentions]
        self._ancestors = [ancestors(parse, token) for token in self.anchors]
        self._expansion = cache(partial(expansion, parse))
        self.atoms = string_columns(_ATOMS, [self._describe(i) for i in range(len(mentions))])
        self.starts, self.ends, self.sentences = (
            np.array([(m.start, m.end, m.sentence) for m in mentions], int).reshape(-1, 3).T
        )
        if english:
            shares = [gender_shares(m.text, m.head_word) if m.kind != "pronoun" else None for m in mentions]
            self.shares = np.array([share or (0, 0, 0, 0) for share in shares], np.float32).reshape(-1, 4)
            self.atoms["shares"] = bucket(self.shares, (0.1, 0.5)) @ np.array([27, 9, 3, 1])

    def _describe(self, i: int) -> tuple[str, ...]:
        parse, mention, token = self.parse, self.mentions[i], self.anchors[i]
        before, after, governor = mention.first - 1, mention.last + 1, parse.heads[token]
        return (
            mention.head_word,
            mention.text.lower(),
            parse.words[mention.first].lower() if mention.first != mention.head else "",
            mention.head_word if mention.kind == "pronoun" else "",
            mention.kind,
            parse.tags[mention.head],
            parse.deps[token],
            parse.words[governor].lower(),
            mention.entity_type,
            mention.gender,
            mention.number,
            mention.animacy,
            parse.words[before].lower() if before >= 0 else "",
            parse.tags[before] if before >= 0 else "",
            parse.tags[after] if after < len(parse.words) else "",
            parse.words[mention.head + 1].lower() if mention.head < mention.last else "",
            self._expansion(token),
            f"{parse.deps[token]} {self._expansion(governor)}",
            " ".join([parse.deps[above] for above in self._ancestors[i][:3]]),
            mention.speaker,
            str(mention.quoted),
        )

    def paths(self, candidates: np.ndarray, pronouns: np.ndarray) -> np.ndarray:
        """The code of the path between each pair, or 0 across sentences."""
        together = np.flatnonzero(self.sentences[candidates] == self.sentences[pronouns])
        deps, above = self.parse.deps, self._ancestors
        pairs = zip(candidates[together].tolist(), pronouns[together].tolist(), strict=True)
        paths = np.zeros(len(candidates), np.uint64)
        paths[together] = codes([path(deps, above[a], above[p]) for a, p in pairs])
        return paths

    def __call__(self, candidates: np.ndarray, pronouns: np.ndarray, paths: np.ndarray | None = None) -> np.ndarray:
        atoms, sides = self.atoms, {"a.": candidates, "p.": pronouns}
        columns: Columns = {
            name: atoms[name[2:]][sides[name[:2]]] for name in self.templates.atoms if name[:2] in sides
        }
        sentences = np.abs(self.sentences[pronouns] - self.sentences[candidates])
        columns |= {
            "sentences": bucket(sentences, DISTANCES),
            "same_sentence": sentences == 0,
            "mentions": bucket(pronouns - candidates, (0, *DISTANCES)),
            "wide_mentions": bucket(pronouns - candidates, (0, *_WIDE_DISTANCES)),
            "same_text": atoms["text"][candidates] == atoms["text"][pronouns],
            "head_inside": (atoms["head"][pronouns] == atoms["head"][candidates])
            | (atoms["head"][pronouns] == atoms["first"][candidates]),
            "same_speaker": atoms["speaker"][candidates] == atoms["speaker"][pronouns],
            "nested": (self.starts[candidates] <= self.starts[pronouns])
            & (self.ends[pronouns] <= self.ends[candidates]),
            "path": self.paths(candidates, pronouns) if paths is None else paths,
        }
        return self.templates(columns)
