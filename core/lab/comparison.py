"""Whether a trained model has earned the desk, judged on people whom it has never seen."""

from dataclasses import dataclass, replace
from typing import Final

import numpy as np
from numpy.typing import NDArray

from facedesk.core.faces.matching.calibration import SCORES, Calibration
from facedesk.core.faces.matching.templates import likeness
from facedesk.core.faces.vision.face import Floats
from facedesk.core.lab.embedding import Embedded
from facedesk.core.lab.metrics import Scores
from facedesk.core.lab.open_set import open_set
from facedesk.core.lab.plan import FEWEST_JUDGED
from facedesk.core.lab.sampling import Rows, sample_pairs
from facedesk.core.system.language import tr
from facedesk.core.system.progress import Progress, unwatched

LEAST_GAIN: Final = 0.02
FALSE_ACCEPTS: Final = 0.01
_RESAMPLES: Final = 400
_CONFIDENCE: Final = 0.975
_CAUTION: Final = 0.2
"""A new model starts this much of a score stricter, because few people calibrated it."""
_LEAST_WEIGHT: Final = 0.1


@dataclass(frozen=True, slots=True, eq=False)
class EncodedPhotos:
    """An encoder as the desk would run it: its calibration, and what it makes of some photos."""

    calibration: Calibration
    found: Embedded

    def on(self, rows: NDArray[np.bool_]) -> "EncodedPhotos":
        return replace(self, found=self.found[rows])

    @property
    def templates(self) -> Floats:
        return self.calibration.templates(self.found.embeddings)

    def likenesses(self, pairs: Rows) -> Floats:
        templates = self.templates
        return likeness(templates, templates)[pairs[:, 0], pairs[:, 1]]


@dataclass(frozen=True, slots=True)
class Performance:
    accepted: float
    """The share of same pairs that pass a bar which `FALSE_ACCEPTS` of strangers' pairs pass."""
    stranger_score: float
    """The mean score of those strangers' pairs. It moves long before a stranger is named."""
    right_names: int
    false_names: tuple[int, ...]
    """Strangers named and wrong names given, for each line of the open-set table."""


@dataclass(frozen=True, slots=True)
class Comparison:
    people: int
    current: Performance
    trained: Performance
    sure_gain: float
    """The gain in `accepted` that nearly every resampling of the people reaches."""

    @property
    def objection(self) -> str | None:
        """Why the trained model must not be adopted, or None if it should be."""
        old, new = self.current, self.trained
        if self.people < FEWEST_JUDGED:
            return tr("it takes {} held-out people to tell a real gain from chance").format(
                FEWEST_JUDGED
            )
        if new.accepted <= old.accepted:
            return tr("it is no better")
        if new.accepted - old.accepted < LEAST_GAIN or self.sure_gain <= 0:
            return tr("so small a gain could be chance")
        if new.stranger_score > old.stranger_score or any(
            after > before for before, after in zip(old.false_names, new.false_names, strict=True)
        ):
            return tr("it would be more likely to name a stranger")
        if new.right_names < old.right_names:
            return tr("it would name fewer people at the desk's own threshold")
        return None


def weighted(calibration: Calibration, weights: Floats, embeddings: Floats) -> Calibration:
    """Fold a head into a calibration, by stretching each axis as much as the head relies on it.

    So the desk goes on scoring a whole gallery with one matrix product.
    """
    reliance = np.maximum(-weights, _LEAST_WEIGHT * np.abs(weights).mean())
    spread = (embeddings @ calibration.projection).var(0)
    stretch = reliance * np.sqrt(spread.sum() / (spread @ reliance**2))
    if cohort := calibration.cohort:
        cohort = replace(
            cohort, centres=cohort.centres * stretch, whiteners=cohort.whiteners / stretch[:, None]
        )
    return replace(calibration, projection=calibration.projection * stretch, cohort=cohort)


def recalibrated(trained: EncodedPhotos, current: EncodedPhotos) -> Calibration:
    """Move the levels until these people's strangers score a little lower than they do now.

    A few people cannot show the far tail, so it keeps its shape, or is drawn out. Two numbers
    are fitted, and so nothing of any one person is kept.
    """
    strangers = sample_pairs(current.found.people)[1]
    now = current.calibration.score(np.array(_body_and_tail(current.likenesses(strangers))))
    levels = trained.calibration.levels
    low, high = np.interp(now - _CAUTION, SCORES, levels)
    body, tail = _body_and_tail(trained.likenesses(strangers))
    slope = max(1, (tail - body) / (high - low)) if high > low else 1
    return replace(trained.calibration, levels=(tail + slope * (levels - high)).astype(np.float32))


def compare(
    trained: EncodedPhotos, current: EncodedPhotos, seed: int = 0, progress: Progress = unwatched
) -> Comparison:
    """Both meet the same pairs, the same galleries and the same resamplings of the people."""
    names, labels = np.unique(current.found.people, return_inverse=True)
    same, different = sample_pairs(labels, seed)
    draws = np.random.default_rng(seed).multinomial(
        len(names), np.full(len(names), 1 / len(names)), _RESAMPLES
    )
    counts = np.vstack([np.ones(len(names)), draws])
    performances, shares = [], []
    for side, encoded in enumerate((current, trained)):
        progress(side, 2)
        own, others = encoded.likenesses(same), encoded.likenesses(different)
        shares.append(_accepted(own, labels[same[:, 0]], others, labels[different], counts))
        found, calibration = encoded.found, encoded.calibration
        table = open_set(calibration, encoded.templates, found.people, found.good, seed)
        performances.append(
            Performance(
                float(shares[-1][0]),
                float(calibration.score(np.array(_body_and_tail(others)))[1]),
                sum(line.right_name for line in table),
                tuple(line.wrong_name + line.strangers_named for line in table),
            )
        )
    sure_gain = np.quantile((shares[1] - shares[0])[1:], 1 - _CONFIDENCE)
    return Comparison(len(names), performances[0], performances[1], float(sure_gain))


def _body_and_tail(strangers: Floats) -> tuple[float, float]:
    tail = strangers[strangers >= np.quantile(strangers, 1 - FALSE_ACCEPTS)]
    return float(np.median(strangers)), float(tail.mean())


def _accepted(own: Floats, owners: Rows, others: Floats, pairs: Rows, counts: Scores) -> Scores:
    """Return the share accepted for each row of `counts`, which counts each person some times."""
    order = np.argsort(-others)
    others, (first, second) = others[order], pairs[order].T
    shares = []
    for count in counts:
        passed = (count[first] * count[second]).cumsum()
        bar = others[passed.searchsorted(FALSE_ACCEPTS * passed[-1])]
        shares.append(np.average(own > bar, weights=count[owners]))
    return np.array(shares)
