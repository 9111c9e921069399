"""BERT's lower layers as an ONNX graph, built from the published weights so that users need no PyTorch.

Activations are quantised token by token. The stock quantiser uses one scale for a whole batch, which would make a
document's links depend on the documents beside it.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

GRAPH_VERSION = 3
HEAD_SIZE = 64
NORM_EPSILON = 1e-12
_WEIGHT_LEVELS = 63  # with all 8 bits, sums saturate on processors without VNNI
_RUNTIME = "com.microsoft"


def build_graph(
    weights: Mapping[str, np.ndarray], layers: int, quantised: bool, padded: bool = True
) -> onnx.ModelProto:
    """Inputs: `ids`, and if `padded` a `mask` (very negative for padding). Outputs: `states1`, `attention1` and so on.

    A layer has as many heads and neurons as its weights have, so a pruned encoder is built in the same way.
    """
    builder = _Builder(weights, quantised, padded)
    hidden, outputs = builder.embed(), []
    for layer in range(layers):
        names = f"states{layer + 1}", f"attention{layer + 1}"
        hidden = builder.layer(hidden, f"encoder.layer.{layer}", *names)
        outputs += [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in names]
    inputs = [
        helper.make_tensor_value_info("ids", TensorProto.INT64, ["batch", "tokens"]),
        helper.make_tensor_value_info("mask", TensorProto.FLOAT, ["batch", 1, 1, "tokens"]),
    ]
    graph = helper.make_graph(builder.nodes, "bert", inputs[: 1 + padded], outputs, builder.constants)
    versions = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)]
    return helper.make_model(graph, opset_imports=versions, ir_version=8)


class _Builder:
    def __init__(self, weights: Mapping[str, np.ndarray], quantised: bool, padded: bool) -> None:
        self.weights, self.quantised, self.padded = weights, quantised, padded
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def weight(self, name: str) -> np.ndarray:
        return self.weights[name].astype(np.float32)

    def op(self, kind: str, *inputs: Any, output: str = "", **attributes: Any) -> str:
        names = []
        for value in inputs:
            if not isinstance(value, str):
                self.constants.append(numpy_helper.from_array(np.asarray(value), f"constant{len(self.constants)}"))
            names.append(value if isinstance(value, str) else self.constants[-1].name)
        self.nodes.append(helper.make_node(kind, names, [output or f"{kind}{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def normalise(self, value: str, name: str, output: str = "") -> str:
        scale, bias = self.weight(f"{name}.LayerNorm.weight"), self.weight(f"{name}.LayerNorm.bias")
        return self.op("LayerNormalization", value, scale, bias, output=output, epsilon=NORM_EPSILON)

    def linear(self, value: str, *names: str) -> str:
        """The named layers side by side."""
        matrix = np.concatenate([self.weight(f"{name}.weight") for name in names]).T
        bias = np.concatenate([self.weight(f"{name}.bias") for name in names])
        if not self.quantised:
            return self.op("Add", self.op("MatMul", value, matrix), bias)
        column_scales = np.abs(matrix).max(axis=0) / _WEIGHT_LEVELS + np.float32(1e-12)
        integers = np.rint(matrix / column_scales).astype(np.int8)
        peaks = self.op("ReduceMax", self.op("Abs", value), axes=[-1])
        step, zero = np.float32(1 / 127), np.uint8(128)
        scaled = self.op("QuantizeLinear", self.op("Div", value, peaks), step, zero)
        product = self.op("MatMulIntegerToFloat", scaled, integers, step, column_scales, zero, domain=_RUNTIME)
        return self.op("Add", self.op("Mul", product, peaks), bias)

    def embed(self) -> str:
        positions = self.weight("embeddings.position_embeddings.weight")
        positions += self.weight("embeddings.token_type_embeddings.weight")[0]
        placed = self.op("Slice", positions, [0], self.op("Shape", "ids", start=1))
        words = self.op("Gather", self.weight("embeddings.word_embeddings.weight"), "ids")
        return self.normalise(self.op("Add", words, placed), "embeddings")

    def layer(self, hidden: str, name: str, states: str, attention: str) -> str:
        """The last two are the names of its outputs."""
        heads = len(self.weights[f"{name}.attention.self.query.bias"]) // HEAD_SIZE
        joined = self.linear(hidden, *(f"{name}.attention.self.{part}" for part in ("query", "key", "value")))
        joined = self.op("Transpose", self.op("Reshape", joined, [0, 0, 3 * heads, HEAD_SIZE]), perm=[0, 2, 1, 3])
        query, key, value = (self.op("Slice", joined, [i * heads], [(i + 1) * heads], [1]) for i in range(3))
        scores = self.op("FusedMatMul", query, key, transB=1, alpha=HEAD_SIZE**-0.5, domain=_RUNTIME)
        self.op("Softmax", self.op("Add", scores, "mask") if self.padded else scores, output=attention, axis=-1)
        context = self.op("Transpose", self.op("MatMul", attention, value), perm=[0, 2, 1, 3])
        context = self.linear(self.op("Reshape", context, [0, 0, -1]), f"{name}.attention.output.dense")
        hidden = self.normalise(self.op("Add", context, hidden), f"{name}.attention.output")
        inner = self.op("Gelu", self.linear(hidden, f"{name}.intermediate.dense"), domain=_RUNTIME)
        outer = self.op("Add", self.linear(inner, f"{name}.output.dense"), hidden)
        return self.normalise(outer, f"{name}.output", states)
