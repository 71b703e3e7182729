"""Following faces from frame to frame, and searching the whole picture only when it may pay."""

from dataclasses import dataclass
from itertools import count
from typing import Final

import cv2
import numpy as np

from facedesk.core.faces.vision.detection import Detector
from facedesk.core.faces.vision.face import Box, Face, Floats, Image

_SMALLEST_SHARE: Final = 6
_SMALLEST_PIXELS: Final = 120
"""In a large frame, the regular search looks for faces this small too. It costs more."""
_MOST_TRACKS: Final = 6
_SEARCH_SECONDS: Final = 0.5
_EAGER_SEARCH_SECONDS: Final = 0.06
_SETTLED: Final = 0.8
_MOVED_LEVELS: Final = 20
_MOVED_SHARE: Final = 0.01
_SAME_LOOK: Final = 0.6


@dataclass(frozen=True, slots=True, eq=False)
class Track:
    """A face followed without a break. Any sudden change, even in place, starts a new number."""

    number: int
    face: Face
    look: Floats


class Tracker:
    def __init__(self, detector: Detector) -> None:
        self._detector = detector
        self._numbers = count()
        self._tracks: list[Track] = []
        self._searched = self._searched_fully = -float("inf")
        self._searched_view = np.zeros((24, 32), np.float32)

    def update(self, image: Image, time: float, eager: bool) -> list[Track]:
        """Return the faces in view, widest first. While `eager`, movement prompts a search."""
        tracks: list[Track] = []
        for before in self._tracks:
            track = self._follow(image, before)
            if track and track.face.box.is_apart_from(other.face.box for other in tracks):
                tracks.append(track)
        view = _glimpse(image, Box(0, 0, image.shape[1], image.shape[0]), (32, 24))
        moved = np.mean(abs(view - self._searched_view) > _MOVED_LEVELS) > _MOVED_SHARE
        prompted = eager and moved and time - self._searched >= _EAGER_SEARCH_SECONDS
        fully = not 0 <= time - self._searched_fully < _SEARCH_SECONDS
        if fully or prompted or len(tracks) < len(self._tracks):
            self._searched, self._searched_view = time, view
            smallest, known = min(image.shape[:2]) / _SMALLEST_SHARE, [t.face for t in tracks]
            if fully:
                self._searched_fully, smallest = time, min(smallest, _SMALLEST_PIXELS)
            for face in self._detector.detect(image, smallest, known):
                tracks.append(Track(next(self._numbers), face, _look(image, face)))
        self._tracks = sorted(tracks, key=lambda track: -track.face.box.width)[:_MOST_TRACKS]
        return self._tracks

    def _follow(self, image: Image, track: Track) -> Track | None:
        face = self._detector.follow(image, track.face)
        # Landmarks are true only when the network saw the face centred.
        if face and face.box.overlap(track.face.box) < _SETTLED:
            face = self._detector.follow(image, face)
        if face is None:
            return None
        look = _look(image, face)
        unbroken = look @ track.look >= _SAME_LOOK
        return Track(track.number if unbroken else next(self._numbers), face, look)


def _look(image: Image, face: Face) -> Floats:
    """A face's coarse pattern of light and shade, scaled so that a dot product correlates two."""
    pattern = _glimpse(image, face.box, (16, 16)).ravel()
    pattern -= pattern.mean()
    return pattern / np.float32(np.linalg.norm(pattern) + 1e-6)


def _glimpse(image: Image, box: Box, size: tuple[int, int]) -> Floats:
    width, height = size
    to_image = np.array([[box.width / width, 0, box.left], [0, box.height / height, box.top]])
    small = cv2.warpAffine(image, to_image, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
    return small[..., 1].astype(np.float32)
