"""What hands and badge readers do, whichever widget has the focus."""

from collections.abc import Callable
from typing import Final

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent, QWindow

_TOUCHES: Final = (
    QEvent.Type.KeyPress,
    QEvent.Type.MouseButtonPress,
    QEvent.Type.MouseMove,
    QEvent.Type.TouchBegin,
    QEvent.Type.Wheel,
)
_ENDS: Final = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Tab)
_SHORTEST_CODE: Final = 3
_SLOWEST_KEY_MS: Final = 50
"""On average. No hand types this fast, so knowing a badge's number is not enough."""
_PAUSE_MS: Final = 300


class Activity(QObject):
    """Watches windows rather than the application, whose every event would pass through Python."""

    touched = Signal()
    scanned = Signal(str)

    def __init__(self, takes_badges: Callable[[], bool], parent: QObject) -> None:
        super().__init__(parent)
        self._takes_badges = takes_badges
        self._keys: list[tuple[int, str]] = []

    def watch(self, window: QWindow | None) -> None:
        if window:
            window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in _TOUCHES:
            self.touched.emit()
            if isinstance(event, QKeyEvent) and not event.isAutoRepeat():
                return self._ends_a_scan(event)
        return False

    def _ends_a_scan(self, key: QKeyEvent) -> bool:
        now = key.timestamp()
        if not self._takes_badges() or (self._keys and now - self._keys[-1][0] > _PAUSE_MS):
            self._keys.clear()
        if key.key() not in _ENDS:
            if key.text() and key.text().isprintable():
                self._keys.append((now, key.text()))
            return False
        keys, self._keys = self._keys, []
        if len(keys) < _SHORTEST_CODE or now - keys[0][0] > _SLOWEST_KEY_MS * len(keys):
            return False
        self.scanned.emit("".join(letter for _, letter in keys))
        return True
