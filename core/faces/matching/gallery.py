"""The enrolled faces, in memory, and who a face is among them."""

from collections.abc import Iterable
from itertools import groupby
from operator import itemgetter
from statistics import fmean
from typing import Final

import numpy as np

from facedesk.core.faces.matching.calibration import Calibration
from facedesk.core.faces.matching.templates import likeness
from facedesk.core.faces.matching.threshold import MOST_RAISE, site_shift, threshold
from facedesk.core.faces.matching.verdict import Candidate, Outcome, Verdict
from facedesk.core.faces.vision.face import Floats
from facedesk.core.system.language import tr

MARGIN: Final = 1.0
"""A match must be ten times less likely from a stranger than the runner-up's score is."""
_SHORTLIST: Final = 8
_CANDIDATES: Final = 5
_SITE_SAMPLE: Final = 2500
_SITE_SHOTS: Final = 3
_ONE_SHOT_HANDICAP: Final = 0.7


class Gallery:
    """Built from (person ID, template bytes) rows that are grouped by person."""

    def __init__(
        self,
        calibration: Calibration,
        rows: Iterable[tuple[str, bytes]] = (),
        look_alikes: Iterable[str] = (),
        strictness: int = 1000,
    ) -> None:
        self.calibration, self.strictness = calibration, strictness
        self.look_alikes = set(look_alikes)
        self._shots = {
            person: b"".join(map(itemgetter(1), group))
            for person, group in groupby(rows, itemgetter(0))
        }
        self.people = list(self._shots)
        sizes = np.array([len(shots) for shots in self._shots.values()]) // (4 * calibration.width)
        templates = self._decode(b"".join(self._shots.values()))
        self._pooled = calibration.pool(templates, sizes.cumsum() - sizes)

    def __contains__(self, person: str) -> bool:
        return person in self._shots

    def shots(self, person: str) -> Floats:
        """Return the templates of a person's shots, which are none if they are not enrolled."""
        return self._decode(self._shots.get(person, b""))

    def add(self, person: str, templates: Floats) -> None:
        if person not in self:
            self.people.append(person)
        self._shots[person] = self._shots.get(person, b"") + template_bytes(templates)
        if len(self.people) > len(self._pooled):
            self._pooled = np.resize(self._pooled, (2 * len(self.people), self.calibration.width))
        row = len(self.people) - 1 if self.people[-1] == person else self.people.index(person)
        self._pooled[row] = self.calibration.pool(self.shots(person))

    def threshold(self, one_to_one: bool = False, shift: float = 0) -> float:
        """Return the score that a match needs. With no `shift`, it is the least it can be."""
        people = 1 if one_to_one else len(self.people)
        return threshold(self.strictness, people, shift, self.calibration.least_gallery)

    def shift(self, probe: Floats, person: str, shots: Floats) -> float:
        """Return how much more than usual this face and this person resemble everyone else here."""
        step = len(self.people) // _SITE_SAMPLE + 1
        others = [other != person for other in self.people[::step]]
        sample = self._pooled[: len(self.people) : step][others]
        # Single shots, because scores are calibrated for one face against a person.
        faces = np.vstack([probe, shots[:: -(-len(shots) // _SITE_SHOTS)]])
        face, *own = map(site_shift, self.calibration.score(likeness(sample, faces)).T)
        return (face + fmean(own)) / 2

    def bar(
        self, probe: Floats, best: Candidate, rival: float = 0, one_to_one: bool = False
    ) -> float:
        """Return the score that `best` needs.

        The site's raise is slow to work out, so it is left out where neither `best` nor the
        `rival` score could pass or fail by it.
        """
        least = self.threshold(one_to_one)
        if not any(least <= score < least + MOST_RAISE for score in (best.score, rival)):
            return least
        return self.threshold(one_to_one, self.shift(probe, best.person, self.shots(best.person)))

    def score(self, probe: Floats, shots: Floats) -> float:
        """Score a face against one person's shots."""
        return self._scores(probe, self.calibration.pool(shots), [shots])[0]

    def rank(self, probe: Floats) -> list[Candidate]:
        """Return the likeliest few people, best first."""
        if not self.people:
            return []
        rough = likeness(self._pooled[: len(self.people)], probe[None])[:, 0]
        shortlist = min(_SHORTLIST, len(rough))
        rows = np.argpartition(rough, -shortlist)[-shortlist:]
        people = [self.people[row] for row in rows]
        scores = self._scores(probe, self._pooled[rows], [self.shots(person) for person in people])
        return sorted(map(Candidate, people, scores), key=lambda c: -c.score)[:_CANDIDATES]

    def judge(self, probe: Floats, claimed: str | None = None) -> Verdict:
        """Say who a face is or, given the ID of an enrolled person, whether it is theirs."""
        one_to_one, candidates = claimed is not None, self.rank(probe)
        if not candidates:
            return Verdict(Outcome.UNKNOWN, tr("Nobody is enrolled yet."), self.threshold())
        best = candidates[0]
        if claimed is not None:
            if claimed not in self:
                return Verdict(Outcome.UNKNOWN, tr("This ID has no face."), self.threshold(True))
            best = Candidate(claimed, self.score(probe, self.shots(claimed)))
        rivals = [candidate for candidate in candidates if candidate.person != best.person]
        bar = self.bar(probe, best, rivals[0].score if rivals else 0, one_to_one)
        if best.score < bar:
            outcome, reason = Outcome.UNKNOWN, tr("The score is below the threshold.")
        elif best.person in self.look_alikes:
            outcome, reason = Outcome.AMBIGUOUS, tr("This person has an enrolled look-alike.")
        elif rivals and best.score - rivals[0].score < MARGIN:
            outcome, reason = Outcome.AMBIGUOUS, tr("Another enrolled person scores about as high.")
        else:
            outcome, reason = Outcome.MATCH, tr("The score passes the threshold.")
        person = best.person if outcome is Outcome.MATCH else None
        return Verdict(outcome, reason, bar, best.score, person, (best, *rivals)[:_CANDIDATES])

    def _scores(self, probe: Floats, pooled: Floats, shots: list[Floats]) -> list[float]:
        """Score a face against each person's shots pooled, or against the nearest alone.

        The nearest shot lets a second look work, however many shots the first look has. Each shot
        is one more chance for a stranger, so it carries a handicap that grows with their number.
        """
        counts = np.array([len(own) for own in shots])
        alike = likeness(np.vstack([pooled, *shots]), probe[None])[:, 0]
        whole, each = np.split(self.calibration.score(alike), [len(pooled)])
        nearest = np.maximum.reduceat(each, counts.cumsum() - counts)
        best: list[float] = np.fmax(whole, nearest - np.log10(counts) - _ONE_SHOT_HANDICAP).tolist()
        return best

    def _decode(self, stored: bytes) -> Floats:
        return np.frombuffer(stored, "<f4").reshape(-1, self.calibration.width)


def template_bytes(templates: Floats) -> bytes:
    return templates.astype("<f4").tobytes()
