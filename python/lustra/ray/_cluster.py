"""Starting Ray, and sharing out what it has."""

import contextlib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from unittest import mock

import ray
import ray.data

LOOPBACK = "127.0.0.1"


def start(address: str | None = None) -> None:
    """Joins the cluster at `address` or `RAY_ADDRESS`, unless Ray is running already.

    With neither it starts Ray here: on the loopback address alone, with no dashboard and no usage statistics.
    """
    if ray.is_initialized():
        return
    address = address or os.environ.get("RAY_ADDRESS")
    if address and address != "local":
        ray.init(address=address)
        return
    with on_loopback():
        ray.init(address="local", include_dashboard=False, _node_ip_address=LOOPBACK)


@contextlib.contextmanager
def on_loopback() -> Iterator[None]:
    """Keeps the nodes that start within it off the network, for which Ray has no public switch.

    It takes 127.0.0.1 to mean the machine's outward address unless clusters are off, which it reads as it is imported.
    With neither a dashboard nor statistics it still starts their server, which asks for the cloud's metadata and reports
    that statistics are off.
    """
    os.environ.update({"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"})
    with (
        mock.patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
        mock.patch("ray._private.node.Node.start_api_server"),
    ):
        yield


@dataclass(frozen=True)
class Pool:
    workers: int
    threads: int
    gpus: float

    @classmethod
    def sharing(cls, workers: int | None, gpus: float | None, is_on_cpu: bool) -> "Pool":
        """By default there is a worker for each GPU, or with none for each core."""
        start()
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]  # type: ignore[no-untyped-call]
        all_gpus = sum(node.get("GPU", 0) for node in nodes)
        gpus = float(all_gpus > 0 and not is_on_cpu) if gpus is None else gpus
        if (workers is not None and workers < 1) or not 0 <= gpus <= 1:
            raise ValueError("there must be at least 1 worker, and each takes from 0 to 1 GPU")
        cores = [int(node["CPU"]) for node in nodes if node.get("CPU", 0) >= 1 and node.get("GPU", 0) >= gpus]
        workers = workers or max(1, int(all_gpus / gpus) if gpus else sum(cores))
        return cls(workers, max(1, min(sum(cores) // workers, *cores, 1024)), gpus)

    def arguments(self) -> dict[str, Any]:
        """Those of `map_batches`."""
        actors = ray.data.ActorPoolStrategy(
            min_size=1, max_size=self.workers, initial_size=self.workers, max_tasks_in_flight_per_actor=1
        )
        return {"compute": actors, "num_cpus": 1 if self.gpus else self.threads, "num_gpus": self.gpus}
