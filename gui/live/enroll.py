"""The Enroll panel. It gathers a `Draft`, and does what `next_step` says until that is saved."""

from dataclasses import replace
from pathlib import Path
from typing import Final

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QStackedWidget

from facedesk.core.faces.face_data import shot_ids
from facedesk.core.faces.pipeline import Pipeline, Scene
from facedesk.core.faces.vision.shot import Shot
from facedesk.core.people import enrollment_steps as steps
from facedesk.core.people.enrollment import shots_from_photos
from facedesk.core.people.roster import find_person
from facedesk.core.people.shot_review import take_shot
from facedesk.core.records.person import Person
from facedesk.core.system.errors import UserError, describe
from facedesk.core.system.language import tr, trn
from facedesk.gui.live import questions
from facedesk.gui.live.enroll_form import EnrollForm
from facedesk.gui.live.enrolled import Enrolled
from facedesk.gui.live.looks import TakeShots, watch
from facedesk.gui.live.panel import Panel
from facedesk.gui.live.shots import Shots
from facedesk.gui.live.stage import Stage
from facedesk.gui.live.worker import PipelineThread
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.buttons import Button, Segments
from facedesk.gui.widgets.cards import Banner
from facedesk.gui.widgets.layout import STRETCH, boxed, column, row
from facedesk.gui.widgets.text import Label

_PROBLEMS_SHOWN: Final = 2
_FACE, _NO_FACE = range(2)


class EnrollPanel(Panel):
    _shots_taken = Signal(object, object, bool)

    def __init__(self, context: Context, stage: Stage, recognition: PipelineThread) -> None:
        super().__init__(context, stage, recognition)
        self.form = EnrollForm(context.store, self)
        self.shots = Shots()
        self.enrolled = Enrolled()
        self._agreement: steps.Agreement | None = None
        self._passed: set[str] = set()
        self._lay_out()
        self._shots_taken.connect(self._add_guided_shots)
        self.shots.changed.connect(self._count)
        self.form.found.connect(self._show_person)
        self.enrolled.new_requested.connect(self.begin)
        self.enrolled.next_requested.connect(self.enroll_next)
        self.forget()

    def begin(self, person_id: str = "") -> None:
        """Start on a new person, or on one who is on the roster."""
        self.forget()
        if person := find_person(self.context.store, person_id):
            self._show_person(person)
        else:
            self.form.name.setFocus()

    def enroll_next(self) -> None:
        """Go on to the next person who has no face. Each is offered once in a sitting."""
        if person := steps.next_without_face(self.context.store, self._passed):
            self._passed.add(person.id)
            self.begin(person.id)
        else:
            self._passed.clear()
            self.begin()
            self._note.say(tr("That was the last person with no face."), "good")

    def forget(self) -> None:
        super().forget()
        self._agreement = None
        self._title.setText(tr("Enroll"))
        self.form.show(None)
        self.shots.drop(self.shots.shots)
        self._way.choose(_FACE)
        self._note.say("")
        self._offer_next()
        self._pages.setCurrentIndex(0)
        self.setEnabled(True)

    def showEvent(self, event: QShowEvent) -> None:
        self._offer_next()

    def hideEvent(self, event: QHideEvent) -> None:
        self._guide(False)
        if self._pages.currentWidget() is self.enrolled:
            self.forget()

    def show_scene(self, scene: Scene) -> None:
        if self._way.current == _FACE and self._pages.currentWidget() is not self.enrolled:
            super().show_scene(scene)
        else:
            self.stage.hint.say("")

    def open_photos(self, paths: list[Path]) -> None:
        def done(answer: tuple[list[Shot], list[str]]) -> None:
            shots, problems = answer
            self.shots.add(shots)
            lines = problems[:_PROBLEMS_SHOWN]
            if more := len(paths) - len(shots) - len(lines):
                lines.append(tr("Other photos not used: {}.").format(more))
            self._note.say("\n".join(lines), "warn")

        self._way.choose(_FACE)
        if self._may_capture():
            self.ask(lambda on: shots_from_photos(on.recogniser.engine, paths), done, self._fail)

    def take_one(self) -> None:
        def work(pipeline: Pipeline) -> list[Shot]:
            return [take_shot(pipeline.recogniser.engine, image)]

        if self._may_capture():
            image = self.stage.camera.snapshot()
            self.ask(work, self.shots.add, self._fail)

    def toggle_guided_shots(self) -> None:
        if isinstance(self.look, TakeShots):
            self._guide(False)
        elif self.stage.camera.snapshot() is not None and self._may_capture():
            self._guide(True)

    def save(self) -> None:
        self._guide(False)
        self._advance(self._draft())

    def _lay_out(self) -> None:
        self._title = Label(role="title")
        self._next = Button(tr("Enroll next"), self.enroll_next, kind="quiet")
        self._next.setToolTip(tr("Go through everyone on the roster who has no face yet"))
        self._way = Segments([tr("Face"), tr("PIN or badge only")])
        self._guided = Button("", self.toggle_guided_shots)
        photos = Button("", self.choose_photos, icon="image")
        photos.setAccessibleName(tr("Open photos"))
        photos.setToolTip(photos.accessibleName())
        capture = row((self._guided, 1), Button(tr("One shot"), self.take_one), photos, gap=8)
        no_face = tr("It counts just the same. No picture is taken or kept.")
        ways = QStackedWidget()
        ways.addWidget(boxed(column(capture, (self.shots, 1), gap=8)))
        ways.addWidget(Label(no_face, "muted", wrap=True, centred=True))
        self._way.chosen.connect(ways.setCurrentIndex)
        self._way.chosen.connect(lambda: self._guide(False))
        self._tally, self._note = Label(role="muted"), Banner()
        self._save = Button(tr("Save"), self.save, icon="check", kind="primary")
        ending = row(
            Button(tr("Clear"), self.begin, kind="quiet"), STRETCH, self._tally, self._save
        )
        heading = row(self._title, STRETCH, self._next)
        fields = (self.form.details, self._way, (ways, 1), self.form.credentials)
        self._pages = QStackedWidget()
        self._pages.addWidget(boxed(column(heading, *fields, self._note, ending, gap=10)))
        self._pages.addWidget(self.enrolled)
        self.body.addWidget(self._pages)

    def _show_person(self, person: Person) -> None:
        if shot_ids(self.context.store, person.id):
            self._title.setText(tr("Add a look"))
        self.form.show(person)
        self._guided.setFocus()

    def _offer_next(self) -> None:
        if self.isVisible():
            self._next.setVisible(bool(steps.next_without_face(self.context.store, set())))

    def _count(self) -> None:
        count = len(self.shots.shots)
        self._tally.setText(trn("{} shot", "{} shots", count).format(count) if count else "")

    def _guide(self, on: bool) -> None:
        self.look_with(TakeShots(self._shots_taken.emit) if on else watch)
        self._guided.setText(tr("Stop") if on else tr("Guided shots"))

    def _add_guided_shots(self, look: TakeShots, shots: list[Shot], enough: bool) -> None:
        if look is self.look and (shots or enough):
            self.shots.add(shots)
            if enough:
                self._guide(False)
                self._note.say(tr("That is enough. Press Save."), "good")
                self._save.setFocus()

    def _draft(self) -> steps.Draft:
        shots = tuple(self.shots.shots) if self._way.current == _FACE else ()
        return replace(self.form.read(), shots=shots, agreement=self._agreement)

    def _may_capture(self) -> bool:
        """The notice comes before the first shot if it can, and before saving in any case."""
        self._note.say("")
        draft = self._draft()
        return not (draft.name and steps.needs_consent(self.context.store, draft)) or self._agrees(
            draft
        )

    def _agrees(self, draft: steps.Draft) -> bool:
        known = find_person(self.context.store, draft.person_id)
        language = known.language if known else ""
        self._agreement = questions.ask_consent(self, self.context, draft.name, language)
        if not self._agreement and self.isVisible():
            self.shots.drop(self.shots.shots)
            self._way.choose(_NO_FACE)
        return self._agreement is not None

    def _advance(self, draft: steps.Draft | None) -> None:
        """Take the draft's next step. None is a question that was cancelled."""
        self.setEnabled(True)
        if draft is None:
            return
        try:
            step = steps.next_step(self.context.store, draft)
        except UserError as error:
            self._fail(error)
            return
        match step:
            case steps.AskWhichPerson(namesakes):
                self._advance(questions.ask_which_person(self, self.context, draft, namesakes))
            case steps.AskConsent():
                if self._agrees(draft):
                    self._advance(replace(draft, agreement=self._agreement))
            case steps.Encode():
                self.setEnabled(False)
                self.ask(lambda on: steps.encode(on.recogniser, draft), self._advance, self._fail)
            case steps.DropShots(shots):
                self.shots.drop(shots)
                dropped = tr("Not saved. Shots dropped for not showing the same person: {}.")
                self._note.say(dropped.format(len(shots)), "warn")
            case steps.AskIfSameFace(known):
                self._advance(questions.ask_if_same_face(self, self.context, draft, known))
            case steps.Save():
                self.setEnabled(False)
                self.context.jobs.write(
                    lambda store: steps.save_draft(store, draft),
                    lambda saved: self._finish(*saved),
                    parent=self,
                    failed=self._fail,
                )

    def _finish(self, person: Person, look_alikes: list[Person]) -> None:
        self.forget()
        self._passed.add(person.id)
        if self.isVisible():
            self._pages.setCurrentWidget(self.enrolled)
            waiting = steps.next_without_face(self.context.store, self._passed)
            self.enrolled.tell(person, look_alikes, waiting)

    def _fail(self, error: Exception) -> None:
        self.setEnabled(True)
        self._note.say(describe(error), "warn")
