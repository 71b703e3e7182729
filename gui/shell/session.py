"""Noticing that the user is logging out, which a kiosk must not block."""

from typing import Final

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QGuiApplication

_CLOSING_MS: Final = 10_000


class Logout(QObject):
    """macOS closes the windows only after it has stopped saving the session, so this remembers."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._closing = QTimer(self, singleShot=True, interval=_CLOSING_MS)
        application = QGuiApplication.instance()
        assert isinstance(application, QGuiApplication)
        application.commitDataRequest.connect(self.begin)

    @property
    def has_begun(self) -> bool:
        return self._closing.isActive()

    def begin(self) -> None:
        # On macOS, Command+Q arrives the same way, and that needs the PIN.
        if not QGuiApplication.queryKeyboardModifiers() & Qt.KeyboardModifier.ControlModifier:
            self._closing.start()
