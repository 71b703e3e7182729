"""A shot: the small crop of a face that is kept, from which any encoder can make a template."""

from dataclasses import dataclass
from typing import Final, Self, cast

import cv2
import numpy as np

from facedesk.core.faces.vision.alignment import cut, window
from facedesk.core.faces.vision.face import Box, Face, Image

_SURROUND: Final = 1.5
_LARGEST_SIDE: Final = 256
_HEADER: Final = 14 * 4
"""Stored before the JPEG: the box and the five landmarks, as little-endian float32."""


@dataclass(frozen=True, slots=True, eq=False)
class Shot:
    jpeg: bytes
    face: Face

    @classmethod
    def of(cls, image: Image, face: Face) -> Self:
        area = face.box.squared(_SURROUND)
        # On whole pixels, a face that is small enough is copied rather than resampled.
        left, top, span = round(area.left), round(area.top), round(area.width)
        side = min(span, _LARGEST_SIDE)
        crop = cut(image, window(Box(left, top, left + span, top + span), side), side)
        corners = [(face.box.left, face.box.top), (face.box.right, face.box.bottom)]
        points = (np.vstack([corners, face.landmarks + 0.5]) - (left, top)) * side / span
        points[2:] -= 0.5
        jpeg = cv2.imencode(".jpg", crop, [cv2.IMWRITE_JPEG_QUALITY, 95])[1]
        return cls.from_bytes(points.astype("<f4").tobytes() + jpeg.tobytes())

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        numbers = np.frombuffer(stored[:_HEADER], "<f4")
        return cls(stored[_HEADER:], Face(Box(*numbers[:4].tolist()), numbers[4:].reshape(5, 2), 1))

    def to_bytes(self) -> bytes:
        box = self.face.box
        numbers = [box.left, box.top, box.right, box.bottom, *self.face.landmarks.ravel()]
        return np.array(numbers, "<f4").tobytes() + self.jpeg

    @property
    def image(self) -> Image:
        return cast(Image, cv2.imdecode(np.frombuffer(self.jpeg, np.uint8), cv2.IMREAD_COLOR))

    def portrait(self, side: int) -> Image:
        """Return a square thumbnail."""
        return cut(self.image, window(self.face.box.squared(1.2), side), side)
