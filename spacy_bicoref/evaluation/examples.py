"""The figures behind the components' scorers, from spaCy Examples."""

from collections.abc import Iterable
from dataclasses import replace

from spacy.scorer import PRFScore
from spacy.tokens import Doc
from spacy.training import Example

from ..corpus.document import Document
from ..corpus.examples import from_example
from ..corpus.spacy_docs import CHAIN_KEY
from .chain_scores import ChainTally, document_tally
from .gold_entities import GoldEntities
from .mention_matching import Matching
from .pronoun_scores import PredictedLink, Tally, tally, with_pronouns


def predicted_links(doc: Doc) -> list[PredictedLink]:
    return [PredictedLink.of(link.offsets) for link in doc._.pronoun_antecedents]


def pronoun_figures(examples: Iterable[Example]) -> dict[str, float]:
    total = sum((tally(with_pronouns(from_example(e)), predicted_links(e.predicted)) for e in examples), Tally())
    return {
        "pronoun_link_p": total.precision,
        "pronoun_link_r": total.recall,
        "pronoun_link_f": total.link_f,
        "pronoun_referent_f": total.referent_f,
        "pronoun_non_anaphoric_acc": total.non_anaphoric_accuracy,
        "pronoun_overall_acc": total.overall_accuracy,
    }


def mention_figures(examples: Iterable[Example]) -> dict[str, float]:
    """Chains hold no singletons, so precision is low by design."""
    score = PRFScore()
    for example in examples:
        document = from_example(example)
        gold = GoldEntities(document)
        spans = [(span.start_char, span.end_char) for span in example.predicted.spans.get("mentions", ())]
        score.score_set({gold.mention_of(s) or s for s in spans}, {m for chain in document.clusters for m in chain})
    return {"mention_p": score.precision, "mention_r": score.recall, "mention_f": score.fscore}


def alignment_figures(examples: Iterable[Example]) -> dict[str, float]:
    """The share of labelled mentions that end where an aligned one does."""
    aligned = total = 0
    for example in examples:
        ends = {alignment.chinese.end_char for alignment in example.predicted._.mention_alignments}
        mentions = [mention for chain in from_example(example).clusters for mention in chain]
        aligned, total = aligned + sum(end in ends for _, end in mentions), total + len(mentions)
    return {"mention_alignment_rate": aligned / total if total else 0.0}


def chain_figures(examples: Iterable[Example], matching: Matching, keep_singletons: bool) -> dict[str, float]:
    """The response is `doc.spans["coref_clusters_N"]`, whichever component wrote it. Partial keys are left out."""
    total = ChainTally()
    for example in examples:
        key, doc = from_example(example), example.predicted
        if key.partial:
            continue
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
    phrases = {span: doc.char_span(*span, alignment_mode="expand") for chain in document.clusters for span in chain}
    heads = {span: (p.root.idx, p.root.idx + len(p.root)) for span, p in phrases.items() if p}
    return replace(document, heads=heads | document.heads)
