"""The dialogs for leave and for public holidays."""

from collections.abc import Callable
from datetime import date

from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QSpinBox, QWidget

from facedesk.core.hours import time_off
from facedesk.core.records.days import YEARS, Days
from facedesk.core.records.person import Person
from facedesk.core.site.opening import Store
from facedesk.core.system.errors import describe
from facedesk.core.system.language import current_locale, show_date, tr
from facedesk.gui.pages.attendance.asking import PersonField
from facedesk.gui.pages.common.dates import DateField
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.buttons import Button
from facedesk.gui.widgets.dialogs import Dialog
from facedesk.gui.widgets.layout import form, row
from facedesk.gui.widgets.table import Column, Rows, Table
from facedesk.gui.widgets.text import Field, Label


class LeaveDialog(Dialog):
    def __init__(self, parent: QWidget, context: Context, person: Person | None, day: date) -> None:
        super().__init__(parent, tr("Leave"), width=540)
        self._who = PersonField(context, person)
        self._first, self._last = DateField(tr("From"), day), DateField(tr("To"), day)
        self._first.dateChanged.connect(self._last.setMinimumDate)
        self._kind = QComboBox(editable=True)
        self._kind.addItems([time_off.kind_shown(kind) for kind in time_off.KINDS])
        self._hours = QDoubleSpinBox(maximum=24, singleStep=0.5)
        self._hours.setSpecialValueText(tr("As expected that day"))
        dates = row((self._first, 1), Label(tr("to"), "muted"), (self._last, 1))
        self.body.addLayout(
            form(
                *self._who.rows,
                (tr("Dates"), dates),
                (tr("Kind"), self._kind),
                (tr("Hours a day"), self._hours),
            )
        )
        context.jobs.add_write(self, tr("Remove leave"), self._removal, kind="danger")
        self.add_cancel()
        context.jobs.add_write(self, tr("Add leave"), self._addition)

    def _addition(self) -> Callable[[Store], object]:
        person, days = self._who.person(), Days(self._first.day, self._last.day)
        typed, hours = self._kind.currentText(), self._hours.value() or None
        kind = {time_off.kind_shown(kind): kind for kind in time_off.KINDS}.get(typed, typed)
        return lambda store: time_off.add_leave(store, person.id, days, kind, hours)

    def _removal(self) -> Callable[[Store], object]:
        person, days = self._who.person(), Days(self._first.day, self._last.day)
        return lambda store: time_off.remove_leave(store, person.id, days)


class HolidaysDialog(Dialog):
    def __init__(self, parent: QWidget, context: Context, day: date) -> None:
        text = tr("Whoever is expected on a holiday is paid their hours, and is not absent.")
        super().__init__(parent, tr("Public holidays"), text=text, width=680)
        self._context = context
        self._rows: Rows[tuple[date, str]] = Rows(
            [
                Column(tr("Date"), lambda entry: show_date(entry[0], "yMMMEd"), 190),
                Column(tr("Name"), lambda entry: entry[1]),
            ]
        )
        self._table = Table(self._rows, Label(tr("No holidays yet"), "muted", centred=True))
        self._table.setMinimumHeight(220)
        self._place = Field(tr("Country, such as US or DE-BY"), current_locale().partition("_")[2])
        self._year = QSpinBox(minimum=YEARS[0], maximum=YEARS[-1], value=day.year)
        self._year.setAccessibleName(tr("Year"))
        self._day, self._name = DateField(tr("Date"), day), Field(tr("Name of the holiday"))
        add, remove = (
            Button(tr("Add"), self._add),
            Button(tr("Remove"), self._remove, kind="danger"),
        )
        self.body.addLayout(
            row((self._place, 1), self._year, Button(tr("Add the year's"), self._fill))
        )
        self.body.addWidget(self._table, 1)
        self.body.addLayout(row(self._day, (self._name, 1), add, remove))
        self.add_cancel(tr("Close"))
        self._show()

    def _show(self, _: object = None) -> None:
        self.problem.say("")
        self._rows.show(sorted(time_off.holidays(self._context.store).items(), reverse=True))

    def _save(self, work: Callable[[Store], object]) -> None:
        self._context.jobs.run(
            lambda store, _: work(store),
            self._show,
            parent=self,
            failed=lambda error: self.problem.say(describe(error), "bad"),
        )

    def _fill(self) -> None:
        place, year = self._place.text(), self._year.value()
        self._save(
            lambda store: time_off.add_holidays(store, time_off.public_holidays(place, year))
        )

    def _add(self) -> None:
        day, name = self._day.day, self._name.text()
        self._save(lambda store: time_off.set_holiday(store, day, name))

    def _remove(self) -> None:
        if (place := self._table.selected_row()) is not None:
            day = self._rows.rows[place][0]
            self._save(lambda store: time_off.set_holiday(store, day, None))
