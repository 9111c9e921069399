"""The conditions of the rules. `a` is the candidate and `b` the mention. A function's name is that of its switch."""

from .chains import Chains

_NUMBER, _GENDER, _ANIMACY, _ENTITY_TYPE, _PRONOUN_GENDER = range(5)
_PRONOUN_SENTENCES = 3
_NOUN_SENTENCES = 10


def first_mention(c: Chains, a: int, b: int) -> bool:
    return b not in c.resolved


def definite(c: Chains, a: int, b: int) -> bool:
    return not c.wordings[b].indefinite


def not_nested(c: Chains, a: int, b: int) -> bool:
    return c.mentions[a].end <= c.mentions[b].start or c.mentions[b].end <= c.mentions[a].start


def not_coordination(c: Chains, a: int, b: int) -> bool:
    return (c.mentions[a].kind == "coordination") == (c.mentions[b].kind == "coordination")


def _agree(c: Chains, a: int, b: int, attribute: int) -> bool:
    """Two entities conflict only if each has a value that the other lacks."""
    first, second = c.entities[a].values[attribute], c.entities[b].values[attribute]
    return first <= second or second <= first


def number(c: Chains, a: int, b: int) -> bool:
    return _agree(c, a, b, _NUMBER)


def gender(c: Chains, a: int, b: int) -> bool:
    """A wrong guess at one name's sex must not open its chain to both "he" and "she"."""
    return _agree(c, a, b, _GENDER) and _agree(c, a, b, _PRONOUN_GENDER)


def animacy(c: Chains, a: int, b: int) -> bool:
    return _agree(c, a, b, _ANIMACY)


def entity_type(c: Chains, a: int, b: int) -> bool:
    return _agree(c, a, b, _ENTITY_TYPE)


def word_inclusion(c: Chains, a: int, b: int) -> bool:
    return c.entities[b].words <= c.entities[a].words


def compatible_modifiers(c: Chains, a: int, b: int) -> bool:
    first, second = c.wordings[a], c.wordings[b]
    return second.modifiers <= first.modifiers and first.directions <= second.directions


def proper_modifiers(c: Chains, a: int, b: int) -> bool:
    first, second = c.wordings[a].proper_modifiers, c.wordings[b].proper_modifiers
    return first <= second or second <= first


def same_place(c: Chains, a: int, b: int) -> bool:
    return c.wordings[a].directions == c.wordings[b].directions


def no_new_number(c: Chains, a: int, b: int) -> bool:
    return c.wordings[b].numbers <= c.wordings[a].numbers


def not_two_names(c: Chains, a: int, b: int) -> bool:
    first, second = c.entities[a].names, c.entities[b].names
    return not first or not second or not first.isdisjoint(second)


def not_location(c: Chains, a: int, b: int) -> bool:
    return c.mentions[b].entity_type not in ("GPE", "LOC")


def has_name(c: Chains, a: int, b: int) -> bool:
    return "name" in (c.mentions[a].kind, c.mentions[b].kind)


def longer_first(c: Chains, a: int, b: int) -> bool:
    return len(c.wordings[a].core) >= len(c.wordings[b].core)


def nearby(c: Chains, a: int, b: int) -> bool:
    """Far apart, two uses of a common noun are seldom one thing."""
    return c.mentions[b].kind == "name" or c.mentions[b].sentence - c.mentions[a].sentence <= _NOUN_SENTENCES


def same_owner(c: Chains, a: int, b: int) -> bool:
    """我的母亲 and 我的母亲 are two women if two people say it."""
    first, second = c.passage.owners.get(a), c.passage.owners.get(b)
    if first is None or second is None or c.entities[first] is c.entities[second]:
        return True
    earlier, later = c.mentions[first], c.mentions[second]
    if earlier.person == later.person in (1, 2) and earlier.speaker != later.speaker and later.number != "plural":
        return False
    return not_two_names(c, first, second) and gender(c, first, second)


def at_least_s_high(c: Chains, a: int, b: int) -> bool:
    return c.pair_probability(a, b, 0.0) >= c.tuning.s_high


def sentence_distance(c: Chains, a: int, b: int) -> bool:
    return c.mentions[b].person in (1, 2) or c.mentions[b].sentence - c.mentions[a].sentence <= _PRONOUN_SENTENCES


def person(c: Chains, a: int, b: int) -> bool:
    """Under one speaker persons must match, and I, we and you stand for no noun phrase."""
    first, second = c.mentions[a], c.mentions[b]
    if first.speaker != second.speaker:
        return second.person not in (1, 2) or first.person != second.person
    if first.person and second.person:
        return first.person == second.person
    return second.person not in (1, 2) and (first.person not in (1, 2) or not second.person)


def not_the_speaker(c: Chains, a: int, b: int) -> bool:
    """In their own speech, a speaker is "I" and nothing else."""
    utterance = c.passage.utterances[b]
    if not utterance or utterance.speaker_mention < 0 or c.mentions[b].person == 1 or c.wordings[b].reflexive:
        return True
    return c.entities[utterance.speaker_mention] is not c.entities[a]


def not_coarguments(c: Chains, a: int, b: int) -> bool:
    """The subject and object of one verb differ, unless the object is reflexive."""
    parse, first, second = c.passage.parse, c.mentions[a].head, c.mentions[b].head
    is_object = parse.deps[second] == "dobj" and not c.wordings[b].reflexive
    return not (is_object and c.wordings[a].subject and parse.heads[first] == parse.heads[second])


def personal(c: Chains, a: int, b: int) -> bool:
    """这 and "that" mostly stand for a clause."""
    return bool(c.mentions[b].person) or c.mentions[b].gender != "neuter"


def singular(c: Chains, a: int, b: int) -> bool:
    return c.mentions[b].number != "plural"


def same_addressee(c: Chains, a: int, b: int) -> bool:
    first, second = c.passage.addressee(a), c.passage.addressee(b)
    return (first and first.speaker) == (second and second.speaker)


def sure_speaker(c: Chains, a: int, b: int) -> bool:
    utterance = c.passage.utterances[b]
    return not utterance or utterance.source != "guessed"


AGREEMENT = (number, gender, animacy)
