"""Cutting a face out of a picture, the way each network was trained to see it."""

import math
from collections.abc import Callable
from typing import Final, cast

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from facedesk.core.faces.vision.face import Box, Face, Floats, Image

Framing = Callable[[Image, Face], Image]

_DLIB_LANDMARKS: Final = ((47.7, 45.8), (102.5, 45.9), (75.1, 77.9), (50.7, 105.5), (99.2, 105.8))
ARCFACE_LANDMARKS: Final = ((38.3, 51.7), (73.5, 51.5), (56.0, 71.7), (41.5, 92.4), (70.7, 92.2))


def window(box: Box, side: int, roll: float = 0) -> NDArray[np.float64]:
    """Return the 2x3 map from a square crop's pixels to the box, turned by `roll` radians."""
    cos, sin = math.cos(roll), math.sin(roll)
    wide, high, middle = box.width / side, box.height / side, (side - 1) / 2
    a, b, c, d = cos * wide, -sin * high, sin * wide, cos * high
    x, y = box.centre
    return np.array([[a, b, x - 0.5 - (a + b) * middle], [c, d, y - 0.5 - (c + d) * middle]])


def cut(image: Image, crop_to_image: NDArray[np.float64], side: int) -> Image:
    """Return a square crop without aliasing. The picture's edge is repeated where it runs out."""
    finer = max(1, round(math.hypot(crop_to_image[0, 0], crop_to_image[1, 0])))
    fine_to_image = crop_to_image / [finer, finer, 1]
    fine_to_image[:, 2] -= fine_to_image[:, :2].sum(1) * (finer - 1) / 2
    crop = cv2.warpAffine(
        image,
        fine_to_image,
        (side * finer, side * finer),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return resize(cast(Image, crop), side, side) if finer > 1 else cast(Image, crop)


def resize(image: Image, width: int, height: int) -> Image:
    return cast(Image, cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA))


def similarity(source: ArrayLike, target: Floats) -> NDArray[np.float64]:
    """Return the turn, scale and shift that best carry `source` points onto `target`."""
    before, after = np.asarray(source) @ [1, 1j], target @ [1, 1j]
    spread = before - before.mean()
    turn = np.vdot(spread, after) / np.vdot(spread, spread)
    shift = after.mean() - turn * before.mean()
    return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])


def _by_landmarks(landmarks: ArrayLike, side: int) -> Framing:
    return lambda image, face: cut(image, similarity(landmarks, face.landmarks), side)


def _by_box(margin: float, side: int) -> Framing:
    def frame(image: Image, face: Face) -> Image:
        box = face.box.grown(margin * face.box.width)
        return cut(image, window(box, side, face.roll), side)

    return frame


FRAMINGS: Final[dict[str, Framing]] = {
    "resnet29": _by_landmarks(_DLIB_LANDMARKS, 150),
    "arcface": _by_landmarks(ARCFACE_LANDMARKS, 112),
    "facenet": _by_box(0.17, 160),
    "vgg": _by_box(0.17, 224),
}
