"""Each person's workdays as the records now stand, whether or not their period is closed."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta

from facedesk.core.hours.pay import (
    UNPAID,
    WEEKLY_RULES,
    Workday,
    by_the_day,
    by_the_week,
    less_break,
)
from facedesk.core.hours.reading import live_stays
from facedesk.core.hours.scope import Scope
from facedesk.core.hours.stays import Stay
from facedesk.core.hours.terms import Terms
from facedesk.core.records.days import Days
from facedesk.core.records.person import Person
from facedesk.core.store.terms import Leave, leave_of
from facedesk.core.system.progress import Progress, unwatched


def live_workdays(
    scope: Scope, days: Days, progress: Progress = unwatched
) -> dict[str, list[Workday]]:
    """Return, by UUID and in order, the workdays of `days` that have any hours or flags."""
    terms, days = scope.terms, days.widened(0)
    found: dict[str, list[Workday]] = {person.uuid: [] for person in scope.people}
    # Overtime on a day depends on the earlier days of its week.
    before = 6 * any(rule.name in WEEKLY_RULES and rule.value for rule in terms.rulebook.rules)
    for part, stays in live_stays(scope, days, progress, before):
        read = Days(part.first - timedelta(before), part.last)
        start = read.first.toordinal()
        for person in scope.people:
            by_day: defaultdict[date, list[Stay]] = defaultdict(list)
            for stay in stays.pop(person.uuid, ()):
                by_day[stay.workday].append(stay)
            dates = [day for day in sorted(by_day) if read.first <= day <= read.last]
            daily = terms.daily_rules(person, read)
            rules = [daily[day.toordinal() - start] for day in dates]
            own = list(map(by_the_day, dates, map(by_day.__getitem__, dates), rules))
            if before:
                own = [workday for workday in by_the_week(own, rules) if workday.date >= part.first]
            found[person.uuid] += own
    on_leave: defaultdict[str, list[Leave]] = defaultdict(list)
    for leave in leave_of(scope.store, days):
        on_leave[leave.person].append(leave)
    holidays = [day for day in terms.holidays if day in days]
    for person in scope.people:
        if holidays or person.uuid in on_leave:
            worked, off = found[person.uuid], on_leave[person.uuid]
            found[person.uuid] = list(_with_time_off(scope, person, worked, holidays, off))
    return found


def scheduled_seconds(terms: Terms, person: Person, day: date) -> int:
    """Return what someone is paid for working exactly their expected hours on `day`."""
    spans = [(duty.start, duty.end) for duty in terms.duties(person, Days(day, day))]
    return less_break(spans, terms.rules(day, person))


def _with_time_off(
    scope: Scope, person: Person, worked: list[Workday], holidays: list[date], leave: list[Leave]
) -> Iterator[Workday]:
    days = {workday.date: workday for workday in worked}
    for _, day, kind, length in leave:
        workday = days.get(day) or Workday(day)
        days[day] = workday._replace(
            leave=workday.leave + length * (kind != UNPAID),
            leave_by_kind=(*workday.leave_by_kind, (kind, length)),
        )
    for day in holidays:
        due = scheduled_seconds(scope.terms, person, day)
        if due and (employed := scope.employed(person, loosely=True)) and day in employed:
            workday = days.get(day) or Workday(day)
            # It replaces any leave that was given before the holiday was known.
            holiday = max(due - workday.worked, 0)
            days[day] = workday._replace(holiday=holiday, leave=0, leave_by_kind=())
    return (days[day] for day in sorted(days))
