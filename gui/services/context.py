"""What every page is given."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Final
from zoneinfo import ZoneInfo

from PySide6.QtCore import QObject, QTimer, Signal

from facedesk.core.site.opening import Store
from facedesk.core.site.settings import load_settings
from facedesk.core.system.folders import Folders
from facedesk.gui.services.jobs import Jobs

TOPICS: Final = ("settings", "people", "faces", "punches")


def system_clock() -> datetime:
    return datetime.now(UTC)


class Context(QObject):
    """The site, as the GUI thread sees it. `store` must not be used from any other thread."""

    changed = Signal(str)
    """One of `TOPICS` has changed, whichever thread or process changed it."""

    notified = Signal(str)

    enroll_requested = Signal(str)
    """Open the Enroll panel for this person's ID, or for a new person if it is empty."""

    def __init__(
        self, folders: Folders, store: Store, clock: Callable[[], datetime] = system_clock
    ) -> None:
        super().__init__()
        self.folders, self.store, self.now = folders, store, clock
        self._revisions = {topic: store.revision(topic) for topic in TOPICS}
        self.settings = load_settings(store)
        self.jobs = Jobs(folders.data, self)
        self.jobs.ended.connect(self.refresh)
        self._watch = QTimer(self, interval=200)
        self._watch.timeout.connect(self.refresh)
        self._watch.start()

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.settings.timezone)

    def notify(self, text: str) -> None:
        """Show a short confirmation that goes away by itself."""
        self.notified.emit(text)

    def refresh(self) -> None:
        """Announce changes now rather than within the next moment."""
        for topic in TOPICS:
            revision = self.store.revision(topic)
            if revision != self._revisions[topic]:
                self._revisions[topic] = revision
                if topic == "settings":
                    self.settings = load_settings(self.store)
                self.changed.emit(topic)

    def close(self) -> None:
        """Stop watching, and cancel and join every job. The store stays its opener's to close."""
        self._watch.stop()
        self.jobs.stop()
