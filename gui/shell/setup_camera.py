"""Set-up's camera step: choose one, see its picture, and have it turned upright."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial
from typing import Final

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QStackedWidget

from facedesk.core.faces.networks.runtime import Runtime
from facedesk.core.faces.vision.camera import CameraStatus
from facedesk.core.faces.vision.camera_rotation import upright_rotation
from facedesk.core.faces.vision.detection import Detector
from facedesk.core.site.opening import Store
from facedesk.core.site.settings import change_settings
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr
from facedesk.gui.live.camera import Camera
from facedesk.gui.live.preview import Preview
from facedesk.gui.pages.common.fields import Choice
from facedesk.gui.pages.settings.camera import CameraChoice, rotations
from facedesk.gui.services.context import Context
from facedesk.gui.shell.setup_steps import Step
from facedesk.gui.widgets.cards import Banner, Card, EmptyState
from facedesk.gui.widgets.layout import row

_LOOK_MS: Final = 300
_AGREEING_LOOKS: Final = 3


class CameraStep(Step):
    """The camera is on only while this step is in view. One `for_this_run` is shown, not saved."""

    def __init__(self, context: Context, for_this_run: str | None) -> None:
        super().__init__(context, tr("Camera"))
        self._camera, self._for_this_run = Camera(self), for_this_run
        self.choice, self.rotation = CameraChoice(context), Choice()
        self.choice.setAccessibleName(self.name)
        self.choice.chosen.connect(self._change_camera)
        self.setFocusProxy(self.choice)
        self.rotation.setAccessibleName(tr("Rotation"))
        for degrees, text in rotations().items():
            self.rotation.addItem(text, degrees)
        self.rotation.setCurrentIndex(self.rotation.findData(context.settings.camera_rotation))
        self.rotation.activated.connect(self._turn_by_hand)
        self._turned = Banner()
        self._by_hand = False
        self._turns: list[int | None] = []
        """What the latest looks at the picture say that it needs."""
        self._looking = QTimer(self, interval=_LOOK_MS, singleShot=True)
        self._looking.timeout.connect(self._look)

        self.preview = Preview()
        self._trouble = EmptyState("video-camera", "")
        self._view = QStackedWidget()
        self._view.addWidget(Card(self._trouble))
        self._view.addWidget(self.preview)
        self._camera.watchers.append(self.preview.offer)
        self._camera.changed.connect(self._show_status)
        self.hold(
            tr("Can you see yourself?"),
            tr("Put the camera at face height, with no bright window behind people."),
            row((self.choice, 3), (self.rotation, 2), self.choice.certificate),
            self._turned,
            (self._view, 1),
        )
        self.choice.show_source(for_this_run or context.settings.camera)

    def prepare(self) -> Callable[[Store], object]:
        values = {"camera_rotation": self.rotation.currentData()}
        if self.choice.source != self._for_this_run:
            values["camera"] = self.choice.source or self._camera.found
        return partial(change_settings, **values)

    def showEvent(self, event: QShowEvent) -> None:
        self._play()

    def hideEvent(self, event: QHideEvent) -> None:
        self._looking.stop()
        self._camera.stop()
        self.preview.clear()

    def _play(self) -> None:
        self._turns.clear()
        self._camera.play(self.choice.source, self.rotation.currentData())

    def _change_camera(self) -> None:
        self._by_hand = False
        self._turned.say("")
        self._play()

    def _turn_by_hand(self) -> None:
        self._by_hand = True
        self._turned.say("")
        self._play()

    def _show_status(self) -> None:
        status = self._camera.status
        self._view.setCurrentIndex(status is CameraStatus.LIVE)
        if status is CameraStatus.LIVE:
            self._looking.start()
            if not self.choice.source:
                self.choice.show_source(self._camera.found)
        missing = status is CameraStatus.MISSING
        self._trouble.title.setText(tr("No camera found") if missing else status.text)
        self._trouble.advice.setText(
            ""
            if status is CameraStatus.OPENING
            else tr("You can go on, and connect one later. PINs and badges need no camera.")
        )

    @cached_property
    def _detector(self) -> Detector:
        return Detector(Runtime(self.context.folders.models, "cpu"))

    def _look(self) -> None:
        # With no picture there is nothing to look at until the camera's status changes.
        with suppress(UserError):
            image, playing = self._camera.snapshot(), (self._camera.source, self._camera.rotation)
            self.context.jobs.run(
                lambda store, progress: upright_rotation(self._detector, image),
                lambda turn: self._consider(turn, playing),
                parent=self,
                failed=lambda error: None,  # The window itself says why faces cannot be found.
                replaces="rotation",
            )

    def _consider(self, turn: int | None, playing: tuple[str, int]) -> None:
        outdated = playing != (self._camera.source, self._camera.rotation)
        if self._by_hand or outdated or not self.isVisible():
            return
        self._turns.append(turn)
        if turn is None or self._turns[-_AGREEING_LOOKS:] != [turn] * _AGREEING_LOOKS:
            self._looking.start()
        elif turn:
            degrees = (self._camera.rotation + turn) % 360
            self.rotation.setCurrentIndex(self.rotation.findData(degrees))
            self._turned.say(tr("The picture was not upright, so FaceDesk turned it."), "accent")
            self._play()
