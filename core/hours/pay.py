"""Pay rules: from a person's stays to the regular, overtime and double hours of each workday."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date
from typing import Final, NamedTuple

from facedesk.core.hours.stays import FAULTS, Stay
from facedesk.core.hours.terms import utc_offset
from facedesk.core.records.days import WEEKDAYS
from facedesk.core.records.settings import Settings, Value
from facedesk.core.system.language import later

_NONE: Final[dict[str, Value]] = {
    "weekly_overtime_hours": 0,
    "daily_overtime_hours": 0,
    "daily_double_hours": 0,
    "seventh_day": False,
}
PRESETS: Final[dict[str, dict[str, Value]]] = {
    later("No overtime"): _NONE,
    later("US federal"): _NONE | {"weekly_overtime_hours": 40},
    later("California"): {
        "weekly_overtime_hours": 40,
        "daily_overtime_hours": 8,
        "daily_double_hours": 12,
        "seventh_day": True,
    },
}
WEEKLY_RULES: Final = ("weekly_overtime_hours", "seventh_day")
UNPAID: Final = "unpaid"
"""The one kind of leave that counts for no paid hours."""

_SEVENTH_DAY_DOUBLE: Final = 8 * 3600
_NEXT_WORKDAY: Final = 20 * 3600


class Workday(NamedTuple):
    """One date's hours by kind, in seconds. `leave` is the paid part of `leave_by_kind`.

    `to_check` counts the stays that need correcting.
    """

    date: date
    regular: int = 0
    overtime: int = 0
    double: int = 0
    holiday: int = 0
    leave: int = 0
    to_check: int = 0
    leave_by_kind: tuple[tuple[str, int], ...] = ()

    @property
    def worked(self) -> int:
        return self.regular + self.overtime + self.double

    @property
    def paid(self) -> int:
        return self.worked + self.holiday + self.leave

    def negated(self) -> "Workday":
        kinds = tuple((kind, -length) for kind, length in self.leave_by_kind)
        return Workday._make((self.date, *(-figure for figure in self[1:7]), kinds))


def added_up(workdays: Iterable[Workday], day: date = date.min) -> Workday:
    _, *figures, leave = zip(Workday(day), *workdays, strict=True)
    kinds: Counter[str] = Counter()
    for pairs in filter(None, leave):
        kinds.update(dict(pairs))
    return Workday._make((day, *map(sum, figures), tuple(x for x in sorted(kinds.items()) if x[1])))


def by_the_day(day: date, stays: Sequence[Stay], rules: Settings) -> Workday:
    """Apply rounding, the automatic break and daily overtime to the stays of one workday."""
    regular = overtime = double = to_check = 0
    shifts: list[list[tuple[int, int]]] = []
    for stay in stays:
        to_check += stay.flag in FAULTS
        if stay.paid and stay.began and stay.ended:
            span = (stay.began, stay.ended)
            if rules.round_minutes:
                span = (
                    _rounded(stay.began, stay.zone, rules),
                    _rounded(stay.ended, stay.zone, rules),
                )
            # Someone due at midnight may begin two shifts on one date, at 00:05 and at 23:55.
            if shifts and span[0] - shifts[-1][0][0] < _NEXT_WORKDAY:
                shifts[-1].append(span)
            else:
                shifts.append([span])
    for spans in shifts:
        worked = less_break(spans, rules)
        single = plain = worked
        if rules.daily_double_hours or rules.daily_overtime_hours:
            single = min(worked, round(rules.daily_double_hours * 3600) or worked)
            plain = min(single, round(rules.daily_overtime_hours * 3600) or single)
        regular += plain
        overtime += single - plain
        double += worked - single
    return Workday(day, regular, overtime, double, 0, 0, to_check)


def less_break(spans: Sequence[tuple[int, int]], rules: Settings) -> int:
    """Return the seconds in `spans`, less the automatic break. Gaps count towards that."""
    worked = sum([end - start for start, end in spans])
    if not rules.break_minutes or worked <= rules.break_after_hours * 3600:
        return worked
    punched = spans[-1][1] - spans[0][0] - worked
    return max(worked - max(rules.break_minutes * 60 - punched, 0), 0)


def by_the_week(workdays: Sequence[Workday], rules: Sequence[Settings]) -> list[Workday]:
    """Apply the seventh day and weekly overtime to workdays in order, each with its own rules.

    Only regular hours count towards the week's, so that no hour is overtime twice.
    """
    settled: list[Workday] = []
    week = regular = days_worked = 0
    for workday, rule in zip(workdays, rules, strict=True):
        number = workday.date.toordinal()
        begins = number - (number - 1 - WEEKDAYS.index(rule.week_start)) % 7
        if begins != week:
            # Not always empty: the day on which weeks begin may just have changed.
            earlier = [x for x in settled[-6:] if x.date.toordinal() >= begins and x.worked]
            week, regular, days_worked = begins, sum(x.regular for x in earlier), len(earlier)
        days_worked += workday.worked > 0
        if rule.seventh_day and days_worked == 7:
            double = max(workday.worked - _SEVENTH_DAY_DOUBLE, workday.double)
            workday = workday._replace(regular=0, overtime=workday.worked - double, double=double)
        limit = round(rule.weekly_overtime_hours * 3600)
        if limit and (over := min(regular + workday.regular - limit, workday.regular)) > 0:
            workday = workday._replace(
                regular=workday.regular - over, overtime=workday.overtime + over
            )
        regular += workday.regular
        settled.append(workday)
    return settled


def _rounded(time: int, zone: str, rules: Settings) -> int:
    """To the nearest multiple on the wall clock. Half-way goes up, in and out alike."""
    step = rules.round_minutes * 60
    past = (time + utc_offset(time, zone)) % 86_400 % step
    return time - past + step * (2 * past >= step)
