"""How live the texture of a face and its surroundings looks, to `minifasnet`."""

import math
from typing import Final, cast

import cv2
import numpy as np

from facedesk.core.faces.vision.face import Face, Image
from facedesk.core.faces.vision.network import Networks

_SURROUNDS: Final = {"minifasnet-near": 2.7, "minifasnet-wide": 4.0}
_SIDE: Final = 80
_LIVE_CLASS: Final = 1


class PassiveCheck:
    def __init__(self, networks: Networks) -> None:
        self._networks = [(networks.network(name), times) for name, times in _SURROUNDS.items()]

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
