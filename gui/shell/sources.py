"""What the window is watching: the site's camera, one given for this run, or a video."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from facedesk.core.faces.vision.camera import VIDEO_SUFFIXES
from facedesk.core.system.language import tr
from facedesk.gui.live.camera import Camera
from facedesk.gui.live.worker import PipelineThread
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.dialogs import choose_file


class Sources(QObject):
    """`for_this_run` is played instead of the site's camera, until that setting is changed."""

    video_playing = Signal(bool)

    def __init__(
        self,
        context: Context,
        camera: Camera,
        recognition: PipelineThread,
        for_this_run: str | None,
    ) -> None:
        super().__init__(camera)
        self._context, self._camera, self._recognition = context, camera, recognition
        self._settings = context.settings
        self._source = context.settings.camera if for_this_run is None else for_this_run
        context.changed.connect(self._follow_settings)

    def start(self) -> None:
        if not self._recognition.isRunning():
            self._recognition.start()
            self.play_camera()

    def play_camera(self) -> None:
        self.video_playing.emit(False)
        if self._recognition.isRunning():
            self._camera.play(self._source, self._context.settings.camera_rotation)

    def choose_video(self, parent: QWidget) -> None:
        kinds = tr("Videos ({})").format(" ".join(f"*{end}" for end in VIDEO_SUFFIXES))
        if path := choose_file(parent, tr("Play a video"), kinds):
            self._camera.play(str(path))
            self.video_playing.emit(True)

    def _follow_settings(self) -> None:
        before, now = self._settings, self._context.settings
        self._settings = now
        if now.camera != before.camera:
            self._source = now.camera
        if (now.camera, now.camera_rotation) != (before.camera, before.camera_rotation):
            self.play_camera()
