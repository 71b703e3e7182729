"""Whether a mask or a hard hat may be why a face was not recognised."""

import math
from typing import Final

import cv2
import numpy as np

from facedesk.core.faces.vision.alignment import FRAMINGS
from facedesk.core.faces.vision.face import Face, Image
from facedesk.core.faces.vision.quality import Hint

# Rows and columns of the aligned 112x112 face.
_FOREHEAD: Final = np.s_[12:30, 36:76]
_BETWEEN_EYES: Final = np.s_[42:56, 50:62]
_NOSE: Final = np.s_[70:82, 40:72]
_MOUTH: Final = np.s_[82:104, 40:72]

_UNLIKE_SKIN: Final = 0.25
_PLAIN: Final = 0.2
_BLACK: Final = 10
"""Added to every level, so that noise in the dark does not count as colour."""


def covering(image: Image, face: Face) -> Hint | None:
    """Return the hint for a part of the face that is plain, and unlike the person's own skin.

    No picture is refused for this alone, because other headwear can look the same.
    """
    crop = FRAMINGS["arcface"](image, face)
    skin = crop[_BETWEEN_EYES]
    if _hides(crop[_MOUTH], skin) and _hides(crop[_NOSE], skin):
        return Hint.LOWER_MASK
    return Hint.RAISE_HAT if _hides(crop[_FOREHEAD], crop[_NOSE]) else None


def _hides(part: Image, skin: Image) -> bool:
    """In logarithms, shade moves all three colours alike, so it can be made to count for less."""
    means, spreads = (values.ravel().tolist() for values in cv2.meanStdDev(part))
    if spreads[1] > _PLAIN * (means[1] + _BLACK):
        return False
    blue, green, red = (
        math.log((own + _BLACK) / (usual + _BLACK))
        for own, usual in zip(means, cv2.mean(skin), strict=False)
    )
    return math.hypot(green / 4, red - green, green - blue) > _UNLIKE_SKIN
