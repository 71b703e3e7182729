"""The Check-in panel. It shows the desk's state, and passes on presses."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import QStackedWidget

from facedesk.core.checkin.desk_state import Screen
from facedesk.core.faces.pipeline import Scene
from facedesk.gui.live.forms import PinForm, VisitorForm
from facedesk.gui.live.lobby import Lobby
from facedesk.gui.live.looks import Recognise
from facedesk.gui.live.panel import Panel
from facedesk.gui.live.reception import Reception
from facedesk.gui.live.stage import Stage
from facedesk.gui.live.worker import PipelineThread
from facedesk.gui.services.context import Context


class CheckInPanel(Panel):
    def __init__(
        self, context: Context, stage: Stage, recognition: PipelineThread, reception: Reception
    ) -> None:
        super().__init__(context, stage, recognition)
        self._reception, self._desk = reception, reception.desk
        self._form, self._claimed = self._desk.form, self._desk.claimed
        self.look = Recognise(self._claimed)
        self.lobby, self.pin, self._visitor = Lobby(context), PinForm(), VisitorForm()
        self._forms = QStackedWidget()
        for form in (self.lobby, self.pin, self._visitor):
            self._forms.addWidget(form)
        self.body.addWidget(self._forms)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)

        self.lobby.pin_requested.connect(self._desk.ask_id)
        self.lobby.visitor_requested.connect(self._desk.ask_visitor)
        self.lobby.admin_requested.connect(self._desk.only_passing)
        self.pin.keypad.entered.connect(self._desk.enter)
        self.pin.cancelled.connect(self._desk.close_form)
        self._visitor.signed.connect(self._desk.sign_visitor)
        self._visitor.cancelled.connect(self._desk.close_form)
        stage.card.used.connect(self._desk.dismiss)
        reception.changed.connect(self._show_desk)
        reception.saw.connect(self._show_hint)

    def show_scene(self, scene: Scene) -> None:
        self._reception.see(scene)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._desk.close_form()
        elif self._desk.screen is Screen.LOBBY and event.text().isalnum():
            self._desk.ask_id()
            self.pin.keypad.field.insert(event.text())
        else:
            super().keyPressEvent(event)

    def showEvent(self, event: QShowEvent) -> None:
        self.setFocus()
        self._show_desk()

    def _show_hint(self, scene: Scene) -> None:
        if self.isVisible():
            text = self._desk.hint(scene)
            self.stage.hint.say(text, scene.turn_seconds if text else None)

    def _show_desk(self) -> None:
        desk = self._desk
        self.lobby.set_sees_faces(self._reception.sees_faces)
        if desk.claimed != self._claimed:
            self._claimed = desk.claimed
            self.look_with(Recognise(self._claimed))
        if self.isVisible():
            self.stage.card.follow(desk.result, self.stage.width())
            if desk.form is not self._form:
                self._show_form()

    def _show_form(self) -> None:
        before, self._form = self._form, self._desk.form
        if self._form.screen is Screen.VISITOR:
            self._forms.setCurrentWidget(self._visitor)
            self._visitor.ask(self._form.problem, keep=before.screen is Screen.VISITOR)
            return
        self._forms.setCurrentWidget(self.pin)
        self.pin.ask(self._form)
        if self._form.screen is Screen.LOBBY:
            self._forms.setCurrentWidget(self.lobby)
            self.setFocus()
