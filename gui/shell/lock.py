"""The admin PIN, which guards everything but checking in."""

from typing import Final

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QApplication, QDialog, QWidget

from facedesk.core.people.pins import check_admin_pin, has_admin_pin
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr
from facedesk.gui.services.context import Context
from facedesk.gui.services.jobs import ProgressDialog
from facedesk.gui.widgets.dialogs import Dialog
from facedesk.gui.widgets.keypad import Keypad
from facedesk.gui.widgets.text import Label

_ABANDONED_MS: Final = 30_000


class Lock(QObject):
    """A site with no admin PIN is never locked."""

    relocked = Signal()

    def __init__(self, context: Context, window: QWidget) -> None:
        super().__init__(window)
        self._context, self._window = context, window
        self._open = False
        self._idle = QTimer(self, singleShot=True)
        self._idle.timeout.connect(self._when_idle)

    @property
    def has_pin(self) -> bool:
        return has_admin_pin(self._context.store)

    def unlock(self) -> bool:
        """Ask for the PIN if need be, and return whether the lock is open."""
        if self._open or not self.has_pin or self._ask():
            self.open()
        return self._open

    def open(self) -> None:
        self._open = True
        self.note_activity()

    def close(self) -> None:
        self._open = False
        self._idle.stop()
        for dialog in reversed(self._window.findChildren(QDialog)):
            if dialog.isVisible():
                dialog.reject()
        while popup := QApplication.activePopupWidget():
            popup.close()
        self.relocked.emit()

    def note_activity(self) -> None:
        if self._open:
            self._idle.start(1000 * self._context.settings.relock_seconds)

    def _when_idle(self) -> None:
        # Someone who is watching a progress bar has not left.
        if isinstance(QApplication.activeModalWidget(), ProgressDialog) or not self.has_pin:
            self.note_activity()
        else:
            self.close()

    def _ask(self) -> bool:
        keypad = Keypad()
        forgotten = tr("Forgotten it? Run: facedesk reset admin-pin")
        dialog = Dialog(
            self._window, tr("Admin PIN"), keypad, Label(forgotten, "caption"), width=360
        )
        dialog.add_cancel()
        abandoned = QTimer(dialog, singleShot=True, interval=_ABANDONED_MS)
        abandoned.timeout.connect(dialog.reject)
        abandoned.start()

        def check(pin: str) -> None:
            abandoned.start()
            try:
                check_admin_pin(self._context.store, pin, self._context.now())
            except UserError as error:
                dialog.problem.say(str(error), "bad")
            else:
                dialog.accept()

        keypad.entered.connect(check)
        keypad.ask_for(tr("Admin PIN"), secret=True)
        return dialog.ask()
