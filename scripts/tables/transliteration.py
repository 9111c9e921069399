"""Learn how Chinese sounds are spelt in foreign names, from the names in CC-CEDICT."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator

from tqdm import trange

from spacy_bicoref.alignment.names import LONGEST_CHUNK, plain, readings, sounds
from spacy_bicoref.archive import Archive

from .aligner_data import WordSenses

_ROUNDS = 6
_Spellings = dict[str, dict[str, float]]


def _name_pairs(entries: list[WordSenses]) -> Iterator[tuple[str, str]]:
    """Candidates only: those that translate the meaning drop out once the model has taken shape."""
    for word, proper, senses in entries:
        if not proper or not senses:
            continue
        parts, names = word.split("·"), senses[0].split()
        if len(parts) == 1:
            names = names[-1:]
        for part, name in zip(parts, names, strict=True) if len(parts) == len(names) else ():
            if len(part) > 1 and name[0].isupper() and re.fullmatch("[a-z]+", plain(name)) and all(map(readings, part)):
                pinyin = "".join(readings(character)[0] for character in part)
                if plain(name) not in pinyin:
                    yield part, plain(name)


def _first_guess(sound: str, chunk: str) -> float:
    """Initials are spelt with consonants and finals with vowels, at best with their own letters."""
    fitting = [
        1.0 if letter in sound else 0.2 if (letter in "aeiouy") != sound.endswith("-") else 0.02 for letter in chunk
    ]
    guess = 0.3 if not chunk else 1.0
    for weight in fitting:
        guess *= 0.4 * weight
    return guess


def _expected_chunks(
    keys: list[str], name: str, probability: Callable[[str, str], float]
) -> tuple[float, list[tuple[str, str, float]]]:
    """The likelihood of the name, and the posterior of each sound's spelling each chunk of it."""
    forward: list[defaultdict[int, float]] = [defaultdict(float) for _ in range(len(keys) + 1)]
    backward: list[defaultdict[int, float]] = [defaultdict(float) for _ in range(len(keys) + 1)]
    forward[0][0] = backward[-1][len(name)] = 1.0
    steps = []
    for i, key in enumerate(keys):
        for start, before in forward[i].items():
            for end in range(start, min(start + LONGEST_CHUNK, len(name)) + 1):
                if chance := probability(key, name[start:end]):
                    forward[i + 1][end] += before * chance
                    steps.append((i, start, end, chance))
    total = forward[-1][len(name)]
    chunks = []
    for i, start, end, chance in reversed(steps):
        if after := chance * backward[i + 1][end]:
            backward[i][start] += after
            chunks.append((keys[i], name[start:end], forward[i][start] * after / total))
    return total, chunks


def _normalise(counts: dict[str, dict[str, float]]) -> _Spellings:
    """Probabilities, in which a final after one initial leans on the same final after all."""
    pooled: defaultdict[str, defaultdict[str, float]] = defaultdict(lambda: defaultdict(float))
    for key, row in counts.items():
        for chunk, count in row.items():
            pooled[key if key.endswith("-") else sounds(key)[2]][chunk] += count
    spellings: _Spellings = {}
    for key, row in pooled.items():
        total = sum(row.values())
        spellings[key] = {chunk: count / total for chunk, count in row.items() if count / total > 2e-4}
    for key, row in counts.items():
        if not key.endswith("-"):
            total, general = sum(row.values()) + 10, spellings[sounds(key)[2]]
            mixed = {chunk: (row.get(chunk, 0) + 10 * share) / total for chunk, share in general.items()}
            spellings[key] = {chunk: share for chunk, share in mixed.items() if share > 3e-4}
    return spellings


def fit_transliteration(entries: list[WordSenses]) -> Archive:
    """The archive that `NameMatcher` reads."""
    pairs = sorted(set(_name_pairs(entries)))
    spellings: _Spellings = {}

    def probability(key: str, chunk: str) -> float:
        return spellings.get(key, {}).get(chunk, 0.0) if spellings else _first_guess(key, chunk)

    for _ in trange(_ROUNDS, desc="Spelling names"):
        counts: defaultdict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        characters: Counter[str] = Counter()
        for word, name in pairs:
            keys = [key for character in word for key in sounds(readings(character)[0])[:2]]
            likelihood, chunks = _expected_chunks(keys, name, probability)
            weight = likelihood / (likelihood + (14.0 if spellings else 25.0) ** -len(name))
            characters.update(word if weight > 0.9 else "")
            for key, chunk, posterior in chunks:
                counts[key][chunk] += weight * posterior
        spellings = _normalise(counts)
    rounded = {key: {chunk: float(f"{p:.2g}") for chunk, p in sorted(row.items())} for key, row in spellings.items()}
    usual = "".join(sorted(character for character, count in characters.items() if count > 1))
    return Archive(values={"spellings": rounded, "characters": usual})
