"""The English side of a text that comes with no translation."""

from collections.abc import Sequence
from itertools import count, repeat

from ..lexicon.dictionary import bundled_dictionary
from ..lexicon.function_words import AGREEING_PRONOUNS, REFLEXIVES
from ..text.parse import Parse
from ..text.parsed_mention import ParsedMention
from ..translation.dictionary import DictionaryTranslation, translate
from .english_mentions import english_mention
from .english_side import Counterpart, EnglishSide, WordLink
from .mentions import in_order


def dictionary_side(parse: Parse, mentions: Sequence[ParsedMention]) -> EnglishSide:
    """Translate by dictionary. The English mentions are the Chinese ones' counterparts, and every link is sure."""
    translation = translate(parse, mentions)
    english: list[ParsedMention] = []
    counterparts: list[Counterpart | None] = []
    for mention in mentions:
        if translation.targets[mention.head] < 0:
            counterparts.append(None)
            continue
        counterparts.append(Counterpart(len(english), 1.0, "head"))
        english.append(_counterpart(mention, translation))
    words = list(map(WordLink._make, zip(translation.sources, count(), repeat(1.0))))
    return EnglishSide(translation.parse, *in_order(english, counterparts), words, translation.segments, True, parse)


def _counterpart(mention: ParsedMention, translation: DictionaryTranslation) -> ParsedMention:
    parse, sources = translation.parse, translation.sources
    first = last = head = translation.targets[mention.head]
    lowest, highest, size = mention.first, mention.last, len(sources)
    while first and lowest <= sources[first - 1] <= highest:
        first -= 1
    while last + 1 < size and lowest <= sources[last + 1] <= highest:
        last += 1
    while mention.kind == "coordination" and parse.deps[head] == "conj" and first <= parse.heads[head] < head:
        head = parse.heads[head]
    english = english_mention(parse, first, last, head)
    english.speaker, english.quoted = mention.speaker, mention.quoted
    # 其 and 自己 got their English form by a guess, and the English counts know nothing of a romanised name.
    guessed = mention.head_word in AGREEING_PRONOUNS or mention.head_word in REFLEXIVES
    if guessed or mention.kind == "coordination" or mention.head in translation.romanised:
        english.gender, english.number, english.animacy = mention.gender, mention.number, mention.animacy
        if mention.kind == "coordination":
            english.kind = "coordination"
    elif english.kind != "pronoun":
        # A gloss put together from pieces is weak evidence.
        pieced = mention.animacy != "unknown" and mention.head_word not in bundled_dictionary()
        if pieced or mention.gender in ("male", "female") or english.animacy == "unknown":
            english.gender, english.animacy = mention.gender, mention.animacy
        # A bare Chinese noun has no number, though its gloss is in the singular.
        if english.kind == "noun" and english.number != "plural":
            english.number = mention.number
    return english
