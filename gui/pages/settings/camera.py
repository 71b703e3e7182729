"""Choosing a camera."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Signal

from facedesk.core.faces.vision.camera import VIDEO_SUFFIXES, camera_label, list_cameras
from facedesk.core.faces.vision.camera_sources import is_webcam
from facedesk.core.faces.vision.camera_streams import stream_address
from facedesk.core.system.language import tr
from facedesk.gui.pages.common.fields import Choice
from facedesk.gui.widgets.dialogs import Dialog, choose_file, choose_folder
from facedesk.gui.widgets.layout import form
from facedesk.gui.widgets.text import Field


class CameraChoice(Choice):
    """The webcams by name, then the other kinds of source. A stream's password is never shown."""

    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.source = ""
        self.activated.connect(self._choose)

    def show_source(self, source: str) -> None:
        self.source = source
        self.clear()
        names = [camera.name for camera in list_cameras()]
        self.addItem(tr("The first camera found"), "")
        for name in names:
            self.addItem(name, name)
        if source and source not in names:
            label = Path(source).name if Path(source).is_absolute() else camera_label(source)
            absent = tr("{} (not connected)") if is_webcam(source) else "{}"
            self.addItem(absent.format(label), source)
        self.insertSeparator(self.count())
        self.addItems(list(self._others()))
        self.setCurrentIndex(self.findData(source))

    def showPopup(self) -> None:
        # One may have been plugged in a moment ago.
        self.show_source(self.source)
        super().showPopup()

    def _others(self) -> dict[str, Callable[[], str | Path | None]]:
        videos = tr("Videos ({})").format(" ".join(f"*{kind}" for kind in VIDEO_SUFFIXES))
        return {
            tr("A network camera…"): self._ask_for_stream,
            tr("A video file…"): lambda: choose_file(self, tr("Choose a video"), videos),
            tr("A folder of frames…"): lambda: choose_folder(self, tr("Choose a folder")),
        }

    def _choose(self) -> None:
        source = self.currentData()
        if source is None:
            source = self._others()[self.currentText()]()
        self.show_source(self.source if source is None else str(source))
        if source is not None:
            self.chosen.emit(self.source)

    def _ask_for_stream(self) -> str | None:
        address = Field("rtsp://…")
        user, password = Field(tr("Optional")), Field(tr("Optional"), secret=True)

        def whole() -> str:
            return stream_address(address.text(), user.text(), password.text())

        dialog = Dialog(
            self,
            tr("Network camera"),
            form(
                (tr("Address"), address),
                (tr("User name"), user),
                (tr("Password"), password),
            ),
            text=tr("The camera's manual gives its RTSP or MJPEG address."),
        )
        dialog.add_cancel()
        dialog.add_action(tr("Use this camera"), whole)
        return whole() if dialog.ask() else None
