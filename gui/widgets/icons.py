"""Icons from the Phosphor font that QtAwesome carries, by their Phosphor names ("user-plus")."""

import json
from functools import cache

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QWidget

from facedesk.core.system.packages import package_folder
from facedesk.gui.widgets.theme import Tone, colour


@cache
def _phosphor() -> tuple[str, dict[str, str]]:
    # Importing QtAwesome would load all twelve of its fonts before the window could open.
    fonts = package_folder("qtawesome") / "fonts"
    number = QFontDatabase.addApplicationFont(str(next(fonts.glob("phosphor-*.ttf"))))
    codes = json.loads(next(fonts.glob("phosphor-charmap-*.json")).read_bytes())
    return QFontDatabase.applicationFontFamilies(number)[0], codes


def draw_icon(painter: QPainter, area: QRectF, name: str, ink: QColor) -> None:
    family, codes = _phosphor()
    font = QFont(family)
    font.setPixelSize(round(area.height()))
    font.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    painter.save()
    painter.setFont(font)
    painter.setPen(ink)
    painter.drawText(area, Qt.AlignmentFlag.AlignCenter, chr(int(codes[name], 16)))
    painter.restore()


def icon_pixmap(name: str, ink: str, size: int = 20, gap: int = 0) -> QPixmap:
    """Draw an icon, sharp at 200% scale. `ink` names one of the theme's colours."""
    pixmap = QPixmap(2 * (size + gap), 2 * size)
    pixmap.setDevicePixelRatio(2)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        draw_icon(painter, QRectF(0, 0, size, size), name, colour(ink))
    return pixmap


def icon(name: str, ink: str = "muted") -> QIcon:
    """Return an icon for a menu, a field or a table cell."""
    return QIcon(icon_pixmap(name, ink))


class Glyph(QWidget):
    """An icon that stands alone, on a soft disc if `disc` is set."""

    def __init__(self, name: str, tone: Tone = "muted", size: int = 20, disc: bool = False) -> None:
        super().__init__()
        self._name, self._tone, self._disc = name, tone, disc
        self.setFixedSize(size, size)

    def set(self, name: str, tone: Tone) -> None:
        self._name, self._tone = name, tone
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        area = QRectF(self.rect())
        with QPainter(self) as painter:
            if self._disc:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(colour(f"{self._tone}_soft"))
                painter.drawEllipse(area)
                inset = area.width() * 0.23
                area.adjust(inset, inset, -inset, -inset)
            draw_icon(painter, area, self._name, colour(self._tone))
