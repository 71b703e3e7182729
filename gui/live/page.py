"""The camera picture, with the Check-in, Enroll or Verify panel beside it."""

from pathlib import Path

from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QStackedWidget

from facedesk.core.faces.pipeline import Scene
from facedesk.core.faces.vision.camera import CameraStatus
from facedesk.core.system.language import tr
from facedesk.gui.live.camera import Camera
from facedesk.gui.live.checkin import CheckInPanel
from facedesk.gui.live.enroll import EnrollPanel
from facedesk.gui.live.panel import Panel
from facedesk.gui.live.reception import Reception
from facedesk.gui.live.split import Split
from facedesk.gui.live.stage import Stage
from facedesk.gui.live.verify import VerifyPanel
from facedesk.gui.live.worker import PipelineThread
from facedesk.gui.services.context import Context


class LivePage(Split):
    """The panel on show has the camera. With none, a kiosk on another screen has it, or nobody."""

    def __init__(self, context: Context, camera: Camera, recognition: PipelineThread) -> None:
        self.stage, self._stack = Stage(camera), QStackedWidget()
        super().__init__(self.stage, self._stack)
        self._camera, self._recognition = camera, recognition
        self.reception = Reception(context, self)
        self.check_in = CheckInPanel(context, self.stage, recognition, self.reception)
        self.enroll = EnrollPanel(context, self.stage, recognition)
        self.verify = VerifyPanel(context, self.stage, recognition)
        self.panels = {"check-in": self.check_in, "enroll": self.enroll, "verify": self.verify}
        self.panel: Panel | None = None
        self._kiosk_elsewhere = False
        self._watcher: Panel | None = None
        self._look: object = None
        for panel in self.panels.values():
            self._stack.addWidget(panel)
            panel.look_changed.connect(self._hand_over_camera)
        self.setAcceptDrops(True)
        camera.watchers.append(recognition.offer)
        camera.changed.connect(self._start_afresh)
        recognition.saw.connect(self._show_scene)
        recognition.changed.connect(self._show_state)

    @property
    def shows_check_in(self) -> bool:
        """Is the desk on this screen or another?"""
        return self._kiosk_elsewhere or self.panel is self.check_in

    def show_panel(self, panel: Panel | None) -> None:
        if panel is self.panel:
            return
        self.panel = panel
        if not self._kiosk_elsewhere:
            self.reception.desk.dismiss()
            self.reception.desk.close_form()
        self.stage.card.follow(None, 0)
        self.stage.watched = panel is not None
        if panel:
            self._stack.setCurrentWidget(panel)
        else:
            self.stage.clear()
        self._hand_over_camera()

    def set_kiosk_elsewhere(self, elsewhere: bool) -> None:
        self._kiosk_elsewhere = elsewhere
        self._hand_over_camera()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if self.panel is not self.check_in and _files(event):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if self.panel:
            self.panel.open_photos(_files(event))

    def _hand_over_camera(self) -> None:
        watcher = self.panel or (self.check_in if self._kiosk_elsewhere else None)
        if watcher is not self._watcher or (watcher and watcher.look is not self._look):
            self._watcher, self._look = watcher, watcher and watcher.look
            self._start_afresh()

    def _start_afresh(self) -> None:
        self._recognition.look_with(self._watcher.look if self._watcher else None)
        self._show_state()

    def _show_scene(self, scene: Scene) -> None:
        if self._watcher and self._camera.status is CameraStatus.LIVE:
            self.stage.show_scene(scene)
            self._watcher.show_scene(scene)

    def _show_state(self) -> None:
        state = self._recognition.state
        live = self._camera.status is CameraStatus.LIVE
        self.reception.set_sees_faces(live and not state.problem and self._watcher is self.check_in)
        if state.device or not live:
            self.stage.hint.say("")
            return
        self.stage.show_scene(None)
        self.stage.hint.say(
            tr("Please use your PIN or badge") if state.problem else tr("Getting ready…")
        )


def _files(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
