"""A site's own gallery: how well it works, who is alike, and who should enroll again."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Final

import numpy as np

from facedesk.core.faces import face_data
from facedesk.core.faces.matching.calibration import own_calibration
from facedesk.core.faces.matching.gallery import Gallery
from facedesk.core.faces.matching.templates import likeness
from facedesk.core.faces.matching.verdict import Candidate
from facedesk.core.faces.recogniser import Recogniser
from facedesk.core.lab.datasets import MOST_PHOTOS
from facedesk.core.lab.evaluation import Evaluation, template_scorer
from facedesk.core.lab.metrics import measure
from facedesk.core.lab.open_set import OpenSet, open_set
from facedesk.core.lab.sampling import FEWEST_PEOPLE, is_enough
from facedesk.core.lab.stages import stages
from facedesk.core.people.roster import all_people
from facedesk.core.records.person import Person
from facedesk.core.store.database import Store
from facedesk.core.system.language import tr
from facedesk.core.system.progress import Progress, unwatched

CLOSEST_PAIRS: Final = 20
_MOST_TRIES: Final = 2000
_PEOPLE_AT_ONCE: Final = 128
_GOOD_ENOUGH: Final = 0.9


class Weakness(Enum):
    """Why someone should enroll again, the most urgent first."""

    CONFUSABLE = auto()
    ODD_SHOT = auto()


class Assessment(Enum):
    EMPTY = auto()
    UNMEASURED = auto()
    WRONG_NAMES = auto()
    MISSES = auto()
    GOOD = auto()


@dataclass(frozen=True, slots=True)
class Advice:
    person: Person
    weakness: Weakness


@dataclass(frozen=True, slots=True)
class ClosePair:
    """`confusable` people score as one person would. The desk asks `marked` ones for a PIN."""

    first: Person
    second: Person
    score: float
    confusable: bool
    marked: bool


@dataclass(frozen=True, slots=True)
class SiteReview:
    """`evaluation` is None if too few people have two shots."""

    people: int
    evaluation: Evaluation | None
    closest: list[ClosePair]
    advice: list[Advice]

    @property
    def at_the_desk(self) -> OpenSet | None:
        """The trial most like the site: at its strictness, and with the most shots enrolled."""
        if self.evaluation is None:
            return None
        lines = [x for x in self.evaluation.open_set if x.strictness == self.evaluation.strictness]
        return max(lines, key=lambda line: line.enrolled * line.shots, default=None)

    @property
    def assessment(self) -> Assessment:
        if self.people < FEWEST_PEOPLE:
            return Assessment.EMPTY
        if (trial := self.at_the_desk) is None:
            return Assessment.UNMEASURED
        allowed = trial.stranger_tries / trial.strictness
        # A count this small wanders by about its square root.
        if trial.wrong_name or trial.strangers_named > allowed + 3 * allowed**0.5:
            return Assessment.WRONG_NAMES
        return (
            Assessment.GOOD if trial.right_name >= _GOOD_ENOUGH * trial.tries else Assessment.MISSES
        )


def review_site(store: Store, models: Path, progress: Progress = unwatched) -> SiteReview:
    """Work from the stored templates, in memory. Everyone is checked, and a sample is measured."""
    if (enrolled := face_data.count_faces(store)) < FEWEST_PEOPLE:
        return SiteReview(enrolled, None, [], [])
    loading, comparing, checking, measuring = stages(progress, 1, 2, 2, 5)
    recogniser = Recogniser(store, models, progress=loading)
    gallery = recogniser.gallery
    roster = {person.id: person for person in all_people(store)}
    marked = face_data.look_alikes(store)
    closest = [
        ClosePair(roster[first], roster[second], score, passes, (first, second) in marked)
        for first, second, score, passes in _closest_pairs(gallery, comparing)
        if first in roster and second in roster
    ]
    weaknesses = dict(_weaknesses(gallery, checking))
    for pair in closest:
        if pair.confusable and not pair.marked:
            weaknesses |= dict.fromkeys((pair.first.id, pair.second.id), Weakness.CONFUSABLE)
    advice = [Advice(roster[id_], why) for id_, why in weaknesses.items() if id_ in roster]
    advice.sort(key=lambda each: (each.weakness.value, each.person.name.casefold()))
    return SiteReview(
        len(gallery.people), _evaluate(recogniser, models, measuring), closest, advice
    )


def _closest_pairs(gallery: Gallery, progress: Progress) -> list[tuple[str, str, float, bool]]:
    """Pair each person with the likest of those after them, and judge the best as the desk does."""
    people = gallery.people
    if len(people) < 2:
        return []
    shots = [gallery.shots(person) for person in people]
    sizes = np.array([len(own) for own in shots])
    pooled = gallery.calibration.pool(np.concatenate(shots), sizes.cumsum() - sizes)
    found: list[tuple[float, int, int]] = []
    for start in range(0, len(people) - 1, _PEOPLE_AT_ONCE):
        progress(start, len(people))
        block = likeness(pooled[start:-1][:_PEOPLE_AT_ONCE], pooled[start:])
        block[np.tril_indices(len(block))] = -np.inf
        found += [
            (block[row, column], start + row, start + column)
            for row, column in enumerate(block.argmax(1))
        ]
    pairs = []
    for _, row, column in sorted(found, reverse=True)[:CLOSEST_PAIRS]:
        probe, other = pooled[row], people[column]
        score = gallery.score(probe, shots[column])
        bar = gallery.bar(probe, Candidate(other, score))
        pairs.append((people[row], other, score, score >= bar))
    return sorted(pairs, key=lambda pair: -pair[2])


def _weaknesses(gallery: Gallery, progress: Progress) -> Iterator[tuple[str, Weakness]]:
    bar = gallery.threshold(one_to_one=True)
    for done, person in enumerate(gallery.people):
        progress(done, len(gallery.people))
        shots = gallery.shots(person)
        if len(shots) == 1:
            continue
        alike = likeness(shots, shots)
        np.fill_diagonal(alike, -np.inf)
        oddest = alike.max(1).argmin()
        if gallery.score(shots[oddest], np.delete(shots, oddest, axis=0)) < bar:
            yield person, Weakness.ODD_SHOT


def _evaluate(recogniser: Recogniser, models: Path, progress: Progress) -> Evaluation | None:
    gallery, encoder = recogniser.gallery, recogniser.engine.model
    # The desk asks marked look-alikes for a PIN, so their faces decide nothing.
    by_face = [person for person in gallery.people if person not in gallery.look_alikes]
    sample, sizes, total = [], [], 0
    for place in np.random.default_rng(0).permutation(len(by_face)):
        shots = gallery.shots(by_face[place])
        if (total := total + len(shots)) > MOST_PHOTOS:
            break
        sample.append(shots)
        sizes.append(len(shots))
    people = np.arange(len(sizes)).repeat(sizes).astype(np.str_)
    if not is_enough(people):
        return None
    templates, good = np.concatenate(sample), np.ones(len(people), np.bool_)
    return Evaluation(
        recogniser.settings.organisation or tr("This site"),
        *(encoder, gallery.calibration, own_calibration(models, encoder).exists(), 0),
        *(len(sizes), len(people), gallery.strictness, gallery.threshold()),
        measure(template_scorer(templates), people),
        open_set(gallery.calibration, templates, people, good, 0, progress, _MOST_TRIES),
    )
