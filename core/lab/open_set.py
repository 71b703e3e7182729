"""The desk's own task: some people are enrolled, and everyone else must get no name."""

from collections import Counter
from dataclasses import dataclass
from typing import Final, get_args

import numpy as np
from numpy.typing import NDArray

from facedesk.core.faces.matching.calibration import Calibration
from facedesk.core.faces.matching.gallery import Gallery, template_bytes
from facedesk.core.faces.vision.face import Floats
from facedesk.core.lab.sampling import Groups, Mask, Rows
from facedesk.core.records.settings import TYPES
from facedesk.core.system.progress import Progress, unwatched

SHOTS: Final = (1, 3)
STRICTNESSES: Final[tuple[int, ...]] = get_args(TYPES["strictness"])
MOST_TRIES: Final = 10_000
_FOLDS: Final = 5


@dataclass(frozen=True, slots=True)
class OpenSet:
    """Counts of photos, tried against a gallery of about `enrolled` people with `shots` each."""

    shots: int
    strictness: int
    enrolled: int
    tries: int
    right_name: int
    wrong_name: int
    stranger_tries: int
    strangers_named: int


def open_set(
    calibration: Calibration,
    templates: Floats,
    people: NDArray[np.str_],
    good: Mask,
    seed: int = 0,
    progress: Progress = unwatched,
    most_tries: int = MOST_TRIES,
) -> list[OpenSet]:
    """Leave each fifth of the people out of the gallery in turn, to be its strangers.

    A photo is tried once as a stranger's and, unless it was enrolled, once as a known person's.
    One that is not `good` is never enrolled and gets no name, as at the desk.
    """
    groups, random = Groups.of(people), np.random.default_rng(seed)
    folds = np.empty(len(people), np.intp)
    folds[groups.rows] = (random.permutation(len(groups.sizes)) % _FOLDS).repeat(groups.sizes)
    table = []
    for stage, shots in enumerate(SHOTS):
        enrolled, spare = _enroll(groups, good, shots, random)
        known = random.permutation(spare)[:most_tries]
        strangers = random.permutation(len(people))[:most_tries]
        tried: Counter[bool] = Counter()
        named: Counter[tuple[int, bool, bool]] = Counter()
        sizes, steps = [], len(known) + len(strangers)
        for fold in range(_FOLDS):
            kept = enrolled[folds[enrolled] != fold]
            if not len(kept):
                continue
            rows = ((str(people[row]), template_bytes(templates[row])) for row in kept)
            gallery = Gallery(calibration, rows)
            sizes.append(len(gallery.people))
            members = known[folds[known] == (fold + 1) % _FOLDS]
            for row in (*members, *strangers[folds[strangers] == fold]):
                progress(stage * steps + tried.total(), len(SHOTS) * steps)
                member = bool(folds[row] != fold)
                tried[member] += 1
                names = _names(gallery, templates[row]) if good[row] else {}
                named.update((level, member, name == people[row]) for level, name in names.items())
        table += [
            OpenSet(
                *(shots, level, round(np.mean(sizes))),
                *(tried[True], named[level, True, True], named[level, True, False]),
                *(tried[False], named[level, False, False]),
            )
            for level in STRICTNESSES
            if tried[True] and tried[False]
        ]
    return table


def _enroll(
    groups: Groups, good: Mask, shots: int, random: np.random.Generator
) -> tuple[Rows, Rows]:
    """Return the shots of everyone who has enough and a photo to spare, and their other photos."""
    enrolled: list[int] = []
    spare: list[int] = []
    for person in np.flatnonzero(groups.sizes > shots).tolist():
        own = random.permutation(groups.own(person))
        if len(chosen := own[good[own]][:shots].tolist()) == shots:
            enrolled += chosen
            spare += [row for row in own.tolist() if row not in chosen]
    return np.array(enrolled, np.intp), np.array(spare, np.intp)


def _names(gallery: Gallery, probe: Floats) -> dict[int, str]:
    """Return the name given at each strictness that gives one."""
    names = {}
    for level in STRICTNESSES:
        gallery.strictness = level
        if (name := gallery.judge(probe).person) is None:
            break
        names[level] = name
    return names
