"""Learning the six word lists."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import spacy

from spacy_bicoref.cli.evaluate import read_labelled
from spacy_bicoref.lexicon import persons
from spacy_bicoref.mentions.word_lists import OPPOSITES, WordLists
from spacy_bicoref.text.pronouns import PRONOUN, pronoun_form
from spacy_bicoref.training.samples import Sample, prepare

from ..options import CACHE, UPSTREAM, Cache, Output, Upstream

_LEAST_DOCUMENTS = 3  # which also keeps one story's cast out of the lists
_LEAST_FOR_SEX = 6
_LEAST_SHARE = 0.95


def learn_word_lists(samples: Iterable[Sample]) -> WordLists:
    """A head word joins a list when nearly every document that says anything of it agrees."""
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for sample in samples:
        for word, value in set(_spread(sample)):
            if len(word) > 1:  # a lone character is mostly a piece of a name that was cut wrongly
                votes[word][value] += 1
    lists = {
        value: frozenset(
            word
            for word, counts in votes.items()
            if counts[value] >= max(_LEAST_DOCUMENTS, _LEAST_SHARE * (counts[value] + counts[opposite]))
        )
        for pair in OPPOSITES
        for value, opposite in (pair, pair[::-1])
    }
    # Who has held a job or borne a surname so far says nothing of the next person's sex.
    for sex in ("female", "male"):
        lists[sex] = frozenset(
            word for word in lists[sex] if votes[word][sex] >= _LEAST_FOR_SEX and not _is_open_to_both(word)
        )
    return WordLists(lists)


def _is_open_to_both(word: str) -> bool:
    is_surname = word.lstrip("老小") in persons.SURNAMES
    return is_surname or word.endswith(tuple(persons.ROLES))


def _spread(sample: Sample) -> Iterator[tuple[str, str]]:
    parse = sample.parse
    for chain in sample.document.clusters:
        values = {value for start, end in chain for value in _plain_attributes(parse.text[start:end])}
        agreed = [value for pair in OPPOSITES for value in pair if values.intersection(pair) == {value}]
        for start, end in chain:
            text = parse.text[start:end]
            if text and not PRONOUN.fullmatch(text):
                head = parse.text[max(start, parse.starts[bisect_left(parse.starts, end) - 1]) : end]
                is_list = any(mark in text for mark in "和与及、")  # plural, though its last word is not
                yield from ((head, value) for value in agreed if not (is_list and value == "plural"))


def _plain_attributes(text: str) -> tuple[str, ...]:
    if PRONOUN.fullmatch(text):
        form = pronoun_form(text)
        if form.base in ("我们", "你们", "他们"):  # also said of a firm or a country
            return ("plural",)
        return (form.animacy, form.gender, form.number) if form.person or form.base == "这里" else ()
    if text.endswith("们"):
        return "animate", "plural"
    if text[-2:] in persons.MALE or text[-2:] in persons.FEMALE:
        return "animate", "male" if text[-2:] in persons.MALE else "female"
    return ()


def main(
    corpora: list[Path],
    output: Output,
    upstream: Upstream = UPSTREAM,
    cache: Cache = CACHE,
    pipeline: str = "zh_core_web_sm",
) -> None:
    """Learn the sieves' lists of animate, inanimate, female, male, singular and plural words."""
    lists = learn_word_lists(prepare(spacy.load(pipeline), read_labelled(corpora, upstream, None), cache))
    lists.to_archive().save(output)
    print(", ".join(f"{len(words)} {name}" for name, words in lists.lists.items()))
