"""From given Arabic mentions to a passage. Its two sieves need no parse."""

import re
from collections.abc import Iterable

from ..lexicon.english_words import word_set
from ..records.offsets import Offsets
from ..text.parse import Parse
from ..text.parsed_mention import ParsedMention
from .parameters import SieveParameters
from .passage import SievePassage, Wording

# Vowel marks and the stretching stroke, which writers add or leave out at will.
_OPTIONAL = re.compile("[\u064b-\u0652\u0670\u0640]")
_PRONOUNS = word_set("هو هي هم هن هما أنا نحن أنت أنتم أنتن أنتما ه ها ك كم كن كما ي ني نا")


def arabic_passage(text: str, spans: Iterable[Offsets], parameters: SieveParameters) -> SievePassage:
    mentions, wordings = [], []
    for start, end in sorted(set(spans), key=lambda span: (span[0], -span[1])):
        if words := _OPTIONAL.sub("", text[start:end]).split():
            string, head = " ".join(words), words[0]  # an Arabic phrase begins with its head
            is_pronoun = string.strip("-") in _PRONOUNS
            mentions.append(ParsedMention(start, end, 0, 0, 0, 0, string, head, "pronoun" if is_pronoun else "noun"))
            wordings.append(Wording(string, head))
    likelihoods = [parameters.head_likelihood(mention.head_word, mention.kind) for mention in mentions]
    parse = Parse(text, [], [], [], [], [], [], [], [], [])
    return SievePassage(parameters, parse, mentions, wordings, likelihoods, [None] * len(mentions))
