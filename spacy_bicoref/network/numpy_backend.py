"""Running the scorers without PyTorch."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ..encoder.runtime import start_session


class NumpyBackend:
    def __init__(self, weights: Mapping[str, np.ndarray]) -> None:
        self.weights = {name: weight.astype(np.float32) for name, weight in weights.items()}

    def __getstate__(self) -> dict[str, Any]:
        return {"weights": self.weights}

    def linear(self, name: str, inputs: np.ndarray, width: int) -> np.ndarray:
        return inputs @ self.weights[f"layers.{name}.weight"].T + self.weights[f"layers.{name}.bias"]

    def embed(self, name: str, ids: np.ndarray, count: int, width: int) -> np.ndarray:
        return self.weights[f"layers.{name}.weight"][ids]

    def recur(self, inputs: np.ndarray, lengths: Sequence[int]) -> np.ndarray:
        texts = np.split(inputs, np.cumsum(lengths)[:-1])
        return np.vstack([self._lstm.run(None, {"in": text[:, None]})[0].reshape(text.shape) for text in texts])

    def standardise(self, states: np.ndarray) -> np.ndarray:
        return (states - self.weights["mean"]) / self.weights["deviation"]

    def normalise(self, inputs: np.ndarray) -> np.ndarray:
        return (inputs - inputs.mean(1, keepdims=True)) / np.sqrt(inputs.var(1, keepdims=True) + 1e-5)

    def relu(self, inputs: np.ndarray) -> np.ndarray:
        return np.maximum(inputs, 0)

    def drop(self, inputs: np.ndarray) -> np.ndarray:
        return inputs

    def take(self, inputs: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return inputs[rows]

    def join(self, parts: Sequence[np.ndarray]) -> np.ndarray:
        return np.hstack(parts)

    @cached_property
    def _lstm(self) -> Any:
        """A session of one thread, which survives a fork."""
        from onnx import TensorProto, helper, numpy_helper

        def both_ways(name: str) -> np.ndarray:
            ways = np.stack([self.weights[f"layers.lstm.{name}_l0{way}"] for way in ("", "_reverse")])
            gates = np.split(ways, 4, axis=1)
            return np.concatenate([gates[k] for k in (0, 3, 1, 2)], axis=1)  # PyTorch's order, then ONNX's

        arrays = {"W": both_ways("weight_ih"), "R": both_ways("weight_hh")}
        arrays["B"] = np.hstack([both_ways("bias_ih"), both_ways("bias_hh")])
        size = arrays["R"].shape[2]
        node = helper.make_node("LSTM", ["in", *arrays], ["out"], direction="bidirectional", hidden_size=size)
        inputs, outputs = ([helper.make_tensor_value_info(name, TensorProto.FLOAT, None)] for name in ("in", "out"))
        constants = [numpy_helper.from_array(array, name) for name, array in arrays.items()]
        graph = helper.make_graph([node], "lstm", inputs, outputs, constants)
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
        return start_session(model.SerializeToString(), threads=1)
