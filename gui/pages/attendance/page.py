"""The Attendance page."""

from collections.abc import Callable
from datetime import timedelta
from functools import partial
from typing import Final

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QAbstractButton, QStackedWidget

from facedesk.core.hours import fixes
from facedesk.core.hours.reading import report
from facedesk.core.hours.report import Report, decimal_hours, hours_and_minutes
from facedesk.core.hours.roll_call import RollCall, overview
from facedesk.core.hours.stays import Stay
from facedesk.core.hours.timesheet import Timesheet, timesheet
from facedesk.core.records.days import Days
from facedesk.core.records.operator import Role
from facedesk.core.site.opening import Store
from facedesk.core.system.language import show_date, show_number, tr
from facedesk.core.system.progress import Progress
from facedesk.gui.pages.attendance.corrections import PunchDialog
from facedesk.gui.pages.attendance.filters import Filters
from facedesk.gui.pages.attendance.lists import Lists, View
from facedesk.gui.pages.attendance.output import export_hours, roll_call
from facedesk.gui.pages.attendance.review import ReviewDialog
from facedesk.gui.pages.attendance.timesheets import TimesheetsView
from facedesk.gui.pages.attendance.today import TodayView
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.buttons import Button, Segments
from facedesk.gui.widgets.cards import Banner, Page
from facedesk.gui.widgets.layout import STRETCH, row

_WATCHED_DAYS: Final = 14


class AttendancePage(Page):
    """Everything is read in a job, and only for the view that is in sight."""

    def __init__(self, context: Context) -> None:
        super().__init__(tr("Attendance"))
        self._context = context
        self._manages = not context.operator or context.operator.may(Role.MANAGER)
        self._hours: Report | Timesheet | None = None
        self._build()
        self.filters.changed.connect(self._start_over)
        self.filters.search.textChanged.connect(self._show_hours)
        context.changed.connect(self._site_changed)
        # People turn late or absent, and the day ends, with no change to the store.
        minutes = QTimer(self, interval=60_000)
        minutes.timeout.connect(self._tick)
        minutes.start()
        self._offer_views()
        self._switch()

    def _build(self) -> None:
        context = self._context
        self._export = Button(tr("Export"), self._export_hours, icon="export", kind="primary")
        take_in = Button(tr("Import punches"), self._import, icon="upload-simple")
        roll = Button(tr("Roll call"), lambda: roll_call(self, context), icon="printer")
        self.add_actions(take_in, roll, self._export)
        names = [tr("Today"), tr("Timesheets"), tr("Shifts"), tr("Totals"), tr("Not seen lately")]
        self._views = Segments([*names, tr("Visitors"), tr("History")])
        self._views.chosen.connect(self._switch)
        self.filters, self.today = Filters(context), TodayView()
        self.timesheets, self._lists = TimesheetsView(context), Lists(context, self.filters, self)
        self.timesheets.person_chosen.connect(self._show_person)
        self._lists.person_chosen.connect(self._show_person)
        self._to_check = Banner("", "warn", Button(tr("Review"), self._review, kind="quiet"))
        self._stack = QStackedWidget()
        for widget in (self.today, self.timesheets, *self._lists.tables.values()):
            self._stack.addWidget(widget)
        self._imports = Button(tr("Import history"), self._past_imports)
        add = Button(tr("Add punch"), self._add, icon="plus")
        self.body.setSpacing(12)
        self.body.addLayout(row(self._views, STRETCH, *self._lists.buttons, self._imports, add))
        self.body.addWidget(self.filters)
        self.body.addWidget(self._to_check)
        self.body.addWidget(self._stack, 1)
        for button in (take_in, self._export, add):
            button.setVisible(self._manages)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.filters.follow_site()
        self._load()

    @property
    def _view(self) -> View:
        return View(self._views.current)

    @property
    def _arrivals_only(self) -> bool:
        return self._context.settings.desk_mode == "arrival-only"

    def _offer_views(self) -> None:
        """Reception sees today and the visitors. An arrival-only site has no hours to show."""
        offered = set(View) if self._manages else {View.TODAY, View.VISITORS}
        offered.discard(View.TIMESHEETS if self._arrivals_only else View.LAPSED)
        buttons = self._views.findChildren(QAbstractButton)
        for view, button in zip(View, buttons, strict=True):
            button.setVisible(view in offered)
        buttons[View.STAYS].setText(tr("Arrivals") if self._arrivals_only else tr("Shifts"))
        self._lists.show_hours(not self._arrivals_only)
        if self._view not in offered:
            self._views.choose(View.TODAY)

    def _switch(self) -> None:
        self._stack.setCurrentIndex(self._view)
        self.filters.setVisible(self._view != View.TODAY)
        self._lists.switch(self._view)
        self._imports.setVisible(self._view == View.HISTORY)
        self._start_over()

    def _site_changed(self, topic: str) -> None:
        if topic == "settings":
            self._offer_views()
        if topic != "faces" and self.isVisible():
            if topic in ("people", "settings"):
                self.filters.follow_site()
            self._load()

    def _tick(self) -> None:
        if self._view == View.TODAY:
            self._load()

    def _start_over(self) -> None:
        self._hours = None
        self.timesheets.show_sheet(None)
        self._to_check.say("")
        self.subtitle.setText(tr("Adding up…"))
        self._load()

    def _load(self) -> None:
        # Until the new figures are in, an export would be of the old ones.
        self._export.setEnabled(False)
        if not self.isVisible():
            return
        view, now, manages = self._view, self._context.now(), self._manages
        days, department = self.filters.days, self.filters.department
        read_list = self._lists.reader(view)

        def read(store: Store, progress: Progress) -> Callable[[], None]:
            if view == View.TODAY:
                return partial(self._show_today, *overview(store, now))
            add_up = timesheet if view == View.TIMESHEETS else report
            hours = (
                add_up(store, days, now, department=department, progress=progress)
                if manages
                else None
            )
            return partial(self._keep, hours, read_list(store))

        self._run(read)

    def _run(self, read: Callable[[Store, Progress], Callable[[], None]]) -> None:
        """Run `read` off the GUI thread, then call what it returns, unless it is outdated."""
        self._context.jobs.run(read, lambda show: show(), parent=self, replaces="attendance")

    def _show_today(self, today: Report, roll: RollCall) -> None:
        self.subtitle.setText(show_date(roll.time, "yMMMMEEEEd"))
        self.today.show_day(today, roll)
        self._export.setEnabled(True)
        self._hours, days = today, self._watched_days()

        def read_recent(store: Store, progress: Progress) -> Callable[[], None]:
            count = len(fixes.exceptions(store, days, roll.time, progress=progress))
            words = tr("Stays of the last {} days that need checking: {}").format(
                _WATCHED_DAYS, count
            )
            return partial(self._to_check.say, words if count else "", "warn")

        if self._manages:
            self._run(read_recent)

    def _keep(self, hours: Report | Timesheet | None, show_list: Callable[[], None]) -> None:
        self._hours = hours
        self._export.setEnabled(True)
        self.subtitle.setText("")
        show_list()
        self._show_hours()

    def _show_hours(self) -> None:
        if self._hours is None or self._view == View.TODAY:
            return
        hours = self._hours.matching(self.filters.search.text())
        if isinstance(hours, Timesheet):
            self.timesheets.show_sheet(hours)
            total = hours.payable
            paid, people, to_check = total.paid, len(hours.rows), total.to_check
            words = tr("Stays that need checking: {}").format(to_check)
            self._to_check.say(words if to_check else "", "warn")
        else:
            self._lists.show_report(hours)
            paid, people, to_check = hours.paid, len(hours.totals), hours.to_check
        figures = (show_number(decimal_hours(paid), 2), hours_and_minutes(paid), people, to_check)
        summary = tr("Hours: {} ({}) · People: {} · To check: {}").format(*figures)
        if self._arrivals_only and isinstance(hours, Report):
            came = sum(bool(line.began) for line in hours.lines)
            summary = tr("Arrivals: {} · People: {}").format(came, people)
        self.subtitle.setText(summary)

    def _watched_days(self) -> Days:
        today = Days.around(self._context.now(), self._context.zone).last
        return Days(today - timedelta(_WATCHED_DAYS - 1), today)

    def _review(self) -> None:
        of_today, now = self._view == View.TODAY, self._context.now()
        days = self._watched_days() if of_today else self.filters.days
        department = None if of_today else self.filters.department

        def review(stays: list[Stay]) -> None:
            ReviewDialog(self, self._context, days, stays).ask()

        self._context.jobs.run(
            lambda store, progress: fixes.exceptions(store, days, now, None, department, progress),
            review,
            parent=self,
            replaces="review",
        )

    def _show_person(self, person_id: str) -> None:
        self.filters.search.setText(person_id)
        self._views.choose(View.STAYS)

    def _export_hours(self) -> None:
        if self._hours:
            text = "" if self._view == View.TODAY else self.filters.search.text()
            export_hours(self, self._context, self._hours.matching(text))

    def _import(self) -> None:
        from facedesk.gui.pages.importing.dialog import import_punches

        import_punches(self, self._context)

    def _past_imports(self) -> None:
        from facedesk.gui.pages.importing.history import HistoryDialog

        HistoryDialog(self, self._context).ask()

    def _add(self) -> None:
        today = Days.around(self._context.now(), self._context.zone).first
        PunchDialog(self, self._context, None, today).ask()
