"""Choosing a camera, its rotation, and whether to trust its certificate."""

from collections.abc import Callable
from pathlib import Path
from textwrap import fill

from PySide6.QtCore import Signal
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QLayout

from facedesk.core.faces.vision.camera import VIDEO_SUFFIXES, camera_label, list_cameras
from facedesk.core.faces.vision.camera_sources import is_webcam
from facedesk.core.faces.vision.camera_streams import stream_address
from facedesk.core.faces.vision.camera_tls import (
    UntrustedCertificate,
    check_certificate,
    is_encrypted,
)
from facedesk.core.records.settings import Value
from facedesk.core.system.language import tr
from facedesk.gui.pages.common.fields import Choice, Section, explained
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.buttons import Button
from facedesk.gui.widgets.dialogs import Dialog, choose_file, choose_folder, show_error
from facedesk.gui.widgets.layout import STRETCH, column, form, row
from facedesk.gui.widgets.text import Field, Label


def camera_settings(section: Section) -> list[QLayout]:
    """Return the rows of Settings that are about the camera."""
    camera = CameraChoice(section.context)
    # With no parent yet, showing it would open a window of its own.
    camera.certificate.setParent(section)
    name = explained(
        tr("Camera"), tr("Remembered by name, so it is found again after a replug."), camera
    )
    rows = column(name, row(STRETCH, camera.certificate), gap=0)
    section.bind("camera", camera, lambda value: camera.show_source(str(value)))
    camera.chosen.connect(lambda source: section.save("camera", source))
    rotation = section.choice("camera_rotation", rotations())
    advice = tr("For a camera that is mounted sideways or upside down.")
    return [rows, explained(tr("Rotation"), advice, rotation)]


def rotations() -> dict[Value, str]:
    return {
        0: tr("No rotation"),
        90: tr("90° clockwise"),
        180: tr("180°"),
        270: tr("90° anticlockwise"),
    }


class CameraChoice(Choice):
    """The webcams by name, then the other kinds of source. A stream's password is never shown.

    Lay out `certificate` near it. That button shows itself for an encrypted camera.
    """

    chosen = Signal(str)

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.source, self._context = "", context
        self.certificate = Button(tr("Check the certificate…"), self._check, kind="quiet")
        self.activated.connect(self._choose)

    def show_source(self, source: str) -> None:
        self.source = source
        self.certificate.setVisible(is_encrypted(source))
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
        if source is None:
            self.show_source(self.source)
            return
        self._use(str(source))
        if is_encrypted(str(source)):
            self._check(str(source))

    def _use(self, source: str) -> None:
        self.show_source(source)
        self.chosen.emit(source)

    def _check(self, source: str = "") -> None:
        address = source or self.source
        self._context.jobs.run(
            lambda store, progress: check_certificate(address),
            lambda _: self._context.notify(tr("The camera's certificate is trusted.")),
            title=tr("Asking the camera for its certificate"),
            parent=self,
            failed=self._offer_trust,
        )

    def _offer_trust(self, error: Exception) -> None:
        if not isinstance(error, UntrustedCertificate):
            show_error(self, error)
            return
        fingerprint = Label(fill(error.fingerprint, len(error.fingerprint) // 2 + 1), "strong")
        fingerprint.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        cause = (
            tr("The camera's certificate has changed. Something else may be answering for it.")
            if error.changed
            else tr("This computer does not know the camera's certificate.")
        )
        advice = tr("Trust it only if the camera's own settings show this SHA-256 fingerprint:")
        parts = (Label(advice, wrap=True), fingerprint)
        dialog = Dialog(self, tr("Trust this camera?"), *parts, text=cause, tone="warn")
        dialog.add_cancel()
        # Enter never presses a dangerous button.
        dialog.add_action(tr("Trust this certificate"), kind="danger")
        if dialog.ask():
            self._use(error.trusting)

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
