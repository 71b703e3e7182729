"""Shifts to a timesheet: a line for each, the late and the absent, and totals."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import lru_cache
from itertools import groupby
from typing import Final, NamedTuple

from facedesk.core.hours.stays import FAULTS, Flag, Shift
from facedesk.core.records.days import Days
from facedesk.core.records.person import Person
from facedesk.core.records.schedule import Expected
from facedesk.core.records.text import names_fit, normal_id

_DAY: Final = timedelta(days=1)
_NONE: Final = timedelta()


class Line(NamedTuple):
    """A shift, or an absence if it has none. `start` and `end` are local, for showing."""

    person: Person
    date: date
    shift: Shift | None = None
    start: datetime | None = None
    end: datetime | None = None
    worked: timedelta = _NONE
    late: timedelta = _NONE
    flag: Flag | None = Flag.ABSENT

    @property
    def minutes_late(self) -> int:
        return int(self.late.total_seconds()) // 60

    @property
    def clock_times(self) -> tuple[str, str]:
        """In and out for a narrow column, such as "22:00" and "06:00 +1"."""
        start, end = (f"{time:%H:%M}" if time else "" for time in (self.start, self.end))
        days = (self.end.date() - self.date).days if self.end else 0
        return start, f"{end} +{days}" if days > 0 else end


@dataclass(frozen=True, slots=True)
class Total:
    """`days` counts the dates with a shift, and `to_check` the shifts that need correcting."""

    person: Person
    days: int
    worked: timedelta
    late: int
    absent: int
    to_check: int


@dataclass(frozen=True, slots=True)
class Timesheet:
    """Lines are grouped by person, in order of name, and then by time."""

    days: Days
    lines: Sequence[Line]
    organisation: str = ""
    timezone: str = "UTC"
    totals: Sequence[Total] = field(init=False)

    def __post_init__(self) -> None:
        totals = [_total(lines) for lines in self.by_person()]
        object.__setattr__(self, "totals", totals)

    @property
    def worked(self) -> timedelta:
        return sum((total.worked for total in self.totals), timedelta())

    @property
    def to_check(self) -> int:
        return sum(total.to_check for total in self.totals)

    def by_person(self) -> Iterator[list[Line]]:
        return (list(lines) for _, lines in groupby(self.lines, lambda line: line.person.id))

    def matching(self, text: str) -> "Timesheet":
        """Narrow to the person whose ID is `text`, or else to those whose names contain it."""
        people = [total.person for total in self.totals]
        ids = {person.id for person in people if person.id == normal_id(text)} or {
            person.id for person in people if names_fit(text, person.name)
        }
        if len(ids) == len(people):
            return self
        return replace(self, lines=[line for line in self.lines if line.person.id in ids])

    def exceptions_first(self) -> list[Line]:
        rank: dict[Flag | None, int] = {flag: place for place, flag in enumerate(Flag)}
        rank[None] = rank[Flag.ON_SITE]
        return sorted(self.lines, key=lambda line: rank[line.flag])

    def arrivals_by_hour(self) -> Counter[int]:
        return Counter(line.start.hour for line in self.lines if line.start)


@dataclass(frozen=True, slots=True)
class Duty:
    """One stretch of expected hours, in UTC, and the local date on which it begins."""

    date: date
    start: datetime
    end: datetime


@lru_cache(maxsize=256)
def duties(expected: Expected, days: Days, zone: tzinfo) -> Sequence[Duty]:
    def moment(day: date, minutes: int) -> datetime:
        return (datetime.combine(day, time(), zone) + timedelta(minutes=minutes)).astimezone(UTC)

    return [Duty(d, moment(d, a), moment(d, b)) for d in days for a, b in expected.on(d)]


def lines_of(
    person: Person, shifts: Sequence[Shift], due: Iterable[Duty], grace: timedelta, now: datetime
) -> list[Line]:
    """Return a line for each shift, and one for each duty now begun that no shift touches."""
    absences, late = [], {}
    times = [shift.first.time for shift in shifts]
    for duty in due:
        nearby = shifts[bisect_left(times, duty.start - _DAY) : bisect_left(times, duty.end + _DAY)]
        shift = _first_to_touch(duty, nearby)
        if shift is None:
            if now - duty.start > grace:
                absences.append(Line(person, duty.date))
        elif shift.start and shift.start.time - duty.start > grace:
            late[shift.first.id] = shift.start.time - duty.start
    lines = [_line(person, shift, late.get(shift.first.id, _NONE)) for shift in shifts]
    return sorted(absences + lines, key=lambda line: line.date) if absences else lines


def decimal_hours(worked: timedelta) -> float:
    return worked.total_seconds() / 3600


def hours_and_minutes(worked: timedelta) -> str:
    """Return "12:40", to the nearest minute."""
    hours, minutes = divmod((int(worked.total_seconds()) + 30) // 60, 60)
    return f"{hours}:{minutes:02}"


def _first_to_touch(duty: Duty, shifts: Iterable[Shift]) -> Shift | None:
    # A shift that lacks one end is taken to be as long as the duty.
    length = duty.end - duty.start
    for shift in shifts:
        start = shift.start.time if shift.start else shift.first.time - length
        if start >= duty.end:
            break
        if (shift.end.time if shift.end else start + length) > duty.start:
            return shift
    return None


def _line(person: Person, shift: Shift, late: timedelta) -> Line:
    first = shift.first.local
    start, end = (first, shift.end.local if shift.end else None) if shift.start else (None, first)
    flag = Flag.LATE if late and shift.flag in (None, Flag.ON_SITE) else shift.flag
    return Line(person, first.date(), shift, start, end, shift.worked, late, flag)


def _total(lines: Sequence[Line]) -> Total:
    return Total(
        lines[0].person,
        days=len({line.date for line in lines if line.shift}),
        worked=sum((line.worked for line in lines), timedelta()),
        late=sum(bool(line.late) for line in lines),
        absent=sum(line.shift is None for line in lines),
        to_check=sum(line.flag in FAULTS for line in lines),
    )
