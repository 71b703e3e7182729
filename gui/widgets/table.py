"""A read-only table of values."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from PySide6.QtCore import QAbstractItemModel, QAbstractTableModel, QModelIndex, QSize, Qt
from PySide6.QtCore import QPersistentModelIndex as Persistent
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QHeaderView, QScroller, QTableView, QWidget

from facedesk.gui.widgets.layout import column
from facedesk.gui.widgets.theme import Tone, colour

Row = TypeVar("Row")


@dataclass(frozen=True, slots=True)
class Column(Generic[Row]):
    """How to show one side of a row. Columns with no `width` share the spare room."""

    title: str
    text: Callable[[Row], str]
    width: int | None = None
    right: bool = False
    tone: Callable[[Row], Tone | None] | None = None
    picture: Callable[[Row], QIcon | QPixmap | None] | None = None

    @property
    def alignment(self) -> Qt.AlignmentFlag:
        side = Qt.AlignmentFlag.AlignRight if self.right else Qt.AlignmentFlag.AlignLeft
        return side | Qt.AlignmentFlag.AlignVCenter


class Rows(QAbstractTableModel, Generic[Row]):
    """Shows any sequence. Only the rows in view are read, so the sequence may be lazy."""

    def __init__(self, columns: Sequence[Column[Row]]) -> None:
        super().__init__()
        self.columns = columns
        self.rows: Sequence[Row] = ()

    def show(self, rows: Sequence[Row]) -> None:
        self.beginResetModel()
        self.rows = rows
        self.endResetModel()

    def rowCount(self, parent: QModelIndex | Persistent | None = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: QModelIndex | Persistent | None = None) -> int:
        return len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> object:
        if orientation == Qt.Orientation.Horizontal:
            if role == Qt.ItemDataRole.DisplayRole:
                return self.columns[section].title
            if role == Qt.ItemDataRole.TextAlignmentRole:
                return self.columns[section].alignment
        return None

    def data(self, index: QModelIndex | Persistent, role: int = 0) -> object:
        side = self.columns[index.column()]
        if role == Qt.ItemDataRole.DisplayRole:
            return side.text(self.rows[index.row()])
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return side.alignment
        if role == Qt.ItemDataRole.DecorationRole and side.picture:
            return side.picture(self.rows[index.row()])
        if role == Qt.ItemDataRole.ForegroundRole and side.tone:
            tone = side.tone(self.rows[index.row()])
            return colour(tone) if tone else None
        return None


class Table(QTableView):
    """Shows a model, a row at a time, or `empty` while the model has no rows."""

    def __init__(self, model: QAbstractItemModel, empty: QWidget | None = None) -> None:
        super().__init__()
        model.setParent(self)
        self.setModel(model)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setIconSize(QSize(32, 32))
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        QScroller.grabGesture(self.viewport())
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(44)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        # Widths are given for a font whose digits are 8 pixels wide.
        widening = max(1, self.fontMetrics().horizontalAdvance("0") / 8)
        for position, side in enumerate(model.columns if isinstance(model, Rows) else ()):
            if side.width:
                header.setSectionResizeMode(position, QHeaderView.ResizeMode.Interactive)
                header.resizeSection(position, round(side.width * widening))
        self._empty = empty
        if empty:
            self.viewport().setLayout(column(empty))
            for signal in (model.modelReset, model.rowsInserted, model.rowsRemoved):
                signal.connect(self._show_if_empty)
            self._show_if_empty()

    def selected_row(self) -> int | None:
        chosen = self.selectionModel().selectedRows()
        return chosen[0].row() if chosen else None

    def _show_if_empty(self) -> None:
        if self._empty:
            self._empty.setVisible(self.model().rowCount() == 0)
