"""The check-in zone: of the faces in view, which one has stepped up to the desk?"""

from dataclasses import dataclass
from typing import Final

from facedesk.core.faces.vision.detection import Detector
from facedesk.core.faces.vision.face import Box, Image
from facedesk.core.faces.vision.quality import Hint
from facedesk.core.faces.vision.tracking import Track, Tracker

_NEAR_ENOUGH: Final = 0.1
"""A face's width as a share of the picture's shorter side: about 1.5 m from a usual webcam."""
_NEAR_ENOUGH_PIXELS: Final = 90
"""On a sharp, wide-angle camera, a face this wide is near enough whatever its share."""
_RIVAL: Final = 0.8
_BEHIND: Final = 0.6
_PLACE_KEPT_SECONDS: Final = 1.5


@dataclass(frozen=True, slots=True)
class View:
    faces: tuple[Box, ...]
    zone: Box
    subject: Track | None
    hint: Hint | None


class Zone:
    def __init__(self, detector: Detector) -> None:
        self._tracker = Tracker(detector)
        self._subject: Track | None = None
        self._last_width, self._last_time = 0.0, 0.0

    def look(self, image: Image, time: float) -> View:
        height, width = image.shape[:2]
        reach = min(0.4 * width, 0.55 * height)
        zone = Box(width / 2 - reach, 0.05 * height, width / 2 + reach, 0.95 * height)
        tracks = self._tracker.update(image, time, eager=self._subject is None)
        nearest = min(_NEAR_ENOUGH * min(width, height), _NEAR_ENOUGH_PIXELS)
        # When the person at the desk looks away, whoever is behind them does not take their place.
        if 0 <= time - self._last_time < _PLACE_KEPT_SECONDS:
            nearest = max(nearest, _BEHIND * self._last_width)
        near = [track for track in tracks if track.face.box.width >= nearest]
        inside = [track for track in near if zone.contains(track.face.box.centre)]
        self._subject, hint = None, None
        if len(inside) > 1 and inside[1].face.box.width > _RIVAL * inside[0].face.box.width:
            hint = Hint.ONE_AT_A_TIME
        elif inside and inside[0].face.box.width >= _BEHIND * near[0].face.box.width:
            self._subject = inside[0]
            self._last_width, self._last_time = inside[0].face.box.width, time
        elif tracks:
            hint = Hint.STEP_INTO_ZONE if near else Hint.STEP_CLOSER
        return View(tuple(track.face.box for track in tracks), zone, self._subject, hint)
