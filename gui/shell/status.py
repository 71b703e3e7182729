"""The status bar, and the toast that confirms what was just done."""

from typing import Final

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from facedesk.core.faces.vision.camera import CameraStatus, camera_label
from facedesk.core.records.operator import Operator
from facedesk.core.system.language import tr
from facedesk.gui.live.camera import Camera
from facedesk.gui.live.worker import PipelineThread
from facedesk.gui.widgets.buttons import Button
from facedesk.gui.widgets.icons import Glyph
from facedesk.gui.widgets.layout import row
from facedesk.gui.widgets.text import Label

_LONGEST_SOURCE: Final = 28


class StatusBar(QFrame):
    camera_requested = Signal()
    leave_requested = Signal()

    def __init__(self, camera: Camera, recognition: PipelineThread, hub: QWidget) -> None:
        super().__init__()
        self._camera, self._recognition = camera, recognition
        self._camera_glyph, self._camera_text = (
            Glyph("video-camera", size=16),
            Label(role="caption"),
        )
        self._engine_glyph, self._engine_text = Glyph("cpu", size=16), Label(role="caption")
        self._advice = Label(role="caption")
        self._advice.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.back = Button(tr("Back to the camera"), self.camera_requested.emit, kind="quiet")
        self.leave = Button(tr("Leave kiosk"), self.leave_requested.emit, kind="quiet")
        self.sign_out = Button("", kind="quiet")
        self.setLayout(
            row(
                *(16, self._camera_glyph, self._camera_text, self.back),
                *(14, self._engine_glyph, self._engine_text),
                *(14, (self._advice, 1), hub, self.sign_out, self.leave, 8),
                gap=6,
            )
        )
        self.setFixedHeight(32)
        self.back.hide()
        self.leave.hide()
        self.sign_out.hide()
        camera.changed.connect(self._show_camera)
        recognition.started.connect(self._show_engine)
        recognition.changed.connect(self._show_engine)
        # An office starts neither until it needs them.
        self._camera_glyph.hide()
        self._engine_glyph.hide()

    def show_operator(self, operator: Operator | None) -> None:
        self.sign_out.setVisible(operator is not None)
        self.sign_out.setText(tr("Sign out {}").format(operator.name if operator else ""))

    def _show_camera(self) -> None:
        status = self._camera.status
        self._camera_glyph.show()
        if status is CameraStatus.LIVE:
            name = camera_label(self._camera.found) or tr("Camera on")
            self._camera_glyph.set("video-camera", "good")
            long = len(name) > _LONGEST_SOURCE
            self._camera_text.setText(f"…{name[-_LONGEST_SOURCE:]}" if long else name)
        elif status is CameraStatus.OPENING:
            self._camera_glyph.set("video-camera", "muted")
            self._camera_text.setText(tr("Starting the camera…"))
        else:
            self._camera_glyph.set("video-camera-slash", "warn")
            self._camera_text.setText(tr("No picture"))

    def _show_engine(self) -> None:
        state = self._recognition.state
        self._engine_glyph.show()
        if state.device:
            self._engine_glyph.set("cpu", "good")
            on_gpu = state.device != "cpu"
            text = tr("Recognition is ready, on the GPU") if on_gpu else tr("Recognition is ready")
        elif state.problem:
            self._engine_glyph.set("warning", "bad")
            text = tr("Recognition has stopped")
        else:
            self._engine_glyph.set("cpu", "muted")
            text = tr("Preparing recognition…")
            text += "" if state.percent is None else f" {state.percent}%"
        self._engine_text.setText(text)
        advice = tr("For the best results, add the recommended models in Settings.")
        self._advice.setText(advice if state.advice else "")


class Toast(Label):
    def __init__(self, window: QWidget) -> None:
        super().__init__(role="strong", centred=True)
        self.setParent(window)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.hide)
        self.hide()

    def say(self, text: str) -> None:
        window = self.window()
        self.setText(text)
        self.setWordWrap(False)
        width = min(self.sizeHint().width() + 4, window.width() * 2 // 3)
        self.setWordWrap(True)
        self.resize(width, self.heightForWidth(width))
        self.move((window.width() - width) // 2, window.height() - self.height() - 56)
        self.show()
        self.raise_()
        self._timer.start(3000 + 40 * len(text))
