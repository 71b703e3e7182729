"""A day at the desk, on sample faces. The real pipeline reaches every verdict in it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Final, TypeAlias

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QApplication

from facedesk.core.checkin import recording
from facedesk.core.faces.pipeline import Pipeline, Scene
from facedesk.core.faces.samples import sample_photos
from facedesk.core.faces.vision.images import read_photo
from facedesk.core.hours import periods
from facedesk.core.hours.roll_call import overview
from facedesk.core.people.enrollment import enroll
from facedesk.core.people.pins import set_pin
from facedesk.core.people.roster import find_person, save_person
from facedesk.core.people.shot_review import take_shot
from facedesk.core.privacy.consent import notice_text
from facedesk.core.records.consent import Consent
from facedesk.core.records.days import Days
from facedesk.core.records.person import Person
from facedesk.core.records.punch import Direction, Method
from facedesk.core.site.opening import Store
from facedesk.core.site.settings import change_settings
from facedesk.core.system.language import tr
from facedesk.gui.demo.camera import SampleCamera
from facedesk.gui.live.questions import ConsentDialog
from facedesk.gui.live.verdicts import VerdictView
from facedesk.gui.pages.attendance.lists import View
from facedesk.gui.pages.attendance.page import AttendancePage
from facedesk.gui.shell.window import Window
from facedesk.gui.widgets.buttons import Segments

_NEWCOMER: Final = (10, Person("1001", "Maya Lindqvist", "Design"))
_STAFF: Final = (
    (5, Person("1002", "Daniel Okafor", "Engineering")),
    (6, Person("1003", "Tomás Herrera", "Finance")),
    (22, Person("1004", "Idris Bello", "Engineering")),
    (35, Person("1005", "Elena Petrova", "Sales")),
)
_WITHOUT_FACE: Final = Person("1006", "Priya Raman", "Finance")
_PIN: Final = "2468"
_STRANGERS: Final = (18, 27)
_ROOM_SCENES: Final = 30
_ENROLLED_PHOTOS: Final = 3
"""Each person is enrolled from their first photos, and comes back with others."""


@dataclass(frozen=True, slots=True)
class Moment:
    """A point at which to stop and look."""

    name: str
    caption: str


Steps: TypeAlias = Iterator[Moment | Callable[[], object]]
"""Moments, and between them conditions to wait for."""


class Story(QObject):
    """`set_clock` takes the hour and the minute."""

    def __init__(
        self, window: Window, camera: SampleCamera, set_clock: Callable[[int, int], None]
    ) -> None:
        super().__init__(window)
        self.window, self.camera, self.set_clock = window, camera, set_clock
        self._live, self._store = window.live, window.context.store
        self._scene: Scene | None = None
        self._scenes = 0
        window.recognition.saw.connect(self._note)

    def steps(self) -> Steps:
        sample, newcomer = _NEWCOMER
        yield from self._hire_staff()
        # The desk learns its room in its first second with nobody in it.
        yield lambda: self._scenes > _ROOM_SCENES
        yield from self._enroll(sample, newcomer)
        self.window.go("check-in")
        for minute, (colleague, _) in zip((41, 47, 52), _STAFF, strict=False):
            yield from self._step_up(colleague, 3, 8, minute)
            yield Moment("colleague", self._told(tr("A colleague arrives.")))
        yield from self._step_up(sample, 4, 8, 58)
        yield Moment("check-in", self._told(tr("Maya comes back, in another photo.")))
        for stranger in _STRANGERS:
            yield from self._step_up(stranger, 0, 9, 2)
            yield Moment("stranger", self._told(tr("A stranger steps up.")))
        yield from self._hold_up_picture(_STAFF[3][0])
        yield from self._use_pin()
        yield from self._verify(_STAFF[3][0])
        self.window.go("check-in")
        yield from self._answer_a_question(_STAFF[0][0])
        yield from self._step_up(sample, 6, 17, 31)
        yield Moment("check-out", self._told(tr("Maya goes home.")))
        yield from self._empty_room()
        self.window.go("attendance")
        yield lambda: not self.window.context.jobs.busy
        yield Moment("attendance", tr("Attendance shows who is still in."))
        yield from self._close_the_period()

    def _hire_staff(self) -> Steps:
        consent = Consent(notice_text(self._store), "Demo", self.window.context.now())

        def work(pipeline: Pipeline) -> None:
            for sample, person in _STAFF:
                photos = map(read_photo, sample_photos(sample)[:_ENROLLED_PHOTOS])
                shots = [take_shot(pipeline.recogniser.engine, photo) for photo in photos]
                enroll(pipeline.recogniser, person, shots, consent)

        jobs = self.window.context.jobs
        jobs.write(lambda store: save_person(store, _WITHOUT_FACE))
        jobs.write(lambda store: set_pin(store, _WITHOUT_FACE.id, _PIN))
        answers: list[Exception | None] = []
        self.window.recognition.ask(work, answers.append, answers.append)
        yield lambda: answers
        if answers[0]:
            raise answers[0]

    def _enroll(self, sample: int, person: Person) -> Steps:
        panel = self._live.enroll
        self.window.go("enroll")
        panel.form.name.setText(person.name)
        panel.form.department.setText(person.department)
        panel.form.id.setText(person.id)
        for number, photo in enumerate(sample_photos(sample)[:_ENROLLED_PHOTOS]):
            yield from self._show(photo)
            # Asking for consent does not return until it is answered, and the story must go on.
            QTimer.singleShot(0, panel, panel.take_one)
            if number == 0:
                yield QApplication.activeModalWidget
                yield Moment("consent", tr("Maya is new. First she reads the notice."))
                if isinstance(dialog := QApplication.activeModalWidget(), ConsentDialog):
                    dialog.signature.setText(person.name)
                    dialog.agree.click()
            yield lambda taken=number: len(panel.shots.shots) > taken  # type: ignore[misc]
        yield Moment("enroll", tr("Three shots are taken. One would be enough."))
        panel.save()
        yield lambda: find_person(self._store, person.id)
        yield from self._empty_room()

    def _step_up(self, sample: int, photo: int, hour: int, minute: int) -> Steps:
        yield from self._empty_room()
        self.set_clock(hour, minute)
        self.camera.show(sample_photos(sample)[photo])
        yield lambda: self._live.stage.card.result

    def _hold_up_picture(self, sample: int) -> Steps:
        yield from self._empty_room()
        yield from self._set("liveness", True)
        self.camera.hold_up(sample_photos(sample)[3])
        yield lambda: self._live.stage.card.result
        event = tr("With liveness on, someone holds up Elena's photo.")
        yield Moment("picture", self._told(event))
        yield from self._empty_room()
        yield from self._set("liveness", False)

    def _answer_a_question(self, sample: int) -> Steps:
        card = self._live.stage.card
        yield from self._set("ask_direction", "always")
        yield from self._step_up(sample, 5, 12, 30)
        yield Moment("question", tr("When the desk is unsure, or is told to, it asks."))
        if card.result and card.result.answers:
            card.result.answers[-1].act()
        yield lambda: card.result and not card.result.answers
        yield Moment("answer", self._told(tr("Daniel has the afternoon off.")))
        yield from self._set("ask_direction", "when-unsure")

    def _close_the_period(self) -> Steps:
        self.set_clock(18, 0)
        context = self.window.context
        now, today = context.now(), Days.around(context.now(), context.zone)

        def work(store: Store) -> None:
            for minutes, line in enumerate(overview(store, now)[1].people):
                person_id, left = line.person.id, now - timedelta(minutes=25 - 4 * minutes)
                greeting = recording.check_in(store, person_id, Method.PIN, left)
                recording.state_direction(store, greeting, Direction.OUT, left)
            periods.close(store, periods.prepare(store, today, now), "Demo", now)

        context.jobs.write(work)
        (page,) = self.window.findChildren(AttendancePage)
        page.findChildren(Segments)[0].choose(View.TIMESHEETS)
        page.filters.choose(today)
        yield lambda: periods.closed_periods(self._store) and not context.jobs.busy
        yield Moment("timesheets", tr("The period is closed, and ready for payroll. That is all."))

    def _set(self, setting: str, value: object) -> Steps:
        context = self.window.context
        now, values = context.now(), {setting: value}
        context.jobs.write(lambda store: change_settings(store, now, **values))
        yield lambda: getattr(context.settings, setting) == value

    def _use_pin(self) -> Steps:
        yield from self._empty_room()
        self.set_clock(9, 4)
        panel = self._live.check_in
        panel.lobby.pin_requested.emit()
        panel.pin.keypad.field.setText(_WITHOUT_FACE.id)
        yield Moment("keypad", tr("Priya chose a PIN instead of her face."))
        for code in (_WITHOUT_FACE.id, _PIN):
            panel.pin.keypad.entered.emit(code)
        yield lambda: self._live.stage.card.result
        yield Moment("pin", self._told(tr("It counts just the same.")))

    def _verify(self, sample: int) -> Steps:
        self.window.go("verify")
        yield from self._show(sample_photos(sample)[3])
        self._live.verify.use_camera()
        yield lambda: self._live.verify.findChild(VerdictView)
        yield Moment("verify", tr("Verify says who someone is, and why. It records nothing."))
        yield from self._empty_room()

    def _show(self, photo: Path) -> Steps:
        yield from self._empty_room()
        self.camera.show(photo)
        yield lambda: self._scene and self._scene.subject

    def _empty_room(self) -> Steps:
        self.camera.show(None)
        yield lambda: self._scene and not self._scene.faces
        self._live.reception.desk.dismiss()

    def _told(self, event: str) -> str:
        card = self._live.stage.card.result
        return f"{event} {card.headline}: {card.status.lower()}." if card else event

    def _note(self, scene: Scene) -> None:
        self._scene = scene
        self._scenes += 1
