"""OpenVINO, kept from reporting usage, on one thread, with compiled networks cached on disk."""

import hashlib
import os
import sys
import threading
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from actionrec import __version__
from actionrec.arrays import Array
from actionrec.errors import OutputError, WeightsError
from actionrec.files import atomic_write
from actionrec.networks.weights import Weights, folder, provide

_CHECKSUM_BYTES = 4


@cache
def openvino() -> Any:
    """The library. Importing it plainly loads its model converter, which sends usage data."""
    blocked = [name for name in ("openvino_telemetry", "openvino.tools.ovc") if name not in sys.modules]
    sys.modules.update(dict.fromkeys(blocked))  # type: ignore[arg-type]
    try:
        import openvino
    finally:
        for name in blocked:
            del sys.modules[name]
    return openvino


@cache
def core() -> Any:
    return openvino().Core()


class Network:
    """A compiled network. `build` makes its graph from the weights' file; `variant` names that graph."""

    def __init__(self, weights: Weights, build: Callable[[Path], Any], variant: str = "") -> None:
        # Work is shared out by clip, so one thread each is fastest, and gives the same digits for any --jobs.
        options: dict[str, Any] = {"INFERENCE_NUM_THREADS": 1, "NUM_STREAMS": 1, "ENABLE_CPU_PINNING": False}
        if os.environ.get("ACTIONREC_FLOAT32"):
            options["INFERENCE_PRECISION_HINT"] = "f32"
        processor = [core().get_property("CPU", p) for p in ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")]
        facts = __version__, openvino().__version__, weights.sha256, variant, options, processor
        cached = folder() / "compiled" / f"{hashlib.sha256(ascii(facts).encode()).hexdigest()[:24]}.blob"
        try:
            self._blob = _mapped(cached)  # the network reads from it for as long as it lives
            self._compiled = core().import_model(self._blob, "CPU", options)
        except (OSError, ValueError, RuntimeError):  # not there yet, or damaged
            self._compiled = _compiled(weights, build, options, cached)
        self._threads = threading.local()

    def __call__(self, *inputs: Array) -> tuple[Array, ...]:
        if not hasattr(self._threads, "request"):  # a request serves one thread
            self._threads.request = self._compiled.create_infer_request()
        return self._threads.request.infer(inputs, share_inputs=True).to_tuple()


def _mapped(cached: Path) -> Any:
    """So that workers share one copy. OpenVINO would run damaged numbers without a word, hence the check."""
    data = np.memmap(cached, mode="c")
    if _checksum(data[:-_CHECKSUM_BYTES].data) != data[-_CHECKSUM_BYTES:].tobytes():
        raise ValueError("damaged")
    return openvino().Tensor(data[:-_CHECKSUM_BYTES], shared_memory=True)


def _checksum(data: memoryview) -> bytes:
    return zlib.crc32(data).to_bytes(_CHECKSUM_BYTES)


def _compiled(weights: Weights, build: Callable[[Path], Any], options: dict[str, Any], cached: Path) -> Any:
    provide([weights])
    if not weights.is_sound():
        raise WeightsError(f"{weights.path} is damaged; run 'actionrec download weights' to fetch it again")
    compiled = core().compile_model(build(weights.path), "CPU", options)
    with suppress(OSError, OutputError):  # the cache only saves time
        cached.parent.mkdir(exist_ok=True)
        with atomic_write(cached) as file:
            data = compiled.export_model().getbuffer()
            file.writelines([data, _checksum(data)])
    return compiled
