"""Tuning thresholds, calibration and Method 4 on development documents."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from ...evaluation.pronoun_scores import Tally
from ...resolvers.features.candidates import NEAREST
from ...resolvers.features.ranker_features import static_blocks
from ...resolvers.methods import MethodTuning, resolve_by_method
from ...resolvers.model import RankerWeights
from ...resolvers.pair_resolvers import PairResolvers
from ...resolvers.ranker import Decision, RankerTuning, evidence
from .examples import RankerExample

_CONFIDENCES = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 1.0)
_WEIGHTS = (0.0, 0.25, 0.5, 1.0, 2.0, 4.0)
_METHOD_4 = dict.fromkeys(("t_c", "t_m", "t_e"), _CONFIDENCES) | dict.fromkeys(("w_e", "w_m", "w_ae", "w_am"), _WEIGHTS)
_THRESHOLDS = (0.2, 0.25, 0.3, 0.35, 0.4, 0.45)
_LEAST_TO_CALIBRATE = 200


def hill_climb(
    start: Mapping[str, Any], choices: Mapping[str, Sequence[Any]], measure: Callable[[dict[str, Any]], float]
) -> dict[str, Any]:
    """Change one parameter at a time for as long as the measure rises."""
    best = dict(start)
    height, improved = measure(best), True
    while improved:
        improved = False
        for name, values in choices.items():
            for value in values:
                if value != best[name] and (trial := measure(best | {name: value})) > height + 1e-9:
                    best, height, improved = best | {name: value}, trial, True
    return best


def tune_methods(examples: Sequence[RankerExample], resolvers: PairResolvers) -> MethodTuning:
    """The reach is chosen for the best-first baseline, so that the methods meet it at its strongest."""
    probabilities = [resolvers(example.pairs) for example in examples]

    def link_f(method: str, values: dict[str, Any]) -> float:
        tallies = (
            example.tally(resolve_by_method(method, example.pairs, own, MethodTuning(**values), None))
            for example, own in zip(examples, probabilities, strict=True)
        )
        return sum(tallies, Tally()).link_f

    reaches = {"reach": (6, 8, 10, 13, 17, NEAREST)}
    values = hill_climb(MethodTuning()._asdict(), reaches, lambda values: link_f("best_first", values))
    return MethodTuning(**hill_climb(values, _METHOD_4, lambda values: link_f("weighted", values)))


def decide(weights: RankerWeights, example: RankerExample) -> list[Decision]:
    if not len(example.pairs.candidates.mentions):
        return []
    blocks = static_blocks(example.pairs, weights.pair_resolvers(example.pairs), example.sample.encoding)
    return weights.ranker.decide(example.pairs, blocks)


def tune_ranker(examples: Sequence[RankerExample], weights: RankerWeights) -> tuple[RankerTuning, float]:
    """The tuning, and the sum of link F and referent F that it gives."""
    decisions = [decide(weights, example) for example in examples]
    start = RankerTuning()
    start = start._replace(calibration=[_calibrate(examples, decisions, start, named) for named in (False, True)])

    def measure(values: dict[str, Any]) -> float:
        total = sum(
            (e.tally(RankerTuning(**values).links(own)) for e, own in zip(examples, decisions, strict=True)), Tally()
        )
        return total.link_f + total.referent_f

    values = hill_climb(start._asdict(), dict.fromkeys(("threshold", "referent_threshold"), _THRESHOLDS), measure)
    return RankerTuning(**values), measure(values)


def _calibrate(
    examples: Sequence[RankerExample], decisions: Sequence[Sequence[Decision]], tuning: RankerTuning, named: bool
) -> list[float]:
    """A link counts as right when its antecedent is, and its referent too if it names one."""
    rows, right = [], []
    for example, own in zip(examples, decisions, strict=True):
        document, starts = example.sample.document, example.pairs.layout.starts
        labelled = {start for start, _ in set(document.pronouns) - set(document.split)}
        for decision in own:
            if tuning.names(decision) == named and starts[decision.pronoun] in labelled:
                rows.append(evidence(decision)[1:])
                right.append(
                    example.is_right(decision.pronoun, [decision.antecedent, *decision.referents[: int(named)]])
                )
    if len(rows) < _LEAST_TO_CALIBRATE or len(set(right)) < 2:
        return list(tuning.calibration[named])
    fitted = LogisticRegression().fit(np.array(rows), right)
    return [float(fitted.intercept_[0]), *fitted.coef_[0].tolist()]
