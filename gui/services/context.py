"""What every page is given."""

from collections.abc import Callable
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from PySide6.QtCore import QObject, QTimer, Signal

from facedesk.core.records.operator import Operator
from facedesk.core.site.opening import Store, follow_language
from facedesk.core.site.settings import load_settings
from facedesk.core.system.folders import Folders
from facedesk.gui.services.hub import HubLink
from facedesk.gui.services.jobs import Jobs


def system_clock() -> datetime:
    return datetime.now(UTC)


class Context(QObject):
    """The site, as the GUI thread sees it. `store` is that thread's alone, and can only read."""

    changed = Signal(str)
    """A topic of the store, such as "people", has been changed by some thread or process."""

    notified = Signal(str)

    operator_changed = Signal()

    enroll_requested = Signal(str)
    """Open the Enroll panel for this person's ID, or for a new person if it is empty."""

    def __init__(
        self, folders: Folders, store: Store, clock: Callable[[], datetime] = system_clock
    ) -> None:
        super().__init__()
        self.folders, self.store, self.now = folders, store, clock
        store.refuse_writes()
        self._revisions = store.revisions()
        self.settings = load_settings(store)
        follow_language(self.settings)
        self.jobs = Jobs(folders.data, self)
        self.hub = HubLink(folders.data, self)
        self.jobs.ended.connect(self.refresh)
        self._watch = QTimer(self, interval=100)
        self._watch.timeout.connect(self.refresh)
        self._watch.start()

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.settings.timezone)

    @property
    def operator(self) -> Operator | None:
        """Who is signed in. Every read and job from now on is made in their name."""
        return self.jobs.operator

    @operator.setter
    def operator(self, operator: Operator | None) -> None:
        if operator != self.operator:
            self.jobs.operator = self.store.operator = operator
            self.operator_changed.emit()

    def notify(self, text: str) -> None:
        """Show a short confirmation that goes away by itself."""
        self.notified.emit(text)

    def refresh(self) -> None:
        """Announce changes now rather than within the next moment."""
        before, self._revisions = self._revisions, self.store.revisions()
        topics = [topic for topic, number in self._revisions.items() if number != before.get(topic)]
        if "settings" in topics:
            self.settings = load_settings(self.store)
            follow_language(self.settings)
        for topic in topics:
            self.changed.emit(topic)

    def close(self) -> None:
        """Stop watching, and cancel and join every job. The store stays its opener's to close."""
        self._watch.stop()
        self.jobs.stop()
        self.hub.stop()
