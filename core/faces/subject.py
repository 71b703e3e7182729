"""The face at the desk: who it is, whether it is live, and what has been said about it."""

from dataclasses import replace
from typing import Final

from facedesk.core.faces.evidence import FACING, Evidence
from facedesk.core.faces.liveness import Liveness
from facedesk.core.faces.matching.verdict import Outcome, Verdict
from facedesk.core.faces.turn import Turn
from facedesk.core.faces.vision.covering import covering
from facedesk.core.faces.vision.face import Floats, Image
from facedesk.core.faces.vision.quality import Hint
from facedesk.core.faces.vision.tracking import Track

_PATIENCE: Final = {Outcome.AMBIGUOUS: 0.5, Outcome.UNKNOWN: 1.0, Outcome.SPOOF: 0.7}
"""For how many seconds more frames are awaited before these outcomes are announced."""
_RECHECK_SECONDS: Final = 1.0
_RETRY_SECONDS: Final = 0.25


class Subject:
    """Identity and liveness come from the same frames, and a change of face starts both afresh."""

    def __init__(self, evidence: Evidence, liveness: Liveness | None) -> None:
        self.evidence, self.liveness = evidence, liveness
        self.track = -1
        self.verdict: Verdict | None = None
        """The verdict if it had to be given now."""
        self.announced: Verdict | None = None
        self.hint: Hint | None = None
        self._encoded = 0.0

    @property
    def turn(self) -> Turn | None:
        return self.liveness.turn if self.liveness else None

    def answers(self, claimed: str | None, needs_liveness: bool) -> bool:
        """Was the evidence gathered for this same question?"""
        return (self.evidence.claimed, self.liveness is not None) == (claimed, needs_liveness)

    def is_due(self, track: Track, time: float) -> bool:
        """Once a face is decided it is only followed, and encoded again now and then."""
        if self.announced is None or track.number != self.track:
            return True
        pause = _RECHECK_SECONDS if self.announced.person else _RETRY_SECONDS
        return not 0 <= time - self._encoded < pause

    def follow_turn(self, track: Track, yaw: float, time: float, recognised: bool) -> None:
        if self.turn and track.number != self.track:
            self.turn.interrupt(time)
        if self.turn:
            self.turn.follow(yaw, time, recognised)

    def add(
        self, image: Image, track: Track, template: Floats, yaw: float, time: float
    ) -> Verdict | None:
        """Count a good frame of this face. Return a verdict if one is ripe and is news."""
        self.follow_turn(track, yaw, time, recognised=True)
        self.track, self._encoded = track.number, time
        if self.announced and self.announced.person:
            return None
        facing = abs(yaw) <= FACING
        self.hint = None if facing else Hint.FACE_CAMERA
        self.evidence.add(template, facing, time)
        self.verdict = self.evidence.verdict()
        if self.liveness and facing:
            self.liveness.add(image, track.face)
        if self.liveness and self.verdict:
            self.verdict = self.liveness.applied_to(self.verdict, time)
        if facing and self.verdict and self.verdict.outcome is Outcome.UNKNOWN:
            self._explain(self.verdict, covering(image, track.face))
        return self.verdict and self._announce(self.verdict, time)

    def _explain(self, verdict: Verdict, hint: Hint | None) -> None:
        """Say so if a mask or a hat may be why the face is not known."""
        if hint:
            self.hint, self.verdict = (
                hint,
                replace(verdict, reason=f"{verdict.reason} {hint.cause}"),
            )

    def _announce(self, verdict: Verdict, time: float) -> Verdict | None:
        """Only a match, or a request for a turn, may follow a refusal."""
        if self.turn:
            self.announced = None
            return None
        ripe = time - self.evidence.began >= _PATIENCE.get(verdict.outcome, 0)
        if not ripe or (self.announced and not verdict.person):
            return None
        self.announced = verdict
        return verdict
