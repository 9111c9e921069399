"""Why the encoder runs on ONNX Runtime."""

import os
import time
from collections.abc import Callable

import numpy as np

from spacy_bicoref.encoder.runtime import ALL_ATTENTION, DEFAULT_ENCODER, LAYERS, find_encoder, open_session
from spacy_bicoref.errors import require_extra

BATCH, TOKENS, ROUNDS = 2, 384, 6


def tokens_a_second(run: Callable[[], object]) -> float:
    run()
    start = time.perf_counter()
    for _ in range(ROUNDS):
        run()
    return ROUNDS * BATCH * TOKENS / (time.perf_counter() - start)


def main() -> None:
    """Time the encoder's layers on the CPU in PyTorch and in ONNX Runtime."""
    require_extra("embedding-aligner", "torch", "transformers")
    import torch
    from transformers import BertModel

    folder = find_encoder(DEFAULT_ENCODER)
    ids = np.random.default_rng(0).integers(700, 7000, (BATCH, TOKENS))
    model = BertModel.from_pretrained(folder, num_hidden_layers=LAYERS, attn_implementation="eager").eval()
    quantised = torch.ao.quantization.quantize_dynamic(model, {torch.nn.Linear}, dtype=torch.qint8)
    session = open_session(folder, ALL_ATTENTION, False, os.getpid())
    runs = {
        "PyTorch": lambda: model(torch.from_numpy(ids), output_attentions=True),
        "PyTorch int8": lambda: quantised(torch.from_numpy(ids), output_attentions=True),
        "ONNX Runtime int8": lambda: [session.run(None, {"ids": window}) for window in ids],
    }
    with torch.inference_mode():
        for name, run in runs.items():
            print(f"{name}: {tokens_a_second(run):,.0f} tokens a second")
