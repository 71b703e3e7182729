"""The Check-in panel."""

from typing import Final

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from facedesk.core.faces.matching.verdict import Outcome, Verdict
from facedesk.core.faces.pipeline import Scene
from facedesk.core.records.punch import Method
from facedesk.core.records.text import normal_id
from facedesk.core.system.language import tr
from facedesk.gui.live.forms import PinForm, VisitorForm
from facedesk.gui.live.lobby import Lobby
from facedesk.gui.live.looks import Recognise
from facedesk.gui.live.panel import Panel
from facedesk.gui.live.reception import Reception
from facedesk.gui.live.stage import Stage
from facedesk.gui.live.worker import PipelineThread
from facedesk.gui.services.context import Context

_ABANDONED_MS: Final = 30_000


class CheckInPanel(Panel):
    def __init__(self, context: Context, stage: Stage, recognition: PipelineThread) -> None:
        super().__init__(context, stage, recognition)
        self.lobby = Lobby(context)
        self.reception = Reception(context, stage, self)
        self.pin = PinForm()
        self._visitor = VisitorForm(context, self.reception)
        self._forms = QStackedWidget()
        for form in (self.lobby, self.pin, self._visitor):
            self._forms.addWidget(form)
        self.body.addWidget(self._forms)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._look_alikes: tuple[str, ...] = ()
        self._claimed: str | None = None
        self._disowned: set[str] = set()
        self.look = Recognise(None)
        self._abandoned = QTimer(self, singleShot=True, interval=_ABANDONED_MS)

        self.lobby.pin_requested.connect(self._ask_id)
        self.lobby.visitor_requested.connect(self._ask_visitor)
        self.pin.id_entered.connect(self._ask_pin)
        self.pin.pin_entered.connect(self._take_pin)
        self.reception.pin_needed.connect(self._ask_pin)
        self.reception.disowned.connect(self._disown)
        self.reception.wrong_pin.connect(self._refuse_pin)
        for over in (
            self.pin.cancelled,
            self._visitor.cancelled,
            self.reception.settled,
            self._abandoned.timeout,
        ):
            over.connect(self._rest)

    @property
    def takes_badges(self) -> bool:
        typing = self.pin.person_id or self._forms.currentWidget() is self._visitor
        return self.isVisible() and not typing

    def take_badge(self, code: str) -> None:
        self.pin.ask_id()
        self.reception.by_badge(code)

    def note_activity(self) -> None:
        if self._abandoned.isActive():
            self._abandoned.start()

    def show_scene(self, scene: Scene) -> None:
        if scene.decision:
            self._act_on(scene.decision)
        elif scene.present:
            self.reception.still_here(scene.present)
        resting = self._forms.currentWidget() is self.lobby
        if self.reception.greeting_without_face or not (resting or self._claimed):
            self.stage.hint.say("")
        elif self._wants_id and resting:
            self.stage.hint.say(tr("Enter your ID first") if scene.subject else "")
        else:
            super().show_scene(scene)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._rest()
        elif self._forms.currentWidget() is self.lobby and event.text().isalnum():
            self._ask_id()
            self.pin.keypad.field.insert(event.text())
        else:
            super().keyPressEvent(event)

    def showEvent(self, event: QShowEvent) -> None:
        self.setFocus()

    def hideEvent(self, event: QHideEvent) -> None:
        self._rest()

    @property
    def _wants_id(self) -> bool:
        return self.context.settings.recognition == "id-then-face"

    def _act_on(self, verdict: Verdict) -> None:
        resting = self._forms.currentWidget() is self.lobby
        if verdict.person in self._disowned:
            return
        if verdict.outcome is Outcome.MATCH and verdict.person:
            if not self._wants_id:
                self.reception.by_face(verdict.person, Method.FACE)
            elif verdict.person == self._claimed:
                self.reception.by_face(verdict.person, Method.ID_AND_FACE)
                self._rest()
        elif self.reception.greeting_without_face:
            return
        elif verdict.outcome is Outcome.AMBIGUOUS and resting:
            self.stage.card.dismiss()
            self._ask_id(tr("To be sure that it is you, we need your ID and PIN."))
            self._look_alikes = tuple(candidate.person for candidate in verdict.candidates)
        elif resting or self._claimed:
            self.reception.refuse(verdict)

    def _disown(self, person_id: str) -> None:
        """Looking down at the keypad and up again must not bring the wrong name back."""
        self._disowned.add(person_id)

    def _ask_id(self, note: str = "") -> None:
        self._open(self.pin)
        self.pin.ask_id(note)

    def _ask_pin(self, person_id: str) -> None:
        if not person_id:
            self._ask_id()
            return
        self._open(self.pin)
        if self._wants_id:
            self._claim(normal_id(person_id))
        note = tr("Or just look at the camera.") if self._wants_id else ""
        self.pin.ask_pin(person_id, note)

    def _take_pin(self, person_id: str, pin: str) -> None:
        self.reception.by_pin(person_id, pin, self._look_alikes)

    def _refuse_pin(self, reason: str) -> None:
        self._open(self.pin)
        self.pin.refuse(reason)

    def _ask_visitor(self) -> None:
        self.stage.card.dismiss()
        self._open(self._visitor)
        self._visitor.begin()

    def _open(self, form: QWidget) -> None:
        self._claim(None)
        self._forms.setCurrentWidget(form)
        self._abandoned.start()

    def _rest(self) -> None:
        self._claim(None)
        self._look_alikes = ()
        self._disowned.clear()
        self._abandoned.stop()
        self.pin.ask_id()
        self._forms.setCurrentWidget(self.lobby)
        if self.isVisible():
            self.setFocus()

    def _claim(self, person_id: str | None) -> None:
        if person_id != self._claimed:
            self._claimed = person_id
            self.look_with(Recognise(person_id))
