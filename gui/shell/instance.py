"""One window for each data folder. A second launch knocks, and the first comes forward."""

import ctypes
import sys
from pathlib import Path
from typing import Final

from filelock import FileLock, Timeout
from PySide6.QtCore import QFileSystemWatcher, QObject, Signal

_ANY_PROCESS: Final = -1


class Instance(QObject):
    """The system releases the claim when the process dies, however it dies."""

    knocked = Signal()

    def __init__(self, data: Path) -> None:
        super().__init__()
        self._data = data
        self._lock = FileLock(data / "window.lock", timeout=0, mode=0o600)
        self._knock = data / "window.knock"
        self._watcher = QFileSystemWatcher(self)
        self._watcher.fileChanged.connect(self.knocked)

    def claim(self) -> bool:
        """Return False, after knocking, if this folder's window is open already."""
        try:
            self._data.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._lock.acquire()
            self._knock.touch(0o600)
        except Timeout:
            if sys.platform == "win32":
                ctypes.windll.user32.AllowSetForegroundWindow(_ANY_PROCESS)
            self._knock.write_bytes(b"knock")
            return False
        except OSError:
            # The store says what is wrong with a folder that cannot be written.
            return True
        self._watcher.addPath(str(self._knock))
        return True

    def release(self) -> None:
        self._watcher.removePath(str(self._knock))
        self._lock.release()
