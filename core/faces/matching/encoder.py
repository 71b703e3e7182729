"""From a face to its embedding, by one network or by several fused."""

from dataclasses import dataclass
from typing import Final, cast

import cv2
import numpy as np

from facedesk.core.faces.networks.arcface import arcface_network
from facedesk.core.faces.networks.cache import variant
from facedesk.core.faces.networks.catalogue import find_model
from facedesk.core.faces.networks.own import OwnEncoder, find_own, is_own, read_network
from facedesk.core.faces.networks.runtime import Runtime, onnx_network
from facedesk.core.faces.vision.alignment import FRAMINGS, Framing
from facedesk.core.faces.vision.face import Box, Face, Floats, Image
from facedesk.core.faces.vision.network import Network
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr
from facedesk.core.system.parallel import in_parallel

BUILT_IN: Final = "resnet29"
WITH_FACENET: Final = "resnet29+facenet-casia"
RECOMMENDED: Final = "edgeface"
TRAINED: Final = "trained-"
"""Begins the name of each encoder that was trained here."""
_WELL_LIT: Final = 120
_MOST_GAIN: Final = 4


@dataclass(frozen=True, slots=True)
class Part:
    """One network of an encoder. If `mirrored`, it averages the face and its mirror image."""

    framing: Framing
    network: Network
    mirrored: bool


class Encoder:
    """`name` joins the names of its models with +, as in `WITH_FACENET`."""

    def __init__(self, name: str, parts: list[Part]) -> None:
        self.name, self._parts = name, parts

    def embed(self, image: Image, face: Face) -> list[Floats]:
        """Return an embedding from each network. They run side by side, the last first."""
        views: list[tuple[int, Image]] = []
        for index, part in enumerate(self._parts):
            crop = framed(part.framing, image, face)
            views += [(index, view) for view in (crop, crop[:, ::-1])[: 1 + part.mirrored]]
        views.reverse()
        outputs: list[list[Floats]] = [[] for _ in self._parts]
        results = in_parallel(self._run, views) if len(views) > 1 else map(self._run, views)
        for (index, _), output in zip(views, results, strict=True):
            outputs[index].append(output)
        return [np.mean(output, axis=0) for output in outputs]

    def _run(self, view: tuple[int, Image]) -> Floats:
        index, crop = view
        return cast(Floats, self._parts[index].network(np.ascontiguousarray(crop[None]))[0][0])

    def fingerprint(self) -> list[Floats]:
        """Return the embeddings of a drawn face: the same networks always give the same ones."""
        y, x = np.mgrid[:200, :200]
        landmarks = np.array([(75, 85), (125, 85), (100, 112), (79, 138), (121, 138)], np.float32)
        shade = np.exp(-((((x - 100) / 62) ** 2 + ((y - 100) / 80) ** 2) ** 3))
        for across, down, wide, high in (
            *((eye, 85, 10, 5) for eye in (75, 125)),
            *((brow, 72, 15, 3) for brow in (75, 125)),
            (100, 119, 11, 4),
            (100, 138, 21, 4),
        ):
            shade -= 0.7 * np.exp(-(((x - across) / wide) ** 2) - ((y - down) / high) ** 2)
        drawing = (40 + shade.clip(0)[..., None] * np.array([100, 125, 170])).astype(np.uint8)
        return self.embed(drawing, Face(Box(48, 35, 152, 172), landmarks, 1))


def load_encoder(runtime: Runtime, name: str, exact: bool = False) -> Encoder:
    """Load an encoder set. Unless `exact`, the CPU uses 8-bit arithmetic where it may."""
    trained, models = OwnEncoder(name, base=name), runtime.models
    if is_own(models, name) and (own := find_own(models, name)).base:
        trained = own
    return Encoder(name, [_part(runtime, part, trained, exact) for part in trained.base.split("+")])


def encoder_title(name: str) -> str:
    """Return what staff see in place of an encoder set's name."""
    titles = {
        BUILT_IN: tr("Built-in model"),
        RECOMMENDED: "EdgeFace",
        WITH_FACENET: "FaceNet",
        "resnet29+facenet-vggface2": tr("Stronger FaceNet"),
    }
    own = tr("Trained here ({})") if name.startswith(TRAINED) else tr("Your own model ({})")
    return titles.get(name) or own.format(name.removeprefix(TRAINED))


def framed(framing: Framing, image: Image, face: Face) -> Image:
    """Return the crop that a network is shown."""
    return _brightened(framing(image, face))


def _part(runtime: Runtime, name: str, trained: OwnEncoder, exact: bool) -> Part:
    models = runtime.models
    if is_own(models, name):
        own = find_own(models, name)
        if own.base:
            raise UserError(
                tr("{} is a trained encoder set, which cannot be joined to another.").format(name)
            )
        network = arcface_network(runtime.onnx_file(read_network(models, own, name)), own.feed)
        return Part(FRAMINGS["arcface"], network, mirrored=False)
    model = find_model(name)
    int8 = model.int8 and not exact
    if not model.framing:
        raise UserError(tr("{} is not a face encoder.").format(name))
    if name in trained.checksums:
        network = onnx_network(read_network(models, trained, variant(name, int8)))
    else:
        network = runtime.network(name, int8)
    return Part(FRAMINGS[model.framing], network, model.mirrored)


def _brightened(crop: Image) -> Image:
    """Lift a backlit face to the light that the networks were trained on."""
    quarter = len(crop) // 4
    level = sum(cv2.mean(crop[quarter:-quarter, quarter:-quarter])) / 3
    gain = min(_WELL_LIT / max(level, 1), _MOST_GAIN)
    return cast(Image, cv2.convertScaleAbs(crop, alpha=gain)) if gain > 1 else crop
