"""Runs networks: with torch on a GPU, and with ONNX Runtime on the CPU."""

import ctypes
import logging
import os
import platform
import sys
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Final

from facedesk.core.faces.networks.cache import converted
from facedesk.core.faces.networks.weights import read_weights
from facedesk.core.faces.vision.face import Floats, Image
from facedesk.core.system.parallel import CORES

# ONNX Runtime reads this when it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

onnxruntime.disable_telemetry_events()
log = logging.getLogger(__name__)

_WORTH_SPLITTING: Final = 10_000_000

Network = Callable[[Image], list[Floats]]
"""From a batch of BGR pictures to the network's outputs. Several threads may call it at once."""

Notify = Callable[[str], None]


class Runtime:
    """Hands out networks on one device. After any GPU error, all of them carry on on the CPU."""

    def __init__(self, models: Path, device: str = "auto", notify: Notify = log.warning) -> None:
        self.models, self._notify = models, notify
        self.device = best_device() if device == "auto" else device

    def network(self, name: str, int8: bool = False) -> Network:
        """Load a network of the catalogue. `int8` matters on the CPU only."""
        on_cpu: Network | None = None

        def run(pixels: Image) -> list[Floats]:
            nonlocal on_cpu
            if self.device != "cpu":
                try:
                    return on_gpu(pixels)
                except Exception:
                    self._leave_gpu()
            on_cpu = on_cpu or onnx_network(converted(self.models, name, int8))
            return on_cpu(pixels)

        if self.device != "cpu":
            try:
                on_gpu = torch_network(self.models, name, self.device)
                return run
            except Exception:
                self._leave_gpu()
        return onnx_network(converted(self.models, name, int8))

    def _leave_gpu(self) -> None:
        log.info("The device %s failed", self.device, exc_info=True)
        self.device = "cpu"
        self._notify("The graphics card could not be used. FaceDesk carries on with the processor.")


def onnx_network(onnx: bytes) -> Network:
    session = onnx_session(onnx)
    name = session.get_inputs()[0].name
    return lambda pixels: session.run(None, {name: pixels})


def onnx_session(onnx: bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # Small networks do not split well, so callers run several side by side instead.
    options.intra_op_num_threads = min(CORES, 4) if len(onnx) > _WORTH_SPLITTING else 1
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.log_severity_level = 4  # Its errors are raised too, and callers word them.
    session = onnxruntime.InferenceSession(onnx, options, providers=["CPUExecutionProvider"])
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
