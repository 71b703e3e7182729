"""The capture thread, as the window sees it."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, Signal

from facedesk.core.faces.vision.camera import CameraStatus, Capture, Frame
from facedesk.core.faces.vision.camera_feed import Feed
from facedesk.core.faces.vision.camera_sources import open_feed
from facedesk.core.faces.vision.face import Image
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr


class Camera(QObject):
    """Plays one source at a time. `watchers` get each frame on the capture thread."""

    changed = Signal()
    _reported = Signal()

    def __init__(self, parent: QObject, connect: Callable[[str], Feed] = open_feed) -> None:
        super().__init__(parent)
        self.source, self.rotation = "", 0
        self.watchers: list[Callable[[Frame], object]] = []
        self._connect = connect
        self._capture: Capture | None = None
        self._reported.connect(self.changed, Qt.ConnectionType.QueuedConnection)

    @property
    def status(self) -> CameraStatus:
        return self._capture.status if self._capture else CameraStatus.OPENING

    @property
    def found(self) -> str:
        """The source that is playing. For "the first camera", the name of the one chosen."""
        return self._capture.source if self._capture else self.source

    def play(self, source: str, rotation: int = 0) -> None:
        """`rotation` is in degrees clockwise. Asking for what is playing changes nothing."""
        if self._capture and (source, rotation) == (self.source, self.rotation):
            return
        self.stop()
        self.source, self.rotation = source, rotation
        self._capture = Capture(
            source,
            self._pass_on,
            lambda status: self._reported.emit(),
            connect=self._connect,
            rotation=rotation,
        )
        self.changed.emit()
        self._capture.start()

    def stop(self) -> None:
        if self._capture:
            self._capture.stop()
            self._capture = None

    def snapshot(self) -> Image:
        frame = self._capture.newest() if self._capture else None
        if frame is None:
            raise UserError(tr("There is no camera picture. Open a photo instead."))
        return frame.image

    def _pass_on(self, frame: Frame) -> None:
        for watcher in self.watchers:
            watcher(frame)
