"""The evidence for where mentions end and begin."""

import re
from collections.abc import Callable

import numpy as np

from ..lexicon.dictionary import bundled_dictionary
from ..lexicon.persons import FEMALE, GROUPS, MALE, ORGANISATIONS, ROLES, SURNAMES
from ..text.parse import Parse
from .extraction import CONJUNCTIONS, Spans, character_tokens, matched, running_total
from .feed_forward import FeatureBlock, no_dense
from .hashing import Templates, bucket, codes, string_columns
from .word_kinds import word_kind
from .word_knowledge import word_knowledge

States = Callable[[np.ndarray], np.ndarray]  # the encoder's state at each of some characters

_REPEAT_REACH = 700  # characters; further off, a long book would seem to repeat everything
_LONGEST_REPEAT = 9
_CLAUSE_BREAK = re.compile("[，。；：！？\n“”…]")
_WORD_CLASSES = {"male": MALE, "female": FEMALE, "role": ROLES, "group": GROUPS, "organisation": ORGANISATIONS}
_WORD_CLASS = {word: name for name, words in _WORD_CLASSES.items() for word in words}
_NOMINAL_TAGS = frozenset({"NN", "NR", "FW", "JJ"})

_NEIGHBOURS = {"word": (-1, 1), "tag": (-1, 1, 2), "dep": (1,), "class": (-1, 1), "uses": (-1, 1), "entity": (1,)}
_CHARACTER = Templates(
    *("c", "c-1", "c-2", "c+1", "c+2", "c-1 c", "c c+1", "c+1 c+2", "c-2 c-1", "c place", "c+1 place"),
    *("word place", "tag place", "dep place", "tag dep", "entity entity_place", "known tag place", "head_side tag"),
    *("word-1", "tag-1 tag", "word+1", "tag tag+1 place", "dep+1", "tag+1 tag+2", "class place", "class+1", "class-1"),
    *("repeat repeat+1", "repeat repeat+1 place", "surnames place", "surnames clause_offset", "clause_offset tag+1"),
    *("listed place", "opening", "noun name place", "uses tag place", "noun tag", "uses+1 tag+1", "uses-1 tag-1"),
    *("pair_uses place", "pair_noun place", "word_length place tag", "entity+1 entity entity_place"),
)
_SPAN = Templates(
    *("length", "token_count", "length surname", "length repeat", "repeats whole_repeat", "aligned"),
    *("subtree compound entity_span", "exits", "de verbs", "joins commas de", "listed_span length", "prepositions"),
    *("first_tag last_tag token_count", "before_tag first_tag compound", "subtree de verbs", "first_dep de"),
    *("surname length last_entity", "names_before", "names_before last_noun de", "numbers de", "numbers first_tag"),
    *("joins first_noun last_noun", "joins first_tag last_tag", "joins verbs prepositions", "entities de joins"),
)


def _shift(values: np.ndarray, by: int) -> np.ndarray:
    padded = np.concatenate([np.zeros(2, values.dtype), values, np.zeros(2, values.dtype)])
    return padded[2 + by : len(padded) - 2 + by]


def _repeat_lengths(characters: np.ndarray) -> np.ndarray:
    """The length of the longest string that ends at each character and occurs again nearby."""
    lengths, grams = np.zeros(len(characters), int), characters.astype(np.uint64)
    for length in range(1, _LONGEST_REPEAT + 1):
        order = np.argsort(grams, kind="stable")
        twins = (grams[order[1:]] == grams[order[:-1]]) & (np.diff(order) < _REPEAT_REACH)
        lengths[order[1:][twins]] = lengths[order[:-1][twins]] = length
        grams = _shift(grams, -1) * np.uint64(1_000_003) + characters
    return lengths


class EdgeFeatures:
    def __init__(self, parse: Parse, states: States | None = None) -> None:
        self.parse, self.tokens, self._states = parse, character_tokens(parse), states
        text, tokens, dictionary = parse.text, self.tokens, bundled_dictionary()
        characters, positions = np.frombuffer(text.encode("utf-32-le"), np.uint32), np.arange(len(text))
        rows = [
            (word, tag, dep, entity, _WORD_CLASS.get(word[-2:]) or _WORD_CLASS.get(word[-1], ""))
            for word, tag, dep, entity in zip(parse.words, parse.tags, parse.deps, parse.entity_types, strict=True)
        ]
        self._by_token = by_token = string_columns(("word", "tag", "dep", "entity", "class"), rows)
        by_token |= string_columns(("noun", "name", "uses"), [word_kind(word) for word in parse.words])
        by_token["word_length"] = np.array([min(len(word), 5) for word in parse.words])
        by_token["known"] = np.array([min(len(word), 5) * 2 + (word in dictionary) for word in parse.words])
        by_token["head_side"] = (np.array(parse.heads) - np.arange(len(parse))).clip(-2, 2) + 2
        for name, shifts in _NEIGHBOURS.items():
            by_token |= {f"{name}{by:+}": _shift(by_token[name], by) for by in shifts}
        columns = {name: values[tokens] for name, values in by_token.items()}
        columns |= {f"c{by:+}" if by else "c": _shift(characters, by) for by in range(-2, 3)}
        self._begins = np.array(parse.starts)[tokens] == positions
        ends = np.append(tokens[1:] != tokens[:-1], True)
        entity_begins = np.array(parse.entity_starts)[tokens] & self._begins
        entity_goes_on = _shift((columns["entity"] != codes([""])[0]) & ~entity_begins, 1)
        self._entity_start = np.maximum.accumulate(np.where(entity_begins, positions, -1))
        self._repeats = _repeat_lengths(characters)
        self._surnames = np.array([character in SURNAMES for character in text], int)
        last_break = np.maximum.accumulate(np.where(matched(_CLAUSE_BREAK, text), positions, -1))
        pairs = [text[max(i - 1, 0) : i + 1] for i in range(len(text))]
        listed = np.array([pair in dictionary for pair in pairs], int)
        kinds = [word_kind(pair if known else "") for pair, known in zip(pairs, listed.tolist(), strict=True)]
        columns |= {
            "pair_noun": codes([kind.noun for kind in kinds]),
            "pair_uses": codes([kind.uses for kind in kinds]),
        }
        columns |= {
            "place": self._begins * 2 + ends,
            "entity_place": entity_begins * 2 + entity_goes_on,
            "repeat": self._repeats.clip(0, 5),
            "repeat+1": (_shift(self._repeats, 1) > self._repeats) + 2 * (_shift(self._repeats, 1) > 1),
            "surnames": self._surnames + 2 * _shift(self._surnames, -1) + 4 * _shift(self._surnames, -2),
            "clause_offset": bucket(positions - last_break, (1, 2, 3, 4, 5, 7, 10)),
            "listed": listed + 2 * _shift(listed, 1),
            "opening": bucket(positions, (1, 4, 10, 30)),
        }
        self._codes = _CHARACTER(columns)
        self._vectors = word_knowledge().embed(parse.words)
        self._femaleness = np.array([word_knowledge().femaleness.get(character, 0) for character in text], np.float32)

    def _characters(self, at: np.ndarray) -> FeatureBlock:
        """A block with one row for each distinct character position."""
        rows, index = np.unique(at, return_inverse=True)
        dense = [
            self._femaleness[rows, None],
            _shift(self._femaleness, -1)[rows, None],
            self._vectors[self.tokens[rows]],
        ]
        if self._states:
            dense.append(self._states(rows))
        return FeatureBlock(self._codes[rows], np.hstack(dense, dtype=np.float16), index)

    def ends(self, last_characters: np.ndarray) -> list[FeatureBlock]:
        following = np.vstack([self._vectors[1:], np.zeros_like(self._vectors[:1])]).astype(np.float16)
        next_tokens = FeatureBlock(
            self._by_token["tag+1"].astype(np.uint32)[:, None], following, self.tokens[last_characters]
        )
        return [self._characters(last_characters), next_tokens]

    def spans(self, spans: Spans) -> list[FeatureBlock]:
        parse, starts, ends = self.parse, spans.starts, spans.ends
        first, last, lengths = self.tokens[starts], self.tokens[ends - 1], ends - starts

        def count(flags: list[bool]) -> np.ndarray:
            total = running_total(np.array(flags))
            return (total[last] - total[first]).clip(0, 2)

        subtree, compound = self._left_edges()
        heads = np.array(parse.heads)
        # How many tokens hang from outside the span: none but the last, if the parser took it for a phrase.
        window = np.maximum(last[:, None] - np.arange(1, 7), 0)
        exits = (window >= first[:, None]) & ((heads[window] < first[:, None]) | (heads[window] > last[:, None]))
        dictionary = bundled_dictionary()
        short = np.flatnonzero(lengths <= 5)
        listed = np.zeros(len(starts), int)
        listed[short] = [
            parse.text[a:b] in dictionary for a, b in zip(starts[short].tolist(), ends[short].tolist(), strict=True)
        ]
        columns = {
            "length": bucket(lengths, (2, 3, 4, 5, 6, 8, 10, 13, 17, 22)),
            "token_count": (last - first).clip(0, 7),
            "surname": self._surnames[starts],
            "repeat": self._repeats[ends - 1],
            "repeats": np.sign(self._repeats[ends - 1] - lengths) + 1,
            "whole_repeat": self._repeats[ends - 1].clip(0, 3),
            "aligned": self._begins[starts] * 2 + (first == last),
            "subtree": np.sign(first - subtree[last]) + 1,
            "compound": np.sign(first - compound[last]) + 1,
            "entity_span": np.sign(starts - self._entity_start[ends - 1]) + 1,
            "last_entity": self._by_token["entity"][last],
            "exits": exits.sum(axis=1).clip(0, 3),
            "de": count([word in ("的", "之") for word in parse.words]),
            "verbs": count([tag in ("VV", "VC", "VE") for tag in parse.tags]),
            "prepositions": count([tag in ("P", "AD", "AS", "BA") for tag in parse.tags]),
            "joins": count([word in CONJUNCTIONS for word in parse.words]),
            "commas": count([tag == "PU" for tag in parse.tags]),
            "names_before": count([entity == "PERSON" for entity in parse.entity_types]),
            "entities": count([*parse.entity_starts[1:], False]),
            "numbers": count([tag in ("CD", "DT") for tag in [*parse.tags[1:], ""]]),
            "first_noun": self._by_token["noun"][first],
            "last_noun": self._by_token["noun"][last],
            "listed_span": listed,
            "first_tag": self._by_token["tag"][first],
            "first_dep": self._by_token["dep"][first],
            "last_tag": self._by_token["tag"][last],
            "before_tag": self._by_token["tag-1"][first],
        }
        return [
            self._characters(starts),
            self._characters(ends - 1),
            FeatureBlock(_SPAN(columns), no_dense(len(starts))),
        ]

    def _left_edges(self) -> tuple[np.ndarray, np.ndarray]:
        """For each token, where its subtree begins, and where its run of nouns does."""
        subtree, compound = list(range(len(self.parse))), list(range(len(self.parse)))
        for token, head in enumerate(self.parse.heads):
            if head > token:
                subtree[head] = min(subtree[head], subtree[token])
            if token and self.parse.tags[token - 1] in _NOMINAL_TAGS:
                compound[token] = compound[token - 1]
        return np.array(subtree), np.array(compound)
