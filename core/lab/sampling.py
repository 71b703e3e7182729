"""Seeded choices of people, pairs and trials. `people` names the person in each row."""

from dataclasses import dataclass
from typing import Final, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr

FEWEST_PEOPLE: Final = 2
MOST_SAME_PAIRS: Final = 100_000
MOST_DIFFERENT_PAIRS: Final = 1_000_000
TRIALS: Final = 1000
MOST_WAYS: Final = 21

Rows = NDArray[np.intp]
Mask = NDArray[np.bool_]


@dataclass(frozen=True, slots=True, eq=False)
class Groups:
    """`rows` lists the rows person by person: person p has `sizes[p]` of them from `starts[p]`."""

    rows: Rows
    starts: Rows
    sizes: Rows

    @classmethod
    def of(cls, people: ArrayLike) -> Self:
        _, labels, sizes = np.unique(people, return_inverse=True, return_counts=True)
        return cls(np.argsort(labels, kind="stable"), sizes.cumsum() - sizes, sizes)

    def own(self, person: int) -> Rows:
        return self.rows[self.starts[person] : self.starts[person] + self.sizes[person]]


def split_by_person(people: ArrayLike, held_out: int, seed: int = 0) -> tuple[Mask, Mask]:
    """Return the rows to train on, and the rows of `held_out` people who have none of those."""
    names, labels = np.unique(people, return_inverse=True)
    chosen = np.random.default_rng(seed).permutation(len(names))[labels] < held_out
    return ~chosen, chosen


def is_enough(people: ArrayLike) -> bool:
    return bool((Groups.of(people).sizes > 1).sum() >= FEWEST_PEOPLE)


def require_enough(people: ArrayLike) -> None:
    if not is_enough(people):
        sizes = Groups.of(people).sizes
        raise UserError(
            tr(
                "There is too little to measure. It takes {fewest_people} people whose "
                "face is in two photos or more, each in a sub-folder. This has {sizes}."
            ).format(fewest_people=FEWEST_PEOPLE, sizes=(sizes > 1).sum())
        )


def sample_pairs(people: ArrayLike, seed: int = 0) -> tuple[Rows, Rows]:
    """Return the same pairs and the different pairs, two rows a line: all of them, or a sample."""
    require_enough(people)
    groups, random = Groups.of(people), np.random.default_rng(seed)
    place = np.arange(len(groups.rows))
    ends = (groups.starts + groups.sizes).repeat(groups.sizes)
    same = _pairs(place + 1, ends - place - 1, MOST_SAME_PAIRS, random)
    different = _pairs(ends, len(place) - ends, MOST_DIFFERENT_PAIRS, random)
    return groups.rows[same], groups.rows[different]


def _pairs(firsts: Rows, counts: Rows, most: int, random: np.random.Generator) -> Rows:
    """Choose among the pairs of each place i with the `counts[i]` places from `firsts[i]` on."""
    ends, total = counts.cumsum(), int(counts.sum())
    numbers = np.sort(random.choice(total, min(total, most), replace=False, shuffle=False))
    left = ends.searchsorted(numbers, "right")
    return np.column_stack([left, firsts[left] + numbers - (ends - counts)[left]])


def one_shot_trials(people: ArrayLike, seed: int = 0) -> tuple[Rows, Rows]:
    """Return each trial's probe and its candidates: another photo of that person, then others.

    The others are all different people. Where there are too few, people return with new photos.
    """
    require_enough(people)
    groups, random = Groups.of(people), np.random.default_rng(seed)
    others, wanted = len(groups.sizes) - 1, MOST_WAYS - 1
    rounds, turn = np.divmod(np.arange(wanted), others)
    probes, candidates = [], []
    for person in random.choice(np.flatnonzero(groups.sizes > 1), TRIALS):
        probe, twin = random.choice(groups.own(person), 2, replace=False)
        rivals = random.choice(others, min(others, wanted), replace=False)
        rivals += rivals >= person
        photo = random.integers(groups.sizes[rivals])[turn] + rounds
        rivals = rivals[turn]
        probes.append(probe)
        candidates.append(
            [twin, *groups.rows[groups.starts[rivals] + photo % groups.sizes[rivals]]]
        )
    return np.array(probes), np.array(candidates)
