"""The ways in without a face: ID and PIN, and the visitors' form."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from facedesk.core.checkin.visitors import sign_in, sign_out, visitors_on_site
from facedesk.core.records.text import tidy
from facedesk.core.records.visitor import Visitor
from facedesk.core.site.opening import StorageError, Store
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr
from facedesk.core.system.progress import Progress
from facedesk.gui.live.reception import Reception
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.buttons import Button
from facedesk.gui.widgets.cards import Banner
from facedesk.gui.widgets.icons import Glyph
from facedesk.gui.widgets.keypad import Keypad, Letters
from facedesk.gui.widgets.layout import STRETCH, column, row
from facedesk.gui.widgets.text import Field, Label


class PinForm(QWidget):
    """Asks for an ID and then a PIN, and never says whether the ID exists."""

    id_entered = Signal(str)
    pin_entered = Signal(str, str)
    cancelled = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.person_id = ""
        self.keypad = Keypad()
        self.keypad.entered.connect(self._take)
        self._title = Label(role="title", centred=True)
        self._note = Banner()
        self._switch = Button(tr("ABC / 123"), self.keypad.switch_keys, kind="quiet")
        cancel = Button(tr("Cancel"), self.cancelled.emit, kind="quiet")
        ending = row(cancel, STRETCH, self._switch)
        glyph = row(Glyph("dots-nine", "accent", 64, disc=True))
        self.setLayout(
            column(STRETCH, glyph, self._title, self._note, STRETCH, self.keypad, ending)
        )

    def ask_id(self, note: str = "") -> None:
        self.person_id = ""
        self._title.setText(tr("Enter your ID"))
        self._note.say(note)
        self._switch.show()
        self.keypad.ask_for(tr("ID"), secret=False)

    def ask_pin(self, person_id: str, note: str = "") -> None:
        self.person_id = person_id
        self._title.setText(tr("Enter your PIN"))
        self._note.say(note)
        self._switch.hide()
        self.keypad.ask_for(tr("PIN"), secret=True)

    def refuse(self, reason: str) -> None:
        self.ask_id()
        self._note.say(reason, "bad")

    def _take(self, text: str) -> None:
        if self.person_id:
            self.pin_entered.emit(self.person_id, text)
        else:
            self.id_entered.emit(text)


class VisitorForm(QWidget):
    """Shows no names, neither of hosts nor of other visitors."""

    cancelled = Signal()

    def __init__(self, context: Context, reception: Reception) -> None:
        super().__init__()
        self._context, self._reception = context, reception
        self._name = Field(tr("Your name"))
        self._host = Field(tr("Who are you visiting?"))
        self._name.returnPressed.connect(self._host.setFocus)
        self._host.returnPressed.connect(self._sign_in)
        self._problem = Banner()
        self.setLayout(
            column(
                Label(tr("Visitors"), "title"),
                self._name,
                self._host,
                self._problem,
                STRETCH,
                Letters(self._name, self._host),
                row(
                    Button(tr("Sign out"), self._sign_out, icon="sign-out"),
                    Button(tr("Sign in"), self._sign_in, icon="sign-in", kind="primary"),
                ),
                row(Button(tr("Cancel"), self.cancelled.emit, kind="quiet"), STRETCH),
            )
        )

    def begin(self) -> None:
        self._name.setText("")
        self._host.setText("")
        self._problem.say("")
        self._name.setFocus()

    def _sign_in(self) -> None:
        name, host, now = self._name.text(), self._host.text(), self._context.now()
        self._context.jobs.run(
            lambda store, progress: sign_in(store, name, host, now),
            lambda visitor: self._reception.greet_visitor(visitor, arriving=True),
            failed=self._refuse,
        )

    def _sign_out(self) -> None:
        name, host = (tidy(field.text()).casefold() for field in (self._name, self._host))
        now = self._context.now()

        def work(store: Store, progress: Progress) -> Visitor:
            found = [v for v in visitors_on_site(store, now) if v.name.casefold() == name]
            if not found:
                raise UserError(tr("Type your name just as you did when you signed in."))
            if len(found) > 1 and not (found := [v for v in found if v.host.casefold() == host]):
                raise UserError(tr("Please also say whom you were visiting."))
            sign_out(store, found[0].id, now)
            return found[0]

        self._context.jobs.run(
            work,
            lambda visitor: self._reception.greet_visitor(visitor, arriving=False),
            failed=self._refuse,
        )

    def _refuse(self, error: Exception) -> None:
        if isinstance(error, UserError) and not isinstance(error, StorageError):
            self._problem.say(str(error), "warn")
            (self._host if self._name.text() and not self._host.text() else self._name).setFocus()
        else:
            self._reception.not_recorded(error)
