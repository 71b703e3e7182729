"""A read-only table of values."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Final, Generic, TypeVar

from PySide6.QtCore import QAbstractItemModel, QAbstractTableModel, QModelIndex, QSize, Qt
from PySide6.QtCore import QPersistentModelIndex as Persistent
from PySide6.QtGui import QIcon, QPixmap, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QHeaderView, QScroller, QTableView, QWidget

from facedesk.gui.widgets.layout import column
from facedesk.gui.widgets.theme import Tone, colour

Row = TypeVar("Row")

_ROWS_MEASURED: Final = 100
_CELL_PADDING: Final = 26
_PICTURE_ROOM: Final = 40
_NARROWEST_CUT: Final = 130


@dataclass(frozen=True, slots=True)
class Column(Generic[Row]):
    """One side of a row. `width` is its usual one; those with none share spare room."""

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


def share_out(room: int, needs: Sequence[int], usual: Sequence[int | None]) -> list[int]:
    """Return widths for columns, such that none is cut short while another has room to spare."""
    wants = [max(need, width or 0) for need, width in zip(needs, usual, strict=True)]
    if sum(wants) <= room:
        each = (room - sum(wants)) // max(usual.count(None), 1)
        return [want + (0 if width else each) for want, width in zip(wants, usual, strict=True)]
    if sum(needs) <= room:
        spare, wished = room - sum(needs), sum(wants) - sum(needs)
        return [n + (want - n) * spare // wished for n, want in zip(needs, wants, strict=True)]
    # The widest are cut, though only so far: past that, the table scrolls.
    limits = range(_NARROWEST_CUT, room + 1)
    fitting = bisect_right(limits, room, key=lambda limit: sum(min(n, limit) for n in needs))
    return [min(need, _NARROWEST_CUT + max(fitting - 1, 0)) for need in needs]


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
        self._rows: Rows[Any] | None = model if isinstance(model, Rows) else None
        self._needs: list[int] = []
        if self._rows is None:
            header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        model.modelReset.connect(self._measure_afresh)
        self.verticalScrollBar().valueChanged.connect(self._measure_in_view)
        self._empty = empty
        if empty:
            self.viewport().setLayout(column(empty))
            for signal in (model.modelReset, model.rowsInserted, model.rowsRemoved):
                signal.connect(self._show_if_empty)
            self._show_if_empty()

    def selected_row(self) -> int | None:
        chosen = self.selectionModel().selectedRows()
        return chosen[0].row() if chosen else None

    def showEvent(self, event: QShowEvent) -> None:
        self._measure_afresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()

    def _measure_afresh(self) -> None:
        if self._rows is not None and self.isVisible():
            header = self.horizontalHeader()
            places = range(len(self._rows.columns))
            self._needs = [0 if header.isHidden() else header.sectionSizeHint(n) for n in places]
            self._measure(0, _ROWS_MEASURED)
            self._measure_in_view()

    def _measure_in_view(self) -> None:
        in_view = self.viewport().height() // self.verticalHeader().defaultSectionSize() + 2
        self._measure(max(self.rowAt(0), 0), in_view)

    def _measure(self, first: int, count: int) -> None:
        """Widen the columns' needs to hold these rows."""
        if self._rows is None or len(self._needs) != len(self._rows.columns):
            return
        rows, advance = self._rows.rows, self.fontMetrics().horizontalAdvance
        some = [rows[number] for number in range(first, min(first + count, len(rows)))]
        for place, side in enumerate(self._rows.columns):
            around = _CELL_PADDING + (_PICTURE_ROOM if side.picture else 0)
            text = max(map(advance, {side.text(each) for each in some}), default=0)
            self._needs[place] = max(self._needs[place], text + around)
        self._fit_columns()

    def _fit_columns(self) -> None:
        if self._rows is None or len(self._needs) != len(self._rows.columns):
            return
        shown = [n for n in range(len(self._needs)) if not self.isColumnHidden(n)]
        needs, usual = [self._needs[n] for n in shown], [self._rows.columns[n].width for n in shown]
        for place, width in zip(
            shown, share_out(self.viewport().width(), needs, usual), strict=True
        ):
            self.setColumnWidth(place, width)

    def _show_if_empty(self) -> None:
        if self._empty:
            self._empty.setVisible(self.model().rowCount() == 0)
