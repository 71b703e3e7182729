"""A camera for the demo: sample photos in an empty room."""

from collections.abc import Generator
from itertools import count
from math import sin
from pathlib import Path
from typing import Final

import cv2
import numpy as np

from facedesk.core.faces.vision.camera_sources import Feed, Frame
from facedesk.core.faces.vision.face import Floats, Image
from facedesk.core.faces.vision.images import read_photo

_WIDTH, _HEIGHT = 640, 480
_JUMPER: Final = (34, 27, 24)
_RATE: Final = 30
_ZOOM: Final = 2.1


def _grid(height: int, width: int) -> tuple[Floats, Floats]:
    down, across = (np.linspace(-1, 1, steps, dtype=np.float32) for steps in (height, width))
    return down[:, None], across[None, :]


def in_the_room(photo: Path | None) -> Image:
    """Return a webcam-sized frame with a sample photo in the middle, or with nobody in it."""
    y, x = _grid(_HEIGHT, _WIDTH)
    glow = np.exp(-(x**2 + y**2))[..., None]
    room: Image = (np.array((62, 48, 42)) + glow * np.array((44, 38, 34))).astype(np.uint8)
    if photo:
        face = cv2.resize(
            read_photo(photo), None, fx=_ZOOM, fy=_ZOOM, interpolation=cv2.INTER_CUBIC
        )
        height, width = face.shape[:2]
        y, x = _grid(height, width)
        opacity = np.clip((1 - (x**4 + y**4) ** 0.25) / 0.14, 0, 1)[..., None]
        top, left = (_HEIGHT - height) // 3, (_WIDTH - width) // 2
        chin = (_WIDTH // 2, top + height)
        cv2.ellipse(room, (chin[0], chin[1] + 150), (190, 150), 0, 0, 360, _JUMPER, -1, cv2.LINE_AA)
        cv2.ellipse(room, chin, (52, 44), 0, 0, 360, _JUMPER, -1, cv2.LINE_AA)
        place = room[top : top + height, left : left + width]
        place[:] = face * opacity + place * (1 - opacity)
    return room


class SampleCamera:
    """Shows `image`, swaying a little."""

    def __init__(self) -> None:
        self.show(None)

    def show(self, photo: Path | None) -> None:
        self.image = in_the_room(photo)

    def open(self, source: str) -> Feed:
        return Feed(source, False, self._frames())

    def _frames(self) -> Generator[Frame]:
        for number in count():
            time = number / _RATE
            yield Frame(np.roll(self.image, round(7 * sin(time)), axis=1), time, number)
