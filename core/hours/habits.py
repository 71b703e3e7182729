"""What a person's own record says about a punch: the usual times, and the usual lengths.

Everything here works on many people at once. `who` numbers them from 0, and `lean` runs from 1 for
a punch that is surely an arrival to -1 for one that is surely a departure. `run` numbers the
runs of working days, which days off divide.
"""

from typing import Final, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating]
Ints: TypeAlias = NDArray[np.int64]

SLOTS: Final = 48
"""A day is divided into half hours."""
_LONGEST_GAP: Final = 80
"""Gaps are counted by the half hour up to this many. Longer ones are all alike."""
_ENOUGH_PUNCHES: Final = 19.5
"""Fewer may all be from the day shifts of someone who also works nights."""
_OWN_RUN: Final = 0.15
"""The weight of gaps in the same run of working days, which are misread all together."""


def calendar(who: Ints, slot: Floats, weight: Floats, people: int, days: int) -> Floats:
    """Add up weights by person, day and half hour, each shared between its two nearest slots."""
    size = people * days * SLOTS
    place, part = _place(who, slot, days)
    sums = np.bincount(np.r_[place, place + 1], np.r_[weight * (1 - part), weight * part], size)
    return sums.astype(np.float32).reshape(people, days, SLOTS)


def look_up(sums: Floats, who: Ints, slot: Floats) -> Floats:
    place, part = _place(who, slot, sums.shape[1])
    flat = sums.reshape(-1)
    return flat[place] * (1 - part) + flat[place + 1] * part


def usual_times(
    who: Ints, slot: Floats, lean: Floats, people: int, days: int
) -> tuple[Floats, Floats]:
    """Count the arrivals and the departures at each punch's time of day, on days like its own.

    Two days are alike if the person's record tends to repeat after that many days. For fixed hours
    that is any number; for a rotation it is the length of the cycle.
    """
    arrivals, departures = (
        calendar(who, slot, np.maximum(side * lean, 0), people, days) for side in (1, -1)
    )
    signed = arrivals - departures
    agreement = signed @ signed.transpose(0, 2, 1)
    by_lag = np.stack([np.trace(agreement, lag, 1, 2) for lag in range(days)], axis=1)
    energy = np.diagonal(agreement, 0, 1, 2)
    shared = np.cumsum(energy, 1)[:, ::-1] * np.cumsum(energy[:, ::-1], 1)[:, ::-1]
    likeness = np.maximum(by_lag / (np.sqrt(shared) + 2), 0) ** 2
    # The nearest days count for little or nothing: a mistake here would be theirs too.
    likeness[:, :3] *= (0, 0, 0.3)
    likeness /= likeness.max(axis=1, keepdims=True) + 1e-6
    weights = likeness.take(abs(np.arange(days)[:, None] - np.arange(days)), axis=1)
    return look_up(weights @ arrivals, who, slot), look_up(weights @ departures, who, slot)


def other_runs(who: Ints, run: Ints, slot: Floats, lean: Floats) -> tuple[Floats, Floats, Floats]:
    """Look at the person's other runs of working days, whatever their place in the week or cycle.

    Return for each punch how mixed they are, from 0 to 1 for someone who arrives and leaves at the
    same times of day, and then the arrivals and the departures at its own time. Those two are 0
    unless the runs are many and keep to fixed hours.
    """
    runs = int(run[-1]) + 1
    owner = who[np.searchsorted(run, np.arange(runs))]
    near = []
    for side in (1, -1):
        own = calendar(run, slot % SLOTS, np.maximum(side * lean, 0), runs, 1)[:, 0]
        all_runs = np.add.reduceat(own, np.searchsorted(owner, np.arange(who[-1] + 1)))
        others = all_runs[owner] - own
        near.append(others + np.roll(others, 1, 1) + np.roll(others, -1, 1))
    mixed = np.minimum(*near).sum(axis=1) / (np.maximum(*near).sum(axis=1) + 1e-3)
    punches = (near[0] + near[1]).sum(axis=1) / 3
    trust = 0.5 * np.maximum(1 - 8 * mixed, 0) * (punches > _ENOUGH_PUNCHES)
    at = np.rint(slot).astype(np.int64) % SLOTS
    return mixed[run], trust[run] * near[0][run, at], trust[run] * near[1][run, at]


def foretold(who: Ints, lean: Floats, ins: Floats, outs: Floats) -> Floats:
    """Return for each punch the share of its person's directions that their habits foretell."""
    right = np.maximum(lean * (ins - outs) / (ins + outs + 0.1), 0)
    share: Floats = np.bincount(who, right) / (np.bincount(who, abs(lean)) + 1e-6)
    return share[who]


def usual_lengths(
    who: Ints, run: Ints, hours: Floats, seen: Floats, weight: Floats, anyones: Floats
) -> Floats:
    """Return how likely a gap of so many `hours` is for this person, as a share for each hour.

    It is learnt from the other lengths `seen`, each by its `weight`, on top of `anyones`.
    """
    width = _LONGEST_GAP + 3
    asked, places = (
        1 + np.minimum(np.rint(lengths * 2), _LONGEST_GAP).astype(np.int64)
        for lengths in (hours, seen)
    )

    def tally(group: Ints) -> Floats:
        counts = np.bincount(group * width + places, weight, (group[-1] + 1) * width)
        at = group * width + asked
        return np.stack(
            [counts[at], counts[at - 1] + counts[at + 1], np.bincount(group, weight)[group]]
        )

    same, near, total = tally(who) - (1 - _OWN_RUN) * tally(run)
    # One is left out whatever this gap is taken for, so that it cannot vouch for itself.
    same, total = np.maximum(same - _OWN_RUN, 0), np.maximum(total - _OWN_RUN, 0)
    learnt: Floats = (same + near / 2 + 4 * anyones) / (total + 4)
    return np.where(hours * 2 < _LONGEST_GAP, learnt, anyones)


def overrun(who: Ints, hours: Floats, side: Floats) -> Floats:
    """Return the odds that each gap of about 12 hours is a stay, going by its odd minutes.

    Most people punch a little before a shift and a little after it, so their stays run over 12
    hours and their rests fall short. By how much is learnt from their other such gaps, whose `side`
    runs from 1 for a stay to -1 for a rest. Without any, it is taken to be three minutes.
    """
    near = abs(hours - 12) < 1
    excess, weight = (hours - 12) * near, abs(side) * near
    others = np.bincount(who, weight)[who] - weight
    usual = (np.bincount(who, side * excess)[who] - side * excess + 8 * 0.05) / (others + 8)
    variance = (np.bincount(who, weight * excess**2)[who] + 4 * 0.05) / (others + 4)
    # Halved, because each punch ends one gap and begins the next.
    odds: Floats = np.exp(np.clip(0.5 * np.maximum(usual, 0) * excess / variance, -2, 2))
    return odds


def _place(who: Ints, slot: Floats, days: int) -> tuple[Ints, Floats]:
    within = np.clip(slot, 0, days * SLOTS - 2)
    whole = within.astype(np.int64)
    return who * days * SLOTS + whole, within - whole
