"""Signing in: choose your name, then give your PIN."""

from collections.abc import Sequence
from typing import Final

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from facedesk.core.checkin.results import public_words
from facedesk.core.people.operators import is_trivial, sign_in
from facedesk.core.records.operator import Operator
from facedesk.core.system.language import tr
from facedesk.gui.pages.common.fields import Choice
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.dialogs import Dialog
from facedesk.gui.widgets.keypad import Keypad

_ABANDONED_MS: Final = 30_000


class SignInDialog(Dialog):
    """Once accepted, `operator` is whoever gave their PIN. A lone operator chooses no name."""

    def __init__(
        self, parent: QWidget, context: Context, operators: Sequence[Operator], last: str
    ) -> None:
        self._context, self._operators = context, operators
        self.operator: Operator | None = None
        self.pin_is_trivial = False
        self.names, self.keypad = Choice(), Keypad()
        title = tr("Sign in") if len(operators) > 1 else tr("PIN of {}").format(operators[0].name)
        super().__init__(parent, title, self.names, self.keypad, width=360)
        self.add_cancel()
        for operator in operators:
            self.names.addItem(operator.name, operator.uuid)
        self.names.setAccessibleName(tr("Your name"))
        self.names.setCurrentIndex(max(0, self.names.findData(last)))
        self.names.setVisible(len(operators) > 1)
        self.names.activated.connect(self._ask)
        self._abandoned = QTimer(self, singleShot=True, interval=_ABANDONED_MS)
        self._abandoned.timeout.connect(self.reject)
        self.keypad.entered.connect(self._check)
        self._ask()

    def _ask(self) -> None:
        self._abandoned.start()
        self.keypad.ask_for(tr("PIN"), secret=True)

    def _check(self, pin: str) -> None:
        def admit(operator: Operator) -> None:
            self.operator, self.pin_is_trivial = operator, is_trivial(pin)
            self.accept()

        self._abandoned.start()
        chosen, now = self._operators[self.names.currentIndex()], self._context.now()
        self._context.jobs.write(
            lambda store: sign_in(store, chosen, pin, now),
            admit,
            parent=self,
            failed=lambda error: self.problem.say(public_words(error), "bad"),
            as_desk=True,
        )
