"""From frames to decisions: the one pipeline behind the window, `replay` and the benchmarks."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from random import Random, SystemRandom
from typing import Final

from facedesk.core.faces.evidence import Evidence
from facedesk.core.faces.liveness import Liveness
from facedesk.core.faces.matching.verdict import Outcome, Verdict
from facedesk.core.faces.recogniser import Recogniser
from facedesk.core.faces.subject import Subject
from facedesk.core.faces.turn import Turns
from facedesk.core.faces.vision.camera import Frame
from facedesk.core.faces.vision.face import Box, Image
from facedesk.core.faces.vision.quality import Hint, measure
from facedesk.core.faces.vision.room import Room
from facedesk.core.faces.vision.zone import View, Zone
from facedesk.core.system.language import tr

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

    def __init__(
        self, recogniser: Recogniser, liveness: bool | None = None, random: Random | None = None
    ) -> None:
        self.recogniser, self._liveness = recogniser, liveness
        self._room, self._turns = Room(), Turns(random or SystemRandom())
        self._claimed: str | None = None
        self._greeted: tuple[str | None, float] = (None, 0)
        self.reset()

    def reset(self) -> None:
        """Forget the faces in view, as when the camera is lost. The room is remembered."""
        self._gallery = self.recogniser.gallery
        self._zone = Zone(self.recogniser.engine.detector)
        self._subject: Subject | None = None
        self._seen = 0.0

    def expect(self, person_id: str | None) -> None:
        """Judge faces against this one person, until told None."""
        self._claimed = None if person_id is None else self.recogniser.enrolled(person_id)
        self._subject = None
        if person_id is not None:
            self._greeted = (None, 0)

    def watch(self, image: Image, time: float) -> Scene:
        """Follow faces, give hints and learn the room, but recognise nobody."""
        self._subject = None
        view = self._look(image, time)
        return _scene(view, measure(image, view.subject.face).hint if view.subject else view.hint)

    def see(self, image: Image, time: float, repeated: bool = False) -> Scene:
        """Take in the next frame. `time` is in seconds, on any clock that runs forward.

        A frame that the camera only `repeated` shows the room, but is no evidence about a face.
        """
        self._refresh()
        settings = self.recogniser.settings
        if self._claimed is None and settings.recognition == "id-then-face":
            return self.watch(image, time)
        needs_liveness = settings.liveness if self._liveness is None else self._liveness
        scene = self._recognise(image, time, self._claimed, needs_liveness, repeated)
        if scene.present:
            greeted, when = self._greeted
            if scene.present == greeted and time - when < _GREETED_SECONDS:
                scene = replace(scene, decision=None)
            self._greeted = (scene.present, time)
        return scene

    def verify(self, image: Image, time: float, claimed: str | None = None) -> Scene:
        """Say whom the face in view looks like, live or not. No decision is ever given."""
        self._refresh()
        return replace(self._recognise(image, time, claimed, needs_liveness=False), decision=None)

    def replay(self, frames: Iterable[Frame]) -> Iterator[tuple[int, Verdict]]:
        """Yield each decision on a recording with its frame's number, and always at least one."""
        number, decided, saw_face = 0, False, False
        pending: Verdict | None = None
        hint: Hint | None = None
        for frame in frames:
            number, scene = frame.number, self.see(frame.image, frame.time, frame.repeated)
            saw_face, hint = saw_face or bool(scene.faces), scene.hint or hint
            if self._subject and self._subject.verdict:
                pending = None if self._subject.announced else self._subject.verdict
            if scene.decision:
                decided = True
                yield number, scene.decision
        bar = self._gallery.threshold()
        if pending:
            yield number, pending
        elif not decided and saw_face:
            reason = hint.cause if hint else tr("There were too few good frames.")
            yield number, Verdict(Outcome.POOR_QUALITY, reason, bar)
        elif not decided:
            yield number, Verdict(Outcome.NO_FACE, Hint.NO_FACE.cause, bar)

    def _refresh(self) -> None:
        self.recogniser.refresh()
        if self.recogniser.gallery is not self._gallery:
            self.reset()

    def _look(self, image: Image, time: float) -> View:
        view = self._zone.look(image, time)
        self._room.watch(image, time, view)
        return view

    def _recognise(
        self,
        image: Image,
        time: float,
        claimed: str | None,
        needs_liveness: bool,
        repeated: bool = False,
    ) -> Scene:
        view = self._look(image, time)
        if self._subject and not self._subject.answers(claimed, needs_liveness):
            self._subject = None
        if (track := view.subject) is None:
            if time - self._seen > _GONE_SECONDS:
                self._subject = None
            return _scene(view, view.hint)
        self._seen = time
        fault = decision = None
        if not repeated and (self._subject is None or self._subject.is_due(track, time)):
            quality = measure(image, track.face)
            if (fault := quality.hint) is None:
                template = self.recogniser.engine.template(image, track.face)
                if self._subject is None or not self._subject.evidence.continues_with(template):
                    self._subject = self._new_subject(claimed, needs_liveness, time)
                decision = self._subject.add(image, track, template, quality.yaw, time)
            elif self._subject:
                self._subject.follow_turn(track, quality.yaw, time, recognised=False)
        if self._subject is None or self._subject.track != track.number:
            return _scene(view, fault)
        if turn := self._subject.turn:
            # A turning head blurs, and "Hold still" would contradict the request.
            hint = turn.hint if fault in (None, Hint.HOLD_STILL) else fault
            return replace(_scene(view, hint), turn_seconds=turn.seconds_left(time))
        scene = _scene(view, fault or self._subject.hint)
        return replace(scene, decision=decision, verdict=self._subject.announced)

    def _new_subject(self, claimed: str | None, needs_liveness: bool, time: float) -> Subject:
        engine = self.recogniser.engine
        liveness = Liveness(engine, self._room, self._turns) if needs_liveness else None
        return Subject(Evidence(self._gallery, claimed, time), liveness)


def _scene(view: View, hint: Hint | None) -> Scene:
    return Scene(view.faces, view.subject.face.box if view.subject else None, view.zone, hint)
