"""Counting the sieves' probabilities on training documents, and tuning their switches and thresholds."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...errors import BicorefError
from ...evaluation.chain_scores import ChainTally
from ...sieves.chains import Rule
from ...sieves.parameters import NEVER, Tuning
from ...sieves.rules import RULES
from .examples import SieveExample

_WINDOW = 40  # mentions
_LONGEST_STRING = 30
_PRUNING = (0.0, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4)
_FLOORS = (0.0, 0.25, 0.35, 0.45, 0.6, 0.75, NEVER)
_S_LOW = (-1.0, 0.02, 0.05, 0.1, 0.2)
_S_HIGH = (0.6, 0.7, 0.8, 0.9, NEVER)
_LEAST_GAIN = 0.0005  # of CoNLL F; a change that gains less is taken for chance
_LEAST_DOCUMENTS = 6  # that a change must affect, or a quarter of a small corpus
_ROUNDS = 3


def count_pairs(examples: Sequence[SieveExample]) -> dict[tuple[str, str], float]:
    """How often two strings corefer. A document has one vote, and half a vote each way tempers small counts."""
    documents: Counter[tuple[str, str]] = Counter()
    votes: dict[tuple[str, str], float] = defaultdict(float)
    for example in examples:
        outcomes = defaultdict(list)
        strings, chains, latest = (
            [wording.string for wording in example.passage.wordings],
            example.chains,
            dict[str, int](),
        )
        for b, string in enumerate(strings):
            nearest = {strings[a]: a for a in range(max(0, b - _WINDOW), b)}
            if string in latest:
                nearest[string] = latest[string]
            latest[string] = b
            for other, a in nearest.items():
                outcomes[other, string].append(chains[b] is not None and chains[a] == chains[b])
        for pair, own in outcomes.items():
            documents[pair] += 1
            if any(own):
                votes[pair] += sum(own) / len(own)
    shares = {pair: (votes.get(pair, 0) + 0.5) / (count + 1) for pair, count in documents.items() if count > 1}
    return {
        pair: round(share, 3)
        for pair, share in sorted(shares.items())
        if not max(_S_LOW) < share < min(_S_HIGH) and max(map(len, pair)) <= _LONGEST_STRING
    }


def count_heads(examples: Sequence[SieveExample]) -> dict[str, float]:
    """How often a mention with that head is in a chain, drawn towards the figure for its kind."""
    outcomes, kinds = defaultdict(list), {}
    for example in examples:
        own = defaultdict(list)
        for mention, wording, chain in zip(
            example.passage.mentions, example.passage.wordings, example.chains, strict=True
        ):
            own[wording.head].append(chain is not None)
            kinds[wording.head] = f"<{mention.kind}>"
        for head, flags in own.items():
            outcomes[head].append(sum(flags) / len(flags))
            outcomes[kinds[head]].append(sum(flags) / len(flags))
    priors = {kind: sum(outcomes[kind]) / len(outcomes[kind]) for kind in sorted(set(kinds.values()))}
    heads = {
        h: (sum(outcomes[h]) + priors[kinds[h]]) / (len(outcomes[h]) + 1) for h in sorted(kinds) if outcomes[h][1:]
    }
    return {head: round(share, 2) for head, share in (heads | priors).items()}


def tune(
    examples: Sequence[SieveExample],
    start: Tuning | None = None,
    *,
    switches: bool = True,
    thresholds: bool = True,
    corpora: Sequence[slice] = (),
) -> Tuning:
    """Change one switch or threshold at a time for as long as the mean of MUC, B³ and CEAF-e rises.

    A `start` that was tuned for another setting is close already, and gets one round. No change may cost any of
    the `corpora`, which are slices of the examples, since corpora differ in what they label.
    """
    if not any(example.document.clusters for example in examples):
        raise BicorefError("The development corpus has no chain to tune on. Give documents with `clusters`.")
    best = start or Tuning()
    tallies = [example.tally(best) for example in examples]
    for _ in range(_ROUNDS if best == Tuning() else 1):
        before = best
        for rule in (None, *RULES[examples[0].passage.parameters.language]):
            # A rule's own parameters cannot matter in a document where it has no candidate.
            affected = [rule is None or bool(rule.proposals(example.passage)) for example in examples]
            for name, value in _changes(rule, switches, thresholds) if any(affected) else ():
                if (trial := _changed(best, rule, name, value)) != best:
                    tried = [c.tally(trial) if a else t for c, a, t in zip(examples, affected, tallies, strict=True)]
                    if _is_better(tried, tallies) and all(_score(tried[c]) >= _score(tallies[c]) for c in corpora):
                        best, tallies = trial, tried
        if best == before:
            break
    return best


def _score(tallies: list[ChainTally]) -> float:
    return sum(tallies, ChainTally()).conll_f


def _is_better(tried: list[ChainTally], tallies: list[ChainTally]) -> bool:
    """A gain must not rest on a few documents, or a small corpus would switch off sound rules."""
    changed = [(new, old) for new, old in zip(tried, tallies, strict=True) if new is not old]
    if not changed or len(changed) < min(_LEAST_DOCUMENTS, len(tallies) // 4):
        return False
    fixed = sum((old for new, old in zip(tried, tallies, strict=True) if new is old), ChainTally())

    def gain(pairs: list[tuple[ChainTally, ChainTally]]) -> float:
        return sum((new for new, _ in pairs), fixed).conll_f - sum((old for _, old in pairs), fixed).conll_f

    halves = (changed[::2], changed[1::2]) if len(tallies) > 1 else ()
    return gain(changed) > _LEAST_GAIN and all(gain(half) > 0 for half in halves)


def _changes(rule: Rule | None, switches: bool, thresholds: bool) -> Iterator[tuple[str, float]]:
    if thresholds and rule is None:
        for name, values in (("floor", _FLOORS[:-1]), ("pruning", _PRUNING), ("s_low", _S_LOW), ("s_high", _S_HIGH)):
            yield from ((name, value) for value in values)
    if thresholds and rule and not rule.certain:
        yield from (("floor", value) for value in _FLOORS)
    if switches and rule:
        yield from ((switch, 0.0) for switch in rule.switches)


def _changed(tuning: Tuning, rule: Rule | None, name: str, value: float) -> Tuning:
    if rule is None:
        return Tuning.from_json(tuning.to_json() | {name: value})
    if name == "floor":
        floors = {**tuning.floors, rule.name: value}
        return replace(tuning, floors={rule: floor for rule, floor in floors.items() if floor != tuning.floor})
    return replace(tuning, relaxed=tuning.relaxed ^ {name})
