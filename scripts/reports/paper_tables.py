"""The paper's Tables 2 and 3, in Markdown."""

from collections.abc import Callable, Mapping, Sequence

from spacy_bicoref.evaluation.pronoun_scores import Tally, paired_t_test
from spacy_bicoref.mentions.chinese import Discourse
from spacy_bicoref.mentions.link import MentionLink
from spacy_bicoref.resolvers.model import RankerWeights
from spacy_bicoref.training.ranker.examples import RankerExample

BASELINE = "best_first"
ROWS = {
    "closest_first": "Baseline 1a",
    "best_first": "Baseline 1b",
    "sieve": "Baseline 2",
    "projection": "Baseline 3",
    "english_first": "Method 1",
    "mixed_first": "Method 2",
    "average": "Method 3",
    "weighted": "Method 4",
    "ranker": "ours",
}
Tallies = Mapping[str, Sequence[Tally]]  # for each method, one tally for each document


def markdown(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def percentages(*fractions: float) -> list[str]:
    return [f"{100 * fraction:.1f}" for fraction in fractions]


def method_tallies(
    weights: RankerWeights,
    examples: Sequence[RankerExample],
    sieve: Callable[[Discourse], list[MentionLink]] | None = None,
) -> dict[str, list[Tally]]:
    """Baseline 2 is included if `sieve` is given."""
    tallies = {}
    for method in ROWS:
        if method != "sieve":
            tallies[method] = [
                example.tally(weights.resolve(example.pairs, example.sample.encoding, method)) for example in examples
            ]
        elif sieve:
            tallies[method] = [example.tally(sieve(example.pairs.layout.discourse)) for example in examples]
    return tallies


def table_2(tallies: Tallies) -> str:
    """`p` is from a paired t-test of link F against the best-first baseline, document by document."""
    rows = []
    for method, own in tallies.items():
        t = sum(own, Tally())
        figures = (
            t.recall,
            t.precision,
            t.link_f,
            t.recall,
            t.non_anaphoric_accuracy,
            t.overall_accuracy,
            t.referent_f,
        )
        p = "" if method == BASELINE else f"{paired_t_test(own, tallies[BASELINE]).p_value:.3f}"
        rows.append([f"`{method}` ({ROWS.get(method, 'ours')})", *percentages(*figures), p])
    return markdown(["Method", "R", "P", "F", "A^a", "A^na", "A^o", "Referent F", "p"], rows)


def table_3(by_translation: Mapping[str, Tallies]) -> str:
    """The same documents with each kind of translation."""
    rows = []
    for method in next(iter(by_translation.values())):
        totals = [sum(tallies[method], Tally()) for tallies in by_translation.values()]
        cells = [" / ".join(percentages(t.recall, t.precision, t.link_f, t.referent_f)) for t in totals]
        rows.append([f"`{method}`", *cells])
    return markdown(["R / P / F / referent F", *by_translation], rows)
