"""What to train, and on whom."""

from dataclasses import dataclass, replace
from typing import Final, Literal

import numpy as np
from numpy.typing import ArrayLike

from facedesk.core.lab.datasets import Dataset
from facedesk.core.lab.sampling import Groups, Mask, split_by_person
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr

FEWEST_PEOPLE: Final = 12
FEWEST_TO_ADOPT: Final = 30
FEWEST_JUDGED: Final = 10
"""No model is adopted on the evidence of fewer held-out people."""
FEWEST_HELD_OUT: Final = 3
FEWEST_LEFT: Final = 8
MOST_PHOTOS: Final = 4000
MOST_PHOTOS_EACH: Final = 20

Recipe = Literal["head", "triplet"]
Mining = Literal["semi-hard", "random"]


@dataclass(frozen=True, slots=True)
class Plan:
    recipe: Recipe = "head"
    encoder: str = ""
    """The encoder set to start from, if not the site's."""
    augment: bool = False
    unfreeze: bool = False
    """Train the encoder's last layer along with the head."""
    mining: Mining = "semi-hard"
    margin: float = 0.8
    """In squared distance, where two strangers lie about 2 apart."""
    triplets: int = 20
    """For each person in each epoch."""
    epochs: int = 30
    held_out: int | None = None
    """How many people are kept for the final test, if not a quarter, or `FEWEST_JUDGED`."""
    seed: int = 0

    @property
    def frozen(self) -> bool:
        return self.recipe == "head" and not self.unfreeze


@dataclass(frozen=True, slots=True, eq=False)
class Split:
    """The rows to learn from, those that say when to stop, and those of the final test."""

    train: Mask
    validation: Mask
    test: Mask


def split_people(people: ArrayLike, plan: Plan) -> Split:
    """No person has rows in two parts. Everyone in `people` must have two rows or more."""
    count = len(np.unique(people))
    if count < FEWEST_PEOPLE:
        raise UserError(
            tr(
                "There is too little to train on. It takes at least {fewest_people} people "
                "with two usable photos each, and this has {count}."
            ).format(fewest_people=FEWEST_PEOPLE, count=count)
        )
    usual = max(count // 4, FEWEST_JUDGED * (count >= FEWEST_TO_ADOPT))
    held_out = usual if plan.held_out is None else plan.held_out
    if not FEWEST_HELD_OUT <= held_out <= count - FEWEST_LEFT:
        raise UserError(
            tr("Of these {count} people, from {least} to {most} can be held out.").format(
                count=count, least=FEWEST_HELD_OUT, most=count - FEWEST_LEFT
            )
        )
    rest, test = split_by_person(people, held_out, plan.seed)
    validation = np.zeros_like(test)
    stopping = max(FEWEST_HELD_OUT, (count - held_out) // 4)
    validation[rest] = split_by_person(np.asarray(people)[rest], stopping, plan.seed)[1]
    return Split(rest & ~validation, validation, test)


def has_second_photo(people: ArrayLike) -> Mask:
    """Return the rows of people who have another row."""
    _, labels, sizes = np.unique(people, return_inverse=True, return_counts=True)
    return np.asarray(sizes[labels] > 1)


def trainable(dataset: Dataset, seed: int) -> Dataset:
    """Keep people with two photos or more: a random choice of them, if memory calls for that."""
    groups, random = Groups.of(dataset.people), np.random.default_rng(seed)
    rows: list[int] = []
    for person in random.permutation(np.flatnonzero(groups.sizes > 1)):
        own = random.permutation(groups.own(person))[:MOST_PHOTOS_EACH]
        if len(rows) + len(own) > MOST_PHOTOS:
            break
        rows += own.tolist()
    rows.sort()
    people, photos = [dataset.people[row] for row in rows], [dataset.photos[row] for row in rows]
    return replace(dataset, people=people, photos=photos)
