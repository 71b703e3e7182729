"""The camera picture and a panel: side by side, or on an upright screen one above the other."""

from typing import Final

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

from facedesk.gui.widgets.layout import row

_NARROWEST_PANEL: Final = 364
_UNLIMITED: Final = 16_000


class Split(QWidget):
    def __init__(self, stage: QWidget, panel: QWidget) -> None:
        super().__init__()
        self._panel = panel
        self._line = row((stage, 1), panel, gap=16, margin=16)
        self.setLayout(self._line)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.height() > self.width():
            self._line.setDirection(QBoxLayout.Direction.TopToBottom)
            self._panel.setMinimumWidth(0)
            self._panel.setMaximumWidth(_UNLIMITED)
            least = self._panel.minimumSizeHint().height()
            self._panel.setFixedHeight(max(least, round(self.height() * 0.34)))
        else:
            self._line.setDirection(QBoxLayout.Direction.LeftToRight)
            self._panel.setMinimumHeight(0)
            self._panel.setMaximumHeight(_UNLIMITED)
            self._panel.setFixedWidth(max(_NARROWEST_PANEL, round(self.width() * 0.29)))
