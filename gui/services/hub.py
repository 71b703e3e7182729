"""The thread that keeps this desk in step with the others."""

from pathlib import Path
from threading import Event, Thread
from typing import Final

from PySide6.QtCore import QObject, Qt, Signal

from facedesk.core.sync.background import HubState, keep_in_step

_STOP_SECONDS: Final = 3


class HubLink(QObject):
    changed = Signal()
    _reported = Signal(object)

    def __init__(self, data: Path, parent: QObject) -> None:
        super().__init__(parent)
        self.state = HubState("connecting")
        self._data = data
        self._running: tuple[Thread, Event] | None = None
        self._reported.connect(self._take, Qt.ConnectionType.QueuedConnection)

    def follow(self, has_hub: bool) -> None:
        """Run while the desk has a hub. A desk on its own has no such thread."""
        thread, stop = self._running or (None, Event())
        if has_hub and not (stop.is_set() or (thread and thread.is_alive())):
            self.restart()

    def restart(self) -> None:
        """Connect at once, rather than at the next retry."""
        if self._running:
            self._running[1].set()
        stop = Event()

        def report(state: HubState) -> None:
            if not stop.is_set():
                self._reported.emit(state)

        # A daemon, as an attempt to connect cannot be cut short and must not hold up the exit.
        thread = Thread(target=keep_in_step, args=(self._data, stop, report), daemon=True)
        self._running = (thread, stop)
        thread.start()
        self._take(HubState("connecting"))

    def stop(self) -> None:
        if self._running:
            thread, stop = self._running
            stop.set()
            thread.join(_STOP_SECONDS)

    def _take(self, state: HubState) -> None:
        self.state = state
        self.changed.emit()
