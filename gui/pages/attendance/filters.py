"""Which dates and whose hours the Attendance page shows."""

from datetime import timedelta

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QComboBox, QWidget

from facedesk.core.hours.periods import period_around
from facedesk.core.people.roster import departments
from facedesk.core.records.days import Days
from facedesk.core.records.operator import Role
from facedesk.core.system.language import tr
from facedesk.gui.pages.common.dates import DateField
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.layout import row
from facedesk.gui.widgets.text import Field, Label


class Filters(QWidget):
    """`changed` is for the dates and the department; `search` has signals of its own."""

    changed = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._period = QComboBox()
        self._period.setAccessibleName(tr("Period"))
        week = self._periods()[tr("This week")]
        self._first = DateField(tr("From"), week.first)
        self._last = DateField(tr("To"), week.last)
        self._department = QComboBox(minimumContentsLength=12)
        self._department.setAccessibleName(tr("Department"))
        self._department.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.search = Field(tr("Name or ID"))
        self.search.setClearButtonEnabled(True)
        self.follow_site()
        self._period.textActivated.connect(self._choose_period)
        self._first.dateChanged.connect(self._move_first)
        self._last.dateChanged.connect(self._move_last)
        self._department.activated.connect(self.changed)
        dates = (self._period, self._first, Label(tr("to"), "muted"), self._last)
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

    def follow_site(self) -> None:
        """List the site's pay periods, and the departments that the operator may see."""
        self._period.clear()
        self._period.addItems([*self._periods(), tr("Other dates")])
        self._name_period()
        operator, known = self._context.operator, departments(self._context.store)
        mine = [name for name in known if not operator or operator.may(Role.MANAGER, name)]
        chosen = self._department.currentText()
        self._department.clear()
        self._department.addItems([tr("All departments"), *mine])
        self._department.setCurrentIndex(max(self._department.findText(chosen), 0))

    def _periods(self) -> dict[str, Days]:
        today = Days.around(self._context.now(), self._context.zone).first
        yesterday = today - timedelta(1)
        rules = self._context.settings
        current = period_around(today, rules)
        paid = {
            tr("This pay period"): current,
            tr("Last pay period"): period_around(current.first - timedelta(1), rules),
        }
        return {
            **(paid if current != Days.month_of(today) else {}),
            tr("Today"): Days(today, today),
            tr("Yesterday"): Days(yesterday, yesterday),
            tr("This week"): Days.week_of(today, rules.week_start),
            tr("Last week"): Days.week_of(today - timedelta(7), rules.week_start),
            tr("This month"): Days.month_of(today),
            tr("Last month"): Days.month_of(today - timedelta(today.day)),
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
