"""Many people's punches as one table, in order of person and time, without the repeats."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from datetime import date
from itertools import repeat
from typing import Any, Final, TypeAlias

import numpy as np
from numpy.typing import NDArray

from facedesk.core.hours.habits import Ints
from facedesk.core.hours.terms import Terms, utc_offset
from facedesk.core.records.days import Days
from facedesk.core.records.person import Person
from facedesk.core.records.punch import Basis, Direction
from facedesk.core.store.timeline import Columns

Mask: TypeAlias = NDArray[np.bool_]

DAY: Final = 86_400
EPOCH: Final = date(1970, 1, 1).toordinal()
IN, OUT, ARRIVAL = 1, -1, 2
_SIDES: Final = {None: 0, Direction.IN: IN, Direction.ARRIVAL: ARRIVAL}


@dataclass(frozen=True, slots=True)
class Timeline:
    """A column for each fact. `who` is a place in a list of people, and times are in seconds.

    `local` is the time on the wall. `shown` is the direction on record, or 0: it is `fixed` if it
    was stated or is `alternated`, and otherwise only what the desk's card showed.
    """

    who: Ints
    time: Ints
    local: Ints
    zone: NDArray[np.object_]
    longest: Ints
    shown: Ints
    fixed: Mask
    alternated: Mask
    estimated: Mask
    unanswered: Mask
    on_break: Mask
    set_back: Mask

    def __len__(self) -> int:
        return len(self.who)

    def __getitem__(self, rows: Mask | Ints) -> "Timeline":
        return Timeline(*(getattr(self, column.name)[rows] for column in fields(self)))

    @property
    def gaps(self) -> Ints:
        """The time from each punch to the same person's next one, or a year if there is none."""
        gaps = np.full(len(self), 365 * DAY)
        np.copyto(gaps[:-1], np.diff(self.time), where=np.diff(self.who) == 0)
        return gaps


def timeline_of(columns: Columns, people: Sequence[Person], terms: Terms, days: Days) -> Timeline:
    """Arrange the punches of `people`. Each is read by the rules of its own day, within `days`."""
    places = {person.uuid: place for place, person in enumerate(people)}
    keys = {key: number for number, key in enumerate(sorted(columns.meanings))}
    kinds = [columns.meanings[key] for key in keys]
    who = np.fromiter(map(places.get, columns.people, repeat(-1)), np.int64)
    kind = np.fromiter(map(keys.__getitem__, columns.kinds), np.int64)
    time = np.array(columns.times, np.int64)
    sides = np.array([_SIDES.get(k.direction, OUT) for k in kinds], np.int64)
    # At a handover within one second, the check-out comes first.
    order = np.lexsort((kind, sides[kind] != OUT, time, who))[np.count_nonzero(who < 0) :]
    who, kind, time = who[order], kind[order], time[order]

    def column(values: list[Any], dtype: type = bool) -> NDArray[Any]:
        return np.array(values, dtype)[kind]

    local = time.copy()
    for zone in {k.zone for k in kinds}:
        there = column([k.zone == zone for k in kinds])
        quarters, back = np.unique(time[there] // 900, return_inverse=True)
        offsets = [utc_offset(quarter * 900, zone) for quarter in quarters.tolist()]
        local[there] += np.array(offsets, np.int64)[back]
    longest, window, arrivals_only = _rules(people, terms, days, who, local)
    shown = np.where(arrivals_only & (sides[kind] == 0), ARRIVAL, sides[kind])
    line = Timeline(
        *(who, time, local, column([k.zone for k in kinds], object), longest, shown),
        fixed=column([bool(k.direction) and k.basis is not Basis.INFERRED for k in kinds]),
        alternated=column([k.basis is Basis.ALTERNATED for k in kinds]),
        estimated=column([k.basis is Basis.ESTIMATED for k in kinds]),
        unanswered=column([k.at_a_desk and not k.direction for k in kinds]),
        on_break=column([k.direction is Direction.BREAK for k in kinds]),
        set_back=column([k.clock_set_back for k in kinds]),
    )
    return line[~_repeats(line, window)]


def _rules(people: Sequence[Person], terms: Terms, days: Days, who: Ints, local: Ints) -> Ints:
    """Return rows of each punch's longest shift, repeat time, and whether it is arrival-only."""
    daily = [terms.daily_rules(person, days) for person in people]
    distinct = {id(rules): rules for rules in daily}
    numbers = {key: number for number, key in enumerate(distinct)}
    table = [
        [
            (r.longest_shift_hours * 3600, r.repeat_minutes * 60, r.desk_mode == "arrival-only")
            for r in rules
        ]
        for rules in distinct.values()
    ]
    day = np.clip(local // DAY + EPOCH - days.first.toordinal(), 0, len(daily[0]) - 1)
    own: Ints = np.array(table, np.int64)[np.array([numbers[id(x)] for x in daily])[who], day]
    return own.T


def _repeats(line: Timeline, window: Ints) -> Mask:
    """Mark each punch that closely follows another, unless it states a different direction."""
    gaps = np.roll(line.gaps, 1)
    repeats: Mask = ((gaps < window) | (gaps == 0)) & ~line.set_back
    heading, previous = 0, -2
    for place in np.flatnonzero(repeats).tolist():
        if place != previous + 1:
            first = place - 1
            heading = line.shown[first] * (line.fixed[first] or line.shown[first] == ARRIVAL)
        if line.fixed[place] and line.shown[place] != heading:
            repeats[place], heading = False, line.shown[place]
        previous = place
    return repeats
