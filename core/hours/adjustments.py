"""What has changed in closed periods, and is therefore owed in the next open one.

An adjustment is never recorded as it happens. It is the difference between a closed day's hours as
the records now stand and what was paid for that day, so the order in which records arrive from
other desks does not matter.
"""

from collections import defaultdict
from dataclasses import replace
from datetime import date

from facedesk.core.hours.frozen import Closed
from facedesk.core.hours.pay import Workday, added_up
from facedesk.core.hours.scope import Scope
from facedesk.core.hours.terms import moment_of
from facedesk.core.hours.workdays import live_workdays
from facedesk.core.records.days import Days
from facedesk.core.records.period import Period
from facedesk.core.store import periods


def adjustments(scope: Scope, closed: Closed, days: Days) -> defaultdict[str, list[Workday]]:
    """Return, by UUID, the adjustments that are paid with `days`. Each has an earlier date."""
    due: defaultdict[str, list[Workday]] = defaultdict(list)
    paid: defaultdict[str, list[Workday]] = defaultdict(list)
    for period, who, change in closed.paid_adjustments():
        paid[who].append(change)
        if period.days.first in days:
            due[who].append(change)
    earlier: set[str] = set()
    for period in sorted(closed.periods, key=lambda period: period.days.first):
        if closed.next_open_day(period.days.last) in days and scope.people:
            changed = _changed(scope, period)
            # A change late in one period can move overtime in the first days of the next.
            suspect, earlier = changed | earlier | _paid_for(period, paid), changed
            people = [person for person in scope.people if person.uuid in suspect]
            for who, changes in _owed(replace(scope, people=people), closed, period, paid).items():
                due[who] += changes
    return due


def plain_span(scope: Scope, days: Days) -> tuple[int, int]:
    """Return the Unix times at which `days` begin and end."""
    zone = scope.terms.rules(days.last).timezone
    return moment_of(days.first, 0, zone), moment_of(days.last, 24 * 60, zone)


def _changed(scope: Scope, period: Period) -> set[str]:
    """Return the UUIDs of those whose punches or leave have changed since the closing."""
    then = periods.reaches(scope.store, period)
    nothing = (*plain_span(scope, period.days), "0 0")
    reaches = {person.uuid: then.get(person.uuid, nothing) for person in scope.people}
    now = periods.marks(scope.store, {who: x[:2] for who, x in reaches.items()}, period.days)
    return {who for who, mark in now.items() if mark != reaches[who][2]}


def _paid_for(period: Period, paid: dict[str, list[Workday]]) -> set[str]:
    """A change that was paid may since have been taken back, which leaves the old mark."""
    return {who for who, own in paid.items() if any(x.date in period.days for x in own)}


def _owed(
    scope: Scope, closed: Closed, period: Period, paid: dict[str, list[Workday]]
) -> dict[str, list[Workday]]:
    if not scope.people:
        return {}
    frozen, owed = closed.workdays(scope, period.days), {}
    for who, live in live_workdays(scope, period.days).items():
        by_day: defaultdict[date, list[Workday]] = defaultdict(list)
        for workday in [*live, *(x.negated() for x in (*frozen[who], *paid.get(who, ())))]:
            if closed.period_of(workday.date) is period:
                by_day[workday.date].append(workday)
        changes = (added_up(parts, day) for day, parts in sorted(by_day.items()))
        # A doubt that was settled is no news, but a new one is.
        changes = (change._replace(to_check=max(change.to_check, 0)) for change in changes)
        owed[who] = [change for change in changes if any(change[1:])]
    return owed
