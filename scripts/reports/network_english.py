"""What English is worth to the network: the counts of a mention's gloss, and a real translation."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from unittest import mock

import numpy as np
import spacy

from spacy_bicoref.corpus.formats import read_corpus
from spacy_bicoref.evaluation.pronoun_scores import PredictedLink, Tally, tally
from spacy_bicoref.lexicon.english_words import PRONOUNS
from spacy_bicoref.model import ModelSettings
from spacy_bicoref.network.assembly import assemble
from spacy_bicoref.network.calibration import log_odds
from spacy_bicoref.network.model import Network
from spacy_bicoref.records.hints import Hints
from spacy_bicoref.records.offsets import Offsets
from spacy_bicoref.resolvers.model import RankerWeights, bundled_weights
from spacy_bicoref.training.ranker.examples import DICTIONARY, RankerExample
from spacy_bicoref.training.ranker.settings import RankerSettings
from spacy_bicoref.training.ranker.trainer import RankerTrainer

from ..options import CACHE, UPSTREAM, Cache, Upstream
from .paper_tables import markdown, percentages

_WEIGHTS = ((0, 0), (0.25, 0), (0.5, 0), (1, 0), (0, 1), (0, 3), (0.25, 1))  # of PR^E, and of the English pronoun


def main(corpus: Path, preset: str = "accurate", upstream: Upstream = UPSTREAM, cache: Cache = CACHE) -> None:
    """Print the network's figures on the translated documents of a corpus, with and without each use of English."""
    ranker, network = bundled_weights(), Network(ModelSettings("network", preset, None, None))
    reader = RankerTrainer(spacy.load("zh_core_web_sm"), spacy.load("en_core_web_sm"), RankerSettings(), cache)
    samples = reader.samples([document for document in read_corpus(corpus, upstream) if document.translations])
    examples = {e.number: e for e in reversed(reader.examples(ranker, samples)) if e.translation != DICTIONARY}
    rows = {f"PR^E weighted {a}, the English pronoun {b}": Tally() for a, b in _WEIGHTS}
    without_counts = Tally()
    for example in examples.values():
        document = example.sample.document
        for name, links in zip(rows, _reweighed(network, ranker, example), strict=True):
            rows[name] += tally(document, links)
        with mock.patch("spacy_bicoref.network.scorers.english_shares", return_value=(0, 0, 0, 0)):
            without_counts += tally(
                document, map(PredictedLink.of, network.resolve(document.text, Hints(), None).links)
            )
    rows["No translation and no counts"] = without_counts
    table = [[name, *percentages(total.link_f, total.referent_f)] for name, total in rows.items()]
    print(markdown([f"{len(examples)} documents", "Link F", "Referent F"], table))


def _reweighed(network: Network, ranker: RankerWeights, example: RankerExample) -> Iterator[Sequence[PredictedLink]]:
    """For each pair of weights, the links after English has had its say by alignment confidence, as in Method 4."""
    outline, ledger, answers = network.decode(example.sample.document.text, Hints(), rivals=True)
    resolution = assemble(outline, ledger.clusters, answers, network.calibration)
    entity_at = {mention.span[1]: k for k, cluster in enumerate(ledger.clusters) for mention in cluster.mentions}
    described = {mention.span: mention for mention in resolution.mentions}
    pairs, english = example.pairs, ranker.pair_resolvers(example.pairs)[:, 1]
    mentions, votes, forms = pairs.layout.discourse.mentions, dict[tuple[int, int | None], float](), {}
    for k in np.flatnonzero(pairs.aligned).tolist():
        anaphor, confidence = pairs.candidates.anaphors[k], pairs.alignment_probability[k]
        key = mentions[anaphor].start, entity_at.get(mentions[pairs.candidates.mentions[k]].end)
        votes[key] = max(votes.get(key, -np.inf), confidence * log_odds(english[k]))
        counterpart = pairs.side.counterparts[anaphor]
        if counterpart and (form := PRONOUNS.get(pairs.side.mentions[counterpart.mention].text.lower())):
            forms[key[0]] = form, counterpart.probability

    def clash(at: int, span: Offsets) -> float:
        if at not in forms:
            return 0
        (form, confidence), mention = forms[at], described[span]
        attributes = ((form.gender, mention.gender), (form.number, mention.number))
        return confidence * sum(one != other and "unknown" not in (one, other) for one, other in attributes)

    rivals = {answer.key[1]: answer.rivals for answer in answers}
    for of_resolver, of_pronoun in _WEIGHTS:
        links = []
        for link in resolution.links:
            at, own = link.pronoun[0], rivals.get(link.pronoun, [])
            worth = [
                np.log(p) + of_resolver * votes.get((at, entity_at[span[1]]), -1) - of_pronoun * clash(at, span)
                for span, p in own
            ]
            best = int(np.argmax(worth)) if worth else 0
            links.append(PredictedLink(link.pronoun, own[best][0], own[best][0]) if best else PredictedLink.of(link))
        yield links
