"""Telling a person from a picture of one: by texture, and by a turn of the head."""

import math
from collections import deque
from statistics import median
from typing import Final, cast

import cv2
import numpy as np

from facedesk.core.faces.networks.runtime import Runtime
from facedesk.core.faces.vision.face import Face, Image

_SURROUNDS: Final = {"minifasnet-near": 2.7, "minifasnet-wide": 4.0}
_SIDE: Final = 80
_LIVE_CLASS: Final = 1

_ENOUGH_TURN: Final = 0.6
"""In eye distances. Tilting and bending a print moves its nose by up to about half of this."""
_LONGEST_STEP: Final = 0.4
_TURN_SECONDS: Final = 6


class PassiveCheck:
    def __init__(self, runtime: Runtime) -> None:
        self._networks = [(runtime.network(name), times) for name, times in _SURROUNDS.items()]

    def __call__(self, image: Image, face: Face) -> float:
        """Return how live the face looks, from 0 to 1."""
        total = 0.0
        for network, times in self._networks:
            logits = network(_surroundings(image, face, times)[None])[0][0]
            odds = np.exp(logits - logits.max())
            total += float(odds[_LIVE_CLASS] / odds.sum())
        return total / len(self._networks)


def _surroundings(image: Image, face: Face, times: float) -> Image:
    height, width = image.shape[:2]
    side = int(min(times * math.sqrt(face.box.area), width, height))
    x, y = face.box.centre
    left = int(min(max(x - side / 2, 0), width - side))
    top = int(min(max(y - side / 2, 0), height - side))
    # The networks were trained on crops that were shrunk without smoothing.
    return cast(Image, cv2.resize(image[top : top + side, left : left + side], (_SIDE, _SIDE)))


class HeadTurn:
    """Watches the nose's parallax on one unbroken track."""

    def __init__(self) -> None:
        self._latest: deque[float] = deque(maxlen=3)
        self._path: list[tuple[float, float]] = []
        self.done = False

    def add(self, yaw: float, time: float) -> None:
        self._latest.append(yaw)
        if len(self._latest) < 3:
            return
        # The median drops a landmark's slip; a leap is one photo being swapped for another.
        steady = float(median(self._latest))
        if self._path and abs(steady - self._path[-1][1]) > _LONGEST_STEP:
            self._path.clear()
        self._path = [*(at for at in self._path if time - at[0] < _TURN_SECONDS), (time, steady)]
        yaws = [seen for _, seen in self._path]
        self.done = self.done or max(yaws) - min(yaws) >= _ENOUGH_TURN
