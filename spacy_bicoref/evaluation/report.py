"""What `spacy project run evaluate` prints."""

from collections.abc import Sequence
from pathlib import Path

import spacy
import typer

from ..archive import Archive
from ..corpus.english import read_gap
from ..corpus.formats import read_corpus
from ..errors import BicorefError
from ..resolvers.model import RankerWeights
from ..sieves.chinese import sieve_links
from ..sieves.parameters import bundled_parameters
from ..training.settings import Settings
from ..training.train import Trainer
from ..training.views import DICTIONARY, View
from .gap import gap_scores
from .pronoun_scores import Tally
from .tables import Tallies, markdown, method_tallies, percentages, table_2, table_3

_SURE = 0.9


def sure_links(model: RankerWeights, views: Sequence[View]) -> str:
    """How many links of labelled pronouns score 0.9 or more, and how many of those are right."""
    total = Tally()
    for view in views:
        links = model.resolve(view.pairs, view.sample.encoding)
        total += view.tally([link for link in links if link.score >= _SURE])
    antecedents, referents = percentages(total.precision, total.named_right / max(total.named, 1))
    return (
        f"Of {total.linked} links scored {_SURE} or more, {antecedents}% have the right antecedent; "
        f"of their {total.named} third-person referents, {referents}% are right."
    )


def translation_tables(views: Sequence[View], tallies: Tallies) -> list[str]:
    """Table 3 for each set of documents that have the same kinds of translation, and Table 2 over all translations."""
    kinds: dict[int, list[str]] = {}
    for view in views:
        kinds.setdefault(view.number, []).append(view.translation)

    def selected(keep: Sequence[bool]) -> Tallies:
        return {method: [t for t, kept in zip(own, keep, strict=True) if kept] for method, own in tallies.items()}

    parts = []
    for group in sorted({tuple(own) for own in kinds.values() if len(own) > 1}):
        columns = {k: selected([v.translation == k and tuple(kinds[v.number]) == group for v in views]) for k in group}
        documents = sum(tuple(own) == group for own in kinds.values())
        parts.append(f"Table 3, {documents} documents:\n\n{table_3(columns)}")
    if parts:
        first = [len(kinds[v.number]) > 1 and v.translation == kinds[v.number][1] for v in views]
        parts.append(
            f"Table 2, {sum(first)} documents, each with its first real translation:\n\n{table_2(selected(first))}"
        )
    return parts


def main(weights: Path, corpora: list[Path], upstream: Path | None = None, cache: Path | None = None) -> None:
    """Print the paper's tables for each corpus, and PR^E on GAP's test set if the upstream folder is given."""
    model, english = (
        RankerWeights.from_archive(Archive.load(weights)),
        spacy.load("en_core_web_sm", exclude=["lemmatizer"]),
    )
    reader = Trainer(spacy.load("zh_core_web_sm"), english, Settings(preset=model.preset), cache)
    for corpus in corpora:
        views = reader.views(model, reader.samples(read_corpus(corpus, upstream)))
        tallies = method_tallies(model, views, lambda discourse: sieve_links(discourse, bundled_parameters("zh")))
        plain = [i for i, view in enumerate(views) if view.translation == DICTIONARY]
        table = table_2({method: [own[i] for i in plain] for method, own in tallies.items()})
        parts = [f"Table 2, dictionary translator:\n\n{table}", sure_links(model, [views[i] for i in plain])]
        print(f"## {corpus.name}, {model.preset} preset", *parts, *translation_tables(views, tallies), "", sep="\n\n")
    if upstream:
        scores = gap_scores(english, model.pair_resolvers.english, read_gap(upstream, "test"), cache)
        print("## PR^E on GAP's test set, F\n\n" + markdown(list(scores), [percentages(*scores.values())]))


if __name__ == "__main__":
    try:
        typer.run(main)
    except BicorefError as error:
        raise SystemExit(str(error)) from None
