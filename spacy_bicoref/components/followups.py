"""`rewrite`"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from spacy.language import Language

from ..errors import BicorefError
from ..records.offsets import Segment
from ..records.resolution import Resolution
from ..rewriting.chats import chat_text, rewritten_turn
from ..rewriting.source import Source
from ..rewriting.standalone import Style
from ..text.clean import clean
from .inputs import keep_from_translator

Turns = Sequence[str | Mapping[str, Any]]


def rewrite(
    nlp: Language, turns: Turns, *, style: Style = "replace", entities: Sequence[Mapping[str, Any]] = ()
) -> str:
    """The last turn, made to be understood alone. Strings alternate between two speakers."""
    return rewritten_turn(*resolved_chat(nlp, turns, entities), style)


def resolved_chat(nlp: Language, turns: Turns, entities: Sequence[Mapping[str, Any]] = ()) -> tuple[Source, Segment]:
    """With its last turn. People type 他 for anything and leave out objects, so the model is told of both."""
    from .bilingual_pronoun import BilingualPronoun  # not above: every Language() imports this module
    from .reading import read_docs

    text, speakers = chat_text(turns)
    pipes = [pipe for _, pipe in getattr(nlp, "pipeline", ())]
    resolver = next((pipe for pipe in pipes if isinstance(pipe, BilingualPronoun)), None)
    if resolver is None:
        raise BicorefError('rewrite takes a pipeline with "bilingual_pronoun". Add it with nlp.add_pipe.')
    if len(speakers) == 1 or not clean(text[speakers[-1].start :]).text:
        return Source.of(text, Resolution()), speakers[-1]
    doc = nlp.make_doc(text)
    doc._.speakers, doc._.known_entities = speakers, entities
    keep_from_translator(doc)
    if resolver.coref_model.needs_parse:
        doc = nlp(doc, disable=nlp.pipe_names[pipes.index(resolver) :])
    (reading,) = read_docs(nlp, [doc], resolver.coref_model.needs_parse)
    hints = replace(resolver.hints_with_english(doc, reading)[0], spelling="loose", objects=True)
    resolution = resolver.coref_model.resolve(reading.cleaned.text, hints, resolver.threshold)
    return Source(text, reading.cleaned, resolution, reading.speakers), speakers[-1]
