"""Punches to stays. Stays are worked out each time, until their pay period is closed.

A calendar month is always read together with the same days before and after it, whatever range
was asked for. That is why a range never changes an answer.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, timedelta
from typing import Final

import numpy as np

from facedesk.core.hours.directions import Decided, Scene, decide, foresee
from facedesk.core.hours.stays import Flag, Stay
from facedesk.core.hours.terms import Terms
from facedesk.core.hours.timeline import ARRIVAL, DAY, EPOCH, Timeline, timeline_of
from facedesk.core.records.days import Days
from facedesk.core.records.person import Person
from facedesk.core.records.punch import Basis, Direction
from facedesk.core.store.database import Store
from facedesk.core.store.timeline import Columns, Kind, all_stated, read_columns

_BEFORE, _AFTER = timedelta(24), timedelta(9)
_NEAR: Final = 7
"""Where every direction was stated, a stay depends on no punch more days away than this."""
_AT_A_TIME: Final = 125
"""So many people's tables fit in the processor's cache."""
_LONGEST_BREAK: Final = 4 * 3600
_OTHER_CLOCKS: Final = 15 * 60
"""Someone whom a desk with a fast clock has just checked in is on site."""
_FLAGS: Final = (None, *Flag)


def month_of_stays(
    store: Store, terms: Terms, people: Sequence[Person], days: Days, now: datetime
) -> dict[str, list[Stay]]:
    """Return by UUID, in order of time, the stays of `days` and of the day on either side.

    They are read with the month of the last day, and may begin up to a week before that month.
    """
    only = people[0].uuid if len(people) == 1 else None
    window = days.widened(_NEAR)
    if not all_stated(store, *_bounds(window), only):
        window = _window(days.last)
    start, end = _bounds(window)
    columns = _read(store, start, end, people)
    stays: defaultdict[str, list[Stay]] = defaultdict(list)
    if not columns.times:
        return stays
    days = days.widened(1)
    everyone = timeline_of(columns, people, terms, window)
    del columns
    scene = Scene(people, terms, window, min(end, int(now.timestamp())))
    for first in range(0, len(people), _AT_A_TIME):
        line = everyone[(everyone.who >= first) & (everyone.who < first + _AT_A_TIME)]
        visits = line.shown == ARRIVAL
        for stay in _paired(decide(line[~visits], scene), scene, days, int(now.timestamp())):
            stays[stay.person.uuid].append(stay)
        for stay in _arrivals(line[visits], people, days):
            stays[stay.person.uuid].append(stay)
    if (everyone.shown == ARRIVAL).any():
        for own in stays.values():
            own.sort(key=lambda stay: stay.time)
    for person in filter(terms.has_moved, people):
        own = stays[person.uuid]
        own[:] = [stay._replace(person=terms.as_on(person, stay.date)) for stay in own]
    return stays


def likely_direction(store: Store, terms: Terms, person: Person, now: datetime) -> Direction | None:
    """Return which way a punch made now would go, or None if the person must be asked."""
    today, time = terms.today(now), int(now.timestamp())
    window = _window(today)
    columns = read_columns(store, _bounds(window)[0], time + _OTHER_CLOCKS, person.uuid)
    # The clock was not set back, but that mark keeps the new punch from counting as a repeat.
    columns.meanings["now"] = Kind(None, Basis.UNKNOWN, terms.rules(today).timezone, True, True)
    columns.people.append(person.uuid)
    columns.times.append(max([time, *(other + 1 for other in columns.times)]))
    columns.kinds.append("now")
    line = timeline_of(columns, [person], terms, window)
    return foresee(line[line.shown != ARRIVAL], Scene([person], terms, window, time))


def _window(day: date) -> Days:
    month = Days.month_of(day)
    return Days(month.first - _BEFORE, month.last + _AFTER)


def _bounds(days: Days) -> tuple[int, int]:
    """In UTC, so that what is read does not depend on a time zone that may change."""
    start, end = days.bounds(UTC)
    return int(start.timestamp()), int(end.timestamp())


def _read(store: Store, start: int, end: int, people: Sequence[Person]) -> Columns:
    if len(people) > 50:
        return read_columns(store, start, end)
    columns = Columns([], [], [], {})
    for person in people:
        own = read_columns(store, start, end, person.uuid)
        columns.people.extend(own.people)
        columns.times.extend(own.times)
        columns.kinds.extend(own.kinds)
        columns.meanings.update(own.meanings)
    return columns


def _paired(decided: Decided, scene: Scene, days: Days, now: int) -> Iterator[Stay]:
    line, arrives = decided.line, decided.arrives
    if not len(line):
        return iter(())
    gaps, day = line.gaps, line.local // DAY + EPOCH

    def of_both(marks: np.ndarray) -> np.ndarray:
        either: np.ndarray = marks | np.roll(marks, -1)
        return either

    doubtful = of_both(~decided.sure)
    month = (line.local // DAY).astype("datetime64[D]").astype("datetime64[M]")
    # The next month may read a doubtful pair differently, so each month shows its own half.
    whole = arrives & ~np.roll(arrives, -1) & (gaps <= line.longest)
    whole &= ~(doubtful & (month != np.roll(month, -1)))
    # Hours from format 1 stay paid, even those that call for a look.
    kept = of_both(line.alternated) & ~of_both(~line.fixed)
    set_back = of_both(line.set_back)
    age = now - line.time
    latest = (line.time + gaps > now + _OTHER_CLOCKS) & (age >= -_OTHER_CLOCKS)
    latest &= age <= line.longest
    flags = {
        Flag.UNCERTAIN: np.where(
            whole,
            doubtful | of_both(decided.implausible),
            latest & ~decided.likely,
        ),
        Flag.CLOCK_SET_BACK: whole & set_back,
        Flag.ON_SITE: ~whole & arrives & latest,
        Flag.NO_CHECK_OUT: ~whole & arrives,
        Flag.NO_CHECK_IN: ~whole,
    }
    flag = np.select(list(flags.values()), [_FLAGS.index(flag) for flag in flags])
    paid = gaps * (whole & ((flag == 0) | kept))
    flag[(flag == 0) & of_both(line.estimated)] = _FLAGS.index(Flag.BREAK_ESTIMATED)
    began = line.time * arrives
    ended = np.where(whole, line.time + gaps, line.time * ~arrives)

    # A workday goes on across its breaks, but not beyond the next date.
    opens = np.roll(~whole & (gaps >= _LONGEST_BREAK), 1)
    workday = day[np.maximum.accumulate(np.arange(len(line)) * opens)]
    workday = np.where(day - workday == 1, workday, day)
    first, last = days.first.toordinal(), days.last.toordinal()
    rows = ~np.roll(whole, 1) & (day >= first) & (day <= last)
    dates = {number: date.fromordinal(number) for number in range(first - 1, last + 2)}
    people = scene.people
    table = (line.who, day, workday, began, ended, line.zone, paid, flag)
    return (
        Stay(people[who], dates[a], dates[b], start or None, end or None, zone, pay, _FLAGS[mark])
        for who, a, b, start, end, zone, pay, mark in zip(
            *(column[rows].tolist() for column in table), strict=True
        )
    )


def _arrivals(line: Timeline, people: Sequence[Person], days: Days) -> Iterator[Stay]:
    table = (line.who, line.local // DAY + EPOCH, line.time, line.zone)
    for who, number, time, zone in zip(*(column.tolist() for column in table), strict=True):
        if (day := date.fromordinal(number)) in days:
            yield Stay(people[who], day, day, time, None, zone)
