"""Making a calibration from the embeddings of labelled photos."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from statistics import NormalDist
from typing import Final

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from facedesk.core.faces.matching.calibration import (
    HIGHEST_SCORE,
    REACH,
    SCORES,
    Calibration,
    Cohort,
)
from facedesk.core.faces.matching.templates import likeness, make_templates
from facedesk.core.faces.networks.catalogue import Model
from facedesk.core.faces.vision.face import Floats
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr

FEWEST_PEOPLE: Final = 30
FEWEST_WITH_TWO_PHOTOS: Final = 10
_WHITENING: Final = 0.15
_CLUSTERS: Final = 24
_MIXTURES: Final = 2
_PEOPLE_PER_CLUSTER: Final = 10
"""No mean or covariance is kept of fewer people than this."""
_PRIOR_PHOTOS: Final = 10
_FOLDS: Final = 8
_MOST_PAIRED: Final = 6000
_PAIRS_PER_LEVEL: Final = 100
_NORMAL_LEVELS: Final = 3
_COUNTED_BY_COSINE: Final = 4.5
"""So few strangers pass this under a strong encoder that labelling errors would skew the count."""

Labels = NDArray[np.intp]


def fit_calibration(
    embeddings: Floats,
    people: ArrayLike,
    fingerprint: Sequence[Floats],
    model: Model,
    seed: int = 0,
) -> Calibration:
    """`people` names each row's person. The same rows and seed give the same calibration."""
    require_people(people)
    labels = np.unique(people, return_inverse=True)[1]
    random = np.random.default_rng(seed)
    mean, widths = embeddings.mean(0), [len(part) for part in fingerprint]
    projection = _projection(embeddings - mean, labels, widths, model)
    unscaled = Calibration(
        np.concatenate(fingerprint),
        mean,
        projection,
        np.empty(0, np.float32),
        None,
        model.least_gallery,
    )
    if model.cosine:
        rows = random.permutation(len(labels))[:_MOST_PAIRED]
        templates, own = unscaled.templates(embeddings[rows]), labels[rows]
        strangers = likeness(templates, templates)[own[:, None] < own]
        return replace(unscaled, levels=_levels(strangers, _COUNTED_BY_COSINE))
    points = (embeddings - mean) @ projection
    levels = _levels(_strangers(points, labels, random))
    return replace(unscaled, levels=levels, cohort=_cohort(points, labels, random))


def require_people(people: ArrayLike) -> None:
    photos = np.unique(people, return_counts=True)[1]
    if len(photos) < FEWEST_PEOPLE or (photos > 1).sum() < FEWEST_WITH_TWO_PHOTOS:
        raise UserError(
            tr(
                "A calibration needs at least {fewest_people} people, "
                "{fewest_with_two} of them with two photos or more. This has "
                "{people} and {with_two}."
            ).format(
                fewest_people=FEWEST_PEOPLE,
                fewest_with_two=FEWEST_WITH_TWO_PHOTOS,
                people=len(photos),
                with_two=(photos > 1).sum(),
            )
        )


def _projection(centred: Floats, labels: Labels, widths: list[int], model: Model) -> Floats:
    """Weigh the networks equally, and keep the main axes."""
    parts = np.split(centred, np.cumsum(widths)[:-1], axis=1)
    balance = np.repeat([part.var(0).sum() ** -0.5 for part in parts], widths)
    axes = np.linalg.eigh(np.cov(centred * balance, rowvar=False))[1][:, ::-1][:, : model.width]
    projection = balance[:, None] * axes
    if not model.cosine:
        # Damp the axes on which one person varies. A network trained on cosines has done so itself.
        points = centred @ projection
        own = points - _group_means(points, labels)[labels]
        spread, directions = np.linalg.eigh(own.T @ own)
        projection = projection @ directions * (spread / spread.mean() + 0.3) ** -_WHITENING
    scaled: Floats = (projection / np.sqrt((centred @ projection).var(0).sum())).astype(np.float32)
    return scaled


def _cohort(points: Floats, labels: Labels, random: np.random.Generator) -> Cohort:
    centres, whiteners, log_weights = [], [], []
    for _ in range(_MIXTURES):
        cluster = _clusters(points, labels, random)
        means = _group_means(points, cluster)
        offsets = points - means[cluster]
        usual = offsets.T @ offsets / (len(points) - len(means))
        for index, centre in enumerate(means):
            own = offsets[cluster == index]
            covariance = (own.T @ own + _PRIOR_PHOTOS * usual) / (len(own) - 1 + _PRIOR_PHOTOS)
            spread, directions = np.linalg.eigh(covariance)
            widened = 1 + 2 * spread / REACH
            centres.append(centre)
            whiteners.append(directions / np.sqrt(REACH * widened))
            log_weights.append(np.log(len(own) / len(points)) - np.log(widened).sum() / 2)
    return Cohort(*(np.array(part, np.float32) for part in (centres, whiteners, log_weights)))


def _clusters(points: Floats, labels: Labels, random: np.random.Generator) -> Labels:
    wanted = min(_CLUSTERS, max(1, len(set(labels)) // (3 * _PEOPLE_PER_CLUSTER)))
    cv2.setRNGSeed(int(random.integers(1 << 31)))
    until = (cv2.TERM_CRITERIA_MAX_ITER, 30, 0)
    start = np.empty(0, np.int32)
    centres = np.asarray(cv2.kmeans(points, wanted, start, until, 1, cv2.KMEANS_PP_CENTERS)[2])
    while True:
        cluster: Labels = np.argmax(points @ centres.T - (centres**2).sum(1) / 2, axis=1)
        people = [len(set(labels[cluster == index])) for index in range(len(centres))]
        if min(people) >= _PEOPLE_PER_CLUSTER or len(centres) == 1:
            return cluster
        centres = np.delete(centres, np.argmin(people), axis=0)


def _group_means(points: NDArray[np.floating], groups: Labels) -> NDArray[np.float64]:
    sums = np.zeros((groups.max() + 1, points.shape[1]))
    np.add.at(sums, groups, points)
    return sums / np.bincount(groups)[:, None]


def _strangers(points: Floats, labels: Labels, random: np.random.Generator) -> Floats:
    """Return the likeness of pairs of different people, by a cohort that holds neither of them.

    A face is near a cohort that its look-alike helped to make, which would hide the closest pairs.
    """
    folds = (random.permutation(labels.max() + 1) % _FOLDS)[labels]
    paired = random.permutation(len(points)) < _MOST_PAIRED
    found = []
    for pair in combinations(range(_FOLDS), 2):
        others = ~np.isin(folds, pair)
        cohort = _cohort(points[others], labels[others], random)
        sides = [points[paired & (folds == fold)] for fold in pair]
        found.append(likeness(*(make_templates(s, cohort.credit(s)) for s in sides)).ravel())
    return np.concatenate(found)


def _levels(strangers: Floats, most_counted: float = HIGHEST_SCORE) -> Floats:
    """Count strangers' likeness as far as there are pairs enough, and extrapolate from there.

    The last few pairs are mostly labelling errors, one person under two names, so they are not
    counted. The tail is continued as a normal one for a short way, and then in a straight line,
    which errs on the strict side.
    """
    counted = SCORES[min(np.log10(len(strangers) / _PAIRS_PER_LEVEL), most_counted) >= SCORES]
    levels = np.quantile(strangers, 1 - 10**-counted).tolist()
    deviations = [-NormalDist().inv_cdf(10**-score) if score else 0 for score in SCORES]
    last = len(levels) - 1
    spread = (levels[last] - levels[last - 2]) / (deviations[last] - deviations[last - 2])
    for at in range(len(levels), len(SCORES)):
        like = min(at, last + _NORMAL_LEVELS)
        levels.append(levels[-1] + spread * (deviations[like] - deviations[like - 1]))
    return np.array(levels, np.float32)
