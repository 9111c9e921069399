"""The training loop, which runs by the clock and resumes from its checkpoint."""

import random
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from tqdm import tqdm

from ...network.scorers import Scorers, Widths
from .examples import Example, Examples
from .loss import losses
from .torch_backend import TorchBackend
from .tuning import TunedEncoder

Weights = dict[str, np.ndarray]
_Text = tuple[str, int]  # an example's key and length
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


TUNING = Hyperparameters(minutes=60, learning_rate=6e-4, encoder_rate=4e-4, averaging=0.996)
DISTILLING = Hyperparameters(minutes=60, learning_rate=4e-4, dropout=0.1, batch_characters=800, averaging=0.98)
ADAPTING = Hyperparameters(minutes=60, epochs=3, learning_rate=4e-4, batch_characters=800, averaging=0.95)


@contextmanager
def _quick_products() -> Iterator[None]:
    """Processors that can multiply in bfloat16 are three times as quick for it."""
    before = torch.get_float32_matmul_precision()
    torch.set_float32_matmul_precision("medium")
    try:
        yield
    finally:
        torch.set_float32_matmul_precision(before)


@_quick_products()
def fit(
    weights: Mapping[str, np.ndarray],
    widths: Widths,
    examples: Examples,
    settings: Hyperparameters,
    checkpoint: Path | None = None,
    encoder: TunedEncoder | None = None,
) -> Weights:
    """Go on from `weights`. An `encoder` is tuned in place."""
    for seed in (random.seed, np.random.seed, torch.manual_seed):
        seed(0)
    torch.set_flush_denormal(True)
    backend = TorchBackend(weights, settings.dropout)
    scorers = Scorers(backend, widths)
    for key, _ in examples.keys:  # a layer is made when it is first used
        if "links" in losses(scorers, [examples.store[key]], encoder):
            break
    tuned = [parameter for parameter in encoder.parameters() if parameter.requires_grad] if encoder else []
    parameters: list[torch.Tensor] = [*backend.parameters(), *tuned]
    groups = [
        {"params": list(backend.parameters()), "weight_decay": settings.weight_decay},
        {"params": tuned, "weight_decay": 0},
    ]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    average, done = [parameter.detach().clone() for parameter in parameters], Counter[str]()
    if checkpoint and checkpoint.exists():
        state, moments, average, progress = torch.load(checkpoint)
        _assign(parameters, state)
        optimiser.load_state_dict(moments)
        done.update(progress)
        random.seed(done["steps"])
    total = settings.epochs * sum(length for _, length in examples.keys)
    batches = _batches(examples.keys, settings.batch_characters)
    began = time.monotonic() - done["milliseconds"] / 1000
    saved, running = time.monotonic(), 0.0
    with tqdm(
        total=100, desc="Training", unit="%", bar_format="{l_bar}{bar}| {remaining}{postfix}", mininterval=5
    ) as bar:
        while (share := max((time.monotonic() - began) / (60 * settings.minutes), done["characters"] / total)) < 1:
            batch = [examples.store[key] for key, _ in next(batches)]
            done.update(steps=1, characters=sum(example.length for example in batch))
            pace = min(done["steps"] / _WARM_UP, 1) * min(1.0, 0.02 + 1.3 * (1 - share))
            for group, rate in zip(
                optimiser.param_groups, (settings.learning_rate, settings.encoder_rate), strict=True
            ):
                group["lr"] = rate * pace
            loss = torch.stack(list(losses(scorers, batch, encoder).values())).sum() * 10 / settings.batch_characters
            optimiser.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(parameters, 3.0, foreach=True)
            optimiser.step()
            with torch.no_grad():
                torch._foreach_lerp_(average, parameters, max(1 - settings.averaging, 9 / (9 + done["steps"])))
            running += (loss.item() - running) / min(done["steps"], 200)
            bar.set_postfix(loss=running, characters=done["characters"], refresh=False)
            bar.update(100 * share - bar.n)
            if checkpoint and time.monotonic() - saved > _CHECKPOINT_EVERY:
                done["milliseconds"] = int(1000 * (time.monotonic() - began))
                torch.save((parameters, optimiser.state_dict(), average, dict(done)), checkpoint)
                saved = time.monotonic()
    _assign(parameters, average)
    return backend.weights()


@torch.no_grad()
def _assign(parameters: Sequence[torch.Tensor], values: Sequence[torch.Tensor]) -> None:
    for parameter, value in zip(parameters, values, strict=True):
        parameter.copy_(value)


def _batches(texts: Sequence[_Text], size: int) -> Iterator[list[_Text]]:
    """Epoch after epoch. A batch is a few groups of texts of like length, which the LSTM reads side by side."""
    while True:
        groups = list(_fill([[t] for t in sorted(texts, key=lambda t: t[1] * random.uniform(1, 1.08))], size // 3))
        random.shuffle(groups)
        yield from _fill([sorted(group, key=lambda text: text[1]) for group in groups], size)


def _fill(parts: Sequence[list[_Text]], size: int) -> Iterator[list[_Text]]:
    batch: list[_Text] = []
    for part in parts:
        batch += part
        if sum(length for _, length in batch) >= 0.85 * size:
            yield batch
            batch = []
    if batch:
        yield batch


def standardisation(examples: Sequence[Example]) -> Weights:
    states = np.vstack([example.states[::7] for example in examples], dtype=np.float32)
    return {"mean": states.mean(0), "deviation": states.std(0) + 1e-3}
