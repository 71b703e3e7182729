"""Cameras that are mounted sideways or upside down."""

from typing import Final, cast

import cv2

from facedesk.core.faces.vision.face import Image

_CLOCKWISE: Final = {
    90: cv2.ROTATE_90_CLOCKWISE,
    180: cv2.ROTATE_180,
    270: cv2.ROTATE_90_COUNTERCLOCKWISE,
}


def rotated(image: Image, degrees: int) -> Image:
    """Turn a picture clockwise by 0, 90, 180 or 270 degrees."""
    return cast(Image, cv2.rotate(image, _CLOCKWISE[degrees])) if degrees else image
