"""Runs the desk's state machine on the GUI thread, for every screen that shows it."""

from collections.abc import Callable
from datetime import datetime
from time import monotonic
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from facedesk.core.checkin.desk import Desk
from facedesk.core.checkin.results import Result
from facedesk.core.faces.pipeline import Scene
from facedesk.core.records.settings import Settings
from facedesk.core.site.opening import Store
from facedesk.gui.services import sound
from facedesk.gui.services.context import Context


class Reception(QObject):
    """The `Host` of `desk`."""

    changed = Signal()
    saw = Signal(Scene)
    noticed = Signal(str)
    """Something that the admin should know."""

    def __init__(self, context: Context, parent: QObject) -> None:
        super().__init__(parent)
        self._context = context
        self._heard: Result | None = None
        self.desk = Desk(self)
        self.sees_faces = True
        timer = QTimer(self, interval=250)
        timer.timeout.connect(self.desk.tick)
        timer.start()

    def see(self, scene: Scene) -> None:
        self.desk.see(scene)
        self.saw.emit(scene)

    def set_sees_faces(self, sees: bool) -> None:
        if sees != self.sees_faces:
            self.sees_faces = sees
            self.changed.emit()

    @property
    def settings(self) -> Settings:
        return self._context.settings

    def now(self) -> datetime:
        return self._context.now()

    def seconds(self) -> float:
        return monotonic()

    def write(
        self,
        work: Callable[[Store], Any],
        done: Callable[[Any], object],
        failed: Callable[[Exception], object],
    ) -> None:
        self._context.jobs.write(work, done, failed=failed, as_desk=True)

    def show(self) -> None:
        self.changed.emit()
        result, heard, self._heard = self.desk.result, self._heard, self.desk.result
        if result and result is not heard and result.chime and self.settings.sound:
            sound.play(result.chime)

    def tell_admin(self, text: str) -> None:
        self.noticed.emit(text)
