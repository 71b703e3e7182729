"""From frames to decisions: the one pipeline behind the window, `replay` and the benchmarks."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Final

from facedesk.core.faces.evidence import FACING, Evidence
from facedesk.core.faces.matching.verdict import Outcome, Verdict
from facedesk.core.faces.recogniser import Recogniser
from facedesk.core.faces.vision.camera import Frame
from facedesk.core.faces.vision.face import Box, Image
from facedesk.core.faces.vision.quality import Hint, measure
from facedesk.core.faces.vision.tracking import Track
from facedesk.core.faces.vision.zone import View, Zone

_PATIENCE: Final = {
    Outcome.MATCH: 0.0,
    Outcome.AMBIGUOUS: 0.5,
    Outcome.UNKNOWN: 1.0,
    Outcome.SPOOF: 1.0,
    Outcome.UNCONFIRMED: 8.0,
}
"""For how many seconds more frames are awaited before each outcome is announced."""
_RECHECK_SECONDS: Final = 1.0
_RETRY_SECONDS: Final = 0.25
_GONE_SECONDS: Final = 1.0
_GREETED_SECONDS: Final = 3.0


@dataclass(frozen=True, slots=True)
class Scene:
    """What one frame shows. `decision` is set on the one frame in which it is reached."""

    faces: tuple[Box, ...]
    subject: Box | None
    zone: Box
    hint: Hint | None
    decision: Verdict | None = None
    verdict: Verdict | None = None
    """The latest decision about the face in view, on every frame for as long as it stays."""
    turn_seconds: float | None = None
    """While a turn of the head is asked for, the time that is left. `hint` says which way."""

    @property
    def present(self) -> str | None:
        """The person who has been matched and is still standing there."""
        return self.verdict.person if self.verdict else None


class Pipeline:
    """Decides, and records nothing. `liveness` overrides the site's setting."""

    def __init__(self, recogniser: Recogniser, liveness: bool | None = None) -> None:
        self.recogniser, self._liveness = recogniser, liveness
        self._claimed: str | None = None
        self._greeted: tuple[str | None, float] = (None, 0)
        self.reset()

    def reset(self) -> None:
        """Forget the faces in view, as when the camera is lost."""
        self._gallery = self.recogniser.gallery
        self._zone = Zone(self.recogniser.engine.detector)
        self._evidence: Evidence | None = None
        self._track, self._seen, self._turning = -1, 0.0, False

    def expect(self, person_id: str | None) -> None:
        """Judge faces against this one person, until told None."""
        self._claimed = None if person_id is None else self.recogniser.enrolled(person_id)
        self._evidence = None
        if person_id is not None:
            self._greeted = (None, 0)

    def watch(self, image: Image, time: float) -> Scene:
        """Follow faces and give hints, but recognise nobody."""
        self._evidence = None
        view = self._zone.look(image, time)
        return _scene(view, measure(image, view.subject.face).hint if view.subject else view.hint)

    def see(self, image: Image, time: float) -> Scene:
        """Take in the next frame. `time` is in seconds, on any clock that runs forward."""
        recogniser = self.recogniser
        recogniser.refresh()
        if recogniser.gallery is not self._gallery:
            self.reset()
        if self._claimed is None and recogniser.settings.recognition == "id-then-face":
            return self.watch(image, time)
        view = self._zone.look(image, time)
        if view.subject is None:
            if time - self._seen > _GONE_SECONDS:
                self._evidence = None
            return _scene(view, view.hint)
        self._seen = time
        scene = _scene(view, None)
        if self._is_due(view.subject, time):
            hint, decision = self._weigh(image, view.subject, time)
            scene = replace(scene, hint=hint, decision=decision)
        if self._evidence and self._evidence.announced and view.subject.number == self._track:
            scene = replace(scene, verdict=self._evidence.announced)
        if scene.present:
            self._greeted = (scene.present, time)
        return scene

    def replay(self, frames: Iterable[Frame]) -> Iterator[tuple[int, Verdict]]:
        """Yield each decision on a recording with its frame's number, and always at least one."""
        number, decided, saw_face = 0, False, False
        for frame in frames:
            number, scene = frame.number, self.see(frame.image, frame.time)
            saw_face = saw_face or bool(scene.faces)
            if scene.decision:
                decided = True
                yield number, scene.decision
        evidence, bar = self._evidence, self._gallery.threshold()
        last = (
            evidence.verdict(self._needs_liveness) if evidence and not evidence.announced else None
        )
        if last and last.person is None:
            yield number, last
        elif not decided and saw_face:
            yield number, Verdict(Outcome.POOR_QUALITY, "There were too few good frames.", bar)
        elif not decided:
            yield number, Verdict(Outcome.NO_FACE, Hint.NO_FACE.cause, bar)

    @property
    def _needs_liveness(self) -> bool:
        return self.recogniser.settings.liveness if self._liveness is None else self._liveness

    def _is_due(self, track: Track, time: float) -> bool:
        """Once a face is decided it is only followed, and encoded again now and then."""
        evidence = self._evidence
        if (
            evidence is None
            or evidence.announced is None
            or track.number != self._track
            or self._turning
        ):
            return True
        pause = _RECHECK_SECONDS if evidence.announced.person else _RETRY_SECONDS
        return not 0 <= time - evidence.encoded < pause

    def _weigh(self, image: Image, track: Track, time: float) -> tuple[Hint | None, Verdict | None]:
        engine, quality = self.recogniser.engine, measure(image, track.face)
        if quality.hint:
            return quality.hint, None
        template = engine.template(image, track.face)
        evidence = self._evidence
        if evidence is None or not evidence.continues_with(template):
            evidence = self._evidence = Evidence(self._gallery, self._claimed, time)
        elif track.number != self._track:
            evidence.restart_turn()
        self._track = track.number
        if evidence.announced and evidence.announced.person:
            evidence.encoded = time
            return None, None
        liveness = engine.liveness(image, track.face) if self._needs_liveness else None
        evidence.add(template, quality.yaw, liveness, time)
        verdict = evidence.verdict(self._needs_liveness)
        hint = Hint.FACE_CAMERA if abs(quality.yaw) > FACING else None
        self._turning = verdict is not None and verdict.outcome is Outcome.UNCONFIRMED
        return Hint.TURN_HEAD if self._turning else hint, verdict and self._announce(
            evidence, verdict, time
        )

    def _announce(self, evidence: Evidence, verdict: Verdict, time: float) -> Verdict | None:
        """Return the verdict if it is ripe and is news. Only a match may follow a refusal."""
        if time - evidence.began < _PATIENCE[verdict.outcome] or (
            evidence.announced and not verdict.person
        ):
            return None
        evidence.announced = verdict
        greeted, when = self._greeted
        again = verdict.person and verdict.person == greeted and time - when < _GREETED_SECONDS
        return None if again else verdict


def _scene(view: View, hint: Hint | None) -> Scene:
    return Scene(view.faces, view.subject.face.box if view.subject else None, view.zone, hint)
