"""Labelled documents, cleaned and parsed as at inference."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from spacy.language import Language

from ..corpus.document import Document, by_sentence
from ..evaluation.gold_entities import GoldEntities
from ..mentions.edge_features import States
from ..mentions.encoding import Encoding
from ..records.offsets import Offsets, Segment
from ..text.analysis import analyse
from ..text.clean import CleanText, clean
from ..text.parse import Parse
from .cache import cached_parses


@dataclass
class Sample:
    document: Document  # in the offsets of the cleaned text
    parse: Parse
    weight: float = 1.0
    encoding: Encoding | None = None
    gold: GoldEntities = field(init=False)

    def __post_init__(self) -> None:
        self.gold = GoldEntities(self.document)

    @property
    def states(self) -> States | None:
        return self.encoding.states if self.encoding else None

    @property
    def speakers(self) -> list[Segment]:
        return by_sentence(self.document, self.document.speakers)


def prepare(nlp: Language, documents: Sequence[Document], cache: Path | None) -> list[Sample]:
    cleaned = [clean(d.text, [end for _, end, _ in by_sentence(d, d.speakers)]) for d in documents]
    texts = [c.text if c.rewritten else d.text for c, d in zip(cleaned, documents, strict=True)]
    samples = []
    for original, text, doc in zip(documents, cleaned, cached_parses(nlp, texts, cache), strict=True):
        document = _in_clean_offsets(original, text)
        breaks = [edge for start, end, _ in by_sentence(document, document.speakers) for edge in (start, end)]
        samples.append(Sample(document, analyse(doc, text, breaks)))
    return samples


def _in_clean_offsets(document: Document, cleaned: CleanText) -> Document:
    def moved(spans: Sequence[Offsets]) -> list[Offsets]:
        return [cleaned.from_original(*span) for span in spans]

    return replace(
        document,
        text=cleaned.text,
        sentences=moved(document.sentences),
        clusters=[moved(chain) for chain in document.clusters],
        pronouns=moved(document.pronouns),
        split=moved(document.split),
        split_parts=[moved(parts) for parts in document.split_parts],
    )
