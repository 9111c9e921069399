"""How a ranker is trained. The defaults give the bundled fast one; `configs/` can override any of them."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from ...errors import BicorefError
from .backprop import FeedForwardSettings

_ENDS = FeedForwardSettings(width=24, epochs=4, batch_items=3000, most_keys=14000, dense_dropout=0.1)
_STARTS = replace(_ENDS, most_keys=6000)
_RANKER = FeedForwardSettings(members=3, feature_dropout=0.35, dense_dropout=0.2)
_LEAST_READINGS = 800  # documents times passes; with far fewer, adapting hardly moves the weights


@dataclass(frozen=True)
class RankerSettings:
    preset: str = "fast"
    encoder: str | None = None
    pruning_thresholds: tuple[float, ...] = (0.02, 0.01, 0.035)  # the ranker is trained at the first; dev chooses
    ends: FeedForwardSettings = _ENDS
    starts: FeedForwardSettings = _STARTS
    ranker: FeedForwardSettings = _RANKER

    def updated(self, values: Mapping[str, Any]) -> "RankerSettings":
        """With the values of a config's [training] section, whose subsections set hyperparameters."""
        return _updated(self, values)

    def for_adapting(self, documents: int) -> "RankerSettings":
        """With more passes over a small corpus."""

        def lengthened(own: FeedForwardSettings) -> FeedForwardSettings:
            return replace(own, epochs=max(own.epochs, min(own.most_epochs, _LEAST_READINGS // documents)))

        return replace(self, ends=lengthened(self.ends), starts=lengthened(self.starts), ranker=lengthened(self.ranker))


def _updated(record: Any, values: Mapping[str, Any]) -> Any:
    names = [field.name for field in fields(record)]
    if unknown := sorted(set(values) - set(names)):
        raise BicorefError(f"There is no training setting {unknown[0]!r}. Use: {', '.join(names)}.")
    changes = {k: _updated(getattr(record, k), v) if isinstance(v, Mapping) else v for k, v in values.items()}
    if "epochs" in changes:  # a number that is asked for holds for any corpus
        changes.setdefault("most_epochs", changes["epochs"])
    return replace(record, **changes)
