"""The Attendance page's plain lists, and the buttons that act on a row of one."""

from collections.abc import Callable
from datetime import date
from enum import IntEnum
from functools import partial
from typing import Final

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QWidget

from facedesk.core.checkin import visitors
from facedesk.core.hours.corrections import Amended, history
from facedesk.core.hours.report import Report
from facedesk.core.hours.roll_call import not_seen_lately
from facedesk.core.records.person import Person
from facedesk.core.records.text import names_fit
from facedesk.core.records.visitor import Visitor
from facedesk.core.site.opening import Store
from facedesk.core.system.language import tr
from facedesk.gui.pages.attendance.corrections import DayDialog
from facedesk.gui.pages.attendance.filters import Filters
from facedesk.gui.pages.attendance.tables import Tables
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.buttons import Button
from facedesk.gui.widgets.cards import EmptyState
from facedesk.gui.widgets.dialogs import confirm
from facedesk.gui.widgets.table import Table

_LATELY: Final = 30


class View(IntEnum):
    TODAY, TIMESHEETS, STAYS, TOTALS, LAPSED, VISITORS, HISTORY = range(7)


class Lists(QObject):
    person_chosen = Signal(str)

    def __init__(self, context: Context, filters: Filters, page: QWidget) -> None:
        super().__init__(page)
        self._context, self._filters, self._page = context, filters, page
        self._visits: list[Visitor] = []
        self._amended: list[Amended] = []
        self._unseen: list[tuple[Person, date | None]] = []
        models = Tables(context, self)
        self._stays, self._totals, self._lapsed = models.stays(), models.totals(), models.lapsed()
        self._guests, self._history = models.visits(), models.history(names=True)
        widen = tr("Choose other dates, or import past punches.")
        sign_in = tr("Visitors sign in on the Check-in screen.")
        correct = tr("To make one, choose a line and press Correct.")
        all_came = tr("Everyone has come in the last {} days.").format(_LATELY)
        self.tables = {
            View.STAYS: Table(self._stays, EmptyState("calendar-blank", tr("Nobody came"), widen)),
            View.TOTALS: Table(self._totals, EmptyState("calendar-blank", tr("No totals"), widen)),
            View.LAPSED: Table(
                self._lapsed, EmptyState("users", tr("Nobody is missing"), all_came)
            ),
            View.VISITORS: Table(self._guests, EmptyState("users", tr("No visitors"), sign_in)),
            View.HISTORY: Table(self._history, EmptyState("eraser", tr("No corrections"), correct)),
        }
        self.buttons = {
            Button(tr("Correct"), self._correct, icon="pencil-simple"): View.STAYS,
            Button(tr("Sign out"), self._sign_out, icon="sign-out"): View.VISITORS,
            Button(tr("Erase"), self._erase_visit, icon="trash", kind="danger"): View.VISITORS,
        }
        for table in self.tables.values():
            table.selectionModel().selectionChanged.connect(self._enable)
        self.tables[View.STAYS].activated.connect(self._correct)
        self.tables[View.TOTALS].activated.connect(self._choose_person)
        filters.search.textChanged.connect(self._narrow)

    def switch(self, view: View) -> None:
        for button, own in self.buttons.items():
            button.setVisible(own == view)
        self._enable()

    def show_hours(self, wanted: bool) -> None:
        titles = (tr("Out"), tr("Hours"), tr("h:mm"), tr("To check"))
        for table in (self.tables[View.STAYS], self.tables[View.TOTALS]):
            for place in range(table.model().columnCount()):
                title = table.model().headerData(place, Qt.Orientation.Horizontal)
                table.setColumnHidden(place, not wanted and title in titles)

    def show_report(self, report: Report) -> None:
        self._stays.show(report.exceptions_first())
        self._totals.show(report.totals)
        self._enable()

    def reader(self, view: View) -> Callable[[Store], Callable[[], None]]:
        """Return a job that reads what this view lists. Call its result on the GUI thread."""
        days, department = self._filters.days, self._filters.department
        now, zone = self._context.now(), self._context.zone

        def read(store: Store) -> Callable[[], None]:
            visits = (
                visitors.visits_between(store, *days.bounds(zone)) if view == View.VISITORS else []
            )
            amended = history(store, days) if view == View.HISTORY else []
            amended = [x for x in amended if department in (None, x.person.department)]
            unseen = not_seen_lately(store, now, _LATELY, department) if view == View.LAPSED else []
            return partial(self._keep, visits, amended, unseen)

        return read

    def _keep(
        self,
        visits: list[Visitor],
        amended: list[Amended],
        unseen: list[tuple[Person, date | None]],
    ) -> None:
        self._visits, self._amended, self._unseen = visits, amended, unseen
        self._narrow()

    def _narrow(self) -> None:
        text = self._filters.search.text()
        self._guests.show([x for x in self._visits if names_fit(text, x.name, x.host)])
        self._history.show(
            [x for x in self._amended if names_fit(text, x.person.name, x.person.id)]
        )
        self._lapsed.show([x for x in self._unseen if names_fit(text, x[0].name, x[0].id)])
        self._enable()

    def _enable(self) -> None:
        for button, view in self.buttons.items():
            button.setEnabled(self.tables[view].selected_row() is not None)

    def _choose_person(self) -> None:
        if (place := self.tables[View.TOTALS].selected_row()) is not None:
            self.person_chosen.emit(self._totals.rows[place].person.id)

    def _correct(self) -> None:
        if (place := self.tables[View.STAYS].selected_row()) is not None:
            stay = self._stays.rows[place]
            DayDialog(self._page, self._context, stay.person, stay.date, stay).ask()

    def _sign_out(self) -> None:
        if (place := self.tables[View.VISITORS].selected_row()) is not None:
            visit, now = self._guests.rows[place], self._context.now()
            self._write(lambda store: visitors.sign_out(store, visit.id, now))

    def _erase_visit(self) -> None:
        if (place := self.tables[View.VISITORS].selected_row()) is not None:
            visit = self._guests.rows[place]
            text = tr("The record of this visit by {} cannot be brought back.").format(visit.name)
            if confirm(self._page, tr("Erase this visit?"), text, tr("Erase"), danger=True):
                self._write(lambda store: visitors.erase_visit(store, visit.id))

    def _write(self, work: Callable[[Store], object]) -> None:
        self._context.jobs.write(work, parent=self._page)
