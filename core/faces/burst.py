"""The guided burst: watching a person for a few seconds and keeping sharp, varied shots."""

import math
from typing import Final

from facedesk.core.faces.engine import Engine
from facedesk.core.faces.vision.face import Image
from facedesk.core.faces.vision.quality import Hint, Quality, measure
from facedesk.core.faces.vision.shot import Shot
from facedesk.core.faces.vision.zone import Zone

BURST_SHOTS: Final = 20
_SECONDS: Final = 8
_NEW_POSE: Final = 0.05
_MOST_YAW: Final = 0.5
_SHARP_ENOUGH: Final = 0.7
"""As a share of the sharpest shot so far, which sets what this camera can do."""
_STILL_SECONDS: Final = 1.5
"""Someone who holds still gets a shot this often all the same."""


class Burst:
    def __init__(self, engine: Engine, wanted: int = BURST_SHOTS) -> None:
        self._zone, self._wanted = Zone(engine.detector), wanted
        self._qualities: list[Quality] = []
        self._times: list[float] = []
        self.shots: list[Shot] = []
        self.done = False

    def offer(self, image: Image, time: float) -> Hint | None:
        """Keep the frame if it adds something, or else say what would help."""
        self.done = self.done or (bool(self._times) and time - self._times[0] > _SECONDS)
        if self.done:
            return None
        view = self._zone.look(image, time)
        if view.subject is None:
            return view.hint or Hint.NO_FACE
        quality = measure(image, view.subject.face)
        if hint := quality.hint or self._fault(quality, time):
            return hint
        self.shots.append(Shot.of(image, view.subject.face))
        self._qualities.append(quality)
        self._times.append(time)
        self.done = len(self.shots) >= self._wanted
        return None

    def _fault(self, new: Quality, time: float) -> Hint | None:
        kept = self._qualities
        if abs(new.yaw) > _MOST_YAW:
            return Hint.FACE_CAMERA
        if any(new.sharpness < _SHARP_ENOUGH * old.sharpness for old in kept):
            return Hint.HOLD_STILL
        seen = any(math.dist((new.yaw, new.pitch), (o.yaw, o.pitch)) < _NEW_POSE for o in kept)
        return Hint.MOVE_A_LITTLE if seen and time - self._times[-1] < _STILL_SECONDS else None
