"""Cutting a parse's tokens where spans begin and end."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping
from itertools import pairwise

from ..records.offsets import Offsets
from .parse import Parse


def recut(parse: Parse, spans: Iterable[Offsets], tags: Mapping[Offsets, str]) -> Parse:
    """Split tokens at the edges of `spans`, and give the pieces listed in `tags` that tag.

    Of a split token, the longest piece keeps its place in the tree, or a noun's last piece. No arc leaves its sentence.
    """
    cuts = {edge for span in spans for edge in span}
    pieces: list[tuple[int, int, int]] = []
    main = []
    for token, (start, word) in enumerate(zip(parse.starts, parse.words, strict=True)):
        end = start + len(word)
        inner = [edge for edge in range(start + 1, end) if edge in cuts]
        if not inner:
            main.append(len(pieces))
            pieces.append((token, start, end))
            continue
        parts = [(a, b) for a, b in pairwise([start, *inner, end]) if parse.text[a:b].strip()]
        best = max(parts, key=lambda part: (part not in tags, part[1] - part[0], part[0]))
        main.append(len(pieces) + parts.index(best))
        pieces += [(token, a, b) for a, b in parts]
    sentence_starts = [start for start, _ in parse.sentences]
    sentence_ids = [bisect_right(sentence_starts, start) - 1 for _, start, _ in pieces]
    result = Parse(parse.text, [], [], [], [], [], [], [], sentence_ids, parse.sentences)
    for i, (token, start, end) in enumerate(pieces):
        tag = tags.get((start, end), parse.tags[token])
        head, dep = main[parse.heads[token]], parse.deps[token]
        if i != main[token]:
            head, dep = main[token], _piece_role(tag, parse.tags[token], i < main[token])
        if head == i or sentence_ids[head] != sentence_ids[i]:
            head, dep = i, "punct" if tag == "PU" else "ROOT"
        result.words.append(parse.text[start:end])
        result.starts.append(start)
        result.tags.append(tag)
        result.deps.append(dep)
        result.heads.append(head)
        result.entity_types.append("" if tag == "PN" else parse.entity_types[token])
        result.entity_starts.append(parse.entity_starts[token] and start == parse.starts[token])
    return result


def _piece_role(tag: str, whole_tag: str, is_before: bool) -> str:
    if tag == "PU":
        return "punct"
    if not tag.startswith(("N", "PN")):
        return "dep"
    if not is_before:
        return "dobj"
    return "nmod:poss" if whole_tag.startswith("N") else "nsubj"
