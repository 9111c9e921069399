"""Our figures beside those that Chen and Ng published for OntoNotes 5.0."""

from collections.abc import Mapping

from spacy_bicoref.evaluation.chain_scores import ChainTally
from spacy_bicoref.evaluation.pronoun_scores import Tally

from ..reports.paper_tables import ROWS, Tallies, markdown, percentages
from ..reports.sieves import METRICS, chain_cells

# AAAI 2014, Table 2: R, P, F, A^na and A^o.
TABLE_2 = {
    "closest_first": "71.7 65.3 68.4 59.3 67.4",
    "best_first": "72.0 65.6 68.7 59.3 67.6",
    "sieve": "63.8 67.5 65.6 76.7 68.2",
    "projection": "64.3 65.2 64.7 68.5 65.8",
    "english_first": "65.6 64.4 65.0 66.0 65.8",
    "mixed_first": "73.0 65.1 68.8 56.7 67.4",
    "average": "71.5 70.5 71.0 67.6 70.2",
    "weighted": "71.1 71.5 71.3 70.4 70.8",
}
# Its Table 3: R, P and F.
TABLE_3 = {
    "closest_first": {"machine": "63.0 62.7 62.8", "human": "63.0 62.7 62.8"},
    "best_first": {"machine": "62.3 62.0 62.2", "human": "62.3 62.0 62.2"},
    "sieve": {"machine": "55.2 65.8 60.1", "human": "55.2 65.8 60.1"},
    "projection": {"machine": "54.7 58.1 56.4", "human": "46.1 59.9 52.1"},
    "english_first": {"machine": "55.6 57.4 56.5", "human": "56.3 59.8 58.0"},
    "mixed_first": {"machine": "65.6 59.8 62.5", "human": "65.7 61.7 63.7"},
    "average": {"machine": "61.7 66.9 64.2", "human": "63.6 66.7 65.1"},
    "weighted": {"machine": "63.8 65.3 64.5", "human": "64.5 67.0 65.7"},
}
# CoNLL-2012, official test scores: mention detection, MUC, B³, CEAF and their mean.
SIEVES = {
    "English": "73.8 63.7 69.0 46.4 59.7",
    "Chinese closed": "71.6 62.2 73.6 51.0 62.2",
    "Chinese open": "72.4 64.7 74.6 51.3 63.5",
    "Arabic": "59.8 39.0 61.5 40.8 47.1",
}


def _beside(ours: list[str], theirs: str) -> list[str]:
    return [f"{own} ({other})" for own, other in zip(ours, theirs.split(), strict=True)] if theirs else ours


def table_2_beside(tallies: Tallies) -> str:
    rows = []
    for method, own in tallies.items():
        t = sum(own, Tally())
        ours = percentages(t.recall, t.precision, t.link_f, t.non_anaphoric_accuracy, t.overall_accuracy)
        rows.append([f"`{method}` ({ROWS[method]})", *_beside(ours, TABLE_2.get(method, ""))])
    return markdown(["Method", "R = A^a", "P", "F", "A^na", "A^o"], rows)


def table_3_beside(by_translation: Mapping[str, Tallies]) -> str:
    rows = []
    for method in ROWS:
        row = [f"`{method}` ({ROWS[method]})"]
        for kind, tallies in by_translation.items():
            t = sum(tallies[method], Tally())
            row += _beside(percentages(t.recall, t.precision, t.link_f), TABLE_3.get(method, {}).get(kind, ""))
        rows.append(row)
    return markdown(["Method", *(f"{kind} {figure}" for kind in by_translation for figure in "RPF")], rows)


def sieves_beside(tallies: Mapping[str, ChainTally]) -> str:
    rows = [[track, *_beside(chain_cells(tally), SIEVES[track])] for track, tally in tallies.items()]
    return markdown(["Track", *METRICS], rows)
