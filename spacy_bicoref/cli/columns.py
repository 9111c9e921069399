"""A result as one CoNLL or CoNLL-U document.

The writers need hundreds of bytes for each word, so a book goes through them in parts that are then numbered as one.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import count, pairwise

from ..corpus.document import Document
from ..corpus.formats import RENDERERS
from ..documents.record import Record, Result
from ..records.offsets import Offsets

SENTENCES_IN_PART = 2000
_CHAIN_CELL = re.compile(r"\t[\d()|]+$", re.M)
_ENTITY_CELL = re.compile(r"\tEntity=[^|\t\n]*(?=[^\t\n]*$)", re.M)
_CONLL_END = "#end document\n"


def column_text(record: Record, result: Result, format: str) -> Iterator[str]:
    sentence_numbers = count(1)
    for i, (part, numbers) in enumerate(_parts(record, result)):
        text = RENDERERS[format](part)
        if format == "conll":
            text = _renumbered(text, _CHAIN_CELL, r"\d+", numbers, 0).removesuffix(_CONLL_END)
            yield text.partition("\n")[2] if i else text
        else:
            text = _renumbered(text, _ENTITY_CELL, r"(?<=\.e)\d+", numbers, 1)
            text = re.sub(r"(?m)^(# sent_id = .*-)\d+$", lambda line: f"{line[1]}{next(sentence_numbers)}", text)
            yield text[text.index("\n# sent_id") + 1 :] if i else text
    if format == "conll":
        yield _CONLL_END


def _renumbered(text: str, cell: re.Pattern[str], number: str, numbers: list[int], first: int) -> str:
    def in_whole(match: re.Match[str]) -> str:
        return str(numbers[int(match[0]) - first] + first)

    return cell.sub(lambda match: re.sub(number, in_whole, match[0]), text)


def _parts(record: Record, result: Result) -> Iterator[tuple[Document, list[int]]]:
    """Each with the place of its chains among those of the whole. No part ends inside a mention or a word."""
    mentions = sorted((mention, number) for number, chain in enumerate(result.chains) for mention in chain)
    openings = {start for start, _ in result.sentences[SENTENCES_IN_PART::SENTENCES_IN_PART]}
    openings = {start for start, _ in result.tokens if start in openings}
    openings -= {at for (start, end), _ in mentions for at in range(start + 1, end) if at in openings}
    for start, end in pairwise([0, *sorted(openings), len(record.text)]):
        chains: dict[int, list[Offsets]] = {}
        for (a, b), number in mentions[bisect_left(mentions, ((start,),)) : bisect_left(mentions, ((end,),))]:
            chains.setdefault(number, []).append((a - start, b - start))
        tokens, sentences = (
            slice(bisect_left(spans, (start,)), bisect_left(spans, (end,)))
            for spans in (result.tokens, result.sentences)
        )
        part = Document(
            str(record.id),
            record.text[start:end],
            sentences=[(a - start, b - start) for a, b in result.sentences[sentences]],
            clusters=list(chains.values()),
            speakers=[_speaker(record, at) for at, _ in result.sentences[sentences]] if record.speakers else [],
            tokens=[(a - start, b - start) for a, b in result.tokens[tokens]],
            tags=result.tags[tokens],
        )
        yield part, list(chains)


def _speaker(record: Record, at: int) -> str:
    i = bisect_right(record.speakers, at, key=lambda segment: segment.end)
    return record.speakers[i].text if i < len(record.speakers) and record.speakers[i].start <= at else ""
