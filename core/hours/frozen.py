"""Closed periods' stays and workdays: written once at the closing, and read back ever after."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from functools import cache
from itertools import groupby
from typing import Any, Final, Literal

from facedesk.core.hours.pay import Workday, added_up
from facedesk.core.hours.scope import Scope
from facedesk.core.hours.stays import Flag, Stay
from facedesk.core.records.days import Days
from facedesk.core.records.period import Period
from facedesk.core.store import periods
from facedesk.core.store.database import Store

_DAY: Final = timedelta(1)
_date: Final = cache(date.fromisoformat)


class Closed:
    """The periods that are closed. If two desks closed the same day, the first counts."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.periods = periods.closed_periods(store)
        self._owner = {day: period for period in reversed(self.periods) for day in period.days}

    def period_of(self, day: date) -> Period | None:
        return self._owner.get(day)

    def next_open_day(self, day: date) -> date:
        while day in self._owner:
            day += _DAY
        return day

    def open_parts(self, days: Days) -> Iterator[Days]:
        first = self.next_open_day(days.first)
        while first <= days.last:
            closings = [period.days.first for period in self.periods if period.days.first > first]
            last = min([days.last, *(day - _DAY for day in closings)])
            yield Days(first, last)
            if last == days.last:
                return
            first = self.next_open_day(last + _DAY)

    def stays(self, scope: Scope, days: Days) -> defaultdict[str, list[Stay]]:
        found: defaultdict[str, list[Stay]] = defaultdict(list)
        people = {person.uuid: person for person in scope.people}
        for who, day, row in self._rows("stays", scope, days):
            workday, began, ended, zone, paid, flag, late = row
            person = scope.terms.as_on(people[who], day)
            flag = flag and Flag(flag)
            found[who].append(
                Stay(person, day, _date(workday), began, ended, zone, paid, flag, late)
            )
        return found

    def workdays(self, scope: Scope, days: Days) -> defaultdict[str, list[Workday]]:
        found: defaultdict[str, list[Workday]] = defaultdict(list)
        for who, day, row in self._rows("workdays", scope, days):
            found[who].append(_workday(day, row))
        for own in found.values():
            # Two people who were merged after the closing may both have had the same day.
            if len({workday.date for workday in own}) < len(own):
                by_day = groupby(sorted(own), lambda workday: workday.date)
                own[:] = [added_up(parts, day) for day, parts in by_day]
        return found

    def paid_adjustments(self) -> Iterator[tuple[Period, str, Workday]]:
        """Yield each adjustment with the period that it was paid in, and its person's UUID."""
        for period in self.periods:
            if self._owner[period.days.first] is period:
                for who, text in periods.frozen(self._store, period, "adjustments"):
                    for day, *row in json.loads(text):
                        yield period, who, _workday(_date(day), row)

    def _rows(
        self, part: Literal["stays", "workdays"], scope: Scope, days: Days
    ) -> Iterator[tuple[str, date, list[Any]]]:
        wanted = {person.uuid for person in scope.people}
        for period in self.periods:
            if within := period.days.overlap(days):
                own = {str(day) for day in within if self._owner[day] is period}
                for who, text in periods.frozen(self._store, period, part):
                    if who in wanted:
                        rows = json.loads(text)
                        yield from ((who, _date(x[0]), x[1:]) for x in rows if x[0] in own)


def written(rows: Iterable[Iterable[object]]) -> str:
    """Return workdays, or stays less their person, as they are stored."""
    return json.dumps(list(rows), default=str, separators=(",", ":"))


def _workday(day: date, row: list[Any]) -> Workday:
    return Workday._make((day, *row[:-1], tuple(map(tuple, row[-1]))))
