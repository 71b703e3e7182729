"""Pictures, and where the faces in them are."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Image: TypeAlias = NDArray[np.uint8]
"""Height x width x 3, in OpenCV's blue-green-red order, whatever the source."""

Floats: TypeAlias = NDArray[np.float32]


@dataclass(frozen=True, slots=True)
class Box:
    """A rectangle in pixels."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def area(self) -> float:
        return self.width * self.height

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def grown(self, margin: float) -> "Box":
        return Box(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def squared(self, times: float = 1) -> "Box":
        """Return the square about the same centre whose side is `times` the longer side."""
        x, y = self.centre
        return Box(x, y, x, y).grown(times * max(self.width, self.height) / 2)

    def contains(self, point: tuple[float, float]) -> bool:
        return self.left <= point[0] <= self.right and self.top <= point[1] <= self.bottom

    def shared_area(self, other: "Box") -> float:
        width = min(self.right, other.right) - max(self.left, other.left)
        height = min(self.bottom, other.bottom) - max(self.top, other.top)
        return max(width, 0) * max(height, 0)

    def is_apart_from(self, others: Iterable["Box"]) -> bool:
        """Is this a place of its own, neither mostly inside another box nor mostly around one?"""
        return all(self.shared_area(box) <= 0.6 * min(self.area, box.area) for box in others)

    def overlap(self, other: "Box") -> float:
        """Return the intersection over the union, from 0 to 1."""
        shared = self.shared_area(other)
        return shared / (self.area + other.area - shared)


@dataclass(frozen=True, slots=True, eq=False)
class Face:
    """A detected face. Its five landmarks are the eyes, the nose and the corners of the mouth."""

    box: Box
    landmarks: Floats
    confidence: float
    unsteadiness: float = 0
    """How far the landmarks moved, in face widths, when the face was looked at in a mirror. They
    stay put on an upright face, and wander on one that is upside down or is no face at all."""

    @property
    def roll(self) -> float:
        """How far the head leans, in radians, by the lines of the eyes and of the mouth."""
        across = self.landmarks[1] - self.landmarks[0] + self.landmarks[4] - self.landmarks[3]
        return math.atan2(across[1], across[0])
