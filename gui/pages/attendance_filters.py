"""Which dates and whose shifts the Attendance page shows."""

from datetime import timedelta

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QComboBox, QWidget

from facedesk.core.attendance.days import Days
from facedesk.core.store.people import departments
from facedesk.gui.context import Context
from facedesk.gui.pages.attendance_corrections import DateField
from facedesk.gui.widgets.layout import row
from facedesk.gui.widgets.text import Field, Label


class Filters(QWidget):
    """`changed` is for the dates and the department; `search` has signals of its own."""

    changed = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._period = QComboBox()
        self._period.setAccessibleName(self.tr("Period"))
        self._period.addItems([*self._periods(), self.tr("Other dates")])
        week = self._periods()[self.tr("This week")]
        self._first = DateField(self.tr("From"), week.first)
        self._last = DateField(self.tr("To"), week.last)
        self._department = QComboBox(minimumContentsLength=12)
        self._department.setAccessibleName(self.tr("Department"))
        self._department.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.search = Field(self.tr("Name or ID"))
        self.search.setClearButtonEnabled(True)
        self.list_departments()
        self._name_period()
        self._period.textActivated.connect(self._choose_period)
        self._first.dateChanged.connect(self._move_first)
        self._last.dateChanged.connect(self._move_last)
        self._department.activated.connect(self.changed)
        dates = (self._period, self._first, Label(self.tr("to"), "muted"), self._last)
        self.setLayout(row(*dates, self._department, (self.search, 1), gap=8))

    @property
    def days(self) -> Days:
        return Days(self._first.day, self._last.day)

    @property
    def department(self) -> str | None:
        return self._department.currentText() if self._department.currentIndex() > 0 else None

    def choose(self, days: Days) -> None:
        with QSignalBlocker(self._first), QSignalBlocker(self._last):
            self._first.day, self._last.day = days.first, days.last
        self._name_period()
        self.changed.emit()

    def show_everyone(self) -> None:
        self._department.setCurrentIndex(0)
        self.search.clear()

    def list_departments(self) -> None:
        chosen = self._department.currentText()
        self._department.clear()
        self._department.addItems([self.tr("All departments"), *departments(self._context.store)])
        self._department.setCurrentIndex(max(self._department.findText(chosen), 0))

    def _periods(self) -> dict[str, Days]:
        today = Days.around(self._context.now(), self._context.zone).first
        yesterday = today - timedelta(1)
        return {
            self.tr("Today"): Days(today, today),
            self.tr("Yesterday"): Days(yesterday, yesterday),
            self.tr("This week"): Days.week_of(today),
            self.tr("Last week"): Days.week_of(today - timedelta(7)),
            self.tr("This month"): Days.month_of(today),
            self.tr("Last month"): Days.month_of(today - timedelta(today.day)),
        }

    def _name_period(self) -> None:
        self._period.setCurrentIndex([*self._periods().values(), self.days].index(self.days))

    def _choose_period(self, name: str) -> None:
        if days := self._periods().get(name):
            self.choose(days)

    def _move_first(self) -> None:
        self.choose(Days(self._first.day, max(self._first.day, self._last.day)))

    def _move_last(self) -> None:
        self.choose(Days(min(self._first.day, self._last.day), self._last.day))
