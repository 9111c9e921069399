"""The chain metrics of spaCy Examples."""

from collections.abc import Iterable
from dataclasses import replace

from spacy.tokens import Doc
from spacy.training import Example

from ..components.links import covering_span
from ..corpus.document import Document
from ..corpus.examples import from_example
from ..corpus.spacy_docs import CHAIN_KEY
from .chain_scores import ChainTally, document_tally
from .mention_matching import Matching


def chain_figures(examples: Iterable[Example], matching: Matching, keep_singletons: bool) -> dict[str, float]:
    """The response is `doc.spans["coref_clusters_N"]`, whichever component wrote it."""
    total = ChainTally()
    for example in examples:
        key, doc = from_example(example), example.predicted
        groups = (group for name, group in doc.spans.items() if CHAIN_KEY.fullmatch(name))
        clusters = [[(span.start_char, span.end_char) for span in group if len(span)] for group in groups]
        response = Document(key.id, doc.text, clusters=clusters)
        if doc.text != key.text:
            response.tokens = [(token.idx, token.idx + len(token)) for token in doc if not token.is_space]
        elif matching in ("head", "partial") and doc.lang_ != "zh" and doc.has_annotation("DEP"):
            key, response = _with_heads(key, doc), _with_heads(response, doc)
        total += document_tally(key, response, matching, keep_singletons)
    return {f"coref_{name}": figure for name, figure in total.figures().items()}


def _with_heads(document: Document, doc: Doc) -> Document:
    """Only a Chinese phrase ends in its head, so other heads come from the parse unless they were labelled."""
    roots = {span: covering_span(doc, span).root for chain in document.clusters for span in chain}
    heads = {span: (root.idx, root.idx + len(root)) for span, root in roots.items()}
    return replace(document, heads=heads | document.heads)
