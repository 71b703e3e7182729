"""Tells hands from badge readers, whichever widget has the focus.

A reader is a keyboard that types faster than any hand and ends with Enter or Tab. Keys are held
back for the few milliseconds in which they might still be a scan, so that no widget ever sees one.
"""

from functools import partial
from typing import Final

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QWindow
from shiboken6 import isValid

from facedesk.gui.widgets.badge import Scan, read_scan

_POINTING: Final = (QEvent.Type.MouseButtonPress, QEvent.Type.TouchBegin, QEvent.Type.Wheel)
_KEYS: Final = (QEvent.Type.KeyPress, QEvent.Type.KeyRelease)
_ENDS: Final = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Tab)
_MODIFIERS: Final = (Qt.Key.Key_Shift, Qt.Key.Key_CapsLock, Qt.Key.Key_NumLock, Qt.Key.Key_AltGr)
_DEAD_KEYS: Final = range(Qt.Key.Key_Dead_Grave, Qt.Key.Key_Dead_Longsolidusoverlay + 1)
_SHORTEST_CODE: Final = 3
_SLOWEST_KEY_MS: Final = 50
"""On average. No hand types this fast, so knowing a badge's number is not enough."""
_UNEVEN_MS: Final = 30
_LONGEST_PAUSE_MS: Final = 300


class _HeldKey(QKeyEvent):
    """A copy, which passes every filter when it is sent on."""


class Activity(QObject):
    """Watches windows rather than the application, whose every event would pass through Python."""

    touched = Signal(QWindow)
    """A hand has used this window."""
    scanned = Signal(Scan, object)
    """With a function that types the keys after all, should they turn out to be no badge."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._run: list[QKeyEvent] = []
        """The presses that may be the start of a scan, by their own timestamps."""
        self._held: list[tuple[QWindow, QKeyEvent]] = []
        self._timer = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._release)

    def watch(self, window: QWindow | None) -> None:
        if window:
            window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind in _KEYS and isinstance(watched, QWindow) and isinstance(event, QKeyEvent):
            return not isinstance(event, _HeldKey) and self._holds(watched, event)
        if kind in _POINTING:
            self._release()
        if kind in _POINTING or kind == QEvent.Type.MouseMove:
            self.touched.emit(watched)
        return False

    def _holds(self, window: QWindow, key: QKeyEvent) -> bool:
        if key.type() == QEvent.Type.KeyRelease or key.key() in _MODIFIERS:
            if self._held:
                self._held.append((window, _copy(key)))
            return bool(self._held)
        if self._time_left(key.timestamp()) < 0:
            self._release()
            self._run.clear()
        if _is_a_letter(key):
            self._run.append(_copy(key))
            self._held.append((window, self._run[-1]))
            self._timer.start(self._time_left(key.timestamp()))
            return True
        run, self._run = self._run, []
        is_quick = run and key.timestamp() - run[0].timestamp() <= _SLOWEST_KEY_MS * len(run)
        if key.key() in _ENDS and len(run) >= _SHORTEST_CODE and is_quick:
            held, self._held = [*self._held, (window, _copy(key))], []
            self.scanned.emit(read_scan(run), partial(_type, held))
            return True
        self._release()
        self.touched.emit(window)
        return False

    def _time_left(self, now: int) -> int:
        """Return the milliseconds within which another key must come, if this is a scan."""
        if not self._run or now < self._run[-1].timestamp():
            return -1
        by_average = self._run[0].timestamp() + _SLOWEST_KEY_MS * len(self._run) + _UNEVEN_MS
        return min(by_average, self._run[-1].timestamp() + _LONGEST_PAUSE_MS) - now

    def _release(self) -> None:
        held, self._held = self._held, []
        if held and isValid(held[0][0]):
            self.touched.emit(held[0][0])
        _type(held)


def _type(keys: list[tuple[QWindow, QKeyEvent]]) -> None:
    for window, key in keys:
        if isValid(window):
            QCoreApplication.sendEvent(window, key)


def _is_a_letter(key: QKeyEvent) -> bool:
    is_text = bool(key.text()) and key.text().isprintable()
    return (is_text or key.key() in _DEAD_KEYS) and not key.isAutoRepeat()


def _copy(key: QKeyEvent) -> QKeyEvent:
    native = (key.nativeScanCode(), key.nativeVirtualKey(), key.nativeModifiers())
    copy = _HeldKey(key.type(), key.key(), key.modifiers(), *native, key.text())
    copy.setTimestamp(key.timestamp())
    return copy
