"""Keeps a renderer in a process of its own, so that a model that hangs or crashes it takes no actor down."""

import contextlib
import ctypes
import os
import pickle
import subprocess
import sys
import threading
from dataclasses import replace
from typing import Any

import ray

from .._errors import Error
from ._drawing import Model, Outcome
from ._recipe import Recipe


def _own_gpu() -> str | None:
    """The PCI address of the first GPU of CUDA_VISIBLE_DEVICES, by which Ray hands them out and which Vulkan ignores."""
    try:
        cuda = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return None
    device, address = ctypes.c_int(), ctypes.create_string_buffer(32)
    failed = (
        cuda.cuInit(0) or cuda.cuDeviceGet(ctypes.byref(device), 0) or cuda.cuDeviceGetPCIBusId(address, 32, device)
    )
    return None if failed else address.value.decode().lower()


def _device(given: dict[str, Any]) -> dict[str, Any]:
    if "adapter" in given or given.get("backend") == "cpu":
        return given
    if not ray.get_runtime_context().get_accelerator_ids().get("GPU"):
        # Any GPU of this machine is another actor's.
        return given if given.get("backend", "auto") != "auto" else {"backend": "cpu"}
    address = _own_gpu()
    if address is None:
        raise Error(
            "which GPU Ray gave this actor cannot be told without NVIDIA's driver; name an adapter", "device-failed"
        )
    return {**given, "adapter": address}


class IsolatedRenderer:
    def __init__(self, recipe: Recipe, threads: int) -> None:
        self.recipe, self.threads = replace(recipe, device=_device(dict(recipe.device))), threads
        self.process: subprocess.Popen[bytes] | None = None

    def _ask(self, process: "subprocess.Popen[bytes]", message: Any) -> Any:
        assert process.stdin and process.stdout
        pickle.dump(message, process.stdin)
        process.stdin.flush()
        return pickle.load(process.stdout)

    def _started(self) -> "subprocess.Popen[bytes]":
        if self.process is None or self.process.poll() is not None:
            script = f"import sys; sys.path[:] = {sys.path!r}; from lustra.ray._drawing import serve; serve()"
            variables = {"XDG_RUNTIME_DIR": "/nonexistent", **os.environ, "RAYON_NUM_THREADS": str(self.threads)}
            pipe = subprocess.PIPE
            process = subprocess.Popen([sys.executable, "-c", script], stdin=pipe, stdout=pipe, env=variables)
            if refusal := self._ask(process, self.recipe):
                _end(process)
                raise refusal
            self.process = process
        return self.process

    def draw(self, model: Model) -> Outcome:
        process, is_late = self._started(), threading.Event()

        def give_up() -> None:
            is_late.set()
            process.kill()

        timer = threading.Timer(self.recipe.timeout, give_up)
        timer.start()
        try:
            outcome: Outcome = self._ask(process, model)
        except (EOFError, OSError, pickle.UnpicklingError):
            status = _end(process)
            if is_late.is_set():
                return Outcome(error=f"{model.name}: it took longer than {self.recipe.timeout:g} s", code="timed-out")
            return Outcome(error=f"{model.name}: the process that drew it ended with status {status}", code="crashed")
        finally:
            timer.cancel()
        if is_late.is_set():
            _end(process)
        return outcome


def _end(process: "subprocess.Popen[bytes]") -> int:
    process.kill()
    with contextlib.suppress(OSError):
        process.communicate()
    return process.wait()
