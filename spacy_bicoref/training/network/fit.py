"""The training loop, which runs by the clock and resumes from its checkpoint."""

import random
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from tqdm import tqdm

from ...network.scorers import Scorers, Widths
from .examples import Example
from .loss import losses
from .student import Student
from .torch_backend import TorchBackend

Weights = dict[str, np.ndarray]
_CHECKPOINT_EVERY = 240  # seconds
_WARM_UP = 60  # steps


class Hyperparameters(NamedTuple):
    minutes: float
    epochs: float = 100  # the run ends at whichever comes first
    learning_rate: float = 1.2e-3
    encoder_rate: float = 2e-4
    weight_decay: float = 0.08
    dropout: float = 0.15
    batch_characters: int = 1100
    averaging: float = 0.997  # the weights returned are a moving average


DISTILLING = Hyperparameters(minutes=60, learning_rate=4e-4, dropout=0.1, batch_characters=800, averaging=0.98)
ADAPTING = Hyperparameters(minutes=60, epochs=3, learning_rate=4e-4, batch_characters=800, averaging=0.95)


def fit(
    weights: Mapping[str, np.ndarray],
    widths: Widths,
    examples: Sequence[Example],
    settings: Hyperparameters,
    checkpoint: Path | None = None,
    student: Student | None = None,
) -> Weights:
    """Go on from `weights`. A `student` is tuned in place."""
    for seed in (random.seed, np.random.seed, torch.manual_seed):
        seed(0)
    torch.set_flush_denormal(True)
    backend = TorchBackend(weights, settings.dropout)
    scorers = Scorers(backend, widths)
    losses(scorers, [next((example for example in examples if example.links), examples[0])], student)  # makes layers
    trained = torch.nn.ModuleList([backend, *([student] if student else [])])
    parameters, tuned = (
        list(backend.parameters()),
        [p for p in student.parameters() if p.requires_grad] if student else [],
    )
    groups = [{"params": parameters, "weight_decay": settings.weight_decay}, {"params": tuned, "weight_decay": 0}]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    average, done = [parameter.detach().clone() for parameter in parameters], Counter[str]()
    if checkpoint and checkpoint.exists():
        state, moments, average, progress = torch.load(checkpoint)
        trained.load_state_dict(state)
        optimiser.load_state_dict(moments)
        done.update(progress)
        random.seed(done["steps"])

    def averaged() -> Weights:
        names = (name for name, _ in backend.named_parameters())
        return backend.weights() | {name: weight.numpy().copy() for name, weight in zip(names, average, strict=True)}

    total, batches = settings.epochs * sum(map(len, examples)), _batches(examples, settings.batch_characters)
    began = time.monotonic() - done["milliseconds"] / 1000
    saved, running = time.monotonic(), 0.0
    with tqdm(
        total=100, desc="Training", unit="%", bar_format="{l_bar}{bar}| {remaining}{postfix}", mininterval=5
    ) as bar:
        while (share := max((time.monotonic() - began) / (60 * settings.minutes), done["characters"] / total)) < 1:
            batch = next(batches)
            done.update(steps=1, characters=sum(map(len, batch)))
            pace = min(done["steps"] / _WARM_UP, 1) * min(1.0, 0.02 + 1.3 * (1 - share))
            for group, rate in zip(
                optimiser.param_groups, (settings.learning_rate, settings.encoder_rate), strict=True
            ):
                group["lr"] = rate * pace
            loss = torch.stack(list(losses(scorers, batch, student).values())).sum() * 10 / settings.batch_characters
            optimiser.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(parameters + tuned, 3.0, foreach=True)
            optimiser.step()
            with torch.no_grad():
                torch._foreach_lerp_(average, parameters, max(1 - settings.averaging, 9 / (9 + done["steps"])))
            running += (loss.item() - running) / min(done["steps"], 200)
            bar.set_postfix(loss=running, characters=done["characters"], refresh=False)
            bar.update(100 * share - bar.n)
            if checkpoint and time.monotonic() - saved > _CHECKPOINT_EVERY:
                done["milliseconds"] = int(1000 * (time.monotonic() - began))
                torch.save((trained.state_dict(), optimiser.state_dict(), average, dict(done)), checkpoint)
                saved = time.monotonic()
    return averaged()


def _batches(examples: Sequence[Example], size: int) -> Iterator[list[Example]]:
    """Epoch after epoch. A batch is a few groups of texts of like length, which the LSTM reads side by side."""
    while True:
        groups = list(_fill([[e] for e in sorted(examples, key=lambda e: len(e) * random.uniform(1, 1.08))], size // 3))
        random.shuffle(groups)
        yield from _fill([sorted(group, key=len) for group in groups], size)


def _fill(parts: Sequence[list[Example]], size: int) -> Iterator[list[Example]]:
    batch: list[Example] = []
    for part in parts:
        batch += part
        if sum(map(len, batch)) >= 0.85 * size:
            yield batch
            batch = []
    if batch:
        yield batch


def standardisation(examples: Sequence[Example]) -> Weights:
    states = np.vstack([example.text.states[::7] for example in examples[:1000]], dtype=np.float32)
    return {"mean": states.mean(0), "deviation": states.std(0) + 1e-3}
