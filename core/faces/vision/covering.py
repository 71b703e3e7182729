"""Whether a mask or a hard hat may be why a face was not recognised."""

from typing import Final

import numpy as np

from facedesk.core.faces.vision.alignment import FRAMINGS
from facedesk.core.faces.vision.face import Face, Floats, Image
from facedesk.core.faces.vision.quality import Hint

# Rows and columns of the aligned 112x112 face.
_FOREHEAD: Final = np.s_[12:30, 36:76]
_BETWEEN_EYES: Final = np.s_[42:56, 50:62]
_NOSE: Final = np.s_[70:82, 40:72]
_MOUTH: Final = np.s_[82:104, 40:72]

_UNLIKE_SKIN: Final = 0.25
_PLAIN: Final = 0.2


def covering(image: Image, face: Face) -> Hint | None:
    """Return the hint for a part of the face that is plain, and unlike the person's own skin.

    This explains a refusal and never causes one: other headwear can look the same.
    """
    light = np.log(FRAMINGS["arcface"](image, face) + np.float32(10))
    skin = light[_BETWEEN_EYES]
    if _hides(light[_MOUTH], skin) and _hides(light[_NOSE], skin):
        return Hint.LOWER_MASK
    return Hint.RAISE_HAT if _hides(light[_FOREHEAD], light[_NOSE]) else None


def _hides(part: Floats, skin: Floats) -> bool:
    """In logarithms, shade moves all three colours alike, so it can be made to count for less."""
    blue, green, red = np.median(part, axis=(0, 1)) - np.median(skin, axis=(0, 1))
    difference = np.linalg.norm([green / 4, red - green, green - blue])
    return bool(difference > _UNLIKE_SKIN and part[..., 1].std() < _PLAIN)
