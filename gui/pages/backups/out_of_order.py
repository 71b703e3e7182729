"""What a kiosk shows when its site cannot be opened."""

from datetime import UTC, datetime
from typing import Final

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialog

from facedesk.core.people.operators import all_operators, sign_in
from facedesk.core.people.rate_limit import WrongPin
from facedesk.core.records.operator import Role
from facedesk.core.site.opening import Store
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr
from facedesk.gui.pages.common.fields import Choice
from facedesk.gui.widgets.cards import Banner, Card
from facedesk.gui.widgets.icons import Glyph
from facedesk.gui.widgets.keypad import Keypad
from facedesk.gui.widgets.layout import STRETCH, boxed, column, row
from facedesk.gui.widgets.text import Label

_RETRY_MS: Final = 30_000


class OutOfOrder(QDialog):
    """Fills the screen, and closes only for the PIN of an admin of `site`, or for a logout.

    With `retry` it is accepted after a while, so that the start can be tried again.
    """

    def __init__(self, cause: str, site: Store | None = None, *, retry: bool = False) -> None:
        super().__init__()
        self._site = site
        self._admins = [it for it in all_operators(site) if it.role is Role.ADMIN] if site else []
        self.names, self.keypad, self._problem = Choice(), Keypad(), Banner()
        self.names.addItems([admin.name for admin in self._admins])
        self.names.setAccessibleName(tr("Your name"))
        card = Card(self.names, self.keypad, self._problem, title=tr("For the admin"))
        card.setFixedWidth(360)
        advice = tr("Check-ins are NOT being recorded. Note your time, and tell the admin.")
        notice = column(
            STRETCH,
            row(Glyph("warning", "bad", 72, disc=True), STRETCH),
            Label(tr("This desk is out of order"), "title", wrap=True),
            Label(advice, "heading", wrap=True),
            Label(cause, "muted", wrap=True),
            STRETCH,
            gap=16,
        )
        (words := boxed(notice)).setFixedWidth(480)
        self.setLayout(column(STRETCH, row(STRETCH, words, card, STRETCH, gap=48), STRETCH))
        self.names.setVisible(len(self._admins) > 1)
        card.setVisible(bool(self._admins))
        self.keypad.entered.connect(self._check)
        self.keypad.ask_for(tr("PIN"), secret=True)
        self.setWindowTitle("FaceDesk")
        self.setWindowState(Qt.WindowState.WindowFullScreen)
        if retry:
            QTimer.singleShot(_RETRY_MS, self, self.accept)

    def ask(self) -> bool:
        try:
            return self.exec() == QDialog.DialogCode.Accepted
        finally:
            self.deleteLater()

    def reject(self) -> None:
        application = QGuiApplication.instance()
        if isinstance(application, QGuiApplication) and application.isSavingSession():
            super().reject()

    def _check(self, pin: str) -> None:
        if self._site:
            try:
                sign_in(self._site, self._admins[self.names.currentIndex()], pin, datetime.now(UTC))
            except WrongPin as error:
                self._problem.say(str(error), "bad")
            except UserError:
                # Its own words may name a command that resets PINs.
                self._problem.say(tr("PINs cannot be checked."), "bad")
            else:
                self.accept()
