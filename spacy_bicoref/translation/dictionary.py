"""The dictionary translator: glosses in English order, with a parse and word links known by construction."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise, repeat
from typing import cast

from ..lexicon.dictionary import bundled_dictionary
from ..lexicon.persons import FEMALE, GROUPS, MALE, ROLES, SURNAMES
from ..records.offsets import Segment
from ..text.parse import Parse
from ..text.parsed_mention import ParsedMention
from .english_tree import EnglishTree
from .glosses import PERSON, Gloss, gloss_word
from .pronouns import inflect_pronouns

_PERSON_WORDS = MALE | FEMALE | ROLES | GROUPS
_NO_SPACE_BEFORE = frozenset({".", ",", "!", "?", ";", ":", ")", "]", "”", "’", "'s", "..."})
_NO_SPACE_AFTER = frozenset({"(", "[", "“", "‘"})


@dataclass
class DictionaryTranslation:
    parse: Parse
    segments: list[Segment]  # one for each Chinese sentence
    sources: list[int]  # for each English token its Chinese one; an inserted article has its noun's
    targets: list[int]  # for each Chinese token the head of its gloss, or -1 if it is left out
    romanised: set[int]  # the Chinese tokens that are spelt out, not looked up


def translate(parse: Parse, mentions: Sequence[ParsedMention] = ()) -> DictionaryTranslation:
    """Translate a parse of simplified Chinese. Its mentions, if given, tell names and people from other words."""
    tags, entity_types = _corrected(parse, mentions)
    # A coordination shares its head with a conjunct, and comes before it.
    by_head = {mention.head: mention for mention in reversed(mentions)}
    animate = {mention.head for mention in mentions if mention.animacy == "animate"}
    senses = [
        PERSON if tag == "NR" and entity == PERSON else "MD" if dep == "aux:modal" else tag
        for tag, entity, dep in zip(tags, entity_types, parse.deps, strict=True)
    ]
    tree = EnglishTree(parse, tags, list(map(gloss_word, parse.words, senses)), animate)
    inflect_pronouns(parse, tree, by_head)
    return _written_out(parse, tree, entity_types)


def _corrected(parse: Parse, mentions: Sequence[ParsedMention]) -> tuple[list[str], list[str]]:
    """Tags and entity types, where the mentions overrule the tagger."""
    tags, entity_types = list(parse.tags), list(parse.entity_types)
    for token, entity in enumerate(entity_types):
        if entity in (PERSON, "GPE") and tags[token] == "NN" and parse.words[token] not in bundled_dictionary():
            tags[token] = "NR"
        elif parse.deps[token] == "cop":
            tags[token] = "VC"  # 就是 and 不是 are often tagged as adverbs
    for mention in mentions:
        head = mention.head
        if mention.kind == "name":
            entity_types[head] = mention.entity_type or entity_types[head]
            if tags[head] != "NN" or mention.first == mention.last:
                tags[head] = "NR"
        elif mention.kind == "noun" and tags[head] in ("VV", "VA", "JJ", "AD"):
            tags[head] = "NN"
        if mention.kind != "pronoun" and (mention.animacy == "animate" or mention.entity_type == PERSON):
            for token in _personal_name(parse, mention):
                tags[token], entity_types[token] = "NR", PERSON
    return tags, entity_types


def _personal_name(parse: Parse, mention: ParsedMention) -> range:
    """The tokens of a Chinese name that ends a person's mention. The tagger often takes them for common words."""
    head, end = mention.head, parse.end(mention.head)
    if mention.kind == "name" and end - mention.start <= 3 and mention.entity_type in ("", PERSON):
        # The title in 王 老师 is worth more as a word.
        is_titled = head > mention.first and len(parse.words[head]) > 1 and parse.words[head] in _PERSON_WORDS
        return range(mention.first, head if is_titled else head + 1)
    word = parse.words[head]
    if word in _PERSON_WORDS or word[-1] in _PERSON_WORDS or word[-1] == "们":
        return range(0)
    for first in range(max(mention.first, head - 2), head + 1):
        name = parse.text[parse.starts[first] : end]
        has_surname = name[0] in SURNAMES or (name[0] in "老小阿" and name[1:] in SURNAMES)
        if has_surname and 2 <= len(name) <= 3 and not bundled_dictionary().entry(name).noun:
            return range(first, head + 1)
    return range(0)


def _written_out(chinese: Parse, tree: EnglishTree, entity_types: list[str]) -> DictionaryTranslation:
    size, order = len(chinese), tree.order()
    glosses = cast(list[Gloss], [tree.glosses[node] for node in order])
    sizes = [len(gloss.words) for gloss in glosses]
    places = [start + gloss.head for start, gloss in zip(accumulate(sizes, initial=0), glosses, strict=False)]
    targets = [-1] * len(tree.glosses)
    for node, place in zip(order, places, strict=True):
        targets[node] = place
    words = [word for gloss in glosses for word in gloss.words]
    deps = [dep for gloss in glosses for dep in gloss.deps]
    heads = list(chain.from_iterable(map(repeat, places, sizes)))
    for node, place in zip(order, places, strict=True):
        head = heads[place] = targets[tree.heads[node]]
        deps[place] = "ROOT" if head == place else tree.deps[node]
    nodes = list(chain.from_iterable(map(repeat, order, sizes)))
    sources = [node if node < size else tree.heads[node] for node in nodes]
    sentence_ids = [chinese.sentence_ids[source] for source in sources]
    types = [entity_types[node] if node < size else "" for node in nodes]
    entity_starts = [
        bool(kind) and (kind != kind_before or (node != node_before and chinese.entity_starts[node]))
        for kind, kind_before, node, node_before in zip(types, ["", *types], nodes, [-1, *nodes], strict=False)
    ]
    text, starts, sentences = _spaced(words, sentence_ids)
    tags = [tag for gloss in glosses for tag in gloss.tags]
    return DictionaryTranslation(
        Parse(text, words, starts, tags, deps, heads, types, entity_starts, sentence_ids, sentences),
        [Segment(*source, text[start:end]) for source, (start, end) in zip(chinese.sentences, sentences, strict=True)],
        sources,
        targets[:size],
        {node for node, gloss in zip(order, glosses, strict=True) if gloss.romanised},
    )


def _spaced(words: list[str], sentence_ids: list[int]) -> tuple[str, list[int], list[tuple[int, int]]]:
    """The text with a sentence on each line, where its words start, and its sentences. Capitalises `words`."""
    openings = [i for i, (before, this) in enumerate(pairwise([-1, *sentence_ids])) if before != this]
    chunks = [
        word if word in _NO_SPACE_BEFORE or before in _NO_SPACE_AFTER else " " + word
        for before, word in pairwise(["", *words])
    ]
    for i in openings:
        words[i] = words[i][0].upper() + words[i][1:]
        chunks[i] = "\n" + words[i] if i else words[i]
    ends = list(accumulate(map(len, chunks)))
    starts = [end - len(word) for end, word in zip(ends, words, strict=True)]
    sentences = [(starts[first], ends[after - 1]) for first, after in pairwise([*openings, len(words)])]
    return "".join(chunks), starts, sentences
