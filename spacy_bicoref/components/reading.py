"""From Docs to the records that the resolvers and sieves work on."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from spacy.language import Language
from spacy.tokens import Doc

from ..alignment.english_side import EnglishSide
from ..errors import BicorefError
from ..mentions.analysis import analyse
from ..mentions.chinese import Discourse
from ..mentions.encoding import Encoding
from ..records.offsets import Offsets, Segment
from ..text.clean import CleanText, clean
from ..text.parse import Parse
from ..text.parsed_mention import ParsedMention
from .tokens import was_split

_ANALYSIS = frozenset({"token.tag", "token.dep", "doc.ents"})


@dataclass
class Reading:
    """The work done on one Doc so far, in the offsets of its cleaned text."""

    cleaned: CleanText
    parse: Parse
    speakers: list[Segment]
    encoding: Encoding | None = None
    discourse: Discourse | None = None
    side: EnglishSide | None = None
    written: list[Offsets] = field(default_factory=list)  # doc.spans["mentions"] as the detector left it

    def offsets(self, mention: ParsedMention) -> Offsets:
        """In the user's text."""
        return self.cleaned.to_original(mention.start, mention.end)


def require_parse(doc: Doc, suggested_pipeline: str) -> None:
    if not (doc.has_annotation("DEP") and doc.has_annotation("TAG")):
        raise BicorefError(
            "This component needs tags and a dependency parse, and the Doc lacks them. Load a pipeline with a "
            f"tagger and a parser, such as {suggested_pipeline}, keep them enabled, and add the component after them."
        )


def read_docs(nlp: Language, docs: Sequence[Doc]) -> list[Reading]:
    """A text that cleaning rewrote is parsed again, and so is one whose tokens an earlier run split."""
    parsers = _parsing_steps(nlp)
    cleaned, again = [], {}
    for i, doc in enumerate(docs):
        text = clean(doc.text, [end for _, end, _ in doc._.speakers or ()])
        if text.text:
            require_parse(doc, "zh_core_web_sm")
        cleaned.append(text if parsers else replace(text, rewritten=False))
        if parsers and (text.rewritten or was_split(doc)):
            again[i] = text.text if text.rewritten else doc.text
    others = [name for name in nlp.pipe_names if name not in parsers]
    parsed = dict(zip(again, nlp.pipe(again.values(), disable=others), strict=True)) if again else {}
    readings = []
    for i, (doc, text) in enumerate(zip(docs, cleaned, strict=True)):
        speakers = [Segment(a, b, clean(name).text) for a, b, name in text.segments(doc._.speakers or ()) if a < b]
        breaks = [edge for start, end, _ in speakers for edge in (start, end)]
        readings.append(Reading(text, analyse(parsed.get(i, doc), text, breaks), speakers))
    return readings


def _parsing_steps(nlp: Language) -> list[str]:
    """The pipeline up to its last tagger, parser or entity recogniser, without ours; nothing if it has no parser."""
    steps = [(name, nlp.get_pipe_meta(name).assigns) for name, pipe in nlp.pipeline if not hasattr(pipe, "readings")]
    if not any("token.dep" in assigns for _, assigns in steps):
        return []
    last = max(i for i, (_, assigns) in enumerate(steps) if _ANALYSIS.intersection(assigns))
    return [name for name, _ in steps[: last + 1]]
