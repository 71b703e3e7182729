"""The camera picture and all that is laid over it: the hint, the card, or why there is none."""

from typing import Final

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QFrame

from facedesk.core.faces.vision.camera import CameraStatus
from facedesk.core.system.language import tr
from facedesk.gui.live.camera import Camera
from facedesk.gui.live.card import Result, ResultCard
from facedesk.gui.live.feed import Feed
from facedesk.gui.widgets.buttons import Button
from facedesk.gui.widgets.cards import EmptyState
from facedesk.gui.widgets.layout import STRETCH, boxed, column, row
from facedesk.gui.widgets.text import Label

_READING_MS: Final = 600


class HintBar(QFrame):
    """One line of guidance. Each stays long enough to be read, however fast they change."""

    def __init__(self) -> None:
        super().__init__()
        self._wanted = ""
        self._label = Label(role="lead", centred=True)
        self._label.setMinimumWidth(1)
        self.setLayout(row(12, self._label, 12, margin=9))
        self._reading = QTimer(self, singleShot=True, interval=_READING_MS)
        self._reading.timeout.connect(self._catch_up)
        self.hide()

    def say(self, text: str) -> None:
        self._wanted = text
        if not (text and self._reading.isActive()):
            self._catch_up()

    def _catch_up(self) -> None:
        if self._wanted != self._label.text():
            self._label.setText(self._wanted)
            self.setVisible(bool(self._wanted))
            if self._wanted:
                self._reading.start()


class Stage(Feed):
    photo_requested = Signal()
    video_requested = Signal()
    demo_requested = Signal()

    def __init__(self, camera: Camera) -> None:
        super().__init__()
        self.camera = camera
        self.hint = HintBar()
        self.card = ResultCard()
        self.offers = boxed(
            row(
                Button(tr("Open a photo"), self.photo_requested.emit, icon="image"),
                Button(tr("Play a video"), self.video_requested.emit, icon="film-strip"),
                Button(tr("Demo"), self.demo_requested.emit, icon="play"),
                gap=8,
            )
        )
        self._no_picture = EmptyState("video-camera-slash", "", "", self.offers)
        top = row(STRETCH, self.hint, STRETCH)
        self.setLayout(column(top, (self._no_picture, 99), STRETCH, self.card, margin=14, gap=0))
        camera.watchers.append(self.offer)
        camera.changed.connect(self._show_status)
        self.card.changed.connect(self._tint)
        self._show_status()

    def present(self, result: Result) -> None:
        self.card.present(result, self.width())

    def _tint(self) -> None:
        self.tone = self.card.result.tone if self.card.result else "accent"

    def _show_status(self) -> None:
        status = self.camera.status
        self._no_picture.setVisible(status is not CameraStatus.LIVE)
        if status is CameraStatus.LIVE:
            return
        self.clear()
        self.hint.say("")
        opening = status is CameraStatus.OPENING
        self._no_picture.glyph.set("video-camera" if opening else "video-camera-slash", "accent")
        trouble, _, remedy = tr(status.text).partition(". ")
        meanwhile = tr("PINs and badges work without the camera.")
        self._no_picture.title.setText(trouble.rstrip("."))
        self._no_picture.advice.setText(f"{remedy}\n{meanwhile}".strip())
