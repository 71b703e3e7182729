"""The Enroll panel."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Final

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QStackedWidget

from facedesk.core.faces.burst import Burst
from facedesk.core.faces.engine import ShotRefused
from facedesk.core.faces.pipeline import Pipeline, Scene
from facedesk.core.faces.vision.camera import Frame
from facedesk.core.faces.vision.images import UnreadablePhoto, read_photo
from facedesk.core.faces.vision.quality import Hint
from facedesk.core.faces.vision.shot import Shot
from facedesk.core.people.enrollment import MOST_SHOTS, enroll
from facedesk.core.people.roster import find_person, get_person
from facedesk.core.people.shot_review import Review, review, take_shot
from facedesk.core.privacy.consent import has_consent
from facedesk.core.records.consent import Consent
from facedesk.core.records.person import Person
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr
from facedesk.gui.live.enroll_form import Applicant, EnrollForm
from facedesk.gui.live.panel import Panel
from facedesk.gui.live.questions import ask_about_duplicate, ask_consent
from facedesk.gui.live.shots import Shots
from facedesk.gui.live.stage import Stage
from facedesk.gui.live.worker import PipelineThread
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.buttons import Button, Segments
from facedesk.gui.widgets.cards import Banner, EmptyState
from facedesk.gui.widgets.dialogs import describe
from facedesk.gui.widgets.layout import STRETCH, boxed, column, row
from facedesk.gui.widgets.text import Label

_PROBLEMS_SHOWN: Final = 2


class EnrollPanel(Panel):
    check_in_requested = Signal()
    _burst_went_on = Signal(object, object, bool)

    def __init__(self, context: Context, stage: Stage, recognition: PipelineThread) -> None:
        super().__init__(context, stage, recognition)
        self.form = EnrollForm(context.store, self)
        self.shots = Shots()
        self._agreed: tuple[str, Consent] | None = None
        self._burst: Burst | None = None
        self._from_burst: set[Shot] = set()
        self._lay_out()
        self._burst_went_on.connect(self._follow_burst)
        self.shots.changed.connect(self._count)
        self.forget()

    def begin(self, person_id: str = "") -> None:
        """Start on a new person, or on more shots of one who is on the roster."""
        self.forget()
        if person := find_person(self.context.store, person_id):
            self._title.setText(tr("Add a look"))
            self.form.show(person)
        self.form.name.setFocus()

    def forget(self) -> None:
        super().forget()
        self._set_burst(None)
        self._agreed = None
        self._title.setText(tr("Enroll"))
        self.form.show(None)
        self.shots.drop(self.shots.shots)
        self._way.choose(0)
        self._note.say("")
        self._pages.setCurrentIndex(0)
        self.setEnabled(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self._set_burst(None)
        if self._pages.currentWidget() is self._enrolled:
            self.forget()

    def look(self, pipeline: Pipeline, frame: Frame) -> Scene:
        scene = pipeline.watch(frame.image, frame.time)
        if (burst := self._burst) and not burst.done:
            hint = burst.offer(frame.image, frame.time)
            scene = replace(scene, hint=hint or Hint.MOVE_A_LITTLE)
            self._burst_went_on.emit(burst, tuple(burst.shots), burst.done)
        return scene

    def show_scene(self, scene: Scene) -> None:
        if self._way.current == 0 and self._pages.currentWidget() is not self._enrolled:
            super().show_scene(scene)
        else:
            self.stage.hint.say("")

    def open_photos(self, paths: list[Path]) -> None:
        def work(pipeline: Pipeline) -> tuple[list[Shot], list[str]]:
            shots, problems = [], []
            for path in paths[:MOST_SHOTS]:
                try:
                    shots.append(take_shot(pipeline.recogniser.engine, read_photo(path)))
                except UnreadablePhoto as error:
                    problems.append(f"{path.name}: {error.cause}.")
                except ShotRefused as error:
                    problems.append(f"{path.name}: {error}")
            return shots, problems

        def done(answer: tuple[list[Shot], list[str]]) -> None:
            shots, problems = answer
            self.shots.add(shots)
            lines = problems[:_PROBLEMS_SHOWN]
            if more := len(paths) - len(shots) - len(lines):
                lines.append(tr("Other photos not used: {}.").format(more))
            self._note.say("\n".join(lines), "warn")

        self._way.choose(0)
        if self._may_capture():
            self.ask(work, done, self._fail)

    def take_one(self) -> None:
        if self._may_capture():
            image = self.stage.camera.snapshot()
            self.ask(
                lambda pipeline: [take_shot(pipeline.recogniser.engine, image)],
                self.shots.add,
                self._fail,
            )

    def toggle_burst(self) -> None:
        if self._burst:
            self._set_burst(None)
        elif self.stage.camera.snapshot() is not None and self._may_capture():
            self.ask(
                lambda pipeline: Burst(pipeline.recogniser.engine), self._set_burst, self._fail
            )

    def save(self) -> None:
        self._set_burst(None)
        try:
            self._save(self.form.read(), self.shots.shots if self._way.current == 0 else [])
        except UserError as error:
            self._fail(error)

    def _lay_out(self) -> None:
        self._title = Label(role="title")
        self._way = Segments([tr("Face"), tr("PIN or badge only")])
        self._guided = Button("", self.toggle_burst)
        photos = Button("", self.choose_photos, icon="image")
        photos.setAccessibleName(tr("Open photos"))
        photos.setToolTip(photos.accessibleName())
        capture = row((self._guided, 1), Button(tr("One shot"), self.take_one), photos, gap=8)
        no_face = tr("It counts just the same. No picture is taken or kept.")
        ways = QStackedWidget()
        ways.addWidget(boxed(column(capture, (self.shots, 1), gap=8)))
        ways.addWidget(EmptyState("dots-nine", tr("Give a PIN, a badge or both"), no_face))
        self._way.chosen.connect(ways.setCurrentIndex)
        self._way.chosen.connect(lambda: self._set_burst(None))
        self._tally, self._note = Label(role="muted"), Banner()
        ending = row(
            Button(tr("Clear"), self.begin, kind="quiet"),
            STRETCH,
            self._tally,
            Button(tr("Save"), self.save, icon="check", kind="primary"),
        )
        fields = (self.form.details, self._way, (ways, 1), self.form.credentials)
        self._enrolled = EmptyState(
            "check",
            "",
            "",
            Button(tr("Next person"), self.begin),
            Button(tr("Go to check-in"), self.check_in_requested.emit, kind="primary"),
        )
        self._enrolled.glyph.set("check", "good")
        self._pages = QStackedWidget()
        self._pages.addWidget(boxed(column(self._title, *fields, self._note, ending, gap=10)))
        self._pages.addWidget(self._enrolled)
        self.body.addWidget(self._pages)

    def _count(self) -> None:
        count = len(self.shots.shots)
        many = tr("{} shots").format(count)
        self._tally.setText("" if count == 0 else tr("1 shot") if count == 1 else many)

    def _set_burst(self, burst: Burst | None) -> None:
        self._burst, self._from_burst = burst, set()
        self._guided.setText(tr("Stop") if burst else tr("Guided shots"))

    def _follow_burst(self, burst: Burst, shots: tuple[Shot, ...], done: bool) -> None:
        if burst is self._burst:
            if new := [shot for shot in shots if shot not in self._from_burst]:
                self._from_burst.update(new)
                self.shots.add(new)
            if done:
                self._set_burst(None)
                self._note.say(tr("That is enough. Press Save."), "good")

    def _may_capture(self) -> bool:
        """The notice comes before the first shot if it can, and before saving in any case."""
        self._note.say("")
        return not self.form.name.text().strip() or self._agrees()

    def _agrees(self) -> bool:
        name = self.form.name.text().strip()
        if has_consent(self.context.store, self.form.id.text().strip()):
            self._agreed = None
            return True
        if not self._agreed or self._agreed[0] != name:
            consent = ask_consent(self, self.context, name)
            self._agreed = (name, consent) if consent else None
        if not self._agreed:
            self.shots.drop(self.shots.shots)
            self._way.choose(1)
        return self._agreed is not None

    def _save(self, applicant: Applicant, shots: list[Shot]) -> None:
        if not (shots or applicant.pin or applicant.badge):
            if self._way.current == 0:
                raise UserError(tr("Take a shot first, or choose PIN or badge only."))
            raise UserError(tr("Type a PIN, or scan a badge."))
        known = find_person(self.context.store, applicant.person.id)
        if known and known.name != applicant.person.name:
            taken = tr("The ID {} belongs to {}.").format(known.id, known.name)
            raise UserError(taken)
        if not shots:
            self.setEnabled(False)
            self.context.jobs.run(
                lambda store, progress: applicant.save(store),
                lambda _: self._finish(applicant.person),
                failed=self._fail,
            )
        elif self._agrees():
            self.setEnabled(False)
            self.ask(
                lambda pipeline: review(pipeline.recogniser, applicant.person.id, shots),
                partial(self._settle, applicant, shots),
                self._fail,
            )

    def _settle(self, applicant: Applicant, shots: list[Shot], found: Review) -> None:
        self.setEnabled(True)
        store, consent = self.context.store, self._agreed[1] if self._agreed else None
        if found.foreign:
            self.shots.drop([shots[position] for position in found.foreign])
            dropped = tr("Not saved. Shots dropped for not showing the same person: {}.")
            self._note.say(dropped.format(len(found.foreign)), "warn")
            return
        if found.duplicate:
            known = get_person(store, found.duplicate.person)
            answer = ask_about_duplicate(self, self.context, applicant.person, shots[0], known)
            if answer is None:
                return
            if answer == "same":
                applicant, consent = replace(applicant, person=known), None
        others = (each.person for each in found.look_alikes if each.person != applicant.person.id)
        twins = [get_person(store, person_id) for person_id in others]

        def work(pipeline: Pipeline) -> None:
            with pipeline.recogniser.store.transaction():
                applicant.save(pipeline.recogniser.store)
                enroll(pipeline.recogniser, applicant.person, shots, consent, bool(twins))

        self.setEnabled(False)
        self.ask(work, lambda _: self._finish(applicant.person, *twins), self._fail)

    def _finish(self, person: Person, *look_alikes: Person) -> None:
        self.forget()
        advice = tr("Their ID is {}. They can check in now.").format(person.id)
        if look_alikes:
            names = ", ".join(other.name for other in look_alikes)
            warning = tr("They look like {}, so the desk will ask them for a PIN.")
            advice += f"\n\n{warning.format(names)} " + tr("Make sure that each has one.")
        self._enrolled.title.setText(tr("{} is enrolled").format(person.name))
        self._enrolled.advice.setText(advice)
        self._pages.setCurrentWidget(self._enrolled)
        self.context.refresh()

    def _fail(self, error: Exception) -> None:
        self.setEnabled(True)
        self._note.say(describe(error), "warn")
