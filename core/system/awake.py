"""Keeping the screen on. To the system, a desk that only looks at faces seems idle."""

import logging
from threading import Event, Thread

log = logging.getLogger(__name__)


class WakeLock:
    """Held on a thread of its own, because asking the desktop for it can be slow."""

    def __init__(self) -> None:
        self.is_held = False
        self._released = Event()
        self._thread: Thread | None = None

    def set_wanted(self, wanted: bool) -> None:
        if wanted and not self._thread:
            self._released.clear()
            self._thread = Thread(target=self._hold, name="wake lock")
            self._thread.start()
        elif self._thread and not wanted:
            self._released.set()
            self._thread.join()
            self._thread = None

    def _hold(self) -> None:
        from wakepy import keep

        with keep.presenting(on_fail="pass") as mode:
            self.is_held = bool(mode.active)
            if not self.is_held:
                log.warning("This desktop offers no way to keep the screen awake")
            self._released.wait()
        self.is_held = False
