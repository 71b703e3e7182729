"""Each person's workdays as the records now stand, whether or not their period is closed."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta

from facedesk.core.hours.pay import (
    UNPAID,
    Workday,
    by_the_day,
    by_the_week,
    has_weekly_rules,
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
    read = Days(_start_of_first_week(scope, days), days.last)
    start = read.first.toordinal()
    found: dict[str, list[Workday]] = {person.uuid: [] for person in scope.people}
    for part, stays in live_stays(scope, read, progress):
        for person in scope.people:
            rules = terms.daily_rules(person, read)
            by_day: defaultdict[date, list[Stay]] = defaultdict(list)
            for stay in stays.pop(person.uuid, ()):
                by_day[stay.workday].append(stay)
            found[person.uuid] += [
                by_the_day(day, by_day[day], rules[day.toordinal() - start])
                for day in sorted(by_day)
                if part.first <= day <= part.last
            ]
    on_leave: defaultdict[str, list[Leave]] = defaultdict(list)
    for leave in leave_of(scope.store, days):
        on_leave[leave.person].append(leave)
    weekly = any(has_weekly_rules(rules) for rules in terms.rules_so_far())
    holidays = [day for day in terms.holidays if day in days]
    for person in scope.people:
        own = found[person.uuid]
        if weekly:
            rules = terms.daily_rules(person, read)
            own = by_the_week(own, [rules[x.date.toordinal() - start] for x in own])
        own = [workday for workday in own if workday.date >= days.first]
        if holidays or person.uuid in on_leave:
            own = list(_with_time_off(scope, person, own, holidays, on_leave[person.uuid]))
        found[person.uuid] = own
    return found


def scheduled_seconds(terms: Terms, person: Person, day: date) -> int:
    """Return what someone is paid for working exactly their expected hours on `day`."""
    spans = [(duty.start, duty.end) for duty in terms.duties(person, Days(day, day))]
    return less_break(spans, terms.rules(day, person))


def _start_of_first_week(scope: Scope, days: Days) -> date:
    """Overtime on the first days depends on the rest of their week."""
    first_days = Days(days.first, min(days.first + timedelta(5), days.last))
    lists = [scope.terms.daily_rules(person, first_days) for person in scope.people]
    starts = [
        Days.week_of(day, rules.week_start).first
        for daily in {id(daily): daily for daily in lists}.values()
        for day, rules in zip(first_days, daily, strict=True)
        if has_weekly_rules(rules)
    ]
    return min([days.first, *starts])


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
            days[day] = workday._replace(holiday=max(due - workday.paid, 0))
    return (days[day] for day in sorted(days))
