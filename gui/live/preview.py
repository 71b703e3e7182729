"""The mirrored camera picture, with boxes that glide over it."""

from dataclasses import astuple, dataclass
from math import exp
from typing import Final

import cv2
import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QImage,
    QLinearGradient,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPen,
    QResizeEvent,
)
from PySide6.QtWidgets import QWidget

from facedesk.core.faces.pipeline import Scene
from facedesk.core.faces.turn import TURN_SECONDS
from facedesk.core.faces.vision.camera import Frame
from facedesk.core.faces.vision.face import Box, Image
from facedesk.core.faces.vision.quality import Hint
from facedesk.core.system.language import tr
from facedesk.gui.widgets.icons import draw_icon
from facedesk.gui.widgets.theme import DARK, Tone, colour

_CORNER: Final = 16
_FADE: Final = 90
_GLIDE_SECONDS: Final = 0.06
_STILL_LOBBY_RATE: Final = 6
"""Pictures a second while nobody is there and nothing moves."""
_MOVED_LEVELS: Final = 24
_MOVED_SHARE: Final = 0.005


@dataclass(frozen=True, slots=True, eq=False)
class _Picture:
    """The part of a frame that is in view, mirrored and at the screen's own resolution."""

    pixels: Image
    source: Box
    time: float
    glimpse: Image

    def is_like(self, glimpse: Image) -> bool:
        return glimpse.shape == self.glimpse.shape and bool(
            np.mean(cv2.absdiff(glimpse, self.glimpse) > _MOVED_LEVELS) < _MOVED_SHARE
        )


def part_in_view(frame: Box, view: Box) -> Box:
    """Return the middle of the frame that fills the view.

    The central square always stays, so that nobody is recognised without seeing themselves.
    """
    scale = max(view.width / frame.width, view.height / frame.height)
    scale = min(scale, min(view.width, view.height) / min(frame.width, frame.height))
    width, height = min(frame.width, view.width / scale), min(frame.height, view.height / scale)
    left, top = (frame.width - width) // 2, (frame.height - height) // 2
    return Box(left, top, left + max(1, int(width)), top + max(1, int(height)))


def glide(shown: list[Box], targets: tuple[Box, ...], seconds: float) -> list[Box]:
    """Return a box for each target, moved towards it from the shown box that it overlaps most."""
    share = 1 - exp(-max(seconds, 0) / _GLIDE_SECONDS)
    boxes = []
    for target in targets:
        start = max(shown, key=target.overlap, default=target)
        ends = zip(
            astuple(start if start.overlap(target) else target), astuple(target), strict=True
        )
        boxes.append(Box(*(a + (b - a) * share for a, b in ends)))
    return boxes


class Preview(QWidget):
    """Shows frames as they come, however far behind recognition is."""

    _prepared = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setAccessibleName(tr("Camera picture"))
        self.setMinimumSize(320, 240)
        self.tone: Tone = "accent"
        self.watched = True
        self.pictures_shown = 0
        self._view = Box(0, 0, 320, 240)
        self._newest: _Picture | None = None
        self._shown: _Picture | None = None
        self._scene: Scene | None = None
        self._boxes: list[Box] = []
        self._prepared.connect(self.update, Qt.ConnectionType.QueuedConnection)

    def offer(self, frame: Frame) -> None:
        """Prepare a frame. This runs on the camera's thread, so that painting is a plain copy."""
        view, scene, last = self._view, self._scene, self._newest
        if not self.watched:
            return
        glimpse = frame.image[::24, ::24, 1].copy()
        recent = last and frame.time - last.time < 1 / _STILL_LOBBY_RATE and last.is_like(glimpse)
        if recent and scene and not scene.faces:
            return
        height, width = frame.image.shape[:2]
        part = part_in_view(Box(0, 0, width, height), view)
        scale = min(view.width / part.width, view.height / part.height)
        size = max(1, round(part.width * scale)), max(1, round(part.height * scale))
        pixels = frame.image[int(part.top) : int(part.bottom), int(part.left) : int(part.right)]
        mirrored = cv2.flip(cv2.cvtColor(pixels, cv2.COLOR_BGR2BGRA), 1)
        self._newest = _Picture(cv2.resize(mirrored, size), part, frame.time, glimpse)  # type: ignore[arg-type]
        self._prepared.emit()

    def show_scene(self, scene: Scene | None) -> None:
        self._scene = scene

    def clear(self) -> None:
        """Show nothing, rather than a picture that is no longer true."""
        self._newest = self._scene = None
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        ratio = self.devicePixelRatioF()
        self._view = Box(0, 0, self.width() * ratio, self.height() * ratio)

    def paintEvent(self, event: QPaintEvent) -> None:
        picture = self._newest
        with QPainter(self) as painter:
            if picture is None:
                painter.fillRect(self.rect(), colour("surface"))
            else:
                area = self._draw_picture(painter, picture)
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                self._draw_boxes(painter, picture, area)
            self._round_corners(painter)
        self.pictures_shown += picture is not self._shown
        self._shown = picture

    def _draw_picture(self, painter: QPainter, picture: _Picture) -> QRectF:
        height, width = picture.pixels.shape[:2]
        image = QImage(picture.pixels.data, width, height, 4 * width, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(self.devicePixelRatioF())
        size = image.deviceIndependentSize()
        area = QRectF(QPointF((self.width() - size.width()) // 2, 0), size)
        dark = QColor(DARK.rail)
        if size != self.size():
            painter.fillRect(self.rect(), dark)
        painter.drawImage(area.topLeft(), image)
        if size.height() < self.height() - 1:
            # Spare height goes below the picture, where the card appears.
            fade = QLinearGradient(0, area.bottom() - _FADE, 0, area.bottom())
            fade.setStops([(0, QColor(dark.red(), dark.green(), dark.blue(), 0)), (1, dark)])
            painter.fillRect(area.adjusted(0, area.height() - _FADE, 0, 0), fade)
        return area

    def _draw_boxes(self, painter: QPainter, picture: _Picture, area: QRectF) -> None:
        if self._scene is None:
            return
        scene, source = self._scene, picture.source
        seconds = picture.time - self._shown.time if self._shown else 0
        self._boxes = glide(self._boxes, scene.faces, seconds)
        scale = area.width() / source.width

        def on_screen(box: Box) -> QRectF:
            left, top = source.right - box.right, box.top - source.top
            place = QRectF(left * scale, top * scale, box.width * scale, box.height * scale)
            return place.translated(area.topLeft())

        if scene.subject is None:
            guide = QRectF(0, 0, area.height() * 0.42, area.height() * 0.52)
            guide.moveCenter(on_screen(scene.zone).center())
            _draw_corners(painter, guide, QColor(255, 255, 255, 130), 3)
        for face, box in zip(scene.faces, self._boxes, strict=True):
            pad = box.width * scale * 0.1
            place = on_screen(box).adjusted(-pad, -pad, pad, pad)
            if face == scene.subject:
                # The card outlasts its person, and whoever comes next must not look accepted.
                tone = "accent" if self.tone == "good" and not scene.present else self.tone
                _draw_corners(painter, place, QColor(getattr(DARK, tone)), 5)
                if scene.hint in (Hint.TURN_LEFT, Hint.TURN_RIGHT):
                    _draw_turn(painter, place, scene.hint, scene.turn_seconds or 0)
            else:
                _draw_corners(painter, place, QColor(255, 255, 255, 170), 2)

    def _round_corners(self, painter: QPainter) -> None:
        # Clipping the picture instead would cost more than drawing it.
        outside = QPainterPath()
        outside.addRect(QRectF(self.rect()))
        outside.addRoundedRect(QRectF(self.rect()), _CORNER, _CORNER)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillPath(outside, colour("window"))


def _draw_corners(painter: QPainter, box: QRectF, ink: QColor, width: int) -> None:
    arm = box.width() * 0.2
    path = QPainterPath()
    for corner, across, down in (
        (box.topLeft(), arm, arm),
        (box.topRight(), -arm, arm),
        (box.bottomLeft(), arm, -arm),
        (box.bottomRight(), -arm, -arm),
    ):
        path.moveTo(corner + QPointF(0, down))
        path.lineTo(corner + QPointF(0, down * 0.6))
        path.quadTo(corner, corner + QPointF(across * 0.6, 0))
        path.lineTo(corner + QPointF(across, 0))
    painter.strokePath(path, QPen(ink, width, c=Qt.PenCapStyle.RoundCap))


def _draw_turn(painter: QPainter, face: QRectF, hint: Hint | None, seconds: float) -> None:
    """Draw an arrow on the side to turn to, in a ring that runs out with the time."""
    side, name = (-1, "arrow-left") if hint is Hint.TURN_LEFT else (1, "arrow-right")
    disc = QRectF(0, 0, 84, 84)
    disc.moveCenter(face.center() + QPointF(side * (face.width() / 2 + 64), 0))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(DARK.accent))
    painter.drawEllipse(disc)
    draw_icon(painter, disc.adjusted(18, 18, -18, -18), name, QColor(DARK.on_accent))
    painter.setPen(QPen(QColor("white"), 5, c=Qt.PenCapStyle.RoundCap))
    # Qt counts sixteenths of a degree.
    painter.drawArc(disc.adjusted(-7, -7, 7, 7), 90 * 16, round(360 * 16 * seconds / TURN_SECONDS))
