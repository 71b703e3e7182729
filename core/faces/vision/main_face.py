"""The face that a photo is of."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Final, cast

import cv2

from facedesk.core.faces.vision.detection import Detector
from facedesk.core.faces.vision.face import Face, Image

_FIRST_SHARE: Final = 3.5
"""The first search is for a portrait's face: the shorter side divided by this, or larger."""
_SMALLEST: Final = 28
"""In pixels. The last search is for this size, however large the picture."""
_SURE: Final = 0.02
_LIKELY: Final = 0.045
_RARELY_TURNED: Final = 2.2
"""The detector half believes in a face upside down, so a turned picture must convince it more."""
_CLOSE_UP: Final = 0.2
"""A face's width, as a share of the longer side, from which a picture was composed around it."""
_UPRIGHT: Final = math.radians(40)
_RIVAL: Final = 0.7
_TURNS: Final = (cv2.ROTATE_90_CLOCKWISE, cv2.ROTATE_90_COUNTERCLOCKWISE, cv2.ROTATE_180)


@dataclass(frozen=True, slots=True, eq=False)
class MainFace:
    image: Image
    """The photo, stood upright if it lay on its side."""
    face: Face
    alone: bool
    """No other face comes near it in size and place."""


def find_main_face(detector: Detector, image: Image) -> MainFace | None:
    """Return the largest face near the middle. Slower searches run only when quick ones fail."""
    best, least_doubt = None, math.inf
    for smallest in _sizes(min(image.shape[:2]) / _FIRST_SHARE):
        for turn in (None, *_TURNS):
            turned = image if turn is None else cast(Image, cv2.rotate(image, turn))
            if main := _search(detector, turned, smallest):
                doubt = _doubt(main.face) * (1 if turn is None else _RARELY_TURNED)
                if doubt < least_doubt:
                    best, least_doubt = main, doubt
            if least_doubt < _SURE:
                return best
        if least_doubt < _LIKELY:
            break
    return best


def _sizes(size: float) -> Iterator[float]:
    while size > 1.2 * _SMALLEST:
        yield size
        size /= 2
    yield _SMALLEST


def _doubt(face: Face) -> float:
    """The detector's confidence alone can be higher for a face upside down than upright."""
    return face.unsteadiness + (1 - face.confidence) / 20


def _search(detector: Detector, image: Image, smallest: float) -> MainFace | None:
    """Look for smaller faces only while one of them could rival the main face."""
    faces: list[Face] = []
    for size in _sizes(smallest):
        found = detector.detect(image, size, faces, mirror=True)
        faces += [face for face in found if abs(face.roll) < _UPRIGHT]
        if not faces:
            return None
        (prominence, main), *others = _by_prominence(faces, image)
        if size <= prominence:
            break
    return MainFace(image, main, all(other < _RIVAL * prominence for other, _ in others))


def _by_prominence(faces: list[Face], image: Image) -> list[tuple[float, Face]]:
    """A face's prominence is its width, less for lying off the middle of a close-up.

    Where all faces are small, as on a scanned page, their place says little.
    """
    height, width = image.shape[:2]
    longer = max(width, height)
    pull = 5 * min(1, max(face.box.width for face in faces) / longer / _CLOSE_UP) ** 2

    def prominence(face: Face) -> float:
        off_centre = math.dist(face.box.centre, (width / 2, height / 2)) / longer
        return face.box.width * math.exp(-pull * off_centre**2)

    return sorted(((prominence(face), face) for face in faces), key=lambda pair: -pair[0])
