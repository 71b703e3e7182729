"""The ways in without a face: ID and PIN, and the visitors' form."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from facedesk.core.checkin.desk_state import Form, Screen
from facedesk.core.system.language import tr
from facedesk.gui.widgets.buttons import Button
from facedesk.gui.widgets.cards import Banner
from facedesk.gui.widgets.keypad import Keypad, Letters
from facedesk.gui.widgets.layout import STRETCH, column, row
from facedesk.gui.widgets.text import Field, Label


class PinForm(QWidget):
    """Asks for an ID and then a PIN, and never says whether the ID exists."""

    cancelled = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.keypad = Keypad()
        self._title = Label(role="title", centred=True)
        self._note = Banner()
        self._switch = Button(tr("ABC / 123"), self.keypad.switch_keys, kind="quiet")
        cancel = Button(tr("Cancel"), self.cancelled.emit, kind="quiet")
        ending = row(cancel, STRETCH, self._switch)
        self.setLayout(column(STRETCH, self._title, self._note, STRETCH, self.keypad, ending))

    def ask(self, form: Form) -> None:
        wants_pin = form.screen is Screen.PIN
        self._title.setText(tr("Enter your PIN") if wants_pin else tr("Enter your ID"))
        self._note.say(form.problem or form.note, "bad" if form.problem else "accent")
        self._switch.setVisible(not wants_pin)
        self.keypad.ask_for(tr("PIN") if wants_pin else tr("ID"), secret=wants_pin)


class VisitorForm(QWidget):
    """Shows no names, neither of hosts nor of other visitors."""

    signed = Signal(str, str, bool)
    """A name, a host, and whether they are arriving."""
    cancelled = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._name = Field(tr("Your name"))
        self._host = Field(tr("Who are you visiting?"))
        self._name.returnPressed.connect(self._host.setFocus)
        self._host.returnPressed.connect(partial(self._sign, True))
        self._problem = Banner()
        self.setLayout(
            column(
                row(
                    Label(tr("Visitors"), "title"),
                    STRETCH,
                    Button(tr("Cancel"), self.cancelled.emit, kind="quiet"),
                ),
                self._name,
                self._host,
                self._problem,
                STRETCH,
                Letters(self._name, self._host),
                row(
                    Button(tr("Sign out"), partial(self._sign, False), icon="sign-out"),
                    Button(
                        tr("Sign in"), partial(self._sign, True), icon="sign-in", kind="primary"
                    ),
                ),
                gap=10,
            )
        )

    def ask(self, problem: str, keep: bool) -> None:
        if not keep:
            self._name.setText("")
            self._host.setText("")
        self._problem.say(problem, "warn")
        (self._host if self._name.text() and not self._host.text() else self._name).setFocus()

    def _sign(self, arriving: bool) -> None:
        self.signed.emit(self._name.text(), self._host.text(), arriving)
