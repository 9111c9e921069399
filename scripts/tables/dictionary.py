"""Build weights/dictionary.npz from CC-CEDICT, choosing senses with the help of parallel text."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator
from functools import cache
from pathlib import Path

import spacy
import typer
from opencc import OpenCC
from tqdm import tqdm

from spacy_bicoref.lexicon.dictionary import Dictionary, Entry
from spacy_bicoref.lexicon.english_inflection import looks_plural
from spacy_bicoref.lexicon.english_words import PRONOUNS
from spacy_bicoref.lexicon.preferred_senses import PREFERRED_SENSES
from spacy_bicoref.training.upstream import require_upstream

from ..options import UPSTREAM, Output, Upstream
from . import cedict
from .cedict import Headword
from .parallel_text import tatoeba_pairs, xquad_pairs

_LONGEST_WORD = 6


class English:
    """Base forms and word classes, from the tables of spaCy's English lemmatizer."""

    def __init__(self) -> None:
        nlp = spacy.load("en_core_web_sm", enable=["lemmatizer"])
        lookups = nlp.get_pipe("lemmatizer").lookups  # type: ignore[attr-defined]
        index, exceptions = lookups.get_table("lemma_index"), lookups.get_table("lemma_exc")
        self.nouns, self.adjectives, self.adverbs = (set(index[pos]) for pos in ("noun", "adj", "adv"))
        self._known = self.nouns | self.adjectives | self.adverbs | set(index["verb"])
        self._irregular = {form: bases[0] for pos in ("noun", "verb") for form, bases in exceptions[pos].items()}
        self.base = cache(self._base)

    def _base(self, word: str) -> str:
        if word in self._irregular:
            return self._irregular[word]
        for ending, base in (("ies", "y"), ("s", ""), ("es", ""), ("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", "")):
            if len(word) > len(ending) + 1 and word.endswith(ending) and word[: -len(ending)] + base in self._known:
                return word[: -len(ending)] + base
        return word

    def bases(self, text: str) -> set[str]:
        return {self.base(word) for word in re.findall("[a-z]+", text.lower())}

    def is_noun(self, word: str) -> bool:
        last = word.lower().rpartition("-")[2]
        return last in self.nouns or last.removesuffix("s") in self.nouns or self.base(last) not in self._known


class Evidence:
    """How often English words occur in the translations of the passages that hold a Chinese word."""

    def __init__(self, pairs: Iterable[tuple[str, str]], words: Container[str], english: English) -> None:
        self._english = english
        self._passages: dict[str, list[set[str]]] = defaultdict(list)
        self._frequency: Counter[str] = Counter()
        self._total = 0
        for chinese, translation in pairs:
            bases = english.bases(translation)
            self._frequency.update(bases)
            self._total += 1
            for word in set(_longest_matches(chinese, words)):
                self._passages[word].append(bases)

    def support(self, word: str, gloss: str) -> float:
        """The share of the word's passages that hold the gloss, above chance; a little more for everyday English."""
        bases = self._english.bases(gloss)
        rarest = min((self._frequency[base] for base in bases), default=0)
        passages = self._passages.get(word, [])
        excess = sum(bases <= passage for passage in passages) - 2 * len(passages) * rarest / max(self._total, 1)
        return max(excess, 0) / (len(passages) + 3) + 0.002 * math.log1p(min(rarest, 20))


def _longest_matches(text: str, words: Container[str]) -> Iterator[str]:
    start = 0
    while start < len(text):
        size = next((n for n in range(_LONGEST_WORD, 1, -1) if text[start : start + n] in words), 1)
        yield text[start : start + size]
        start += size


def _parallel_text(upstream: Path) -> Iterator[tuple[str, str]]:
    simplify = OpenCC("t2s").convert
    yield from ((simplify(chinese), english) for chinese, english in tatoeba_pairs(upstream))
    for paragraph, questions in xquad_pairs(upstream):
        yield from (paragraph, *questions)


def _glosses(phrase: str, english: English) -> Iterator[tuple[str, str, float]]:
    """Each part of speech that a phrase can gloss, with the gloss and how well it fits."""
    words = phrase.split()
    if words[0] == "to" and len(words) > 1:
        yield "verb", cedict.verb_gloss(phrase), 0.0
        return
    noun = cedict.noun_gloss(phrase)
    head = noun.rpartition(" ")[2]
    describes = head in english.adjectives or head in english.adverbs
    opens_phrase = words[0] in {"in", "on", "at", "by", "for", "with", "without", "as", "not", "very", "of", "from"}
    is_noun = english.is_noun(head) and not opens_phrase and head.lower() not in PRONOUNS
    if is_noun:
        yield "noun", noun, -0.012 * describes - 0.004 * (noun != phrase) - 0.015 * looks_plural(head)
    if describes or not is_noun:
        yield "other", " ".join(words[:4]), -0.004 * is_noun


def _name(headword: Headword, words: Container[str]) -> tuple[str, str]:
    """The gloss and type of a capitalised entry, or nothing for a common noun such as 美国人."""
    word = headword.word
    found = [(phrase, text) for text in headword.definitions for phrase in cedict.phrases(text)]
    if not found:
        return "", ""
    phrase, definition = found[0]
    gloss = cedict.name_gloss(phrase)
    kind = cedict.name_type(definition) or cedict.name_type("/".join(headword.definitions))
    if len(word) > 1 and word.endswith(("人", "语", "徒", "裔", "侨")) and not re.search(r"\d|name", definition):
        return "", ""
    if not kind and gloss != phrase:
        return "", ""
    if not kind and (word.endswith(tuple("国省市县州岛洲")) or word + "人" in words or word + "语" in words):
        kind = "GPE"
    return (gloss, kind or "OTHER") if gloss else ("", "")


def _entry(
    headwords: list[Headword], words: Container[str], english: English, evidence: Evidence, readings: Counter[str]
) -> Entry:
    word = headwords[0].word
    best: dict[str, tuple[float, str]] = {}
    names = []
    for headword in headwords:
        if headword.is_capitalised and (name := _name(headword, words))[0]:
            names.append(name)
            continue
        # Of a character's readings, the one that most words use holds its everyday senses.
        usual = 0.02 * readings[headword.syllables[0].lower()] / max(readings.total(), 1)
        wordings = [(phrase, text) for text in headword.definitions for phrase in cedict.phrases(text)]
        wordings = [wording for wording in wordings if not cedict.is_slang(wording[1])] or wordings
        for rank, (phrase, definition) in enumerate(wordings):
            prior = usual - 0.006 * rank - 0.05 * cedict.is_rare(definition) - 0.02 * phrase[0].isupper()
            for part, gloss, fit in _glosses(phrase, english):
                score = prior + fit + evidence.support(word, gloss) - 0.002 * gloss.count(" ")
                if gloss and (part not in best or score > best[part][0]):
                    best[part] = score, gloss
    senses = {part: gloss for part, (_, gloss) in best.items()}
    for part, preferred in PREFERRED_SENSES.items():
        if word in preferred:
            senses[part] = preferred[word]
    gloss, kind = max(names, key=lambda name: evidence.support(word, name[0]) > 0.05, default=("", ""))
    measures = dict.fromkeys(measure for headword in headwords for measure in cedict.measure_words(headword))
    reading = re.sub(r"[\d:]", "", readings.most_common(1)[0][0]) if readings else ""
    noun, verb, other = (senses.get(part, "") for part in ("noun", "verb", "other"))
    return Entry(noun, verb, other, gloss, kind, " ".join(measures), reading)


def build_dictionary(upstream: Path) -> Dictionary:
    headwords: dict[str, list[Headword]] = defaultdict(list)
    readings: dict[str, Counter[str]] = defaultdict(Counter)
    for headword in cedict.read_cedict(upstream / cedict.FILE):
        headwords[headword.word].append(headword)
        if len(headword.word) == len(headword.syllables):
            for character, syllable in zip(headword.word, headword.syllables, strict=True):
                readings[character][syllable.lower()] += 1
    english = English()
    evidence = Evidence(_parallel_text(upstream), headwords, english)
    entries = {
        word: _entry(group, headwords, english, evidence, readings.get(word, Counter()))
        for word, group in tqdm(headwords.items(), desc="Choosing senses", disable=None)
    }
    for word, entry in entries.items():
        if not entry.is_common and not entry.name:
            targets = (entries.get(cedict.referred_word(headword)) for headword in headwords[word])
            target = next((target for target in targets if target and (target.is_common or target.name)), entry)
            entries[word] = target._replace(reading=entry.reading)
    return Dictionary.of({word: entry for word, entry in entries.items() if any(entry)})


def main(output: Output, upstream: Upstream = UPSTREAM) -> None:
    """Derive the dictionary translator's table of glosses."""
    require_upstream(upstream, ["cc-cedict", "tatoeba", "xquad"])
    dictionary = build_dictionary(upstream)
    dictionary.to_archive().save(output)
    typer.echo(f"Wrote {len(dictionary):,} words to {output}")
