"""The shots taken so far, each of which can be dropped."""

from collections.abc import Sequence
from functools import partial
from typing import Final

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QFrame, QGridLayout, QToolButton

from facedesk.core.faces.vision.shot import Shot
from facedesk.core.system.language import tr
from facedesk.gui.widgets.icons import Glyph
from facedesk.gui.widgets.layout import STRETCH, column, row, scrolling
from facedesk.gui.widgets.pictures import avatar
from facedesk.gui.widgets.text import Label

_SIZE: Final = 52
_ACROSS: Final = 5


class Well(QFrame):
    """A place where pictures go."""


class Shots(Well):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._thumbnails: dict[Shot, QToolButton] = {}
        self._grid = QGridLayout()
        self._grid.setSpacing(4)
        self._grid.setAlignment(Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignLeft)
        self._area = scrolling(self._grid)
        self._grid.setContentsMargins(0, 0, 0, 0)
        advice = tr("Shots appear here. You can also drop photos here.")
        self._advice = Label(advice, "muted", wrap=True, centred=True)
        self.setLayout(column(self._area, self._advice, margin=8, gap=0))
        self.setMinimumHeight(_SIZE + 20)
        self._arrange()

    @property
    def shots(self) -> list[Shot]:
        return list(self._thumbnails)

    def add(self, shots: Sequence[Shot]) -> None:
        for shot in shots:
            button = self._thumbnails[shot] = QToolButton()
            button.setIcon(QIcon(avatar("", shot.portrait(2 * _SIZE), _SIZE, radius=8)))
            button.setIconSize(QSize(_SIZE, _SIZE))
            button.setFixedSize(_SIZE + 2, _SIZE + 2)
            button.setAccessibleName(tr("Drop this shot"))
            button.setToolTip(button.accessibleName())
            cross = row(STRETCH, Glyph("x", "muted", 18, disc=True))
            button.setLayout(column(cross, STRETCH, margin=2))
            button.clicked.connect(partial(self.drop, [shot]))
        self._arrange()

    def drop(self, shots: Sequence[Shot], *_: object) -> None:
        for shot in shots:
            if button := self._thumbnails.pop(shot, None):
                self._grid.removeWidget(button)
                button.hide()
                button.deleteLater()
        self._arrange()

    def _arrange(self) -> None:
        for position, button in enumerate(self._thumbnails.values()):
            self._grid.addWidget(button, *divmod(position, _ACROSS))
        self._area.setVisible(bool(self._thumbnails))
        self._advice.setVisible(not self._thumbnails)
        self.changed.emit()
