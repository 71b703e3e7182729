"""Drawing plain tables on paper, by the thousand."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import accumulate
from typing import Final

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetricsF,
    QGlyphRun,
    QGuiApplication,
    QPagedPaintDevice,
    QPainter,
    QTextLayout,
)

from facedesk.core.system.pages import Sheet

# All lengths are in tenths of a point.
_MARGIN, _PADDING, _HEAD, _SIGNING = 400, 30, 520, 620
_ROW: Final = (105, 170)
"""Rows are drawn closer, within these heights, so that a month fits on one page."""
_INK, _MUTED = QColor("#111827"), QColor("#5a6479")
_BAND, _STRIPE = QColor("#e8edfd"), QColor("#f3f5f9")


def draw_sheets(sheets: Iterable[Sheet], paper: QPagedPaintDevice) -> None:
    with QPainter(paper) as painter:
        pen = _Pen(painter, paper)
        for number, sheet in enumerate(sheets):
            if number:
                paper.newPage()
            pen.draw(sheet)


class _Pen:
    def __init__(self, painter: QPainter, paper: QPagedPaintDevice) -> None:
        self._painter, self._paper = painter, paper
        scale = paper.logicalDpiX() / 720
        painter.scale(scale, scale)
        painter.translate(_MARGIN, _MARGIN)
        self._width = paper.width() / scale - 2 * _MARGIN
        self._height = paper.height() / scale - 2 * _MARGIN
        # Shaping text is most of the work, and the same dates and times come on every page.
        self._shaped = cache(_shape)

    def draw(self, sheet: Sheet) -> None:
        room = self._height - _HEAD - _SIGNING * bool(sheet.signatures)
        pitch = min(max(room / (len(sheet.rows) + 1), _ROW[0]), _ROW[1])
        on_a_page = int(room / pitch + 1e-6) - 1
        unit = self._width / sum(abs(share) for _, share in sheet.columns)
        widths = [share * unit for _, share in sheet.columns]
        columns = list(zip(accumulate(map(abs, widths), initial=0), widths, strict=False))
        for first in range(0, max(len(sheet.rows), 1), on_a_page):
            if first:
                self._paper.newPage()
            self._head(sheet)
            self._row([title for title, _ in sheet.columns], columns, _HEAD, pitch, _BAND, 68)
            for place, row in enumerate(sheet.rows[first : first + on_a_page]):
                ground = _BAND if first + place in sheet.strong else _STRIPE if place % 2 else None
                self._row(row, columns, _HEAD + (place + 1) * pitch, pitch, ground, 80)
        self._signatures(sheet.signatures)

    def _head(self, sheet: Sheet) -> None:
        self._painter.setPen(_MUTED)
        self._text(" · ".join(filter(None, sheet.facts)), 0, 300, self._width, 90)
        self._painter.setPen(_INK)
        self._text(sheet.title, 0, 90, self._width, 170, bold=True)

    def _row(
        self,
        cells: Sequence[str],
        columns: Sequence[tuple[float, float]],
        top: float,
        pitch: float,
        ground: QColor | None,
        size: int,
    ) -> None:
        if ground:
            self._painter.fillRect(QRectF(0, top, self._width, pitch), ground)
        for text, (left, width) in zip(cells, columns, strict=True):
            if text:
                self._text(text, left, top + pitch / 2, width, size, ground is _BAND)

    def _signatures(self, captions: Sequence[str]) -> None:
        self._painter.setPen(_MUTED)
        for place, caption in enumerate(captions):
            width = self._width / len(captions)
            line = QRectF(place * width + _PADDING, self._height - 160, width - 300, 5)
            self._painter.fillRect(line, _INK)
            self._text(caption, place * width, self._height - 70, width, 80)

    def _text(
        self, text: str, left: float, middle: float, width: float, size: int, bold: bool = False
    ) -> None:
        """A negative `width` sets the text to the right."""
        runs, length, height = self._shaped(text, size, bold, abs(width) - 2 * _PADDING)
        x = left + _PADDING if width > 0 else left - width - _PADDING - length
        for run in runs:
            self._painter.drawGlyphRun(QPointF(x, middle - height / 2), run)


def _shape(text: str, size: int, bold: bool, room: float) -> tuple[list[QGlyphRun], float, float]:
    """Return the glyphs of a text with their width and height. What is too long is set smaller."""
    font = QFont(QGuiApplication.font().family())
    font.setPixelSize(size)
    font.setBold(bold)
    if (length := QFontMetricsF(font).horizontalAdvance(text)) > room:
        font.setPixelSize(int(size * max(room / length, 0.65)))
        text = QFontMetricsF(font).elidedText(text, Qt.TextElideMode.ElideRight, room + 2)
    layout = QTextLayout(text, font)
    layout.beginLayout()
    line = layout.createLine()
    layout.endLayout()
    return layout.glyphRuns(), line.naturalTextWidth(), line.height()
