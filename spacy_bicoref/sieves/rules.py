"""The sieves of each language, in the order in which they run."""

from . import conditions as c
from . import discourse, phrases, pronouns
from .chains import Rule

_PHRASE = (c.first_mention, c.definite, c.not_nested, c.not_coordination)
_HEAD = (*_PHRASE, c.same_owner, c.nearby, c.number, c.gender)
_SHORT_FORM = (c.first_mention, c.not_nested, c.not_coordination, c.longer_first, c.gender)
_SPEECH = (c.singular, c.sure_speaker, *c.AGREEMENT)

_GIVEN = (
    Rule("known_entities", "known_entity", phrases.known_entity, certain=True),
    Rule("pronoun_links", "link_antecedent", pronouns.linked_antecedent, certain=True),
)
_CHINESE_HEAD = Rule("chinese_head_match", "embedded_head", phrases.embedded_head, (c.not_coordination,))
_DISCOURSE = (
    Rule("discourse", "same_speaker_i", discourse.same_speaker_i, (c.first_mention, c.singular, c.not_two_names)),
    Rule("discourse", "speaker", discourse.speaker, (c.first_mention, *_SPEECH)),
    Rule("discourse", "same_speaker_you", discourse.same_speaker_you, (c.first_mention, c.same_addressee)),
    Rule("discourse", "addressee", discourse.addressee, (c.first_mention, *_SPEECH)),
    Rule("discourse", "reflexive", discourse.reflexive, (c.first_mention, c.not_nested, *c.AGREEMENT)),
)
_EXACT = Rule("exact_string", "exact_string", phrases.same_string, (c.definite, c.not_nested, c.same_owner, c.nearby))
_CONSTRUCTS = (
    Rule("precise_constructs", "apposition", phrases.apposition, (*c.AGREEMENT, c.not_two_names, c.not_location)),
    Rule("precise_constructs", "predicate_nominative", phrases.predicate_nominative, (c.definite, *c.AGREEMENT)),
    Rule("precise_constructs", "acronym", phrases.acronym, (c.not_nested, c.longer_first)),
)
_ABBREVIATIONS = (
    Rule("precise_constructs", "foreign_name", phrases.foreign_name, _SHORT_FORM),
    Rule("precise_constructs", "surname_and_title", phrases.surname_and_title, _SHORT_FORM),
    Rule("precise_constructs", "country_name", phrases.country_name, (c.not_nested, c.longer_first)),
)
_HEADS = (
    Rule("strict_head_a", "strict_head_a", phrases.same_head, (*_HEAD, c.word_inclusion, c.compatible_modifiers)),
    Rule("strict_head_b", "strict_head_b", phrases.same_head, (*_HEAD, c.word_inclusion)),
    Rule("strict_head_c", "strict_head_c", phrases.same_head, (*_HEAD, c.compatible_modifiers)),
    Rule(
        "proper_head",
        "proper_head",
        phrases.same_proper_head,
        (*_PHRASE, *c.AGREEMENT, c.proper_modifiers, c.same_place, c.no_new_number),
    ),
)
# Not in the 2012 system, which had better word boundaries to work with.
_CHARACTERS = (
    Rule("character_match", "same_ending", phrases.same_ending, (*_HEAD, c.longer_first, c.animacy)),
    Rule("character_match", "same_beginning", phrases.same_beginning, (*_SHORT_FORM, c.has_name)),
    Rule("demonstratives", "demonstrative_head", phrases.demonstrative_head, (*_HEAD, c.animacy)),
    Rule("demonstratives", "demonstrative_name", phrases.demonstrative_name, (*_HEAD, c.animacy, c.not_two_names)),
)
_PRONOUN = (c.first_mention, c.personal, c.sentence_distance, c.not_nested, c.person, *c.AGREEMENT, c.entity_type)
_PRONOUNS = (
    Rule("pronoun_links", "link_referent", pronouns.linked_referent, (c.not_two_names, c.gender), certain=True),
    Rule("pronouns", "pronoun", pronouns.salient, (*_PRONOUN, c.not_the_speaker, c.not_coarguments)),
)
_LEXICAL = Rule(
    "lexical_pair", "lexical_pair", phrases.lexical_pair, (c.first_mention, c.not_nested), required=(c.at_least_s_high,)
)

RULES = {
    "zh": (
        *_GIVEN,
        _CHINESE_HEAD,
        *_DISCOURSE,
        _EXACT,
        *_CONSTRUCTS,
        *_ABBREVIATIONS,
        *_HEADS,
        *_CHARACTERS,
        *_PRONOUNS,
        _LEXICAL,
    ),
    "en": (*_DISCOURSE, _EXACT, *_CONSTRUCTS, *_HEADS, *_PRONOUNS, _LEXICAL),
    "ar": (_EXACT._replace(conditions=(c.not_nested,)), _LEXICAL),
}
