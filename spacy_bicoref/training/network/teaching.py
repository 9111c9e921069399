"""Training a network on a user's documents."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ...archive import Archive
from ...corpus.document import Document
from ...corpus.jsonl import read_jsonl
from ...errors import BicorefError
from ...model import ModelSettings
from ...network.model import Network
from .calibrate import calibrated
from .fit import ADAPTING, Hyperparameters
from .trainer import NetworkTrainer

REHEARSAL = Path(__file__).with_name("rehearsal.jsonl")
_FROM_SCRATCH = Hyperparameters(minutes=600, epochs=8)


def network_teacher(
    base: Network, values: Mapping[str, Any], cache: Path | None, from_scratch: bool
) -> Callable[[Sequence[Document], Sequence[Document]], Archive]:
    """A function from a corpus and a dev set to new weights. `values` replace hyperparameters, and are checked now."""
    for name, value in values.items():
        if name not in Hyperparameters._fields:
            raise BicorefError(f"There is no training setting {name!r}. Use: {', '.join(Hyperparameters._fields)}.")
        if not isinstance(value, int | float) or value < 0 or (value == 0 and name in ("minutes", "epochs")):
            raise BicorefError(f"The training setting {name!r} is {value!r}. Give a positive number.")
    folder, preset = str(base.encoder.folder) if base.encoder.folder else None, base.archive.values["preset"]
    trainer, settings = NetworkTrainer(cache, folder), (_FROM_SCRATCH if from_scratch else ADAPTING)._replace(**values)

    def teach(documents: Sequence[Document], dev: Sequence[Document]) -> Archive:
        if from_scratch:
            trained = trainer.afresh(preset, documents, settings, base.archive.part("encoder"))
        else:
            trained = trainer.adapted(base.archive, documents, read_jsonl(REHEARSAL), settings)
        return calibrated(Network(ModelSettings("network", preset, folder, trained)), dev) if dev else trained

    return teach
