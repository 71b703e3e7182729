"""OpenCV's pictures as Qt's."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFont, QImage, QPainter, QPainterPath, QPixmap

from facedesk.gui.widgets.theme import colour

if TYPE_CHECKING:
    from facedesk.core.faces.vision.face import Image


def to_qimage(image: "Image") -> QImage:
    height, width = image.shape[:2]
    return QImage(image.tobytes(), width, height, 3 * width, QImage.Format.Format_BGR888).copy()


def avatar(name: str, portrait: "Image | None", size: int, radius: float | None = None) -> QPixmap:
    """Return a round portrait, or the name's initials where there is none; sharp at 200% scale."""
    pixmap = QPixmap(2 * size, 2 * size)
    pixmap.setDevicePixelRatio(2)
    pixmap.fill(Qt.GlobalColor.transparent)
    area = QRectF(0, 0, size, size)
    outline = QPainterPath()
    outline.addRoundedRect(area, radius or size / 2, radius or size / 2)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillPath(outline, colour("accent_soft"))
        if portrait is None:
            font = painter.font()
            font.setPixelSize(round(size * 0.38))
            font.setWeight(QFont.Weight.DemiBold)
            font.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
            painter.setFont(font)
            painter.setPen(colour("accent"))
            initials = "".join(word[0] for word in name.split()[:2]).upper()
            painter.drawText(area, Qt.AlignmentFlag.AlignCenter, initials)
        else:
            picture = to_qimage(portrait).scaled(
                pixmap.size(),
                Qt.AspectRatioMode.KeepAspectRatioByExpanding,
                Qt.TransformationMode.SmoothTransformation,
            )
            middle = QRectF(pixmap.rect())
            middle.moveCenter(QRectF(picture.rect()).center())
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceIn)
            painter.drawImage(area, picture, middle)
    return pixmap
