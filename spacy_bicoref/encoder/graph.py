"""BERT's lower layers as an ONNX graph, built from the weights so that users need no PyTorch.

Activations are quantised token by token. The stock quantiser uses one scale for all, which a few outliers would set.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from .onnx_writer import RUNTIME, OnnxWriter, element_type
from .packing import SCALE, pack_weights, unpacked

GRAPH_VERSION = 4
HEAD_SIZE = 64
NORM_EPSILON = 1e-12
ROOT_LEVELS = 255
_WEIGHT_LEVELS = 63  # with all 8 bits, sums saturate on processors without VNNI
_WORDS = "embeddings.word_embeddings.weight"


class Taps(NamedTuple):
    """The layers, counted from 1, whose output is read. The defaults are the network's."""

    states: Sequence[int] = (5, 9)
    attention: Sequence[int] = (3, 4, 5, 6, 7, 8, 9)


def build_graph(weights: Mapping[str, np.ndarray], taps: Taps, quantised: bool) -> bytes:
    """From `ids` [tokens] to the tapped states side by side, and then each tapped attention [heads, tokens, tokens].

    Attention is given as its square root, in bytes. The weights may be packed, and pruned.
    """
    builder = _Builder(weights, quantised)
    hidden, states, attention = builder.embed(builder.input("ids", np.int64, 1)), [], {}
    for layer in range(1, max(taps.states) + 1):
        hidden, heads = builder.layer(hidden, f"encoder.layer.{layer - 1}")
        if layer in taps.states:
            states.append(hidden)
        if layer in taps.attention:
            attention[f"attention{layer}"] = builder.roots(heads)
    return builder.finish({"states": builder.op("Concat", *states, axis=1), **attention})


class _Builder(OnnxWriter):
    def __init__(self, weights: Mapping[str, np.ndarray], quantised: bool) -> None:
        super().__init__()
        self.weights, self.quantised = weights, quantised

    def weight(self, name: str) -> np.ndarray:
        return unpacked(self.weights, name)

    def integers(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """A matrix, and the scales of its rows."""
        is_packed = name + SCALE in self.weights
        packed = self.weights if is_packed else pack_weights({name: self.weight(name)}, _WEIGHT_LEVELS)
        return packed[name], packed[name + SCALE]

    def roots(self, attention: str) -> str:
        return self.op("QuantizeLinear", self.op("Sqrt", attention), np.float32(1 / ROOT_LEVELS), np.uint8(0))

    def normalise(self, value: str, name: str) -> str:
        scale, bias = self.weight(f"{name}.LayerNorm.weight"), self.weight(f"{name}.LayerNorm.bias")
        return self.op("LayerNormalization", value, scale, bias, epsilon=NORM_EPSILON)

    def linear(self, value: str, *names: str) -> str:
        """The named layers side by side."""
        bias = np.concatenate([self.weight(f"{name}.bias") for name in names])
        if not self.quantised:
            return self.op("Gemm", value, np.vstack([self.weight(f"{name}.weight") for name in names]), bias, transB=1)
        matrix, scales = map(np.vstack, zip(*(self.integers(f"{name}.weight") for name in names), strict=True))
        highest, lowest = (self.op(kind, value, axes=[1]) for kind in ("ReduceMax", "ReduceMin"))
        steps = self.op("Mul", self.op("Max", highest, self.op("Neg", lowest)), np.float32(1 / 127))
        by_token, zero = self.op("Squeeze", steps, [1]), np.uint8(128)
        zeros = self.op("Expand", zero, self.op("Shape", by_token))
        scaled = self.op("QuantizeLinear", value, by_token, zeros, axis=0)
        product = self.op("MatMulIntegerToFloat", scaled, matrix.T, steps, scales[:, 0], zero, domain=RUNTIME)
        return self.op("Add", product, bias)

    def embed(self, ids: str) -> str:
        positions = self.weight("embeddings.position_embeddings.weight")
        positions = positions + self.weight("embeddings.token_type_embeddings.weight")[0]
        placed = self.op("Slice", positions, [0], self.op("Shape", ids))
        words = self.op("Cast", self.op("Gather", self.weights[_WORDS], ids), to=element_type(np.float32))
        if _WORDS + SCALE in self.weights:
            words = self.op("Mul", words, self.op("Gather", self.weights[_WORDS + SCALE], ids))
        return self.normalise(self.op("Add", words, placed), "embeddings")

    def layer(self, hidden: str, name: str) -> tuple[str, str]:
        """Its states and its attention."""
        heads = len(self.weights[f"{name}.attention.self.query.bias"]) // HEAD_SIZE
        joined = self.linear(hidden, *(f"{name}.attention.self.{part}" for part in ("query", "key", "value")))
        joined = self.op("Transpose", self.op("Reshape", joined, [0, 3 * heads, HEAD_SIZE]), perm=[1, 0, 2])
        query, key, value = (self.op("Slice", joined, [i * heads], [(i + 1) * heads]) for i in range(3))
        scores = self.op("FusedMatMul", query, key, transB=1, alpha=HEAD_SIZE**-0.5, domain=RUNTIME)
        attention = self.op("Softmax", scores, axis=-1)
        context = self.op("Transpose", self.op("MatMul", attention, value), perm=[1, 0, 2])
        context = self.linear(self.op("Reshape", context, [0, -1]), f"{name}.attention.output.dense")
        hidden = self.normalise(self.op("Add", context, hidden), f"{name}.attention.output")
        inner = self.op("Gelu", self.linear(hidden, f"{name}.intermediate.dense"), domain=RUNTIME)
        outer = self.op("Add", self.linear(inner, f"{name}.output.dense"), hidden)
        return self.normalise(outer, f"{name}.output"), attention
