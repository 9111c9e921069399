"""Let the accurate ranker label raw text for the fast one, and distil what it knows of words."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import spacy
import typer

from spacy_bicoref.archive import Archive
from spacy_bicoref.corpus.document import Document
from spacy_bicoref.files import write_bytes
from spacy_bicoref.records.offsets import Offsets
from spacy_bicoref.resolvers.model import RankerWeights
from spacy_bicoref.text.clean import clean
from spacy_bicoref.training.ranker.examples import RankerExample
from spacy_bicoref.training.ranker.settings import RankerSettings
from spacy_bicoref.training.ranker.trainer import RankerTrainer, load_weights
from spacy_bicoref.training.upstream import require_upstream

from ..options import CACHE, UPSTREAM, Cache, Upstream
from .raw_passages import RawPassage, raw_passages

_THIRD_PERSON = re.compile("[他她它牠]|其(?![他它中实實余餘次后後])")
_LIKELY = 0.4  # a repeated phrase needs this likelihood to make a chain without a pronoun
_PRIOR_COUNT = 1.5


def densest(passages: Sequence[RawPassage], characters: int) -> list[RawPassage]:
    """The passages richest in third-person pronouns, up to that many characters for each genre."""
    chosen, spent = [], defaultdict[str, int](int)
    for passage in sorted(passages, key=lambda p: -len(_THIRD_PERSON.findall(p.text)) / (len(p.text) + 100)):
        spent[passage.genre] += len(passage.text)
        if spent[passage.genre] <= characters and _THIRD_PERSON.search(passage.text):
            chosen.append(passage)
    return chosen


def label(weights: RankerWeights, example: RankerExample, passage: RawPassage) -> dict[str, Any]:
    """A standoff line whose chains are the ranker's aliases and links."""
    discourse, cleaned = example.pairs.layout.discourse, clean(passage.text)
    spans = [cleaned.to_original(mention.start, mention.end) for mention in discourse.mentions]
    links = weights.resolve(example.pairs, example.sample.encoding)
    split = [link for link in links if len(link.referents) > 1 and link.antecedent == link.referents[-1]]
    entities = list(discourse.entities)
    kept = {i for i, finding in enumerate(discourse.findings) if finding.likelihood >= _LIKELY}
    for link in (link for link in links if link not in split):
        old, new = entities[link.pronoun], entities[link.antecedent]
        entities = [new if entity == old else entity for entity in entities]
        kept.add(link.antecedent)
    chains: dict[int, list[Offsets]] = defaultdict(list)
    for i in sorted(kept):
        chains[entities[i]].append(spans[i])
    return {
        "id": f"taught-{passage.source['sha256'][:10]}",
        "genre": passage.genre,
        "source": passage.source,
        "clusters": [chain for chain in chains.values() if len(chain) > 1],
        "pronouns": [spans[i] for i in discourse.pronouns],
        "split": [spans[link.pronoun] for link in split],
        "split_parts": [[spans[i] for i in link.referents] for link in split],
    }


def word_traits(examples: Sequence[RankerExample]) -> Archive:
    """For each word: how animate, female and plural it is as a head, and how animate its subjects are as a verb.

    Each is the encoder's mean estimate from -1 to 1, shrunk towards 0 for a rare word.
    """
    sums: dict[str, np.ndarray] = defaultdict(lambda: np.zeros((2, 4)))
    for layout in (example.pairs.layout for example in examples):
        parse = layout.discourse.parse
        for i, (mention, finding) in enumerate(zip(layout.discourse.mentions, layout.discourse.findings, strict=True)):
            if mention.kind in ("name", "noun"):
                sums[mention.head_word][:, :3] += [
                    2 * np.array([finding.animate, finding.female, finding.plural]) - 1,
                    [1] * 3,
                ]
            if parse.deps[layout.pairs.anchors[i]] == "nsubj":
                sums[parse.words[parse.heads[layout.pairs.anchors[i]]]][:, 3] += (2 * layout.animate[i] - 1, 1)
    words = sorted(word for word in sums if word.isalpha())
    traits = np.array([sums[word][0] / (sums[word][1] + _PRIOR_COUNT) for word in words])
    return Archive({"traits": np.rint(traits * 15).astype(np.int8)}, {"words": " ".join(words)})


def main(
    weights_file: Path,
    labels: Annotated[Path, typer.Option(help="The standoff corpus to write.")],
    traits: Annotated[Path, typer.Option(help="The table of words to write.")],
    corpus: Path = Path("assets/corpus"),
    upstream: Upstream = UPSTREAM,
    cache: Cache = CACHE,
    characters: int = 170_000,
) -> None:
    """Label raw text with an accurate ranker, and distil word traits from it."""
    require_upstream(upstream, ["cmrc2018", "drcd", "luxun"])
    passages = densest(raw_passages(upstream, corpus), characters)
    weights = load_weights(weights_file)
    teacher = RankerTrainer(spacy.load("zh_core_web_sm"), None, RankerSettings(preset=weights.preset), cache)
    examples = teacher.examples(weights, teacher.samples([Document("", passage.text) for passage in passages]))
    lines = [label(weights, example, passage) for example, passage in zip(examples, passages, strict=True)]
    write_bytes(
        labels, "".join(json.dumps(line, ensure_ascii=False, separators=(",", ":")) + "\n" for line in lines).encode()
    )
    word_traits(examples).save(traits)
