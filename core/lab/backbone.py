"""An encoder set's networks in torch: running their trunks, and saving what was trained."""

import warnings
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path
from typing import Final

import numpy as np
import torch
from torch import Tensor, nn

from facedesk.core.faces.matching.encoder import framed
from facedesk.core.faces.networks.cache import variant
from facedesk.core.faces.networks.catalogue import find_model
from facedesk.core.faces.networks.conversion import EXPORTING, to_int8, to_onnx
from facedesk.core.faces.networks.definitions import FromPixels, build
from facedesk.core.faces.networks.tails import cut
from facedesk.core.faces.networks.weights import read_weights
from facedesk.core.faces.vision.alignment import FRAMINGS
from facedesk.core.faces.vision.shot import Shot
from facedesk.core.lab.siamese import Siamese
from facedesk.core.system.progress import Progress, unwatched

_SHOTS_AT_ONCE: Final = 8


class Backbone:
    """The `tails` are each network's last layer, with the block before it if `last_block`."""

    def __init__(self, models: Path, encoder: str, last_block: bool, device: str = "cpu") -> None:
        self._device = device
        self._networks = {
            name: build(name, read_weights(models, name)).to(device) for name in encoder.split("+")
        }
        halves = [cut(network, last_block) for network in self._networks.values()]
        self._trunks, self.tails = [trunk for trunk, _ in halves], [tail for _, tail in halves]

    @torch.no_grad()
    def activations(self, shots: Sequence[Shot], progress: Progress = unwatched) -> list[Tensor]:
        """Run the trunks once. Each gives a tensor of shots x views x activations."""
        batches: list[list[Tensor]] = []
        for start in range(0, len(shots), _SHOTS_AT_ONCE):
            progress(start, len(shots))
            faces = [(shot.image, shot.face) for shot in shots[start : start + _SHOTS_AT_ONCE]]
            batches.append([])
            for name, trunk in zip(self._networks, self._trunks, strict=True):
                framing = FRAMINGS[find_model(name).framing]
                crops = np.array([framed(framing, *face) for face in faces])
                views = _views(name, torch.tensor(crops, device=self._device))
                batches[-1].append(trunk(views.flatten(0, 1)).unflatten(0, views.shape[:2]).cpu())
        return [torch.cat(outputs) for outputs in zip(*batches, strict=True)]

    def converted(self, progress: Progress = unwatched) -> dict[str, bytes]:
        """Return the networks as they are now, as the ONNX files that the desk runs."""
        files = {}
        for done, (name, network) in enumerate(self._networks.items()):
            progress(done, len(self._networks))
            files[name] = to_onnx(network.cpu())
            if find_model(name).int8:
                files[variant(name, int8=True)] = to_int8(files[name], network.side)
        return files

    def two_image_model(self, model: Siamese) -> bytes:
        """Return one ONNX file from two faces to a probability, or to a distance if it has no head.

        It has an input for each network, named after that network's framing: both crops, as bytes.
        """
        whole = _TwoImages(self._networks, model).cpu().eval()
        sides = [network.side for network in self._networks.values()]
        saved = BytesIO()
        with EXPORTING, warnings.catch_warnings(action="ignore"):
            torch.onnx.export(
                whole,
                tuple(torch.zeros(2, side, side, 3, dtype=torch.uint8) for side in sides),
                saved,  # type: ignore[arg-type]
                dynamo=False,
                input_names=[f"{find_model(name).framing}:{name}" for name in self._networks],
                output_names=["distance" if model.head is None else "probability"],
            )
        return saved.getvalue()


class _TwoImages(nn.Module):
    def __init__(self, networks: dict[str, FromPixels], model: Siamese) -> None:
        super().__init__()
        self.networks, self.model = nn.ModuleDict(networks), model

    def forward(self, *crops: Tensor) -> Tensor:
        embeddings = []
        for (name, network), both in zip(self.networks.items(), crops, strict=True):
            views = _views(name, both)
            outputs = network(views.flatten(0, 1))
            embeddings.append(outputs.reshape(2, views.shape[1], -1).mean(1))
        points = self.model.place(torch.cat(embeddings, 1))
        score = self.model.score(points[:1], points[1:])
        return -score if self.model.head is None else score.sigmoid()


def _views(name: str, crops: Tensor) -> Tensor:
    mirrored = find_model(name).mirrored
    return torch.stack([crops, crops.flip(2)], 1) if mirrored else crops[:, None]
