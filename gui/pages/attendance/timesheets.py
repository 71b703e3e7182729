"""The Timesheets view: the grid, and closing its period."""

from datetime import date
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from facedesk.core.exchange.writing.printouts import hours_shown
from facedesk.core.hours import periods
from facedesk.core.hours.periods import Closing
from facedesk.core.hours.timesheet import Timesheet
from facedesk.core.records.days import Days
from facedesk.core.records.operator import Role
from facedesk.core.system.language import show_date, tr
from facedesk.gui.pages.attendance.asking import AuthorField
from facedesk.gui.pages.attendance.corrections import DayDialog
from facedesk.gui.pages.attendance.grid import Grid
from facedesk.gui.pages.attendance.time_off import HolidaysDialog, LeaveDialog
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.buttons import Button
from facedesk.gui.widgets.cards import Banner
from facedesk.gui.widgets.dialogs import Dialog
from facedesk.gui.widgets.layout import column, form, row
from facedesk.gui.widgets.text import Field, Label


class TimesheetsView(QWidget):
    person_chosen = Signal(str)

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._sheet: Timesheet | None = None
        self.grid, self._state = Grid(), Label("", "muted", wrap=True)
        self.grid.activated.connect(self._open)
        holidays = Button(tr("Holidays"), self._holidays, icon="calendar-blank")
        self._close = Button(tr("Close period"), self._close_or_reopen, icon="lock-key")
        leave = Button(tr("Leave"), self._leave, icon="airplane-tilt")
        self.setLayout(column((self.grid, 1), row((self._state, 1), leave, holidays, self._close)))
        operator = context.operator
        for button in (holidays, self._close):
            button.setHidden(
                bool(operator and operator.role is Role.MANAGER and operator.departments)
            )

    def show_sheet(self, sheet: Timesheet | None) -> None:
        """With None, the figures are being worked out, and there is nothing to close yet."""
        self._sheet = sheet
        self._close.setEnabled(sheet is not None)
        if sheet is None:
            return
        self.grid.show_sheet(sheet)
        self._close.setText(tr("Reopen period") if sheet.closed else tr("Close period"))
        words = tr("{} is closed. {} approved it on {}.")
        zone = self._context.zone
        states = [
            words.format(x.days.shown, x.approver, show_date(x.time.astimezone(zone)))
            for x in sheet.closed[-1:]
        ]
        self._state.setText(states[0] if states else tr("Open a day to correct it."))

    @property
    def _day(self) -> date:
        today = Days.around(self._context.now(), self._context.zone).first
        return self.grid.chosen[1] or today

    def _open(self) -> None:
        chosen, day = self.grid.chosen
        if chosen and day:
            DayDialog(self, self._context, chosen.person, day).ask()
        elif chosen:
            self.person_chosen.emit(chosen.person.id)

    def _leave(self) -> None:
        chosen, _ = self.grid.chosen
        LeaveDialog(self, self._context, chosen.person if chosen else None, self._day).ask()

    def _holidays(self) -> None:
        HolidaysDialog(self, self._context, self._day).ask()

    def _close_or_reopen(self) -> None:
        if self._sheet and self._sheet.closed:
            self._reopen(self._sheet)
        elif self._sheet:
            days, now = self._sheet.days, self._context.now()
            self._context.jobs.run(
                lambda store, progress: periods.prepare(store, days, now, progress),
                self._approve,
                title=tr("Adding up"),
                parent=self,
            )

    def _approve(self, closing: Closing) -> None:
        context = self._context
        text = tr(
            "This freezes everyone's figures: {} hours in all. Later changes to these days become "
            "adjustments in the next period."
        ).format(hours_shown(closing.paid) or 0)
        dialog = Dialog(self, tr("Close {}?").format(closing.days.shown), text=text, width=540)
        if closing.exceptions:
            warning = tr("Stays that need checking or are not over: {}. They stay unpaid for now.")
            dialog.body.addWidget(banner := Banner())
            banner.say(warning.format(closing.exceptions), "warn")
        author = AuthorField(context, dialog)
        dialog.body.addLayout(form(*author.rows))
        dialog.add_cancel()
        context.jobs.add_write(
            dialog,
            tr("Approve and close"),
            lambda: partial(
                periods.close, closing=closing, approver=author.text(), now=context.now()
            ),
        )
        dialog.ask()

    def _reopen(self, sheet: Timesheet) -> None:
        context, reason = self._context, Field(tr("For example: payroll has not run yet"))
        shown = ", ".join(period.days.shown for period in sheet.closed)
        text = tr("Its figures will follow the records again. Do this only if it was not paid.")
        dialog = Dialog(self, tr("Reopen {}?").format(shown), text=text, width=540)
        author = AuthorField(context, dialog)
        dialog.body.addLayout(form((tr("Reason"), reason), *author.rows))
        dialog.add_cancel()
        reopen = partial(periods.reopen, days=sheet.days)
        context.jobs.add_write(
            dialog,
            tr("Reopen"),
            lambda: partial(reopen, author=author.text(), reason=reason.text(), now=context.now()),
        )
        dialog.ask()
