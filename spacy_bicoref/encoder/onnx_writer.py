"""Writing an ONNX graph, node by node."""

from collections.abc import Mapping
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from typing import Any

import numpy as np

RUNTIME = "com.microsoft"  # the domain of ONNX Runtime's own operators
_VERSIONS = {"": 17, RUNTIME: 1}


@cache
def _schema() -> Any:
    """ONNX's protobuf messages alone. Importing the whole package would add a second to every start."""
    package: Any = find_spec("onnx")
    spec: Any = PathFinder.find_spec("onnx.onnx_ml_pb2", package.submodule_search_locations)
    spec.loader.exec_module(module := module_from_spec(spec))
    return module


def element_type(dtype: Any) -> int:
    name = np.dtype(dtype).name
    return _schema().TensorProto.DataType.Value({"float32": "float", "float64": "double"}.get(name, name).upper())


class OnnxWriter:
    """A tensor is known by its name."""

    def __init__(self) -> None:
        versions = [{"domain": domain, "version": version} for domain, version in _VERSIONS.items()]
        self._model = _schema().ModelProto(ir_version=8, opset_import=versions, graph={"name": "bicoref"})
        self._graph = self._model.graph

    def input(self, name: str, dtype: Any, rank: int) -> str:
        tensor = {"elem_type": element_type(dtype), "shape": {"dim": [{}] * rank}}
        return self._graph.input.add(name=name, type={"tensor_type": tensor}).name

    def op(self, kind: str, *inputs: Any, domain: str = "", **attributes: str | float | list[int]) -> str:
        """An input that is no name becomes a constant."""
        names = [value if isinstance(value, str) else self._constant(np.asarray(value)) for value in inputs]
        output = f"{kind}{len(self._graph.node)}"
        node = self._graph.node.add(op_type=kind, domain=domain, input=names, output=[output])
        for name, value in attributes.items():
            if isinstance(value, str):
                node.attribute.add(name=name, type="STRING", s=value.encode())
            elif isinstance(value, float):
                node.attribute.add(name=name, type="FLOAT", f=value)
            elif isinstance(value, int):
                node.attribute.add(name=name, type="INT", i=value)
            else:
                node.attribute.add(name=name, type="INTS", ints=value)
        return output

    def finish(self, outputs: Mapping[str, str]) -> bytes:
        """`outputs` gives each one's tensor."""
        for name, tensor in outputs.items():
            self._graph.node.add(op_type="Identity", input=[tensor], output=[name])
            self._graph.output.add(name=name)
        return self._model.SerializeToString()

    def _constant(self, array: np.ndarray) -> str:
        name, kind = f"constant{len(self._graph.initializer)}", element_type(array.dtype)
        return self._graph.initializer.add(name=name, data_type=kind, dims=array.shape, raw_data=array.tobytes()).name
