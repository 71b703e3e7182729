"""The face that a photo is of."""

import math
from dataclasses import dataclass
from typing import Final, cast

import cv2

from facedesk.core.faces.vision.detection import Detector
from facedesk.core.faces.vision.face import Face, Image

_SURE: Final = 0.01
_LIKELY: Final = 0.1
_RARELY_TURNED: Final = 3
"""The detector half believes in a face upside down, so a turned picture must convince it more."""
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
    best, least_doubt = None, 1.0
    for share in (5, 24):
        for turn in (None, *_TURNS):
            turned = image if turn is None else cast(Image, cv2.rotate(image, turn))
            if main := _search(detector, turned, max(min(image.shape[:2]) / share, 24)):
                doubt = (1 - main.face.confidence) * (1 if turn is None else _RARELY_TURNED)
                if doubt < least_doubt:
                    best, least_doubt = main, doubt
            if turn is None and least_doubt < _SURE:
                return best
        if least_doubt < _LIKELY:
            break
    return best


def _search(detector: Detector, image: Image, smallest: float) -> MainFace | None:
    height, width = image.shape[:2]

    def prominence(face: Face) -> float:
        off_centre = math.dist(face.box.centre, (width / 2, height / 2)) / max(width, height)
        return face.box.width * math.exp(-5 * off_centre**2)

    faces = [face for face in detector.detect(image, smallest) if abs(face.roll) < _UPRIGHT]
    if not faces:
        return None
    main, *others = sorted(faces, key=prominence, reverse=True)
    return MainFace(image, main, all(prominence(f) < _RIVAL * prominence(main) for f in others))
