"""Which punches are arrivals: the one judgement behind the desk's card and every report.

Each person's punches form a hidden Markov chain. Between two punches lies a stay, time away, or a
punch that was missed, and each is more or less likely for a gap of that length. A first pass uses
what holds for anyone. Later passes add the person's own habits, as the pass before read them. A
stretch may also break with those habits, as when a day worker covers some nights.
"""

from dataclasses import dataclass
from typing import Final

import numpy as np

from facedesk.core.hours.habits import (
    SLOTS,
    Floats,
    Ints,
    foretold,
    look_up,
    other_runs,
    overrun,
    usual_lengths,
    usual_times,
)

MISSED: Final = 0.06
"""The chance that a punch is missed."""
ECHO_HOURS: Final = 0.5
"""Two punches in one direction within this time may be one and the same arrival or departure."""

# How common a gap of so many hours is, as a share for each hour.
_STAYS: Final = {
    0: 0.003,
    0.5: 0.008,
    1: 0.02,
    2: 0.05,
    4: 0.12,
    6: 0.09,
    8: 0.14,
    9: 0.12,
    10: 0.07,
    12: 0.05,
    12.75: 0.03,
    13.5: 0.012,
    16: 0.005,
    20: 0.005,
    24: 0.01,
    48: 0.002,
}
_AWAY: Final = {
    0: 0.08,
    0.25: 0.2,
    1: 0.15,
    1.5: 0.04,
    2: 0.02,
    5: 0.012,
    7: 0.005,
    8: 0.007,
    10: 0.02,
    12: 0.045,
    14: 0.07,
    16: 0.07,
    19: 0.035,
    22: 0.015,
    24: 0.015,
    30: 0.005,
    40: 0.005,
}
_ONE_OF_EACH: Final = {
    0: 0.001,
    0.5: 0.004,
    2: 0.02,
    4: 0.04,
    5: 0.04,
    8: 0.02,
    14: 0.015,
    18: 0.035,
    21: 0.04,
    24: 0.1,
    27: 0.03,
    32: 0.006,
    40: 0.005,
}
_AT_FIRST: Final = 0.35
_PASSES: Final = 2
_DAY_OFF: Final = 26
"""A gap of more hours than this ends a run of working days."""


@dataclass(frozen=True, slots=True)
class Evidence:
    """Punches in order of person and time. `who` numbers the people from 0.

    `slot` is the local time, in half hours since the first day began. `hours` is the time until
    the person's next punch, `longest` the longest shift, and `since_last` the time from each
    person's last punch until the end of what is known. `prior` holds each punch's weights for
    being an arrival and a departure. `due` is a calendar of scheduled starts less scheduled ends.
    """

    who: Ints
    slot: Floats
    hours: Floats
    longest: Floats
    prior: Floats
    may_echo: Floats
    unknown_before: Floats
    since_last: Floats
    due: Floats


@dataclass(frozen=True, slots=True)
class Inferred:
    """Each punch's chance of being an arrival, and how often the person punches at that time."""

    arrival: Floats
    usual: Floats


def infer(seen: Evidence) -> Inferred:
    people, days, _ = seen.due.shape
    hours, who = seen.hours, seen.who
    within = np.r_[who[1:] == who[:-1], False]
    stay, away, both = (_share(table, hours) for table in (_STAYS, _AWAY, _ONE_OF_EACH))
    # An evening at home is the mistake to fear: it is long, and it includes the small hours.
    overnight = (6 - seen.slot) % SLOTS < hours * 2
    awake = np.where(overnight, np.interp(hours, (12.75, 15, 20, 23), (1, 0.1, 0.1, 1)), 1)
    # A short break seldom lies between two stays that add up to more than a very long shift.
    sides = np.roll(hours, 1), np.roll(hours, -1)
    away *= np.where((hours < 5) & (np.add(*sides) > 15) & (np.maximum(*sides) < 13.5), 0.1, 1)
    due = look_up(seen.due, who, seen.slot)
    arrivals, departures = 4 * np.maximum(due, 0), 4 * np.maximum(-due, 0)
    # At first, lengths count for less. Otherwise long shifts with short rests would be read the
    # wrong way round, and then be learnt as a habit.
    first = away * (stay * awake / away) ** _AT_FIRST
    arrival = _chances(seen, first, away, both, MISSED / 3, arrivals, departures)
    # Around 12 hours they never count for more: a stay and a rest are too alike there.
    stay = awake * np.where(abs(hours - 12) < 2.5, away * (stay / away) ** _AT_FIRST, stay)
    run = np.cumsum(np.roll(hours > _DAY_OFF, 1)) - 1
    passes = []
    for _ in range(_PASSES):
        # Only what is nearly sure is learnt, or two doubtful weeks would vouch for each other.
        lean = np.sign(arrival - 0.5) * np.maximum(6 * abs(arrival - 0.5) - 2, 0)
        is_in, is_out = np.maximum(lean, 0), np.maximum(-lean, 0)
        stays, rests = within * is_in * np.roll(is_out, -1), within * is_out * np.roll(is_in, -1)
        pairs = stays * np.roll(rests, -1) + rests * np.roll(stays, -1)
        habit_in, habit_out = usual_times(who, seen.slot, lean, people, days)
        # One misread run can hide that the others repeat, so fixed hours are counted apart.
        mixed, fixed_in, fixed_out = other_runs(who, run, seen.slot, lean)
        unsettled = mixed * (1 - foretold(who, lean, habit_in, habit_out)) / 2
        arrival = _chances(
            seen,
            usual_lengths(who, run, hours, hours, stays, stay) * overrun(who, hours, stays - rests),
            usual_lengths(who, run, hours, hours, rests, away),
            usual_lengths(who, run, hours, hours + np.roll(hours, -1), pairs, both),
            MISSED,
            arrivals + habit_in + fixed_in,
            departures + habit_out + fixed_out,
            unsettled,
        )
        passes.append(arrival)
    # Each pass feeds on the one before, so the last alone is too sure of itself.
    return Inferred(np.mean(passes, axis=0), arrivals + departures + habit_in + habit_out)


def _chances(
    seen: Evidence,
    stay: Floats,
    away: Floats,
    both: Floats,
    missed: float,
    arrivals: Floats,
    departures: Floats,
    unsettled: Floats | float = 0,
) -> Floats:
    """Return each punch's chance of being an arrival, given the likelihood of each gap."""
    hours, count = seen.hours, len(seen.who)
    last = np.r_[seen.who[1:] != seen.who[:-1], True]
    gaps = np.empty((count, 2, 2))
    gaps[:, 0, 0] = gaps[:, 1, 1] = missed * both + 0.08 * seen.may_echo * (hours < ECHO_HOURS)
    gaps[:, 0, 1] = np.where(hours <= seen.longest, stay, 0) + missed**2 * away
    gaps[:, 1, 0] = away
    # From one person's last punch to the next person's first, nothing carries over.
    open_ended = np.where(seen.since_last <= seen.longest[last], 1, missed)
    ends = np.c_[open_ended, np.ones_like(open_ended)]
    begins = np.c_[np.ones_like(open_ended), np.maximum(seen.unknown_before, missed)]
    gaps[last] = ends[:, :, None] * np.roll(begins, -1, axis=0)[:, None, :]

    # The chance of breaking with habit, and of returning to it. Both are likelier after a rest.
    rested = hours > _DAY_OFF
    breaks, returns = np.where(rested, 0.01 + unsettled, 0.002), np.where(rested, 0.7, 0.1)
    breaks[last] = np.roll(breaks[last], -1)
    returns[last] = 1 - breaks[last]
    habits = np.stack([1 - breaks, breaks, returns, 1 - returns], axis=1).reshape(count, 2, 2)
    times = np.ones((count, 2, 2))
    times[:, 0] = np.c_[arrivals, departures] + 0.05
    times[:, 0] /= np.maximum(arrivals, departures)[:, None] + 0.05
    own = (times * seen.prior[:, None, :]).reshape(count, 4)

    steps = (habits[:, :, None, :, None] * gaps[:, None, :, None, :]).reshape(count, 4, 4)
    steps *= own[:, :, None]
    before, after = _sweep(steps[-1].sum(axis=0), steps, np.ones(4))
    states = before * np.einsum("nij,nj->ni", steps, after)
    chance: Floats = (states[:, 0] + states[:, 2]) / states.sum(axis=1)
    # Rounded, so that a tie falls the same way whoever else is read at the same time.
    return chance.round(5)


def _sweep(first: Floats, steps: Floats, last: Floats) -> tuple[Floats, Floats]:
    """The forward-backward algorithm: return the weights of the states before and after each step.

    Steps are multiplied in pairs, then pairs of pairs, so numpy does it all in a few calls.
    """
    count = len(steps)
    if count == 1:
        return first[None], last[None]
    if count % 2:
        steps = np.concatenate([steps, np.eye(4)[None]])
    left, right = steps[::2], steps[1::2]
    pairs = left @ right
    pairs /= np.einsum("nij->n", pairs)[:, None, None]
    before, after = (np.repeat(side, 2, axis=0) for side in _sweep(first, pairs, last))
    before[1::2] = np.einsum("ni,nij->nj", before[::2], left)
    after[::2] = np.einsum("nij,nj->ni", right, after[1::2])
    return before[:count], after[:count]


def _share(table: dict[float, float], hours: Floats) -> Floats:
    share: Floats = np.exp(np.interp(hours, list(table), np.log(list(table.values()))))
    return share
