"""The figures behind the components' scorers, from spaCy Examples."""

from collections.abc import Iterable
from dataclasses import replace

from spacy.scorer import PRFScore
from spacy.tokens import Doc
from spacy.training import Example

from ..components.links import stored_links
from ..corpus.document import Document
from ..corpus.examples import from_example
from ..text.clean import simplify
from ..text.pronouns import PRONOUN
from .pronoun_scores import GoldEntities, PredictedLink, Tally, tally


def with_pronouns(document: Document) -> Document:
    """A corpus that lists no pronouns is taken to have full chains, so every pronoun form counts as labelled."""
    if document.pronouns:
        return document
    return replace(document, pronouns=[match.span() for match in PRONOUN.finditer(simplify(document.text))])


def predicted_links(doc: Doc) -> list[PredictedLink]:
    return [
        PredictedLink(
            link.pronoun, link.antecedent, link.referents[0] if len(link.referents) == 1 else None, link.score
        )
        for link in stored_links(doc)
    ]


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
