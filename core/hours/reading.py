"""Reports, from what the store holds."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import date, datetime, timedelta

from facedesk.core.hours.frozen import Closed
from facedesk.core.hours.pairing import month_of_stays
from facedesk.core.hours.report import Report, judge
from facedesk.core.hours.scope import Scope
from facedesk.core.hours.stays import Flag, Stay
from facedesk.core.records.days import Days
from facedesk.core.records.person import Person
from facedesk.core.store.database import Store
from facedesk.core.store.terms import leave_of
from facedesk.core.system.progress import Progress, unwatched


def report(
    store: Store,
    days: Days,
    now: datetime,
    *,
    person_id: str | None = None,
    department: str | None = None,
    progress: Progress = unwatched,
) -> Report:
    """Return the stays and absences of `days`. A day's lines are the same in any range."""
    with store.snapshot():
        return report_of(Scope.chosen(store, now, person_id, department), days, progress)


def report_of(scope: Scope, days: Days, progress: Progress = unwatched) -> Report:
    """Days in a closed period read as they did when it was closed."""
    closed = Closed(scope.store)
    lines = closed.stays(scope, days)
    for part in closed.open_parts(days):
        for month, found in live_lines(scope, part, progress):
            for who, own in found.items():
                lines[who] += [line for line in own if month.first <= line.date <= month.last]
    kept: list[Stay] = []
    for person in scope.people:
        own = sorted(lines.pop(person.uuid, ()), key=lambda line: line.date)
        kept += [x for x in own if scope.counts(person, x.date)] if scope.departments else own
    settings = scope.terms.rules(days.last)
    return Report(days, kept, settings.organisation, settings.timezone)


def live_stays(
    scope: Scope, days: Days, progress: Progress = unwatched, before: int = 0
) -> Iterator[tuple[Days, dict[str, list[Stay]]]]:
    """Yield the part of `days` in each month, with the stays of it and a day on either side.

    They reach back `before` more days, which are then read as that month reads them.
    """
    months = list(days.widened(0).months())
    for done, month in enumerate(months):
        progress(done, len(months))
        if (part := month.overlap(days)) and scope.people:
            read = Days(part.first - timedelta(before), part.last)
            yield part, month_of_stays(scope.store, scope.terms, scope.people, read, scope.now)


def live_lines(
    scope: Scope, days: Days, progress: Progress = unwatched
) -> Iterator[tuple[Days, dict[str, list[Stay]]]]:
    """As `live_stays`, with the late ones marked and the absences added."""
    terms, now = scope.terms, int(scope.now.timestamp())
    for part, stays in live_stays(scope, days, progress):
        on_leave: defaultdict[str, set[date]] = defaultdict(set)
        for leave in leave_of(scope.store, part.widened(1)):
            on_leave[leave.person].add(leave.day)
        for person in scope.people:
            if absent := _judge(scope, person, stays, part.widened(1), on_leave, now):
                stays[person.uuid] += (
                    Stay(terms.as_on(person, day), day, day, None, None, "UTC", 0, Flag.ABSENT)
                    for day in absent
                )
        yield part, stays


def _judge(
    scope: Scope,
    person: Person,
    stays: Mapping[str, list[Stay]],
    days: Days,
    on_leave: Mapping[str, set[date]],
    now: int,
) -> list[date]:
    duties = scope.terms.duties(person, days)
    if not duties or not (employed := scope.employed(person)):
        return []
    rules = scope.terms.daily_rules(person, days)
    first, last, start = employed.first, employed.last, days.first.toordinal()
    excused = scope.terms.holidays.keys() | on_leave[person.uuid]
    due = [
        (duty, rules[duty.date.toordinal() - start].late_after_minutes * 60)
        for duty in duties
        if first <= duty.date <= last and duty.date not in excused
    ]
    return judge(stays[person.uuid], due, now)
