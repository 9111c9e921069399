"""Finding the documents in a user's CoNLL-2012 folders, and giving the Chinese ones their English."""

import re
import warnings
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from spacy_bicoref.alignment.sentences import align_sentences
from spacy_bicoref.corpus.conll import read_conll
from spacy_bicoref.corpus.document import Document
from spacy_bicoref.errors import BicorefError, BicorefWarning, FormatError
from spacy_bicoref.files import numbered_lines
from spacy_bicoref.records.offsets import Segment
from spacy_bicoref.text.clean import simplify
from spacy_bicoref.text.parse import Parse
from spacy_bicoref.translation.protocol import Translator, translate

_FOLDERS = {"train": {"train"}, "dev": {"development", "dev"}, "test": {"test"}}


class Splits(NamedTuple):
    train: list[Document]
    dev: list[Document]
    test: list[Document]

    @property
    def documents(self) -> list[Document]:
        return [*self.train, *self.dev, *self.test]


def has_language(root: Path, language: str) -> bool:
    return any(language in path.relative_to(root).parts for path in root.rglob("*_conll"))


def read_splits(root: Path, language: str) -> Splits:
    """`language` is the folder's name: "chinese", "english" or "arabic"."""
    if not root.is_dir():
        raise BicorefError(f'"{root}" is not a folder. Give the folder that holds train, development and test.')
    return Splits(*(_read_split(root, language, split) for split in _FOLDERS))


def _read_split(root: Path, language: str, split: str) -> list[Document]:
    def files(pattern: str) -> list[Path]:
        found = ((path, path.relative_to(root).parts) for path in sorted(root.rglob(pattern)))
        return [p for p, parts in found if language in parts and _FOLDERS[split] & set(parts) and p.name[0] != "."]

    # A document comes in several versions, and those given out for the test lack the chains.
    chosen: dict[tuple[str, ...], Path] = {}
    for path in sorted(files("*_conll"), key=lambda path: not path.name.endswith("gold_conll")):
        chosen.setdefault((*path.parent.parts[-3:], path.stem), path)
    documents = [replace(d, extra={}) for _, path in sorted(chosen.items()) for d in read_conll(path)]
    if not documents and files("*_skel"):
        raise BicorefError(f'"{root}" holds skeletons with no words. Run the shared task\'s skeleton2conll.sh on it.')
    if not documents:
        raise BicorefError(
            f'"{root}" has no *_conll file for {language} {split}. Give the folder that holds train, development and '
            f"test, each with data/{language}/annotations."
        )
    if not any(document.clusters for document in documents):
        raise BicorefError(f'The {language} {split} files in "{root}" have no chains. Add the key (*_gold_conll).')
    return documents


def name_of(document: Document) -> str:
    """Without the number of its part."""
    return document.id.rpartition("_")[0] if "/" in document.id else document.id


def by_name(documents: Iterable[Document]) -> dict[str, list[Document]]:
    parts = defaultdict(list)
    for document in documents:
        parts[name_of(document)].append(document)
    return dict(parts)


def read_parallel(path: Path, chinese: Splits, english: Splits) -> dict[str, str]:
    """Each line holds the name of a Chinese document and that of its English translation."""
    names, pairs = [by_name(splits.documents) for splits in (chinese, english)], dict[str, str]()
    for number, line in numbered_lines(path):
        if not (cells := re.findall(r'[^\s,;"]+', line)):  # also as a spreadsheet saves it
            continue
        if len(cells) != 2:
            raise FormatError(path, number, "give a Chinese and an English document name, with a tab between them")
        for cell, known, language in zip(cells, names, ("Chinese", "English"), strict=True):
            if cell not in known:
                cause = f'no {language} document is named "{cell}"; give the name in its "#begin document" line'
                raise FormatError(path, number, cause)
        if pairs.setdefault(cells[0], cells[1]) != cells[1]:
            raise FormatError(path, number, f'"{cells[0]}" already has another translation; keep one')
    if not pairs:
        raise FormatError(path, None, "it lists no documents; give a Chinese and an English name on each line")
    return pairs


def with_machine_translation(documents: Sequence[Document], translator: Translator) -> list[Document]:
    """A failure stops the run, since a table of mixed translations would mislead."""
    translated = []
    for document in tqdm(documents, desc="Translating", unit="text", disable=None):
        english = translate(translator, [document.text[start:end] for start, end in document.sentences])
        translated.append(replace(document, translations={**document.translations, "machine": english}))
    return translated


def with_human_translation(pairs: Mapping[str, str], chinese: Splits, english: Splits) -> list[Document]:
    """The parts of the two languages need not match, so whole documents are aligned."""
    originals, translations, documents = by_name(chinese.documents), by_name(english.documents), []
    for name, other in pairs.items():
        parts = originals[name]
        offsets = list(accumulate((len(part.text) + 1 for part in parts), initial=0))
        try:
            segments = align_sentences(_joined(parts, offsets), "\n".join(part.text for part in translations[other]))
        except BicorefError as error:
            warnings.warn(f'"{name}" and "{other}" are left out: {error}', BicorefWarning, stacklevel=2)
            continue
        for part, offset in zip(parts, offsets, strict=False):
            own = [Segment(a - offset, b - offset, text) for a, b, text in segments if 0 <= a - offset < len(part.text)]
            documents.append(_with_segments(part, own))
    return documents


def _joined(parts: Sequence[Document], offsets: Sequence[int]) -> Parse:
    """The words and sentences of a document's parts, which is all that sentence alignment reads."""
    text = simplify("\n".join(part.text for part in parts))
    placed = list(zip(parts, offsets, strict=False))
    tokens = [(start + at, end + at) for part, at in placed for start, end in part.tokens]
    sentences = [(start + at, end + at) for part, at in placed for start, end in part.sentences]
    starts, firsts, blank = [start for start, _ in tokens], [start for start, _ in sentences], [""] * len(tokens)
    words, ids = [text[start:end] for start, end in tokens], [bisect_right(firsts, start) - 1 for start in starts]
    return Parse(
        text, words, starts, blank, blank, list(range(len(tokens))), blank, [False] * len(tokens), ids, sentences
    )


def _with_segments(part: Document, segments: Sequence[Segment]) -> Document:
    """A Document has one translation for each sentence, so one speaker's sentences that share theirs are joined."""
    sentences: list[tuple[int, int]] = []
    speakers, english, reach = list[str](), list[str](), 0
    for (start, end), speaker in zip(part.sentences, part.speakers or [""] * len(part.sentences), strict=True):
        own = [segment for segment in segments if start <= segment.start < end]
        if start < reach and speaker == speakers[-1]:
            sentences[-1] = (sentences[-1][0], end)
        else:
            sentences.append((start, end))
            speakers.append(speaker)
            english.append("")
        english[-1] = " ".join([english[-1], *(segment.text for segment in own)]).strip()
        reach = own[-1].end if own else reach
    return replace(part, sentences=sentences, speakers=speakers, translations={"human": english})
