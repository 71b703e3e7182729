"""The Attendance page."""

from collections.abc import Callable
from datetime import timedelta
from enum import IntEnum
from functools import partial
from typing import Final

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget

from facedesk.core.checkin import visitors
from facedesk.core.hours.corrections import Amended, history
from facedesk.core.hours.reading import report
from facedesk.core.hours.report import Report, decimal_hours, hours_and_minutes
from facedesk.core.hours.roll_call import RollCall, overview
from facedesk.core.records.days import Days
from facedesk.core.records.text import names_fit
from facedesk.core.records.visitor import Visitor
from facedesk.core.site.opening import Store
from facedesk.core.system.language import tr
from facedesk.core.system.progress import Progress
from facedesk.gui.pages.attendance.corrections import DayDialog, PunchDialog
from facedesk.gui.pages.attendance.filters import Filters
from facedesk.gui.pages.attendance.output import export_timesheet, roll_call
from facedesk.gui.pages.attendance.tables import Tables
from facedesk.gui.pages.attendance.today import TodayView
from facedesk.gui.pages.importing.dialog import import_punches
from facedesk.gui.services.context import Context
from facedesk.gui.services.jobs import Job
from facedesk.gui.widgets.buttons import Button, Segments
from facedesk.gui.widgets.cards import Banner, EmptyState, Page
from facedesk.gui.widgets.dialogs import confirm
from facedesk.gui.widgets.layout import STRETCH, row
from facedesk.gui.widgets.table import Table

_WATCHED_DAYS: Final = 14


class View(IntEnum):
    TODAY, SHIFTS, TOTALS, VISITORS, HISTORY = range(5)


class AttendancePage(Page):
    """Everything is read in a job, and only while the page is in sight."""

    def __init__(self, context: Context) -> None:
        super().__init__(tr("Attendance"))
        self._context = context
        self._job: Job | None = None
        self._sheet: Report | None = None
        self._visits: list[Visitor] = []
        self._amended: list[Amended] = []
        self._build()
        self.filters.changed.connect(self._start_over)
        self.filters.search.textChanged.connect(self._show_range)
        context.changed.connect(self._site_changed)
        # People turn late or absent, and the day ends, with no change to the store.
        minutes = QTimer(self, interval=60_000)
        minutes.timeout.connect(self._tick)
        minutes.start()
        self._switch()

    def _build(self) -> None:
        context = self._context
        self._export = Button(tr("Export"), self._export_sheet, icon="export", kind="primary")
        self.add_actions(
            Button(
                tr("Import punches"), lambda: import_punches(self, context), icon="upload-simple"
            ),
            Button(tr("Roll call"), lambda: roll_call(self, context), icon="printer"),
            self._export,
        )
        self._views = Segments(
            [tr("Today"), tr("Shifts"), tr("Totals"), tr("Visitors"), tr("History")]
        )
        self._views.chosen.connect(self._switch)
        self.filters, self.today = Filters(context), TodayView()
        self._to_check = Banner("", "warn", Button(tr("Review"), self._review, kind="quiet"))

        tables = Tables(context, self)
        self._shifts, self._totals = tables.shifts(), tables.totals()
        self._guests, self._history = tables.visits(), tables.history(names=True)
        widen = tr("Choose other dates, or import past punches.")
        sign_in = tr("Visitors sign in on the Check-in screen.")
        correct = tr("To make one, choose a shift and press Correct.")
        self._tables = {
            View.SHIFTS: Table(self._shifts, EmptyState("calendar-blank", tr("No shifts"), widen)),
            View.TOTALS: Table(self._totals, EmptyState("calendar-blank", tr("No hours"), widen)),
            View.VISITORS: Table(self._guests, EmptyState("users", tr("No visitors"), sign_in)),
            View.HISTORY: Table(self._history, EmptyState("eraser", tr("No corrections"), correct)),
        }
        self._stack = QStackedWidget()
        for widget in (self.today, *self._tables.values()):
            self._stack.addWidget(widget)
        for table in self._tables.values():
            table.selectionModel().selectionChanged.connect(self._enable)
        self._tables[View.SHIFTS].activated.connect(self._correct)
        self._tables[View.TOTALS].activated.connect(self._show_person)

        self._for_a_row = {
            Button(tr("Correct"), self._correct, icon="pencil-simple"): View.SHIFTS,
            Button(tr("Sign out"), self._sign_out, icon="sign-out"): View.VISITORS,
            Button(tr("Erase"), self._erase_visit, icon="trash", kind="danger"): View.VISITORS,
        }
        add = Button(tr("Add punch"), self._add, icon="plus")
        self.body.setSpacing(12)
        self.body.addLayout(row(self._views, STRETCH, *self._for_a_row, add))
        self.body.addWidget(self.filters)
        self.body.addWidget(self._to_check)
        self.body.addWidget(self._stack, 1)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.filters.list_departments()
        self._load()

    @property
    def _view(self) -> View:
        return View(self._views.current)

    def _switch(self) -> None:
        was_today = self._stack.currentIndex() == View.TODAY
        self._stack.setCurrentIndex(self._view)
        self.filters.setVisible(self._view != View.TODAY)
        for button, view in self._for_a_row.items():
            button.setVisible(view == self._view)
        if was_today or self._view == View.TODAY:
            self._start_over()
        self._enable()

    def _site_changed(self, topic: str) -> None:
        if topic != "faces" and self.isVisible():
            if topic == "people":
                self.filters.list_departments()
            self._load()

    def _tick(self) -> None:
        if self._view == View.TODAY:
            self._load()

    def _start_over(self) -> None:
        self._sheet = None
        self._to_check.say("")
        self.subtitle.setText(tr("Adding up…"))
        self._load()

    def _load(self) -> None:
        # Until the new figures are in, an export would be of the old ones.
        self._export.setEnabled(False)
        if not self.isVisible():
            return
        now, zone = self._context.now(), self._context.zone
        days, department = self.filters.days, self.filters.department

        def read_today(store: Store, _: Progress) -> Callable[[], None]:
            return partial(self._show_today, *overview(store, now))

        def read_range(store: Store, progress: Progress) -> Callable[[], None]:
            sheet = report(store, days, now, department=department, progress=progress)
            visits = visitors.visits_between(store, *days.bounds(zone))
            return partial(self._keep_range, sheet, visits, history(store, days))

        self._run(read_today if self._view == View.TODAY else read_range)

    def _run(self, read: Callable[[Store, Progress], Callable[[], None]]) -> None:
        """Run `read` off the GUI thread, then call what it returns, unless it is outdated."""
        if self._job:
            self._job.cancel()
        job = self._job = self._context.jobs.run(
            read, lambda show: show() if job is self._job else None, parent=self
        )

    def _show_today(self, sheet: Report, roll: RollCall) -> None:
        self.subtitle.setText(f"{roll.time:%A} {roll.time.day} {roll.time:%B %Y}")
        self.today.show_day(sheet, roll)
        self._export.setEnabled(True)
        self._sheet, days = sheet, self._watched_days()

        def read_recent(store: Store, progress: Progress) -> Callable[[], None]:
            recent = report(store, days, roll.time, progress=progress)
            return partial(self._show_to_check, recent.to_check)

        self._run(read_recent)

    def _show_to_check(self, count: int) -> None:
        words = tr("Shifts of the last {} days that need checking: {}")
        self._to_check.say(words.format(_WATCHED_DAYS, count) if count else "", "warn")

    def _keep_range(self, sheet: Report, visits: list[Visitor], amended: list[Amended]) -> None:
        self._sheet, self._visits, self._amended = sheet, visits, amended
        self._export.setEnabled(True)
        self._show_range()

    def _show_range(self) -> None:
        if self._sheet is None or self._view == View.TODAY:
            return
        text, department = self.filters.search.text(), self.filters.department
        sheet = self._sheet.matching(text)
        self._shifts.show(sheet.exceptions_first())
        self._totals.show(sheet.totals)
        self._guests.show([x for x in self._visits if names_fit(text, x.name, x.host)])
        self._history.show(
            [
                entry
                for entry in self._amended
                if department in (None, entry.person.department)
                and names_fit(text, entry.person.name, entry.person.id)
            ]
        )
        summary = tr("Hours: {:,.2f} ({}) · People: {} · To check: {}")
        hours = (decimal_hours(sheet.paid), hours_and_minutes(sheet.paid))
        self.subtitle.setText(summary.format(*hours, len(sheet.totals), sheet.to_check))
        self._enable()

    def _enable(self) -> None:
        for button, view in self._for_a_row.items():
            button.setEnabled(self._tables[view].selected_row() is not None)

    def _watched_days(self) -> Days:
        today = Days.around(self._context.now(), self._context.zone).last
        return Days(today - timedelta(_WATCHED_DAYS - 1), today)

    def _review(self) -> None:
        self.filters.show_everyone()
        self.filters.choose(self._watched_days())
        self._views.choose(View.SHIFTS)

    def _show_person(self) -> None:
        if (place := self._tables[View.TOTALS].selected_row()) is not None:
            self.filters.search.setText(self._totals.rows[place].person.id)
            self._views.choose(View.SHIFTS)

    def _export_sheet(self) -> None:
        if self._sheet:
            text = "" if self._view == View.TODAY else self.filters.search.text()
            export_timesheet(self, self._context, self._sheet.matching(text))

    def _add(self) -> None:
        today = Days.around(self._context.now(), self._context.zone).first
        PunchDialog(self, self._context, None, today).ask()

    def _correct(self) -> None:
        if (place := self._tables[View.SHIFTS].selected_row()) is not None:
            DayDialog(self, self._context, self._shifts.rows[place]).ask()

    def _sign_out(self) -> None:
        if (place := self._tables[View.VISITORS].selected_row()) is not None:
            visitors.sign_out(self._context.store, self._guests.rows[place].id, self._context.now())
            self._context.refresh()

    def _erase_visit(self) -> None:
        if (place := self._tables[View.VISITORS].selected_row()) is not None:
            visit = self._guests.rows[place]
            text = tr("The record of this visit by {} cannot be brought back.")
            title, action = tr("Erase this visit?"), tr("Erase")
            if confirm(self, title, text.format(visit.name), action, danger=True):
                visitors.erase_visit(self._context.store, visit.id)
                self._context.refresh()
