"""Is the room in sight around a head? A picture hides it: all of it, or a rectangle."""

import math
from enum import Enum, auto
from typing import Final

import numpy as np

from facedesk.core.faces.vision.face import Box
from facedesk.core.faces.vision.glimpse import Change, Glimpse, Mask, aligned, pattern_kept
from facedesk.core.faces.vision.outline import straight_sides

_TREMOR: Final = 2.5
"""The camera may have shifted by this many pixels of a glimpse, as when its screen is touched."""
_IN_PLACE: Final = 0.8
RECOGNISED: Final = 0.15
"""Shares of the room's pattern. With people moving behind, little of it may be left."""
_SEEN_AROUND: Final = 0.35
_SEEN_BESIDE: Final = 0.3
_PART_OF_THE_ROOM: Final = 0.6
_NO_BODY: Final = 0.7
"""Shares of the pixels around the head, beside it, on the face and on the chest."""
_ROUND_TOP: Final = 0.18
"""In face areas: two thirds of a corner that a head leaves free and a rectangle would fill."""
_RECTANGLE: Final = 3.4
_DOUBTFUL_RECTANGLE: Final = 2.3
_DOUBTFUL_SIDE: Final = 1.2
"""Lengths of straight edge, in face sizes. A head and shoulders have 1 to 2 in all."""


class Surroundings(Enum):
    ROOM = auto()
    """The room is in sight around the head."""
    UNKNOWN = auto()
    COVERED = auto()
    """None of the room is in sight."""
    FRAMED = auto()
    """The face is inside a rectangle."""


class _Figure:
    """Where a person with this face would be. Distances are in face sizes, from its middle."""

    def __init__(self, shape: tuple[int, ...], face: Box) -> None:
        (x, y), size = face.centre, math.sqrt(face.area)
        across = (np.arange(shape[1], dtype=np.float32)[None] - x) / size
        down = (np.arange(shape[0], dtype=np.float32)[:, None] - y) / size
        # This is 1 on the outline of the head.
        out = np.sqrt((across / 0.7) ** 2 + ((down + 0.15) / 0.9) ** 2)
        beside = (out > 1.05) & (out < 1.7) & (down > -0.6) & (down < 0.4)
        corners = (out > 1.05) & (out < 1.45) & (down < -0.55)
        self.corners = (corners & (across < -0.3), corners & (across > 0.3))
        self.face: Mask = out < 0.6
        self.chest: Mask = (abs(across) < 0.6) & (down > 1) & (down < 1.6)
        self.around: Mask = (out > 1.15) & (out < 1.6) & (down < 0.3)
        self.sides: tuple[Mask, Mask] = (beside & (across < 0), beside & (across > 0))
        self.background: Mask = (out > 1.1) & ((down < 0.45) | (abs(across) > 1.6))


def judge_surroundings(room: Glimpse, now: Glimpse, face: Box) -> Surroundings:
    """`face` is in the glimpses' pixels."""
    figure = _Figure(now.shape, face)
    kept = pattern_kept(room, now, figure.background)
    if kept is not None and kept < _IN_PLACE:
        slid, distance = aligned(room, now, figure.background)
        kept_slid = pattern_kept(slid, now, figure.background) or 0
        if kept_slid > kept + RECOGNISED:
            if distance > _TREMOR:
                return Surroundings.UNKNOWN
            room, kept = slid, kept_slid
    change = Change(room, now, figure.background)
    seen_around = change.share_unchanged(figure.around) >= _SEEN_AROUND
    if kept is not None and kept < RECOGNISED:
        return Surroundings.UNKNOWN if seen_around else Surroundings.COVERED
    seen_above = max(np.count_nonzero(change.unchanged & corner) for corner in figure.corners)
    round_top = bool(seen_above > _ROUND_TOP * face.area)
    sides = straight_sides(change, face, round_top)
    if sides.sum() > _RECTANGLE:
        return Surroundings.FRAMED
    doubts = (
        kept is None,
        not seen_around,
        max(map(change.share_unchanged, figure.sides)) < _SEEN_BESIDE,
        sides.sum() > _DOUBTFUL_RECTANGLE,
        sides.max() > _DOUBTFUL_SIDE,
        change.share_unchanged(figure.chest) > _NO_BODY,
        # A face that was there when the room was learned is a poster.
        change.share_unchanged(figure.face) > _PART_OF_THE_ROOM,
    )
    return Surroundings.UNKNOWN if any(doubts) else Surroundings.ROOM
