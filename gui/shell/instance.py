"""One window for each data folder. A second launch knocks, and the first comes forward."""

import ctypes
import sys
from contextlib import suppress
from pathlib import Path
from typing import Final

from filelock import FileLock, Timeout
from PySide6.QtCore import QObject, QTimer, Signal

_ANY_PROCESS: Final = -1


class Instance(QObject):
    """The system releases the claim when the process dies, however it dies."""

    knocked = Signal()

    def __init__(self, data: Path) -> None:
        super().__init__()
        self._data = data
        self._lock = FileLock(data / "window.lock", timeout=0, mode=0o600)
        self._knock = data / "window.knock"
        self._listening = QTimer(self, interval=250)
        self._listening.timeout.connect(self._listen)

    def claim(self) -> bool:
        """Return False, after knocking, if this folder's window is open already."""
        try:
            self._data.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._lock.acquire()
        except Timeout:
            if sys.platform == "win32":
                ctypes.windll.user32.AllowSetForegroundWindow(_ANY_PROCESS)
            self._knock.touch()
            return False
        except OSError:
            # The store says what is wrong with a folder that cannot be written.
            return True
        self._listening.start()
        return True

    def release(self) -> None:
        self._listening.stop()
        self._lock.release()

    def _listen(self) -> None:
        with suppress(OSError):
            self._knock.unlink()
            self.knocked.emit()
