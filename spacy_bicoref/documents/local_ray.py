"""A Ray instance for this machine alone, which listens on loopback and contacts no other address."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from unittest.mock import patch

from ..errors import BicorefError, require_extra

_PRIVATE = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_DATA_USAGE_DISABLED": "1",
    # Despite its name this holds on Linux too. Without it Ray opens a socket towards a public DNS server to learn the
    # machine's address, and listens on that, even when it is given 127.0.0.1.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
}
_SPARING = {"RAY_DATA_PARQUET_FOOTER_NUM_ACTORS": "1"}  # eight more processes take longer to start than to read


def import_ray() -> ModuleType:
    require_extra("ray", "ray", "pyarrow", "pandas")
    import ray
    import ray.data

    return ray


@contextmanager
def local_ray(workers: int) -> Iterator[None]:
    """With one CPU more than the workers take, for the tasks that read and write."""
    with patch.dict(os.environ, _PRIVATE | _SPARING):
        ray = import_ray()
        if ray.is_initialized():
            raise BicorefError("Ray is already running in this process. Use that instance, or shut it down first.")
        # Ray has no setting for either. It reads the variable above only once, when it is imported; and even with the
        # dashboard and reporting off, it starts a process that asks the cloud providers' metadata addresses who it is.
        with (
            patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
            patch("ray._private.node.Node.start_api_server"),
        ):
            try:
                ray.init("local", num_cpus=workers + 1, num_gpus=0, include_dashboard=False, logging_level="warning")
                yield
            finally:
                ray.shutdown()
