"""What `spacy project run evaluate` prints."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import spacy

from spacy_bicoref.components.models import build_model, preset_of, read_weights
from spacy_bicoref.corpus.english import read_gap
from spacy_bicoref.corpus.formats import read_corpus
from spacy_bicoref.evaluation.pronoun_scores import PredictedLink, Tally, tally
from spacy_bicoref.model import Model
from spacy_bicoref.records.hints import Hints
from spacy_bicoref.resolvers.model import RankerWeights
from spacy_bicoref.sieves.chinese import sieve_links
from spacy_bicoref.sieves.parameters import bundled_parameters
from spacy_bicoref.training.ranker.examples import DICTIONARY, RankerExample
from spacy_bicoref.training.ranker.settings import RankerSettings
from spacy_bicoref.training.ranker.trainer import RankerTrainer
from spacy_bicoref.training.samples import Sample
from spacy_bicoref.training.upstream import require_upstream

from ..options import CACHE, UPSTREAM, Cache, Upstream
from ..ranker import ranker_for
from .gap import gap_scores
from .paper_tables import Tallies, markdown, method_tallies, percentages, table_2, table_3

_SURE = 0.9


def network_links(network: Model, sample: Sample) -> list[PredictedLink]:
    links = network.resolve(sample.document.text, Hints(sample.speakers), None).links
    return [PredictedLink.of(link)._replace(score=link.score) for link in links]


def ranker_links(weights: RankerWeights, example: RankerExample) -> list[PredictedLink]:
    return list(map(example.predicted, weights.resolve(example.pairs, example.sample.encoding)))


def sure_links(method: str, samples: Sequence[Sample], links: Iterable[Sequence[PredictedLink]]) -> str:
    """How many links of labelled pronouns score 0.9 or more, and how many of those are right."""
    total = Tally()
    for sample, own in zip(samples, links, strict=True):
        total += tally(sample.document, [link for link in own if link.score >= _SURE], sample.gold)
    antecedents, referents = percentages(total.precision, total.named_right / max(total.named, 1))
    return (
        f"Of {total.linked} links that `{method}` scored {_SURE} or more, {antecedents}% have the right antecedent; "
        f"of their {total.named} third-person referents, {referents}% are right."
    )


def translation_tables(examples: Sequence[RankerExample], tallies: Tallies) -> list[str]:
    """Table 3 for each set of documents that have the same kinds of translation, and Table 2 over all translations."""
    kinds: dict[int, list[str]] = {}
    for example in examples:
        kinds.setdefault(example.number, []).append(example.translation)

    def selected(keep: Sequence[bool]) -> Tallies:
        return {method: [t for t, kept in zip(own, keep, strict=True) if kept] for method, own in tallies.items()}

    parts = []
    for group in sorted({tuple(own) for own in kinds.values() if len(own) > 1}):
        columns = {
            k: selected([e.translation == k and tuple(kinds[e.number]) == group for e in examples]) for k in group
        }
        documents = sum(tuple(own) == group for own in kinds.values())
        parts.append(f"Table 3, {documents} documents:\n\n{table_3(columns)}")
    if parts:
        first = [len(kinds[e.number]) > 1 and e.translation == kinds[e.number][1] for e in examples]
        parts.append(
            f"Table 2, {sum(first)} documents, each with its first real translation:\n\n{table_2(selected(first))}"
        )
    return parts


def main(weights_file: Path, corpora: list[Path], upstream: Upstream = UPSTREAM, cache: Cache = CACHE) -> None:
    """Print the paper's tables for each corpus, with the network's rows, and PR^E on GAP's test set.

    The file is a network's or a ranker's, and the other is the bundled one of its preset.
    """
    require_upstream(upstream)
    given = read_weights(str(weights_file))
    weights, english = ranker_for(given, preset_of(given)), spacy.load("en_core_web_sm", exclude=["lemmatizer"])
    network = build_model("network", weights.preset, None, given if given.values.get("model") == "network" else None)
    reader = RankerTrainer(spacy.load("zh_core_web_sm"), english, RankerSettings(preset=weights.preset), cache)
    for corpus in corpora:
        samples = reader.samples(read_corpus(corpus, upstream))
        examples, links = reader.examples(weights, samples), [network_links(network, sample) for sample in samples]
        tallies = method_tallies(weights, examples, lambda discourse: sieve_links(discourse, bundled_parameters("zh")))
        tallies["network"] = [tally(e.sample.document, links[e.number], e.sample.gold) for e in examples]
        plain = [i for i, example in enumerate(examples) if example.translation == DICTIONARY]
        table = table_2({method: [own[i] for i in plain] for method, own in tallies.items()})
        parts = [f"Table 2, dictionary translator:\n\n{table}", sure_links("network", samples, links)]
        parts.append(sure_links("ranker", samples, (ranker_links(weights, examples[i]) for i in plain)))
        print(
            f"## {corpus.name}, {weights.preset} preset", *parts, *translation_tables(examples, tallies), "", sep="\n\n"
        )
    scores = gap_scores(english, weights.pair_resolvers.english, read_gap(upstream, "test"), cache)
    print("## PR^E on GAP's test set, F\n\n" + markdown(list(scores), [percentages(*scores.values())]))
