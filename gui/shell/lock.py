"""Who is signed in. Everything but checking in needs an operator."""

from collections.abc import Collection
from typing import Final

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QApplication, QDialog, QWidget

from facedesk.core.people.operators import all_operators, has_admin_pin
from facedesk.core.records.operator import Operator, Role
from facedesk.gui.pages.common.fields import OwnPinDialog
from facedesk.gui.services.context import Context
from facedesk.gui.services.jobs import ProgressDialog
from facedesk.gui.shell.sign_in import SignInDialog

ANYONE: Final = tuple(Role)
ADMIN: Final = (Role.ADMIN,)
OPEN_TO: Final = {
    "enroll": (Role.RECEPTION,),
    "verify": (Role.RECEPTION,),
    "people": (Role.RECEPTION,),
    "attendance": ANYONE,
    "kiosk": ANYONE,
}
"""The roles that may go to each place. Admins go anywhere, and no one else to a place not here."""


class Lock(QObject):
    """A site with no admin PIN is never locked."""

    relocked = Signal()

    def __init__(self, context: Context, window: QWidget) -> None:
        super().__init__(window)
        self._context, self._window = context, window
        self._open = False
        self._last = ""
        self._idle = QTimer(self, singleShot=True)
        self._idle.timeout.connect(self._when_idle)
        context.changed.connect(self._follow_operators)

    @property
    def has_pin(self) -> bool:
        return has_admin_pin(self._context.store)

    def unlock(self, roles: Collection[Role] = ANYONE) -> bool:
        """Return whether someone with one of `roles` is signed in, having asked if need be."""

        def fits(operator: Operator | None) -> bool:
            return operator is not None and any(map(operator.may, roles))

        context = self._context
        if self.has_pin and not fits(context.operator):
            able = list(filter(fits, all_operators(context.store)))
            dialog = SignInDialog(self._window, context, able, self._last)
            if not (dialog.ask() and dialog.operator):
                return False
            trivial, self._last = dialog.pin_is_trivial, dialog.operator.uuid
            context.operator = dialog.operator
            self.open()
            if trivial:
                OwnPinDialog(self._window, context).ask()
            return self._open
        self.open()
        return True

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
        self._context.operator = None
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

    def _follow_operators(self, topic: str) -> None:
        """Sign out someone who has been removed or changed, here or at another desk."""
        operator = self._context.operator
        if topic == "settings" and operator and operator not in all_operators(self._context.store):
            self.close()
