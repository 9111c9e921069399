"""The scorers on ONNX Runtime. Each of their steps is traced into a graph when it is first taken."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np

from ..encoder.onnx_writer import OnnxWriter
from ..encoder.runtime import start_session
from .scorers import Scorers, Widths


@dataclass
class Symbol:
    """A tensor of the graph that is being traced."""

    graph: OnnxWriter
    name: str

    def op(self, kind: str, *others: Any, **attributes: Any) -> "Symbol":
        inputs = (other.name if isinstance(other, Symbol) else other for other in others)
        return Symbol(self.graph, self.graph.op(kind, self.name, *inputs, **attributes))

    def _with(self, kind: str, other: "Symbol | float") -> "Symbol":
        return self.op(kind, other if isinstance(other, Symbol) else self.graph.op("CastLike", other, self.name))

    def __add__(self, other: "Symbol | float") -> "Symbol":
        return self._with("Add", other)

    def __sub__(self, other: "Symbol | float") -> "Symbol":
        return self._with("Sub", other)

    def __mul__(self, other: "Symbol | float") -> "Symbol":
        return self._with("Mul", other)

    __rmul__ = __mul__

    def __getitem__(self, column: tuple[slice, int]) -> "Symbol":
        return self.op("Gather", column[1], axis=1)


class GraphBackend:
    def __init__(self, weights: Mapping[str, np.ndarray]) -> None:
        self.weights = weights

    def _layer(self, name: str) -> np.ndarray:
        return self.weights[f"layers.{name}"].astype(np.float32)

    def linear(self, name: str, inputs: Symbol, width: int) -> Symbol:
        return inputs.op("Gemm", self._layer(f"{name}.weight"), self._layer(f"{name}.bias"), transB=1)

    def embed(self, name: str, ids: Symbol, count: int, width: int) -> Symbol:
        return Symbol(ids.graph, ids.graph.op("Gather", self._layer(f"{name}.weight"), ids.name))

    def recur(self, inputs: Symbol, lengths: Sequence[int]) -> Symbol:
        assert len(lengths) == 1, "a graph reads one text at a time"

        def both_ways(name: str) -> np.ndarray:
            gates = np.split(np.stack([self._layer(f"lstm.{name}_l0{way}") for way in ("", "_reverse")]), 4, axis=1)
            return np.concatenate([gates[k] for k in (0, 3, 1, 2)], axis=1)  # PyTorch's order, then ONNX's

        inward, onward, *biases = map(both_ways, ("weight_ih", "weight_hh", "bias_ih", "bias_hh"))
        settings = {"direction": "bidirectional", "hidden_size": onward.shape[2]}
        return inputs.op("Unsqueeze", [1]).op("LSTM", inward, onward, np.hstack(biases), **settings).op("Flatten")

    def standardise(self, states: Symbol) -> Symbol:
        return states.op("Sub", self.weights["mean"]).op("Div", self.weights["deviation"])

    def normalise(self, inputs: Symbol, width: int) -> Symbol:
        return inputs.op("LayerNormalization", np.ones(width, np.float32))

    def relu(self, inputs: Symbol) -> Symbol:
        return inputs.op("Relu")

    def drop(self, inputs: Symbol) -> Symbol:
        return inputs

    def take(self, inputs: Symbol, rows: Symbol) -> Symbol:
        return inputs.op("Gather", rows)

    def join(self, parts: Sequence[Symbol]) -> Symbol:
        return parts[0].op("Concat", *parts[1:], axis=1)


def _mapped(value: Any, kind: type, change: Callable[[Any], Any]) -> Any:
    """With everything of that kind changed, inside tuples too."""
    if not isinstance(value, tuple):
        return change(value) if isinstance(value, kind) else value
    parts = [_mapped(part, kind, change) for part in value]
    return tuple(parts) if type(value) is tuple else type(value)(*parts)


def _widened(array: np.ndarray) -> np.ndarray:
    return array.astype(np.float32 if array.dtype.kind == "f" else np.int64, copy=False)


class _Trace:
    """One step's graph. Its session has one thread, and so survives a fork."""

    def __init__(self, step: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
        graph, numbers, outputs = OnnxWriter(), count(), dict[str, str]()

        def declared(array: np.ndarray) -> Symbol:
            return Symbol(graph, graph.input(f"in{next(numbers)}", _widened(array).dtype, array.ndim))

        def returned(symbol: Symbol) -> int:
            outputs[f"out{len(outputs)}"] = symbol.name
            return len(outputs) - 1

        self.result = _mapped(step(*_mapped(arguments, np.ndarray, declared)), Symbol, returned)
        self.session = start_session(graph.finish(outputs), threads=1, keeps_memory=False)

    def __call__(self, arguments: tuple[Any, ...]) -> Any:
        arrays: list[np.ndarray] = []
        _mapped(arguments, np.ndarray, arrays.append)
        outputs = self.session.run(None, {f"in{k}": _widened(array) for k, array in enumerate(arrays)})
        return _mapped(self.result, int, outputs.__getitem__)


def _compiled(step: Callable[..., Any]) -> Any:
    def run(self: "CompiledScorers", *arguments: Any) -> Any:
        if step not in self.traces:
            self.traces[step] = _Trace(step, (self, *arguments))
        return self.traces[step](arguments)

    return run


class CompiledScorers(Scorers):
    def __init__(self, weights: Mapping[str, np.ndarray], widths: Widths) -> None:
        super().__init__(GraphBackend(weights), widths)
        self.traces: dict[Callable[..., Any], _Trace] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"traces": {}}

    read = _compiled(Scorers.read)
    spans = _compiled(Scorers.spans)
    places = _compiled(Scorers.places)
    queries = _compiled(Scorers.queries)
    traits = _compiled(Scorers.traits)
    pairs = _compiled(Scorers.pairs)
    refine = _compiled(Scorers.refine)
