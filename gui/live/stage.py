"""The camera picture and all that is laid over it: the hint, the card, or why there is none."""

from typing import Final

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QFrame, QProgressBar

from facedesk.core.faces.vision.camera import CameraStatus
from facedesk.core.system.language import tr
from facedesk.gui.live.camera import Camera
from facedesk.gui.live.card import ResultCard
from facedesk.gui.live.preview import Preview
from facedesk.gui.widgets.buttons import Button
from facedesk.gui.widgets.cards import EmptyState
from facedesk.gui.widgets.layout import STRETCH, boxed, column, row
from facedesk.gui.widgets.text import Label, restyle

_READING_MS: Final = 600
_LONGEST_TURN_MS: Final = 3000


class HintBar(QFrame):
    """One line of guidance. Each stays long enough to be read, however fast they change."""

    def __init__(self) -> None:
        super().__init__()
        self._wanted = ""
        self._label = Label(role="lead", centred=True)
        self._label.setMinimumWidth(1)
        self._time_left = QProgressBar(maximum=_LONGEST_TURN_MS, textVisible=False)
        self._time_left.hide()
        self.setLayout(row(12, column(self._label, self._time_left, gap=6), 12, margin=9))
        self._reading = QTimer(self, singleShot=True, interval=_READING_MS)
        self._reading.timeout.connect(self._catch_up)
        self.hide()

    def say(self, text: str, seconds_left: float | None = None) -> None:
        """A request with a time limit is shown at once, large, over a bar that runs down."""
        timed = seconds_left is not None
        was_timed, self._wanted = not self._time_left.isHidden(), text
        self._time_left.setVisible(timed)
        self._time_left.setValue(round(1000 * (seconds_left or 0)))
        restyle(self._label, "role", "figure" if timed else "lead")
        if timed or was_timed or not (text and self._reading.isActive()):
            self._catch_up()

    def _catch_up(self) -> None:
        if self._wanted != self._label.text():
            self._label.setText(self._wanted)
            self.setVisible(bool(self._wanted))
            if self._wanted:
                self._reading.start()


class Stage(Preview):
    photo_requested = Signal()
    video_requested = Signal()
    demo_requested = Signal()
    office_requested = Signal()

    def __init__(self, camera: Camera) -> None:
        super().__init__()
        self.camera = camera
        self.hint = HintBar()
        self.card = ResultCard()
        others = row(
            Button(tr("Open a photo"), self.photo_requested.emit, icon="image"),
            Button(tr("Play a video"), self.video_requested.emit, icon="film-strip"),
            Button(tr("Demo"), self.demo_requested.emit, icon="play"),
            gap=8,
        )
        office = Button(tr("Use this PC as an office"), self.office_requested.emit, kind="quiet")
        self.offers = boxed(column(others, row(STRETCH, office, STRETCH), gap=8))
        self._no_picture = EmptyState("video-camera-slash", "", "", self.offers)
        top = row(STRETCH, self.hint, STRETCH)
        self.setLayout(column(top, (self._no_picture, 99), STRETCH, self.card, margin=14, gap=0))
        camera.watchers.append(self.offer)
        camera.changed.connect(self._show_status)
        self.card.changed.connect(self._tint)
        self._show_status()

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
