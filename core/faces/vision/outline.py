"""How rectangular is whatever has come between the camera and the room?"""

import math
from typing import Final

import cv2
import numpy as np
from numpy.typing import NDArray

from facedesk.core.faces.vision.face import Box, Floats
from facedesk.core.faces.vision.glimpse import Change

_REACH: Final = 2.5
"""Edges count up to this many face sizes from the middle of the face."""
_HANGING: Final = 0.4
"""The weight of upright edges where long hair and arms may be, which hang straight too."""
_UNDER_CHIN: Final = 2.0
"""The weight of an edge with the room below it, where a person has a body."""
_ON_TOP: Final = 1.5
"""The weight of an edge just above the face, where a head is round."""
_LEAN: Final = np.arange(-15, 16)
"""A point votes for the lines within this many degrees of its own direction."""
_NEARLY: Final = (np.arange(360) + np.arange(-6, 7)[:, None]) % 360
"""A picture that leans back has sides that are not quite square to each other."""
_ANGLES: Final = np.radians(np.arange(360, dtype=np.float32))
_COS, _SIN = np.cos(_ANGLES), np.sin(_ANGLES)


def straight_sides(change: Change, face: Box, round_top: bool) -> Floats:
    """Fit a rectangle of any tilt around the face. Return its sides' lengths, in face sizes.

    Only under a `round_top` are straight sides put down to hair.
    """
    size = math.sqrt(face.area)
    x, y, outward = _new_edges(change, face)
    across, down = abs(x) / size, y / size
    weights = np.select(
        [
            np.maximum(across, abs(down)) > _REACH,
            (abs(_COS[outward]) > 0.7) & (((across < 1.05) & (down > -0.4)) | (down > 1.3)),
            (_SIN[outward] > 0.7) & (across < 0.7) & (down < 1.9),
            (_SIN[outward] < -0.7) & (down > -1.5),
        ],
        [0, _HANGING if round_top else 1, _UNDER_CHIN, _ON_TOP],
        1,
    )
    # A Hough transform, in steps of a degree and of half a pixel. A line is three steps thick.
    angle = (outward[:, None] + _LEAN) % 360
    distance = x[:, None] * _COS[angle] + y[:, None] * _SIN[angle]
    steps = int(2 * distance.max(initial=1)) + 2
    cells = angle * steps + (2 * abs(distance)).astype(int).clip(max=steps - 1)
    votes = np.bincount(
        cells.ravel(), (weights[:, None] * (distance > 0.4 * size)).ravel(), 360 * steps
    )
    lines = cv2.boxFilter(votes.astype(np.float32).reshape(360, steps), -1, (3, 1), normalize=False)
    # The curves of a small head pass for lines over more of their length, so its lines count less.
    sides: Floats = lines.max(1)[_NEARLY].max(0).reshape(4, 90) / (0.75 * size + 11)
    return sides[:, sides.sum(0).argmax()]


def _new_edges(change: Change, face: Box) -> tuple[Floats, Floats, NDArray[np.intp]]:
    """Find the edges that the room did not have, and that have the room just outside them.

    Return their places, from the middle of the face, and the way that each faces, in degrees.
    """
    dx, dy = (cv2.Sobel(change.difference, cv2.CV_16S, *order) for order in ((1, 0), (0, 1)))
    rows, columns = np.nonzero((cv2.Canny(dx, dy, 10, 15, L2gradient=True) > 0) & change.new_edge)
    dx, dy = dx[rows, columns].astype(np.float32), dy[rows, columns].astype(np.float32)
    # The direction across the edge on which the three colours agree, whichever side is lighter.
    normal = np.arctan2(2 * (dx * dy).sum(1), (dx * dx - dy * dy).sum(1)) / 2
    x, y = columns.astype(np.float32) - face.centre[0], rows.astype(np.float32) - face.centre[1]
    inward = x * np.cos(normal) + y * np.sin(normal) < 0
    outward = (np.degrees(normal).astype(int) + 180 * inward) % 360
    room = cv2.dilate(change.unchanged.view(np.uint8), np.ones((3, 3), np.uint8)) > 0
    borders_room = room[
        np.rint(rows + 3 * _SIN[outward]).astype(int).clip(0, room.shape[0] - 1),
        np.rint(columns + 3 * _COS[outward]).astype(int).clip(0, room.shape[1] - 1),
    ]
    return x[borders_room], y[borders_room], outward[borders_room]
