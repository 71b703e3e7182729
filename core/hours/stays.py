"""Punches to shifts. Shifts are always derived, never stored."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from enum import StrEnum
from itertools import pairwise, zip_longest
from typing import Final, NamedTuple

from facedesk.core.records.punch import Direction, Punch
from facedesk.core.records.settings import Settings

CLOCK_SLACK: Final = timedelta(minutes=1)
"""A time server may nudge the clock back by this much without its counting as set back."""

_IN_AND_OUT: Final = (Direction.IN, Direction.OUT)


@dataclass(frozen=True, slots=True)
class Rules:
    repeat: timedelta = timedelta(minutes=5)
    longest: timedelta = timedelta(hours=16)
    grace: timedelta = timedelta(minutes=5)
    arrivals_only: bool = False

    @classmethod
    def of(cls, settings: Settings) -> "Rules":
        return cls(
            timedelta(minutes=settings.repeat_minutes),
            timedelta(hours=settings.longest_shift_hours),
            timedelta(minutes=settings.late_after_minutes),
            settings.desk_mode == "arrival-only",
        )


class Flag(StrEnum):
    """What a line of a timesheet has to say, the most pressing first."""

    NO_CHECK_OUT = "no_check_out"
    NO_CHECK_IN = "no_check_in"
    CLOCK_SET_BACK = "clock_set_back"
    UNCERTAIN = "uncertain"
    ABSENT = "absent"
    LATE = "late"
    ON_SITE = "on_site"


FAULTS: Final = frozenset(
    {Flag.NO_CHECK_OUT, Flag.NO_CHECK_IN, Flag.CLOCK_SET_BACK, Flag.UNCERTAIN}
)
"""The flags that call for a correction."""


class Shift(NamedTuple):
    """A stay on site. It belongs to the local date of its first punch.

    `first` is the check-in, unless that is missing. Only a shift with both ends is paid.
    """

    first: Punch
    start: Punch | None
    end: Punch | None
    flag: Flag | None = None

    @property
    def date(self) -> date:
        return self.first.local.date()

    @property
    def worked(self) -> timedelta:
        return self.end.time - self.start.time if self.start and self.end else timedelta()


def in_order(punches: Iterable[Punch]) -> list[Punch]:
    """Sort by time. At a handover within one second, the check-out comes first."""
    return sorted(punches, key=lambda p: (p.time, p.direction != "out", p.id))


def pair_punches(punches: Iterable[Punch], rules: Rules, now: datetime) -> list[Shift]:
    """Return one person's shifts in order of time, whatever the order of `punches`."""
    shifts: list[Shift] = []
    runs = list(_runs(in_order(punches), rules))
    for run, following in zip_longest(runs, runs[1:]):
        # Nearly every run is a plain check-in and check-out, and this way is twice as fast.
        if len(run) == 2 and (run[0].direction, run[1].direction) == _IN_AND_OUT:
            shifts.append(_shift(run[0], run[0], run[1], None))
            continue
        over = following is not None and following[0].time <= now
        paired = list(_pair_run(run, rules, None if over else now))
        if paired[-1].flag is Flag.NO_CHECK_OUT:
            paired[:-1] = [_doubt(shift, after) for shift, after in pairwise(paired)]
        shifts += paired
    return shifts


def starts_afresh(earlier: Punch, later: Punch, rules: Rules) -> bool:
    """Do the punches from `later` on pair in the same way whatever came before `earlier`?

    A report reads outwards to such a point on both sides, so its range never changes its answer.
    """
    gap = later.time - earlier.time
    if gap > rules.longest:
        return True
    if gap < rules.repeat or not gap:
        return False
    if later.direction is None:
        return rules.arrivals_only or earlier.direction is Direction.ARRIVAL
    return not later.direction.leaves


def _runs(ordered: Sequence[Punch], rules: Rules) -> Iterator[Sequence[Punch]]:
    begin = 0
    for index, (earlier, later) in enumerate(pairwise(ordered), 1):
        if starts_afresh(earlier, later, rules):
            yield ordered[begin:index]
            begin = index
    if ordered:
        yield ordered[begin:]


def _pair_run(run: Sequence[Punch], rules: Rules, now: datetime | None) -> Iterator[Shift]:
    """`now` is None when later punches show that the run's last shift is over."""
    start: Punch | None = None
    previous: Punch | None = None
    heading: Direction | None = None
    for punch in run:
        close = previous is not None and _repeats(previous, punch, rules)
        previous = punch
        if close and punch.direction in (None, heading):
            continue
        leaving = start if start and punch.time - start.time <= rules.longest else None
        usual = Direction.ARRIVAL if rules.arrivals_only else Direction.IN
        heading = punch.direction or (Direction.OUT if leaving else usual)
        if heading.leaves and leaving:
            yield _shift(leaving, leaving, punch, None)
        else:
            if start:
                yield _shift(start, start, None, Flag.NO_CHECK_OUT)
            if heading.leaves:
                yield _shift(punch, None, punch, Flag.NO_CHECK_IN)
            elif heading is Direction.ARRIVAL:
                yield _shift(punch, punch, None, None)
        start = punch if heading is Direction.IN else None
    if start:
        here = now is not None and -CLOCK_SLACK <= now - start.time <= rules.longest
        yield _shift(start, start, None, Flag.ON_SITE if here else Flag.NO_CHECK_OUT)


def _repeats(earlier: Punch, later: Punch, rules: Rules) -> bool:
    gap = later.time - earlier.time
    return (gap < rules.repeat or not gap) and not later.clock_set_back


def _shift(first: Punch, start: Punch | None, end: Punch | None, flag: Flag | None) -> Shift:
    if flag is None and (first.clock_set_back or (end and end.clock_set_back)):
        flag = Flag.CLOCK_SET_BACK
    return Shift(first, start, end, flag)


def _doubt(shift: Shift, following: Shift) -> Shift:
    """Flag what may be an evening at home, in a run of directionless punches that lacks one.

    The missing punch need not be the last: if it was a morning's, every later pair is inverted.
    """
    end = shift.end
    if shift.flag or end is None or end.direction or end.local.date() == shift.date:
        return shift
    inverted = shift.worked > following.first.time - end.time
    return shift._replace(flag=Flag.UNCERTAIN) if inverted else shift
