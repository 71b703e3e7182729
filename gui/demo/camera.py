"""A camera for the demo: sample photos in an empty room."""

from collections.abc import Generator
from itertools import count
from math import sin
from pathlib import Path
from typing import Final, cast

import cv2
import numpy as np

from facedesk.core.faces.vision.camera_feed import Feed, Frame
from facedesk.core.faces.vision.face import Floats, Image
from facedesk.core.faces.vision.images import read_photo

_WIDTH, _HEIGHT = 640, 480
_JUMPER: Final = (34, 27, 24)
_FURNITURE: Final = (
    ((24, 70), (150, 480), (52, 42, 38)),
    *(((36, top), (138, top + 52), (104, 86, 76)) for top in range(84, 440, 70)),
    *(((x, y), (x + 52, y + 96), (150, 124, 100)) for x in (500, 562) for y in (60, 166)),
)
"""Shelves and a window: on a blank wall, the desk could not tell that the room is in sight."""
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
    for corner, far, colour in _FURNITURE:
        cv2.rectangle(room, corner, far, colour, -1)
    room = cast(Image, cv2.blur(room, (7, 7)))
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


def held_up(photo: Path) -> Image:
    """Return a frame in which a sample photo is held up as a print with a white border."""
    frame, white = in_the_room(None), (228, 232, 235)
    face = cv2.resize(read_photo(photo), None, fx=_ZOOM, fy=_ZOOM, interpolation=cv2.INTER_CUBIC)
    sheet = cv2.copyMakeBorder(face, 22, 46, 22, 22, cv2.BORDER_CONSTANT, value=white)
    height, width = sheet.shape[:2]
    place = cv2.getRotationMatrix2D((width / 2, height / 2), 6, 1)
    place[:, 2] += (_WIDTH - width) / 2, (_HEIGHT - height) / 3
    cv2.warpAffine(sheet, place, (_WIDTH, _HEIGHT), frame, borderMode=cv2.BORDER_TRANSPARENT)
    return frame


class SampleCamera:
    """Shows `image`, swaying a little."""

    def __init__(self) -> None:
        self.show(None)

    def show(self, photo: Path | None) -> None:
        self.image = in_the_room(photo)

    def hold_up(self, photo: Path) -> None:
        self.image = held_up(photo)

    def open(self, source: str) -> Feed:
        return Feed(source, False, self._frames())

    def _frames(self) -> Generator[Frame]:
        for number in count():
            time = number / _RATE
            yield Frame(np.roll(self.image, round(2 * sin(time)), axis=1), time, number)
