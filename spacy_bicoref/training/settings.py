"""How a model is trained. The defaults give the bundled fast preset's recipe; `configs/` can override any of them."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from ..errors import BicorefError
from .backprop import Recipe


@dataclass(frozen=True)
class Settings:
    preset: str = "fast"
    encoder: str | None = None
    pruning_thresholds: tuple[float, ...] = (0.02, 0.01, 0.035)  # the ranker is trained at the first; dev chooses
    ends: Recipe = Recipe(width=24, epochs=4, batch_items=3000, most_keys=14000, dense_dropout=0.1)  # noqa: RUF009
    starts: Recipe = Recipe(width=24, epochs=4, batch_items=3000, most_keys=6000, dense_dropout=0.1)  # noqa: RUF009
    ranker: Recipe = Recipe(members=3, feature_dropout=0.35, dense_dropout=0.2)  # noqa: RUF009

    def updated(self, values: Mapping[str, Any]) -> "Settings":
        """With the values of a config's [training] section, whose subsections change recipes."""
        return _updated(self, values)


def _updated(record: Any, values: Mapping[str, Any]) -> Any:
    names = [field.name for field in fields(record)]
    if unknown := sorted(set(values) - set(names)):
        raise BicorefError(f"There is no training setting {unknown[0]!r}. Use: {', '.join(names)}.")
    changes = {k: _updated(getattr(record, k), v) if isinstance(v, Mapping) else v for k, v in values.items()}
    return replace(record, **changes)
