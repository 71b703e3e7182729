"""Pay periods: which days make one, and closing and reopening them."""

from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from typing import Final
from uuid import uuid4

from facedesk.core.hours.adjustments import plain_span
from facedesk.core.hours.corrections import signature
from facedesk.core.hours.frozen import Closed, written
from facedesk.core.hours.reading import report_of
from facedesk.core.hours.scope import Scope
from facedesk.core.hours.stays import Flag, Stay
from facedesk.core.hours.timesheet import timesheet_of
from facedesk.core.records.days import Days
from facedesk.core.records.operator import Role
from facedesk.core.records.period import Period
from facedesk.core.records.settings import Settings
from facedesk.core.records.text import check_text
from facedesk.core.site import audit
from facedesk.core.site.roles import NotAllowed, require
from facedesk.core.store import periods as stored
from facedesk.core.store.database import Store
from facedesk.core.store.periods import ClosedHours, all_periods, closed_periods
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import later, tr
from facedesk.core.system.progress import Progress, unwatched

__all__ = ["all_periods", "close", "closed_periods", "period_around", "prepare", "reopen"]

_WEEKS: Final = {"weekly": 1, "biweekly": 2}


@dataclass(frozen=True, slots=True)
class Closing:
    """The figures that are about to be approved. `exceptions` counts the stays that are in doubt
    or not over.
    """

    days: Days
    exceptions: int
    paid: int
    hours: list[ClosedHours]
    earlier: list[Period]


def period_around(day: date, rules: Settings) -> Days:
    anchor = date.fromisoformat(rules.period_anchor) if rules.period_anchor else None
    if weeks := _WEEKS.get(rules.pay_period):
        anchor = anchor or Days.week_of(date(2024, 1, 1), rules.week_start).first
        first = day - timedelta((day - anchor).days % (7 * weeks))
        return Days(first, first + timedelta(7 * weeks - 1))
    start = anchor.day if anchor else 1
    starts = [start] if rules.pay_period == "monthly" else [(start - 1) % 15 + n for n in (1, 16)]
    months = Days(day - timedelta(32), day + timedelta(32)).months()
    firsts = [month.first.replace(day=min(n, month.last.day)) for month in months for n in starts]
    return Days(
        max(x for x in firsts if x <= day), min(x for x in firsts if x > day) - timedelta(1)
    )


def prepare(store: Store, days: Days, now: datetime, progress: Progress = unwatched) -> Closing:
    """Work out what closing `days` would freeze. The desk's punches do not wait for this."""
    require_whole_site(store)
    days.check_years()
    with store.snapshot():
        scope, earlier = Scope.everyone(store, now), closed_periods(store)
        if days.last > scope.terms.today(now):
            raise UserError(tr("A period cannot be closed before its last day."))
        for period in earlier:
            if period.days.overlap(days):
                raise UserError(tr("{} is closed already.").format(period.days.shown))
        sheet = timesheet_of(scope, days, progress)
        rows = {row.person.uuid: row for row in sheet.rows}
        # The next day too, on which the last night's workday may go on.
        report = report_of(scope, Days(days.first, days.last + timedelta(1)), progress)
        lines = {own[0].person.uuid: own for own in report.by_person()}
        start, end = plain_span(scope, days)
        spans = {
            person.uuid: (start, _reach(scope, lines.get(person.uuid, []), days, end))
            for person in scope.people
        }
        marks = stored.marks(store, spans, days) if spans else {}
    hours = [
        ClosedHours(
            *(who, *span, marks[who]),
            adjustments=written(rows[who].adjustments if who in rows else ()),
            workdays=written(rows[who].workdays if who in rows else ()),
            stays=written(line[1:] for line in lines.get(who, ()) if line.date in days),
        )
        for who, span in spans.items()
    ]
    not_over = [
        x for x in report.lines if x.workday in days and x.flag in (Flag.ON_SITE, Flag.LATE)
    ]
    exceptions = sheet.payable.to_check + sum(not stay.ended for stay in not_over)
    return Closing(days, exceptions, sheet.payable.paid, hours, earlier)


def close(store: Store, closing: Closing, approver: str, now: datetime) -> Period:
    """Freeze the figures. What has changed since they were prepared becomes an adjustment."""
    require_whole_site(store)
    period = Period(str(uuid4()), closing.days, signature(store, approver), now)
    with store.transaction():
        if closed_periods(store) != closing.earlier:
            raise UserError(tr("A period was closed or reopened meanwhile. Try again."))
        stored.put_period(store, period)
        stored.add_closed_hours(store, period, closing.hours)
        details = {"first": period.days.first, "last": period.days.last}
        audit.record(
            store, "period_closed", details=details | {"open": closing.exceptions}, now=now
        )
    return period


def reopen(
    store: Store, days: Days | None, author: str, reason: str, now: datetime
) -> list[Period]:
    """Reopen the closed periods that touch `days`, or else the latest one."""
    require_whole_site(store)
    author, reason = signature(store, author), check_text(reason, later("Reason"), 500)
    with store.transaction():
        closed = Closed(store)
        latest = max(closed.periods, key=lambda period: period.days.last, default=None)
        days = days or (latest.days if latest else None)
        chosen = [period for period in closed.periods if days and period.days.overlap(days)]
        if not chosen:
            raise UserError(tr("No closed period has those dates."))
        for paid_in, _, change in closed.paid_adjustments():
            if closed.period_of(change.date) in chosen and paid_in not in chosen:
                message = tr("Adjustments to it were paid with {}. Reopen that period first.")
                raise UserError(message.format(paid_in.days.shown))
        chosen = [replace(period, reopened=now, author=author, reason=reason) for period in chosen]
        for period in chosen:
            stored.put_period(store, period)
            details = {"first": period.days.first, "last": period.days.last}
            audit.record(store, "period_reopened", details=details, now=now)
    return chosen


def require_whole_site(store: Store) -> None:
    """Periods and holidays are everybody's, so a manager of some departments may not touch them."""
    require(store, Role.MANAGER)
    if (operator := store.operator) and operator.role is Role.MANAGER and operator.departments:
        raise NotAllowed(tr("Only an admin or a manager of the whole site may do that."))


def _reach(scope: Scope, lines: list[Stay], days: Days, end: int) -> int:
    """Return the time up to which a punch can change someone's workdays in `days`."""
    for stay in lines:
        if stay.time and stay.workday >= days.last - timedelta(3) and stay.workday in days:
            longest = scope.terms.rules(stay.date, stay.person).longest_shift_hours * 3600
            end = max(end, (stay.ended or stay.time + longest) + 1)
            if stay.ended and stay.date != (stay.end and stay.end.date()):
                end = max(end, stay.time + longest)
    return end
