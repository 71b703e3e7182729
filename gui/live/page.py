"""The live feed, with the Check-in, Enroll or Verify panel beside it."""

from pathlib import Path
from typing import Final

from PySide6.QtGui import QDragEnterEvent, QDropEvent, QResizeEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from facedesk.core.faces.pipeline import Scene
from facedesk.core.faces.vision.camera import CameraStatus
from facedesk.core.system.language import tr
from facedesk.gui.live.camera import Camera
from facedesk.gui.live.checkin import CheckInPanel
from facedesk.gui.live.enroll import EnrollPanel
from facedesk.gui.live.panel import Panel
from facedesk.gui.live.stage import Stage
from facedesk.gui.live.verify import VerifyPanel
from facedesk.gui.live.worker import PipelineThread
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.layout import row

_NARROWEST_PANEL: Final = 364


class LivePage(QWidget):
    """While no panel is on show, nobody is looked at."""

    def __init__(self, context: Context, camera: Camera, recognition: PipelineThread) -> None:
        super().__init__()
        self._camera, self._recognition = camera, recognition
        self.stage = Stage(camera)
        self.check_in = CheckInPanel(context, self.stage, recognition)
        self.enroll = EnrollPanel(context, self.stage, recognition)
        self.verify = VerifyPanel(context, self.stage, recognition)
        self.panels = {"check-in": self.check_in, "enroll": self.enroll, "verify": self.verify}
        self.panel: Panel | None = None
        self._stack = QStackedWidget()
        for panel in self.panels.values():
            self._stack.addWidget(panel)
            panel.look_changed.connect(self._start_afresh)
        self.setLayout(row((self.stage, 1), self._stack, gap=16, margin=16))
        self.setAcceptDrops(True)
        camera.watchers.append(recognition.offer)
        camera.changed.connect(self._start_afresh)
        recognition.saw.connect(self._show_scene)
        recognition.changed.connect(self._show_state)

    def show_panel(self, panel: Panel | None) -> None:
        if panel is self.panel:
            return
        self.panel = panel
        self.stage.card.dismiss()
        self.stage.watched = panel is not None
        if panel:
            self._stack.setCurrentWidget(panel)
        else:
            self.stage.clear()
        self._start_afresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._stack.setFixedWidth(max(_NARROWEST_PANEL, round(self.width() * 0.29)))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if self.panel is not self.check_in and _files(event):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if self.panel:
            self.panel.open_photos(_files(event))

    def _start_afresh(self) -> None:
        self._recognition.look_with(self.panel.look if self.panel else None)
        self._show_state()

    def _show_scene(self, scene: Scene) -> None:
        if self.panel and self._camera.status is CameraStatus.LIVE:
            self.stage.show_scene(scene)
            self.panel.show_scene(scene)

    def _show_state(self) -> None:
        state = self._recognition.state
        live = self._camera.status is CameraStatus.LIVE
        self.check_in.lobby.set_sees_faces(live and not state.problem)
        if state.device or not live:
            self.stage.hint.say("")
            return
        self.stage.show_scene(None)
        self.stage.hint.say(
            tr("Please use your PIN or badge") if state.problem else tr("Getting ready…")
        )


def _files(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
