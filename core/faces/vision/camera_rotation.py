"""Cameras that are mounted sideways or upside down."""

import math
from typing import Final, cast

import cv2

from facedesk.core.faces.vision.detection import Detector
from facedesk.core.faces.vision.face import Image

_CLOCKWISE: Final = {
    90: cv2.ROTATE_90_CLOCKWISE,
    180: cv2.ROTATE_180,
    270: cv2.ROTATE_90_COUNTERCLOCKWISE,
}
_UPRIGHT: Final = math.radians(30)
_SURE: Final = 0.02
_CLEARLY: Final = 10


def rotated(image: Image, degrees: int) -> Image:
    """Turn a picture clockwise by 0, 90, 180 or 270 degrees."""
    return cast(Image, cv2.rotate(image, _CLOCKWISE[degrees])) if degrees else image


def upright_rotation(detector: Detector, image: Image) -> int | None:
    """Return the turn that stands the person at the desk upright, or None if that is unclear."""
    smallest = max(min(image.shape[:2]) / 8, 24)
    doubts = {}
    for degrees in (0, *_CLOCKWISE):
        faces = detector.detect(rotated(image, degrees), smallest)
        upright = (face for face in faces if abs(face.roll) < _UPRIGHT)
        doubts[degrees] = min((1 - face.confidence for face in upright), default=1)
    best, second = sorted(doubts, key=doubts.__getitem__)[:2]
    # The detector half believes in a face that is upside down, so one turn must stand out.
    return best if doubts[best] < min(_SURE, doubts[second] / _CLEARLY) else None
