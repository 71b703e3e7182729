"""Runs networks: with torch on a GPU, and with ONNX Runtime on the CPU."""

import ctypes
import logging
import os
import platform
import sys
from collections.abc import Callable
from contextlib import nullcontext
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from threading import Lock
from typing import Final

from facedesk.core.faces.networks.cache import converted
from facedesk.core.faces.networks.weights import read_weights
from facedesk.core.faces.vision.face import Floats, Image
from facedesk.core.faces.vision.network import Network
from facedesk.core.system.language import tr
from facedesk.core.system.parallel import CORES, is_one_of_many

# ONNX Runtime reads this when it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

onnxruntime.disable_telemetry_events()
log = logging.getLogger(__name__)

_LARGE: Final = 10_000_000
_MIDDLING: Final = 7_000_000
"""Sizes of ONNX files. A small network runs no faster on several threads."""
_PROVIDERS: Final = {"cuda": "CUDAExecutionProvider", "mps": "CoreMLExecutionProvider"}
_ONE_MPS_CALL: Final = Lock()
"""Apple's driver can abort the process when two threads call it at once."""

Notify = Callable[[str], None]


class Runtime:
    """Hands out networks on one device. After any GPU error, all of them carry on on the CPU."""

    def __init__(self, models: Path, device: str = "auto", notify: Notify = log.warning) -> None:
        self.models, self._notify = models, notify
        self.device = best_device() if device == "auto" else device

    def network(self, name: str, int8: bool = False) -> Network:
        """Load a network of the catalogue. `int8` matters on the CPU only."""
        return self._on_device(
            lambda: torch_network(self.models, name, self.device),
            lambda: onnx_network(converted(self.models, name, int8)),
        )

    def onnx_file(self, onnx: bytes) -> Network:
        """Load a user's own network. It runs on the GPU if ONNX Runtime was built for that."""
        provider = _PROVIDERS.get(self.device)
        if provider not in onnxruntime.get_available_providers():
            return onnx_network(onnx)
        return self._on_device(
            lambda: _runner(onnx_session(onnx, provider=provider)), lambda: onnx_network(onnx)
        )

    def _on_device(self, for_gpu: Callable[[], Network], for_cpu: Callable[[], Network]) -> Network:
        on_cpu = cache(for_cpu)

        def run(pixels: Image) -> list[Floats]:
            if self.device != "cpu":
                try:
                    with _ONE_MPS_CALL if self.device == "mps" else nullcontext():
                        return on_gpu(pixels)
                except Exception:
                    self._leave_gpu()
            return on_cpu()(pixels)

        if self.device != "cpu":
            try:
                with _ONE_MPS_CALL if self.device == "mps" else nullcontext():
                    on_gpu = for_gpu()
                return run
            except Exception:
                self._leave_gpu()
        return for_cpu()

    def _leave_gpu(self) -> None:
        log.info("The device %s failed", self.device, exc_info=True)
        self.device = "cpu"
        self._notify(
            tr("The graphics card could not be used. FaceDesk carries on with the processor.")
        )


def onnx_network(onnx: bytes) -> Network:
    if len(onnx) > _LARGE:
        return _runner(onnx_session(onnx, min(CORES, 4)))
    if len(onnx) < _MIDDLING:
        return _runner(onnx_session(onnx))
    # A lone face is done sooner on two threads, and a folder sooner with a face on each core.
    alone = _runner(onnx_session(onnx, min(CORES, 2), spin=True))
    among_many = cache(lambda: _runner(onnx_session(onnx)))
    return lambda pixels: (among_many() if is_one_of_many() else alone)(pixels)


def _runner(session: onnxruntime.InferenceSession) -> Network:
    name = session.get_inputs()[0].name
    return lambda pixels: session.run(None, {name: pixels})


def onnx_session(
    onnx: bytes, threads: int = 1, spin: bool = False, provider: str | None = None
) -> onnxruntime.InferenceSession:
    """Threads that `spin` stay awake between one call's layers, but never between calls."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", str(int(spin)))
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.log_severity_level = 4  # Its errors are raised too, and callers word them.
    session = onnxruntime.InferenceSession(
        onnx, options, providers=[provider or "CPUExecutionProvider"]
    )
    # The session keeps the bytes only to retry on another provider.
    session.disable_fallback()
    session._model_bytes = None
    return session


def torch_network(models: Path, name: str, device: str) -> Network:
    import torch

    from facedesk.core.faces.networks.definitions import build

    # TF32 would make a GPU's templates differ from the CPU's.
    torch.backends.cudnn.allow_tf32 = False
    module = build(name, read_weights(models, name)).to(device)

    def run(pixels: Image) -> list[Floats]:
        with torch.inference_mode():
            outputs = module(torch.tensor(pixels, device=device))
        return [o.cpu().numpy() for o in (outputs if isinstance(outputs, tuple) else [outputs])]

    return run


def best_device() -> str:
    """Return cuda, mps or cpu. Torch is slow to import, so it is asked only given a driver."""
    if not _has_gpu_driver() or find_spec("torch") is None:
        return "cpu"
    import torch

    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def _has_gpu_driver() -> bool:
    if platform.system() == "Darwin":
        return platform.machine() == "arm64"
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    return bool(driver.cuInit(0) == 0)
