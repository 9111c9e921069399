"""Inflect pronouns for their role in the English tree."""

from collections.abc import Mapping

from ..lexicon import function_words as grammar
from ..text.parse import Parse
from ..text.parsed_mention import ParsedMention
from .english_tree import EnglishTree
from .glosses import phrase

_SUBJECT, _OBJECT, _POSSESSIVE, _REFLEXIVE = range(4)
_HE, _SHE, _IT, _THEY = (grammar.PERSONAL_PRONOUNS[word] for word in ("他", "她", "它", "他们"))
_ONE = ("oneself", "oneself", "one's", "oneself")
_SUBJECTS = ("nsubj", "nsubjpass")


def inflect_pronouns(parse: Parse, tree: EnglishTree, mentions: Mapping[int, ParsedMention]) -> None:
    """`mentions` maps a head to its mention. 其 and 自己 agree with the latest subject, which is only a guess."""
    words, deps = parse.words, tree.deps
    latest: tuple[str, ...] = _ONE
    latest_third, person_sentence = _IT, -1
    for token, (word, tag) in enumerate(zip(words, parse.tags, strict=True)):
        forms = None
        if tag == "PN":
            forms, case = grammar.PERSONAL_PRONOUNS.get(word), _case(parse, tree, token)
            if word in grammar.AGREEING_PRONOUNS:
                if word == "其" and parse.tags[token + 1 : token + 2] == ["NN"]:
                    case = _POSSESSIVE
                forms = latest_third
            elif word in grammar.REFLEXIVES:
                emphasised = grammar.PERSONAL_PRONOUNS.get(words[token - 1]) if token else None
                forms, case = emphasised or latest, _REFLEXIVE if case == _OBJECT or emphasised else case
            elif word[-2:] in grammar.REFLEXIVES or word.endswith("本人"):
                forms = forms or (latest_third if word[0] == "其" else grammar.PERSONAL_PRONOUNS.get(word[:-2]))
                case = _REFLEXIVE if case == _OBJECT and len(word) > 2 else case
            if forms:
                tree.glosses[token] = phrase(forms[case], "PRP$" if case == _POSSESSIVE else "PRP")
        if parse.deps[token] in _SUBJECTS and deps[token] != "dobj":
            if not forms and token in mentions:
                forms = _pronoun_for(mentions[token])
            if forms:
                # 自己 is nearly always a person, so a thing does not displace one within a sentence.
                if forms != _IT:
                    latest, person_sentence = forms, parse.sentence_ids[token]
                elif person_sentence != parse.sentence_ids[token]:
                    latest = forms
                latest_third = forms if forms in (_HE, _SHE, _IT, _THEY) else latest_third


def _case(parse: Parse, tree: EnglishTree, token: int) -> int:
    role = tree.deps[token]
    before_linker = parse.tags[token + 1 : token + 2] == ["DEG"]
    if role == "poss" or before_linker:
        return _POSSESSIVE
    if role in ("conj", "compound"):
        role = tree.deps[tree.heads[token]]
    return _OBJECT if role in ("dobj", "pobj", "attr", "prep") else _SUBJECT


def _pronoun_for(mention: ParsedMention) -> tuple[str, ...]:
    if mention.number == "plural":
        return _THEY
    if mention.gender == "female":
        return _SHE
    return _HE if mention.animacy == "animate" else _IT
