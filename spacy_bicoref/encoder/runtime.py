"""Finding, converting and running the encoder with ONNX Runtime."""

import hashlib
import os
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from thinc.api import get_current_ops

from ..errors import BicorefError, BicorefWarning, require_extra
from ..files import write_bytes
from .changes import with_changes
from .graph import GRAPH_VERSION, Taps, build_graph

DEFAULT_ENCODER = "google-bert/bert-base-chinese"
REVISION = "8f23c25b06e129b6c986331a13d8d025a92cf0ea"
LAYERS = 9  # the layers above serve masked-word prediction more than reference
ALL_ATTENTION = Taps((LAYERS,), tuple(range(1, LAYERS + 1)))
_FILES = ("config.json", "model.safetensors", "vocab.txt")
_LIBRARIES = ("safetensors", "huggingface_hub")


@dataclass(frozen=True)
class KeyedArrays:
    """Equal where their content is, so that all the components with the same weights share one session."""

    digest: str
    arrays: Mapping[str, np.ndarray] = field(compare=False)

    @classmethod
    def of(cls, arrays: Mapping[str, np.ndarray]) -> "KeyedArrays":
        digest = hashlib.sha256()
        for name in sorted(arrays):
            digest.update(name.encode())
            digest.update(arrays[name].tobytes())
        return cls(digest.hexdigest(), arrays)


_UNCHANGED = KeyedArrays("", {})


def require_libraries() -> None:
    require_extra("accurate", *_LIBRARIES)


def find_encoder(name: str) -> Path:
    """The folder of the encoder's files, downloaded if `name` is the default's."""
    require_libraries()
    cure = f'Download {", ".join(_FILES)} of {DEFAULT_ENCODER} into a folder and set "encoder" to that folder.'
    folder = Path(name).expanduser()
    if name == DEFAULT_ENCODER and not folder.is_dir():
        from huggingface_hub import hf_hub_download

        try:
            folder = [Path(hf_hub_download(name, file, revision=REVISION)).parent for file in _FILES].pop()
        except Exception as error:  # the hub's HTTP client has errors of its own for a download that breaks off
            raise BicorefError(f"Could not download {name} ({error}). {cure}") from error
    if missing := [file for file in _FILES if not (folder / file).is_file()]:
        raise BicorefError(f'The encoder folder "{name}" lacks {", ".join(missing)}. {cure}')
    return folder


def read_weights(folder: Path) -> dict[str, np.ndarray]:
    """The published weights, under the names that the graph builder knows."""
    from safetensors.numpy import load_file

    return {
        name.removeprefix("bert.").replace(".gamma", ".weight").replace(".beta", ".bias"): weight
        for name, weight in load_file(folder / "model.safetensors").items()
    }


def uses_gpu() -> bool:
    """Whether spaCy was told to use a GPU, and the runtime can."""
    if get_current_ops().device_type != "gpu":
        return False
    if "CUDAExecutionProvider" in _runtime().get_available_providers():
        return True
    message = "spaCy was told to use a GPU, but onnxruntime-gpu is not installed, so the encoder runs on the CPU."
    warnings.warn(message, BicorefWarning, stacklevel=2)
    return False


def thread_limit() -> int:
    """0 for none."""
    return int(os.environ.get("OMP_NUM_THREADS") or 0)


def start_session(
    graph: Path | bytes, on_gpu: bool = False, threads: int | None = None, keeps_memory: bool = True
) -> Any:
    runtime = _runtime()
    options = runtime.SessionOptions()
    options.intra_op_num_threads, options.enable_cpu_mem_arena = threads or thread_limit(), keeps_memory
    options.enable_mem_pattern = False  # no two windows are of one length
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    provider = "CUDAExecutionProvider" if on_gpu else "CPUExecutionProvider"
    session = runtime.InferenceSession(graph, options, providers=[provider])
    if not on_gpu:
        session._model_bytes = None  # a second copy of the weights, kept only for a change of provider
    return session


@cache
def open_session(
    folder: Path,
    taps: Taps,
    on_gpu: bool,
    process: int,
    changes: KeyedArrays = _UNCHANGED,
    threads: int | None = None,
) -> Any:
    """Of the published encoder. `process` keys the cache because a session's threads do not survive a fork."""
    return start_session(_converted(folder, taps, changes, not on_gpu), on_gpu, threads)


def _runtime() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, as the library loads
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # in case the user's program has loaded it already
    return onnxruntime


def _converted(folder: Path, taps: Taps, changes: KeyedArrays, quantised: bool) -> Path:
    from huggingface_hub import cached_assets_path

    weights = (folder / "model.safetensors").resolve()
    identity = f"{weights} {weights.stat().st_mtime_ns} {taps} {quantised} {GRAPH_VERSION}{changes.digest}"
    path = cached_assets_path("spacy_bicoref") / f"{hashlib.sha256(identity.encode()).hexdigest()[:16]}.onnx"
    if not path.exists():
        write_bytes(path, build_graph(with_changes(read_weights(folder), changes.arrays), taps, quantised))
    return path
