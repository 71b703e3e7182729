"""A timesheet: a row for each person, with their hours by kind as payroll needs them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from facedesk.core.hours.adjustments import adjustments
from facedesk.core.hours.frozen import Closed
from facedesk.core.hours.pay import Workday, added_up
from facedesk.core.hours.report import fitting_ids
from facedesk.core.hours.scope import Scope
from facedesk.core.hours.workdays import live_workdays
from facedesk.core.records.days import Days
from facedesk.core.records.period import Period
from facedesk.core.records.person import Person
from facedesk.core.records.settings import Settings
from facedesk.core.store.database import Store
from facedesk.core.system.progress import Progress, unwatched


@dataclass(frozen=True, slots=True)
class Row:
    """`total` adds up the `workdays`. `adjustments` are changes to days of closed periods, which
    are paid on top of that.
    """

    person: Person
    workdays: Sequence[Workday]
    total: Workday
    adjustments: Sequence[Workday] = ()

    @property
    def adjusted(self) -> Workday:
        return added_up(self.adjustments)

    @property
    def payable(self) -> Workday:
        return added_up([self.total, *self.adjustments]) if self.adjustments else self.total


@dataclass(frozen=True, slots=True)
class Timesheet:
    """Rows are in order of name. `closed` holds the closed periods that `days` touch."""

    days: Days
    rows: Sequence[Row]
    settings: Settings
    closed: Sequence[Period] = ()

    @property
    def payable(self) -> Workday:
        return added_up(row.payable for row in self.rows)

    @property
    def is_closed(self) -> bool:
        return all(any(day in period.days for period in self.closed) for day in self.days)

    def matching(self, text: str) -> "Timesheet":
        ids = fitting_ids(text, [row.person for row in self.rows])
        return replace(self, rows=[row for row in self.rows if row.person.id in ids])


def timesheet(
    store: Store,
    days: Days,
    now: datetime,
    *,
    person_id: str | None = None,
    department: str | None = None,
    progress: Progress = unwatched,
) -> Timesheet:
    """Return a row for everyone who is on the roster or has hours. Closed days never change."""
    with store.snapshot():
        return timesheet_of(Scope.chosen(store, now, person_id, department), days, progress)


def timesheet_of(scope: Scope, days: Days, progress: Progress = unwatched) -> Timesheet:
    closed = Closed(scope.store)
    workdays = closed.workdays(scope, days)
    for part in closed.open_parts(days):
        for who, own in live_workdays(scope, part, progress).items():
            workdays[who] += own
    changes, rows = adjustments(scope, closed, days), []
    for person in scope.people:
        own, adjusted = sorted(workdays.pop(person.uuid, ())), changes[person.uuid]
        if scope.departments:
            own = [workday for workday in own if scope.counts(person, workday.date)]
            adjusted = [change for change in adjusted if scope.counts(person, change.date)]
        if own or adjusted or _is_expected(scope, person, days):
            rows.append(Row(scope.terms.as_on(person, days.last), own, added_up(own), adjusted))
    touched = [period for period in closed.periods if period.days.overlap(days)]
    return Timesheet(days, rows, scope.terms.rules(days.last), touched)


def _is_expected(scope: Scope, person: Person, days: Days) -> bool:
    begun, ended = person.first_day or days.first, person.last_day or days.last
    in_time = begun <= days.last and ended >= days.first
    return person.active and in_time and scope.counts(person, days.last)
