"""What a fixed camera sees when nobody is at the desk: a thumbnail, held in memory only."""

from dataclasses import astuple
from math import inf
from typing import Final

import numpy as np

from facedesk.core.faces.vision.face import Box, Image
from facedesk.core.faces.vision.glimpse import Change, Glimpse, Mask, pattern_kept, take_glimpse
from facedesk.core.faces.vision.surroundings import RECOGNISED, Surroundings, judge_surroundings
from facedesk.core.faces.vision.zone import View

_FIRST_SECONDS: Final = 0.75
_FIRST_AFTER_A_FACE_SECONDS: Final = 4
_REFRESH_SECONDS: Final = 2
_RELEARN_SECONDS: Final = 20
"""How long a view must stay empty and still to become the room. A changed one takes longest."""
_STILL: Final = 0.75
_BARELY_CHANGED: Final = 0.9
"""Shares of the view that are unchanged."""
_AT_THE_DESK: Final = 0.2
"""A face's share of the frame's shorter side. Smaller ones may be colleagues who sit behind."""
_NEARER: Final = 1.6
"""The room vouches only for faces this many times as wide as any that it was learned with."""
_GLIMPSE_SECONDS: Final = 0.3
_UNWATCHED_SECONDS: Final = 3
_MISSED_GLIMPSES: Final = 3
_BLACK: Final = 30


class Room:
    def __init__(self) -> None:
        self._shape: tuple[int, ...] = ()
        self._room: Glimpse | None = None
        self._still: Glimpse | None = None
        self._still_since = self._glimpsed = self._watched = -inf
        self._first_seconds: float = _FIRST_SECONDS
        self._face_in_room = self._face_in_still = 0.0
        """The width of the widest face in the zone, when the room was learned and since."""
        self._crowded = False
        self._misses = 0
        """Empty views in a row that were not the room: the camera has moved, or the light."""

    def watch(self, image: Image, time: float, view: View) -> None:
        """Take in every frame, with the faces that were found in it."""
        if image.shape != self._shape:
            self._shape, self._room, self._still = image.shape, None, None
        if not 0 <= time - self._watched < _UNWATCHED_SECONDS:
            self._still, self._misses = None, _MISSED_GLIMPSES
        self._watched, self._crowded = time, len(view.faces) > 1
        widest = max((box.width for box in view.faces if view.zone.contains(box.centre)), default=0)
        self._face_in_still = max(self._face_in_still, widest)
        if widest >= _AT_THE_DESK * min(image.shape[:2]):
            self._still, self._first_seconds = None, _FIRST_AFTER_A_FACE_SECONDS
        elif self._still is None or self._is_due(time):
            self._glimpsed = time
            self._learn(take_glimpse(image), widest, time)

    def around(self, image: Image, face: Box) -> Surroundings:
        """Say what surrounds a face in the frame that was last watched."""
        if self._room is None:
            return Surroundings.UNKNOWN
        now = take_glimpse(image)
        scale = len(now) / len(image)
        seen = judge_surroundings(self._room, now, Box(*(scale * each for each in astuple(face))))
        excused = self._crowded or self._misses >= _MISSED_GLIMPSES
        too_far = not self._is_newcomer(face.width)
        if (seen is Surroundings.COVERED and excused) or (seen is Surroundings.ROOM and too_far):
            return Surroundings.UNKNOWN
        return seen

    def _is_newcomer(self, width: float) -> bool:
        return width > _NEARER * self._face_in_room

    def _is_due(self, time: float) -> bool:
        first = self._room is None and time - self._still_since >= self._first_seconds
        return first or time - self._glimpsed >= _GLIMPSE_SECONDS

    def _learn(self, now: Glimpse, widest: float, time: float) -> None:
        if self._room is not None and not self._is_newcomer(widest):
            kept = pattern_kept(self._room, now, _whole(now))
            self._misses = self._misses + 1 if (kept or 0) < RECOGNISED else 0
        # A camera that is warming up, or is covered, shows no room.
        if self._still is None or _unchanged(self._still, now) < _STILL or now.max() < _BLACK:
            self._still, self._still_since, self._face_in_still = now, time, widest
        elif self._is_the_room_now(now, time - self._still_since):
            self._room = self._still = now
            self._face_in_room, self._face_in_still = self._face_in_still, widest
            self._still_since, self._misses = time, 0

    def _is_the_room_now(self, now: Glimpse, still_for: float) -> bool:
        if self._room is None:
            return still_for >= self._first_seconds
        return still_for >= _RELEARN_SECONDS or (
            still_for >= _REFRESH_SECONDS
            and not self._is_newcomer(self._face_in_still)
            and _unchanged(self._room, now) >= _BARELY_CHANGED
        )


def _whole(now: Glimpse) -> Mask:
    return np.ones(now.shape[:2], bool)


def _unchanged(before: Glimpse, now: Glimpse) -> float:
    return Change(before, now, _whole(now)).share_unchanged(_whole(now))
