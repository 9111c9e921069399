"""From a spaCy Doc to the parse of its cleaned text."""

import re
from collections.abc import Iterable

from spacy.tokens import Doc

from ..records.offsets import Offsets
from .clean import CleanText
from .names import cut_names, join_names
from .parse import Parse
from .recut import recut
from .segmenting import dictionary_words, is_in_characters
from .sentences import split_sentences

# Punctuation and emoji that the segmenter leaves stuck to a word.
_STUCK = re.compile("[“”‘’《》（）()，。！？；：、\\s\u2600-\u27bf\U0001f000-\U0001faff]")


def analyse(doc: Doc, cleaned: CleanText, breaks: Iterable[int] = ()) -> Parse:
    """`doc` is of the cleaned text if that was rewritten, and else of the user's. `breaks` end sentences."""
    text = cleaned.text
    if is_in_characters(doc):
        return _without_tree(text, dictionary_words(text), split_sentences(text, breaks))
    spans = [(token.idx, token.idx + len(token)) for token in doc]
    if not cleaned.rewritten:
        spans = [cleaned.from_original(*span) for span in spans]
    tokens = [(token, span) for token, span in zip(doc, spans, strict=True) if text[span[0] : span[1]].strip()]
    position = {token.i: i for i, (token, _) in enumerate(tokens)}
    parse = Parse(
        text=text,
        words=[text[start:end] for _, (start, end) in tokens],
        starts=[start for _, (start, _) in tokens],
        tags=[token.tag_ for token, _ in tokens],
        deps=[token.dep_ for token, _ in tokens],
        heads=[position.get(token.head.i, i) for i, (token, _) in enumerate(tokens)],
        entity_types=[token.ent_type_ for token, _ in tokens],
        entity_starts=[token.ent_iob == 3 for token, _ in tokens],
        sentence_ids=[],
        sentences=split_sentences(text, breaks),
    )
    # spaCy's parser can leave a cycle in a Doc that had a tree already.
    parse.open_cycles(token for token, head in enumerate(parse.heads) if head != token)
    marks = {match.span(): "PU" for match in _STUCK.finditer(text)}
    names = cut_names(parse)
    return join_names(recut(parse, [*marks, *parse.sentences, *names], marks), names)


def _without_tree(text: str, words: list[Offsets], sentences: list[Offsets]) -> Parse:
    count, starts = len(words), [start for start, _ in words]
    columns = [""] * count, [""] * count, list(range(count)), [""] * count, [False] * count
    return recut(Parse(text, [text[a:b] for a, b in words], starts, *columns, [], sentences), sentences, {})
