"""The timesheet as a grid: a row for each person, totals by kind, and a column for each day."""

from datetime import date
from functools import partial
from typing import Final

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtCore import QPersistentModelIndex as Persistent
from PySide6.QtWidgets import QHeaderView, QTableView

from facedesk.core.exchange.writing.payroll import KINDS
from facedesk.core.exchange.writing.printouts import hours_shown
from facedesk.core.hours.pay import Workday
from facedesk.core.hours.time_off import kind_shown
from facedesk.core.hours.timesheet import Row, Timesheet
from facedesk.core.system.language import show_date, tr
from facedesk.gui.widgets.cards import EmptyState
from facedesk.gui.widgets.table import Column, Rows, Table
from facedesk.gui.widgets.text import plain_tip
from facedesk.gui.widgets.theme import Tone, colour

_MOST_DAYS: Final = 93
"""A longer range shows only its totals."""


class GridRows(Rows[Row]):
    """Names are the rows' headings, so that they stay in sight while the days scroll."""

    def __init__(self) -> None:
        super().__init__([])
        self.days: dict[int, date] = {}

    def show_sheet(self, sheet: Timesheet) -> None:
        totals: list[Column[Row]] = [
            Column(tr("Total"), lambda row: hours_shown(row.payable.paid), right=True)
        ]
        kinds = [kind for kind in KINDS if any(getattr(row.total, kind) for row in sheet.rows)]
        adjusted = any(row.adjustments for row in sheet.rows)
        if kinds != ["regular"] or adjusted:
            totals += [Column(tr(KINDS[x]), partial(_total, x), right=True) for x in kinds]
        if adjusted:
            totals.append(Column(tr("Adjustment"), _adjustment, right=True, tone=lambda _: "warn"))
        days = list(sheet.days) if (sheet.days.last - sheet.days.first).days < _MOST_DAYS else []
        columns = [
            Column(show_date(day, "Ed"), partial(_cell, day), right=True, tone=partial(_tone, day))
            for day in days
        ]
        self.beginResetModel()
        self.columns, self.rows = [*totals, *columns], sheet.rows
        self.days = dict(enumerate(days, len(totals)))
        self.endResetModel()

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> object:
        if orientation == Qt.Orientation.Vertical and role == Qt.ItemDataRole.DisplayRole:
            row = self.rows[section]
            return f"{'! ' * bool(row.payable.to_check)}{row.person.name}"
        return super().headerData(section, orientation, role)

    def data(self, index: QModelIndex | Persistent, role: int = 0) -> object:
        row, day = self.rows[index.row()], self.days.get(index.column())
        if role == Qt.ItemDataRole.ToolTipRole:
            parts = [_workday(day, row)] if day else row.adjustments
            return plain_tip("\n".join(map(_described, parts))) if parts else None
        if role == Qt.ItemDataRole.BackgroundRole and day is None:
            return colour("window")
        return super().data(index, role)


class Grid(Table):
    def __init__(self) -> None:
        self.rows = GridRows()
        advice = tr("Choose other dates, or import past punches.")
        super().__init__(self.rows, EmptyState("calendar-blank", tr("No hours"), advice))
        self.setAccessibleName(tr("Timesheets"))
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectItems)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setCornerButtonEnabled(False)
        names, days = self.verticalHeader(), self.horizontalHeader()
        names.show()
        names.setFixedWidth(190)
        names.setHighlightSections(False)
        names.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        names.setTextElideMode(Qt.TextElideMode.ElideRight)
        days.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        days.setResizeContentsPrecision(0)
        days.setMinimumSectionSize(74)

    def show_sheet(self, sheet: Timesheet) -> None:
        """Keep the place, so that a correction does not send the keyboard back to the top."""
        at, bars = self.currentIndex(), (self.horizontalScrollBar(), self.verticalScrollBar())
        row, column, scrolled = at.row(), at.column(), [bar.value() for bar in bars]
        self.rows.show_sheet(sheet)
        self.setCurrentIndex(self.rows.index(row, column))
        self.updateGeometries()
        for bar, value in zip(bars, scrolled, strict=True):
            bar.setValue(value)

    @property
    def chosen(self) -> tuple[Row | None, date | None]:
        at = self.currentIndex()
        return self.rows.rows[at.row()] if at.isValid() else None, self.rows.days.get(at.column())


def _workday(day: date, row: Row) -> Workday:
    return next((workday for workday in row.workdays if workday.date == day), Workday(day))


def _total(kind: str, row: Row) -> str:
    return hours_shown(getattr(row.total, kind))


def _adjustment(row: Row) -> str:
    change = row.adjusted
    return f"{'+' * (change.paid > 0)}{hours_shown(change.paid)}" or "±" * bool(row.adjustments)


def _cell(day: date, row: Row) -> str:
    workday = _workday(day, row)
    hours = hours_shown(workday.worked)
    if workday.to_check:
        return f"! {hours}" if hours else tr("! Check")
    off = tr("Holiday") if workday.holiday else tr("Leave") if workday.leave_by_kind else ""
    return f"{hours} + {off}" if hours and off else hours or off


def _tone(day: date, row: Row) -> Tone | None:
    workday = _workday(day, row)
    return "bad" if workday.to_check else None if workday.worked else "accent"


def _described(workday: Workday) -> str:
    parts = [(tr(KINDS[kind]), getattr(workday, kind)) for kind in KINDS if kind != "leave"]
    parts += [(kind_shown(kind), seconds) for kind, seconds in workday.leave_by_kind]
    figures = (f"{title} {hours_shown(seconds)}" for title, seconds in parts if seconds)
    return " · ".join([show_date(workday.date), *figures])
