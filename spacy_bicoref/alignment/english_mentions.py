"""English mentions, from a parse with the tags and labels of spaCy's English pipelines."""

from collections.abc import Iterator
from functools import lru_cache

from ..lexicon import english_words as lexicon
from ..lexicon.english_gender import denotes_person, gender_shares
from ..lexicon.english_inflection import singular
from ..records.resolution import Animacy, Gender, Number
from ..text.parse import Parse
from ..text.parsed_mention import Kind, ParsedMention

NOUN_TAGS = frozenset({"NN", "NNS", "NNP", "NNPS"})
_PRONOUN_TAGS = frozenset({"PRP", "PRP$"})
_ARGUMENTS = frozenset({"nsubj", "nsubjpass", "dobj", "pobj", "dative", "attr"})
_INSIDE_PHRASE = frozenset({"compound", "amod", "nmod", "nummod", "quantmod", "det", "advmod", "case", "punct"})
_BEFORE_HEAD = _INSIDE_PHRASE | {"poss", "predet", "npadvmod"}
_AFTER_HEAD = frozenset({"prep", "relcl", "acl", "nummod", "case"})
_NAME_TYPES = frozenset({"PERSON", "ORG", "GPE", "LOC", "FAC", "PRODUCT", "EVENT", "WORK_OF_ART", "LAW"})
_NO_SHARES = (0.0, 0.0, 0.0, 0.0)
_LONGEST = 40  # tokens on either side of the head, which keeps deep nesting linear


def find_english_mentions(parse: Parse) -> list[ParsedMention]:
    """Noun phrases, names, coordinations and pronouns, sorted by `order`."""
    found: dict[tuple[int, int], ParsedMention] = {}
    quotations = quotation_numbers(parse)
    for first, last, head in _spans(parse):
        if (first, last) not in found:
            mention = found[first, last] = english_mention(parse, first, last, head)
            if quotations[head]:
                mention.quoted, mention.speaker = True, f"#{quotations[head]}"
    return sorted(found.values(), key=lambda mention: mention.order)


def english_mention(parse: Parse, first: int, last: int, head: int) -> ParsedMention:
    """Describe any span of tokens. `speaker` and `quoted` are left for the caller, who knows the whole text."""
    words, tag = parse.words, parse.tags[head]
    start, end = parse.starts[first], parse.starts[last] + len(words[last])
    text, word, entity = parse.text[start:end], words[head].lower(), parse.entity_types[head]
    kind: Kind
    gender: Gender
    number: Number
    animacy: Animacy
    person = 0
    if last > head and _is_coordination(parse, head, last):
        animacy = describe_noun(words[head], word, tag, entity)[2]
        kind, entity, gender, number = "coordination", "", "unknown", "plural"
    elif word in lexicon.PRONOUNS and (tag in _PRONOUN_TAGS or (first == last and tag not in NOUN_TAGS)):
        kind, entity = "pronoun", ""
        person, gender, number, animacy = lexicon.PRONOUNS[word]
    else:
        kind = "name" if tag.startswith("NNP") else "noun"
        gender, number, animacy = describe_noun(text if kind == "name" else word, word, tag, entity)
    sentence = parse.sentence_ids[head]
    return ParsedMention(
        start, end, first, last, head, sentence, text, word, kind, entity, gender, number, animacy, person
    )


@lru_cache(maxsize=1 << 16)
def describe_noun(text: str, word: str, tag: str, entity: str) -> tuple[Gender, Number, Animacy]:
    """Gender, number and animacy: from word lists where they are certain, else from Bergsma and Lin's counts."""
    if tag not in NOUN_TAGS:
        return "unknown", "unknown", "unknown"
    inflected = tag in ("NNS", "NNPS")
    number: Number = "plural" if inflected or word in lexicon.PLURAL_NOUNS else "singular"
    base = singular(word) if inflected else word
    if tag.startswith("NNP") and (described := _describe_name(text, word, entity, number)):
        return described
    if base in lexicon.FEMALE_NOUNS or base.endswith("woman"):
        return "female", number, "animate"
    if base in lexicon.MALE_NOUNS:
        return "male", number, "animate"
    # The counts of other words for people show who tends to hold the job, not who holds it here.
    is_person = base in lexicon.PERSON_NOUNS or (base not in lexicon.THING_NOUNS and denotes_person(base))
    if is_person or entity == "NORP":
        return "unknown", number, "animate"
    male, female, neuter, _ = gender_shares(base, base) or _NO_SHARES
    if is_person is False or neuter > male + female or (tag == "NN" and base.endswith("ing")):
        return "neuter", number, "inanimate"
    return "unknown", number, "unknown"


def _describe_name(text: str, word: str, entity: str, number: Number) -> tuple[Gender, Number, Animacy] | None:
    """None for a name that is better judged by its head noun, such as "the President"."""
    male, female, _, _ = gender_shares(text, word) or _NO_SHARES
    if entity != "PERSON":
        if entity == "NORP" or (entity not in _NAME_TYPES and word in lexicon.TITLES):
            return None
        # The entity recogniser often takes an unfamiliar person for a firm.
        if entity in ("GPE", "DATE") or (entity and male + female < 0.7):
            return "neuter", "singular" if entity == "GPE" else number, "inanimate"
        if male + female < 0.7:
            return None
    if max(male, female) <= 3 * min(male, female):
        return "unknown", "singular", "animate"
    return "male" if male > female else "female", "singular", "animate"


def quotation_numbers(parse: Parse) -> list[int]:
    """For each token, which quotation it stands in, from 1; 0 outside. An empty line ends any quotation."""
    numbers, count, closer, previous_end = [], 0, "", 0
    text = parse.text
    for word, start in zip(parse.words, parse.starts, strict=True):
        if closer and text.count("\n", previous_end, start) > 1:
            closer = ""
        previous_end = start + len(word)
        starts_word = not text[start - 1 : start].isalnum() and text[previous_end : previous_end + 1].isalnum()
        if word == "“" or (word == '"' and (starts_word or not closer)) or (word == "‘" and not closer):
            count, closer = count + 1, "’" if word == "‘" else '”"'
        elif word in ("”", '"', "’") and word in closer:
            closer = ""
        numbers.append(count if closer else 0)
    return numbers


def _is_coordination(parse: Parse, head: int, last: int) -> bool:
    return any(parse.deps[i] == "conj" and parse.heads[i] == head for i in range(head + 1, last + 1))


def _spans(parse: Parse) -> Iterator[tuple[int, int, int]]:
    tags, deps, children = parse.tags, parse.deps, parse.children
    lefts, rights = _subtree_edges(parse)
    for head, tag in enumerate(tags):
        word, dep = parse.words[head].lower(), deps[head]
        if tag in _PRONOUN_TAGS or (word in lexicon.DEMONSTRATIVES and tag == "DT" and dep in _ARGUMENTS):
            first = last = head
        elif _heads_phrase(parse, head):
            first = min((lefts[c] for c in children[head] if c < head and deps[c] in _BEFORE_HEAD), default=head)
            last = head
            for child in children[head]:
                if child > head and deps[child] in _AFTER_HEAD and lefts[child] == last + 1:
                    last = rights[child]
            first, last = max(first, head - _LONGEST), last if last - head <= _LONGEST else head
        else:
            continue
        yield _trimmed(parse, first, last, head)
        if dep != "conj" and (conjunct := _last_conjunct(parse, head)) > head:
            yield _trimmed(parse, first, min(rights[conjunct], conjunct + _LONGEST), head)


def _heads_phrase(parse: Parse, token: int) -> bool:
    tag, dep = parse.tags[token], parse.deps[token]
    if tag not in NOUN_TAGS:
        return tag == "CD" and dep in _ARGUMENTS
    if dep not in _INSIDE_PHRASE:
        return True
    # A name that modifies a common noun, as in "the Trump administration".
    after = token + 1
    ends_name = after < len(parse) and not parse.entity_types[after] and parse.tags[after] in ("NN", "NNS", "JJ")
    return ends_name and parse.entity_types[token] in _NAME_TYPES


def _last_conjunct(parse: Parse, head: int) -> int:
    last = head
    while later := [c for c in parse.children[last] if last < c <= head + _LONGEST and parse.deps[c] == "conj"]:
        if parse.tags[later[-1]] not in NOUN_TAGS and parse.tags[later[-1]] != "PRP":
            break
        last = later[-1]
    return last


def _trimmed(parse: Parse, first: int, last: int, head: int) -> tuple[int, int, int]:
    while first < head and parse.deps[first] == "punct":
        first += 1
    while last > head and parse.deps[last] == "punct":
        last -= 1
    return first, last, head


def _subtree_edges(parse: Parse) -> tuple[list[int], list[int]]:
    lefts, rights = list(range(len(parse))), list(range(len(parse)))
    downwards = [token for token, head in enumerate(parse.heads) if token == head]
    for token in downwards:
        downwards.extend(parse.children[token])
    for token in reversed(downwards):
        head = parse.heads[token]
        lefts[head], rights[head] = min(lefts[head], lefts[token]), max(rights[head], rights[token])
    return lefts, rights
