"""Mending the names of well-known people that the segmenter cut apart (特朗 / 普见 for 特朗普见)."""

from bisect import bisect_left
from collections.abc import Sequence

from ..lexicon.dictionary import bundled_dictionary
from ..records.offsets import Offsets
from .parse import Parse

_SHORTEST, _LONGEST = 3, 6  # two characters match by chance too often


def cut_names(parse: Parse) -> list[Offsets]:
    """The dictionary's person names that begin with a token and run past it."""
    dictionary, text = bundled_dictionary(), parse.text
    names: list[Offsets] = []
    for start, word in zip(parse.starts, parse.words, strict=True):
        if names and start < names[-1][1]:
            continue
        for size in range(min(_LONGEST, len(text) - start), max(len(word), _SHORTEST - 1), -1):
            name = text[start : start + size]
            if name in dictionary and dictionary.name_type(name) == "PERSON":
                names.append((start, start + size))
                break
    return names


def join_names(parse: Parse, names: Sequence[Offsets]) -> Parse:
    """Make one token of each name, which must be whole tokens. It hangs where the last of them to leave it did."""
    lasts = {bisect_left(parse.starts, start): bisect_left(parse.starts, end) - 1 for start, end in names}
    if not lasts:
        return parse
    result = Parse(parse.text, [], [], [], [], [], [], [], [], parse.sentences)
    position: list[int] = []
    while (first := len(position)) < len(parse):
        last = lasts.get(first, first)
        last = last if parse.sentence_ids[last] == parse.sentence_ids[first] else first
        top = next((t for t in range(last, first - 1, -1) if not first <= parse.heads[t] <= last), last)
        position += [len(result)] * (last - first + 1)
        result.words.append(parse.text[parse.starts[first] : parse.end(last)])
        result.starts.append(parse.starts[first])
        result.tags.append("NR" if last > first else parse.tags[first])
        result.deps.append(parse.deps[top])
        result.heads.append(parse.heads[top])
        result.entity_types.append("PERSON" if last > first else parse.entity_types[first])
        result.entity_starts.append(last > first or parse.entity_starts[first])
        result.sentence_ids.append(parse.sentence_ids[first])
    result.heads = [position[head] for head in result.heads]
    # A name that was cut across two branches can end up above its own head.
    result.open_cycles(position[first] for first in lasts)
    return result
