"""What a person's own record says about a punch: the usual times, and the usual lengths.

Everything here works on many people at once. `who` numbers them from 0, and `lean` runs from 1 for
a punch that is surely an arrival to -1 for one that is surely a departure.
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
    likeness = np.maximum(by_lag / (np.sqrt(shared) + 2), 0) ** 3
    # The days just before and after count for little: a mistake here would be theirs too.
    likeness[:, :3] *= (0, 0.1, 0.3)
    likeness /= likeness.max(axis=1, keepdims=True) + 1e-6
    weights = likeness[:, abs(np.arange(days)[:, None] - np.arange(days))]
    return look_up(weights @ arrivals, who, slot), look_up(weights @ departures, who, slot)


def unreliability(who: Ints, slot: Floats, lean: Floats, ins: Floats, outs: Floats) -> Floats:
    """Return for each punch, from 0 to a half, how little its person's usual times are worth.

    It is high for someone who both arrives and leaves at the same time of day, such as on 12-hour
    days and nights, unless their habits foretell even that.
    """
    foretold = lean * (ins - outs) / (ins + outs + 0.1)
    right, wrong = (
        np.bincount(who, np.maximum(side * foretold, 0)) / (np.bincount(who, abs(lean)) + 1e-6)
        for side in (1, -1)
    )
    by_time = [
        calendar(who, slot % SLOTS, np.maximum(side * lean, 0), len(right), 1)[:, 0]
        for side in (1, -1)
    ]
    near = [counts + np.roll(counts, 1, 1) + np.roll(counts, -1, 1) for counts in by_time]
    mixed = np.minimum(*near).sum(axis=1) / (np.maximum(*near).sum(axis=1) + 1e-6)
    distrust: Floats = np.minimum(2 * wrong + mixed * (1 - right), 0.5)
    return distrust[who]


def usual_lengths(
    who: Ints, hours: Floats, seen: Floats, weight: Floats, anyones: Floats
) -> Floats:
    """Return how likely a gap of so many `hours` is for this person, as a share for each hour.

    It is learnt from the other lengths `seen`, each by its `weight`, on top of `anyones`.
    """
    width = _LONGEST_GAP + 3
    asked, places = (
        who * width + 1 + np.minimum(np.rint(lengths * 2), _LONGEST_GAP).astype(np.int64)
        for lengths in (hours, seen)
    )
    counts = np.bincount(places, weight, (who[-1] + 1) * width)
    # One is left out whatever this gap is taken for, so that it cannot vouch for itself.
    alike = np.maximum(counts[asked] - 1, 0) + (counts[asked - 1] + counts[asked + 1]) / 2
    learnt: Floats = (alike + 4 * anyones) / (np.maximum(np.bincount(who, weight)[who] - 1, 0) + 4)
    return np.where(hours * 2 < _LONGEST_GAP, learnt, anyones)


def _place(who: Ints, slot: Floats, days: int) -> tuple[Ints, Floats]:
    within = np.clip(slot, 0, days * SLOTS - 2)
    whole = within.astype(np.int64)
    return who * days * SLOTS + whole, within - whole
