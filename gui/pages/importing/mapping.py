"""A file's first rows, with a choice above each column."""

from functools import partial
from typing import Final

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QGridLayout, QScrollArea, QScroller

from facedesk.core.exchange.reading.columns import Table
from facedesk.core.exchange.reading.details import FIELD_WORDS
from facedesk.core.exchange.reading.layouts import Layout, spellings
from facedesk.core.system.language import tr
from facedesk.gui.widgets.layout import boxed, clear
from facedesk.gui.widgets.text import Label

_ROWS: Final = 6
_MOST_COLUMNS: Final = 200
_LONGEST_CELL: Final = 28


class ColumnChoices(QScrollArea):
    """`chosen` carries what to add to `Choices.columns`."""

    chosen = Signal(dict)

    def __init__(self) -> None:
        super().__init__()
        self.boxes: list[QComboBox] = []
        self._fields: dict[int, str] = {}
        self._signature = ""
        self._grid = QGridLayout()
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(10)
        self.setWidgetResizable(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setWidget(boxed(self._grid))
        QScroller.grabGesture(self.viewport())

    def show_table(self, table: Table) -> None:
        # The same boxes stay, so that the keyboard keeps its place while the file is read again.
        if table.signature != self._signature:
            self._build(table)
        self._fields = {place: name for name, place in table.places.items()}
        sample = table.sample(_ROWS)
        for place, box in enumerate(self.boxes):
            box.setCurrentIndex(max(box.findData(self._fields.get(place)), 0))
            for line, label in enumerate(self._cells[place]):
                label.setText(_cut(sample[line][place]) if line < len(sample) else "")
                label.set_tone(None if place in self._fields else "muted")

    def _build(self, table: Table) -> None:
        clear(self._grid)
        self._signature, self.boxes = table.signature, []
        self._cells: list[list[Label]] = []
        fields = [name for name in spellings(table.kind, Layout()) if name in FIELD_WORDS]
        for place in range(min(len(table.headings), _MOST_COLUMNS)):
            box = QComboBox()
            box.setAccessibleName(table.title(place))
            box.addItem(tr("Not used"), "")
            for name in fields:
                box.addItem(tr(FIELD_WORDS[name]), name)
            box.activated.connect(partial(self._choose, place))
            self.boxes.append(box)
            self._cells.append([Label() for _ in range(_ROWS)])
            heading = Label(_cut(table.title(place)), "strong")
            for line, widget in enumerate([box, heading, *self._cells[place]]):
                self._grid.addWidget(widget, line, place)
        self._grid.setRowStretch(_ROWS + 2, 1)

    def _choose(self, place: int, _: int) -> None:
        old, new = self._fields.get(place, ""), self.boxes[place].currentData()
        if old != new:
            # A heading such as "Employee" would otherwise be taken for the ID or the name again.
            freed = [old, "person"] if old in ("id", "name") else [old] if old else []
            self.chosen.emit(dict.fromkeys(freed, "") | ({new: str(place + 1)} if new else {}))


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_CELL else f"{text[: _LONGEST_CELL - 1]}…"
