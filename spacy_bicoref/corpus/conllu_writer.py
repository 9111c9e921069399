"""Writing CorefUD CoNLL-U."""

import re
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence

from ..records.offsets import Offsets
from .brackets import bracket_cells
from .conllu import ENTITY_FIELDS, SPACE_ESCAPES, ConlluRow, parse_conllu
from .document import Document
from .misfits import ZERO, ZERO_DROPPED, Misfits, reporting
from .words import Sentence, Tokenized, Words, covering, fit_chains, only_chains_differ

CHAIN_ATTRIBUTES = ("Entity", "Bridge", "SplitAnte")
FIELDS_LINE = f"# global.Entity = {ENTITY_FIELDS}"


def render_conllu(document: Document, tokens: Sequence[Offsets] | None = None, misfits: Misfits | None = None) -> str:
    """A document that was read from this format keeps all its columns; new chains change only their attributes."""
    with reporting(document.id, misfits) as misfits:
        if source := document.extra.get("conllu"):
            read: Misfits = Counter()
            lines = source.split("\n")
            original, words, rows = parse_conllu(document.id, list(enumerate(lines, start=1)), read, document.id)
            if only_chains_differ(original, document, tokens):
                if (original.clusters, original.heads) != (document.clusters, document.heads):
                    misfits[ZERO_DROPPED] += read[ZERO]
                    lines = _with_new_chains(document, lines, words, rows, misfits)
                return "\n".join(lines) + "\n"
        return "\n".join(_new_lines(document, Tokenized(document, tokens), misfits)) + "\n"


def _entity_cells(
    document: Document, tokens: list[Offsets], token_rows: Sequence[int], size: int, misfits: Misfits
) -> list[list[str]]:
    """For each row, its Entity attribute or nothing."""
    # CorefUD wants ids that are unique in the whole file.
    prefix = f"d{zlib.crc32(document.id.encode(errors='surrogatepass')):08x}"
    chains = []
    for number, chain in enumerate(fit_chains(document, tokens, misfits, token_rows), start=1):
        details = {}
        for (first, last), mention in chain.items():
            word = covering(tokens, document.heads.get(mention, mention))
            head = min(max(token_rows[word[1]], first), last) if word else last
            details[first, last] = f"--{head - first + 1}"
        chains.append((f"{prefix}.e{number}", details))
    return [
        ["Entity=" + "".join(cell)] if cell else [] for cell in bracket_cells(chains, size, misfits, may_touch=True)
    ]


def _with_new_chains(
    document: Document, lines: list[str], words: Words, rows: list[ConlluRow], misfits: Misfits
) -> list[str]:
    for row, entity in zip(
        rows, _entity_cells(document, words.tokens, words.token_rows, len(rows), misfits), strict=True
    ):
        columns, _, misc = lines[row.line - 1].rstrip(" \t").rpartition("\t")
        kept = [item for item in misc.split("|") if item != "_" and item.partition("=")[0] not in CHAIN_ATTRIBUTES]
        lines[row.line - 1] = f"{columns}\t{'|'.join(entity + kept) or '_'}"
    lines = [line for line in lines if not re.match(r"#\s*global\.Entity\b", line)]
    lines.insert(next((i + 1 for i, line in enumerate(lines) if re.match(r"#\s*newdoc\b", line)), 0), FIELDS_LINE)
    return lines


def _whole_sentences(document: Document, tokenized: Tokenized) -> list[Sentence]:
    """CorefUD has no mention across sentences, so sentences that one crosses are joined."""
    spans = (covering(tokenized.tokens, mention) for chain in document.clusters for mention in chain)
    continued = {row for span in spans if span for row in range(span[0] + 1, span[1] + 1)}
    sentences: list[Sentence] = []
    for sentence in tokenized.sentences:
        if sentence.rows[0] in continued:
            before = sentences.pop()
            sentence = Sentence(range(before.rows.start, sentence.rows.stop), before.speaker)
        sentences.append(sentence)
    return sentences


def _escape(spaces: str) -> str:
    return "".join(SPACE_ESCAPES.get(c) or (f"\\u{ord(c):04X}" if c.isspace() else c) for c in spaces)


def _spacing(text: str, tokens: list[Offsets], i: int) -> list[str]:
    start, end = tokens[i]
    is_last = i + 1 == len(tokens)
    after = text[end : None if is_last else tokens[i + 1][0]]
    items = [f"SpacesBefore={_escape(text[:start])}"] if i == 0 and start else []
    if not after:
        return ["SpaceAfter=No", *items]
    return items if after == " " and not is_last else [f"SpacesAfter={_escape(after)}", *items]


def _one_line(value: str) -> str:
    return " ".join(value.split())


def _new_lines(document: Document, tokenized: Tokenized, misfits: Misfits) -> Iterator[str]:
    tokens, name = tokenized.tokens, _one_line(document.id)
    entities = _entity_cells(document, tokens, range(len(tokens)), len(tokens), misfits)
    stem = name.replace(" ", "_").replace("/", "%2F")  # in a sent_id, a slash begins the name of a parallel text
    yield f"# newdoc id = {name}"
    yield FIELDS_LINE
    if document.genre:
        yield f"# meta::genre = {_one_line(document.genre)}"
    for count, (rows, speaker) in enumerate(_whole_sentences(document, tokenized), start=1):
        yield f"# sent_id = {stem}-{count}"
        if speaker:
            yield f"# speaker = {_one_line(speaker)}"
        yield f"# text = {_one_line(document.text[tokens[rows[0]][0] : tokens[rows[-1]][1]])}"
        for number, i in enumerate(rows, start=1):
            tag = "_".join(tokenized.tags[i].split()) or "_"
            misc = "|".join(entities[i] + _spacing(document.text, tokens, i)) or "_"
            # There is no tree, but the CorefUD scorer's reader warns at every word whose HEAD is blank.
            yield "\t".join([str(number), tokenized.words[i], "_", "_", tag, "_", "0", "_", "_", misc])
        yield ""
    if not tokens:
        yield ""
