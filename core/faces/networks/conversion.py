"""From torch to the ONNX that the CPU runs."""

import logging
import warnings
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import Final

import cv2
import numpy as np
import torch
from onnxruntime import quantization
from torch import Tensor, nn
from torch.nn import functional

from facedesk.core.faces.networks.definitions import FromPixels
from facedesk.core.faces.samples import SAMPLE_PEOPLE, sample_photos
from facedesk.core.faces.vision.face import Image
from facedesk.core.faces.vision.images import read_photo

INPUT: Final = "pixels"
EXPORTING: Final = Lock()
"""Torch's exporter keeps its state in globals."""
_FREE_AXES: Final = {12: ("batch", "height", "width"), 24: ("batch",), 48: ("batch",)}
"""By input size: the detector's stages take batches, and P-Net pictures of any size. The other
networks take one face, which lets ONNX Runtime work out their shapes beforehand."""


def to_onnx(network: FromPixels) -> bytes:
    """Return the network as ONNX. The module is changed on the way."""
    _speed_up_prelu(network)
    example = torch.zeros(1, network.side, network.side, 3, dtype=torch.uint8)
    free = _FREE_AXES.get(network.side, ())
    converted = BytesIO()
    with EXPORTING, warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network,
            (example,),
            converted,  # type: ignore[arg-type]
            dynamo=False,
            input_names=[INPUT],
            dynamic_axes={INPUT: dict(enumerate(free))},
        )
    return converted.getvalue()


def to_int8(converted: bytes, side: int) -> bytes:
    """Return an encoder with 8-bit arithmetic, its ranges set by sample faces."""
    with TemporaryDirectory() as folder:
        exact, quick = Path(folder, "exact.onnx"), Path(folder, "quick.onnx")
        exact.write_bytes(converted)
        logging.disable(logging.WARNING)  # The quantiser gives advice through the root logger.
        try:
            quantization.quantize_static(
                exact,
                quick,
                _Examples(side),
                per_channel=True,
                activation_type=quantization.QuantType.QUInt8,
                # Full 8-bit weights saturate on processors without VNNI.
                reduce_range=True,
            )
        finally:
            logging.disable(logging.NOTSET)
        return quick.read_bytes()


class _Examples:
    """The sample faces are grey and evenly lit, so each is given a tint and a contrast."""

    def __init__(self, side: int) -> None:
        self._faces = self._tinted(side)

    def get_next(self) -> dict[str, Image] | None:
        face = next(self._faces, None)
        return None if face is None else {INPUT: face[None]}

    @staticmethod
    def _tinted(side: int) -> Iterator[Image]:
        random = np.random.default_rng(0)
        for person in SAMPLE_PEOPLE:
            grey = cv2.resize(read_photo(sample_photos(person)[0]), (side, side))
            gain = random.uniform(0.8, 1.5) * np.sort(random.uniform(0.7, 1.3, 3))
            yield np.clip(grey * gain - random.uniform(0, 40), 0, 255).astype(np.uint8)


class _PReluAsConvolutions(nn.Module):
    """ONNX Runtime's PReLU breaks its blocked memory layout; this equal form is a third faster."""

    def __init__(self, original: nn.PReLU) -> None:
        super().__init__()
        self.original = original
        self.slope = nn.Parameter(original.weight.detach().view(-1, 1, 1, 1).clone())
        self.rest = nn.Parameter(1 - self.slope.detach())

    def forward(self, x: Tensor) -> Tensor:
        if x.ndim == 2:
            return functional.prelu(x, self.original.weight)
        groups = self.original.num_parameters
        sloped = functional.conv2d(x, self.slope, groups=groups)
        return sloped + functional.conv2d(x.relu(), self.rest, groups=groups)


def _speed_up_prelu(module: nn.Module) -> None:
    for name, child in module.named_children():
        if isinstance(child, nn.PReLU):
            setattr(module, name, _PReluAsConvolutions(child))
        elif not isinstance(child, _PReluAsConvolutions):
            _speed_up_prelu(child)
